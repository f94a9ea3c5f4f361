//! Subsequence dynamic time warping: where an example fits best within a longer sound.
//!
//! Each frame of the example is used once, while the sound moves on by 0, 1 or 2 frames. So a row of the table depends
//! only on the row above, and is filled with vector instructions.

/// The number of columns of infinite cost that pad the start of each row, so that no path can come from outside the
/// table.
const BORDER: usize = 2;

/// The penalties for warping time. Each is given as the total cost of a path that pays it at every step.
#[derive(Clone, Copy)]
pub struct Prices {
    /// The penalty for a step that advances the sound by 0 or 2 frames.
    pub stretch: f32,
    /// The further penalty for staying on one frame of the sound for two steps in a row. Without it, a whole syllable
    /// of the example could hide in one frame.
    pub linger: f32,
}

/// The time warping table: the least cost of reaching each pair of frames. A row is a frame of the example, and a
/// column one of the sound.
pub struct Alignment {
    columns: usize,
    /// The time warping penalties for one step: those for a whole path, divided by the number of rows.
    prices: Prices,
    /// The least cumulative cost of reaching each cell of the time warping table, row by row. Each row begins with
    /// `BORDER` columns of padding. The first row belongs to no frame, and is all zero so that a path may start
    /// anywhere.
    totals: Vec<f32>,
    /// For each cell of `totals`, the cumulative cost if the path stays in that column for the next row.
    stays: Vec<f32>,
}

impl Alignment {
    /// Fills the table. `costs` writes a row's cost for each column. This must be inlined, to get the caller's vector
    /// instructions.
    #[inline(always)]
    pub fn new(rows: usize, columns: usize, prices: Prices, mut costs: impl FnMut(usize, &mut [f32])) -> Self {
        let width = BORDER + columns;
        let stretch = prices.stretch / rows as f32;
        let linger = prices.linger / rows as f32;
        let mut totals = vec![f32::INFINITY; (rows + 1) * width];
        totals[..width].fill(0.0);
        let mut stays = vec![0.0; (rows + 1) * width];
        for row in 0..rows {
            let (above, here) = totals[row * width..][..2 * width].split_at_mut(width);
            let (stays_above, stays_here) = stays[row * width..][..2 * width].split_at_mut(width);
            let here = &mut here[BORDER..][..columns];
            let stays_here = &mut stays_here[BORDER..][..columns];
            let skipped = &above[..columns];
            let even = &above[1..][..columns];
            let stayed = &stays_above[BORDER..][..columns];
            costs(row, here);
            for column in 0..columns {
                let moved = fast_min(even[column], skipped[column] + stretch);
                let cost = here[column];
                here[column] = cost + fast_min(moved, stayed[column]);
                stays_here[column] = cost + fast_min(moved, stayed[column] + linger) + stretch;
            }
        }
        Self { columns, prices: Prices { stretch, linger }, totals, stays }
    }

    /// For each column, the cost of the best path that ends there.
    pub fn costs_by_end(&self) -> &[f32] {
        &self.totals[self.totals.len() - self.columns..]
    }

    /// The column in which the best of all paths ends, and its cost.
    pub fn best_end(&self) -> (usize, f32) {
        let ends = self.costs_by_end().iter().copied().enumerate();
        ends.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f32::INFINITY))
    }

    /// Backtracks the best path that ends in column `end`, and returns its column in each row.
    pub fn path(&self, end: usize) -> Vec<usize> {
        let width = BORDER + self.columns;
        let mut path = vec![end];
        let mut column = end;
        let mut stays_next = false;
        for (totals, stays) in self.totals.chunks_exact(width).zip(self.stays.chunks_exact(width)).skip(1).rev().skip(1)
        {
            let stayed = stays[BORDER + column] + if stays_next { self.prices.linger } else { 0.0 };
            let steps = [(1, totals[column + 1]), (0, stayed), (2, totals[column] + self.prices.stretch)];
            let step = steps.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(step, _)| step);
            column = column.saturating_sub(step);
            stays_next = step == 0;
            path.push(column);
        }
        path.reverse();
        path
    }
}

/// The smaller of two numbers. This is one instruction, where `f32::min` needs several to deal with NaN.
#[inline(always)]
fn fast_min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRICES: Prices = Prices { stretch: 0.15, linger: 0.6 };

    fn align(example: &str, sound: &str) -> Alignment {
        Alignment::new(example.len(), sound.len(), PRICES, |row, costs| {
            for (cost, letter) in costs.iter_mut().zip(sound.bytes()) {
                *cost = if letter == example.as_bytes()[row] { 0.0 } else { 1.0 };
            }
        })
    }

    #[test]
    fn an_example_is_found_anywhere_and_at_half_or_twice_the_pace() {
        for (example, sound, path, stretches) in [
            ("sit", "rexsitnow", vec![3, 4, 5], 0.0),
            ("sit", "sit", vec![0, 1, 2], 0.0),
            ("sit", "xs-i-t", vec![1, 3, 5], 2.0),
            ("siit", "xxsit", vec![2, 3, 3, 4], 1.0),
            ("siiit", "xxsit", vec![2, 3, 3, 3, 4], 2.0 + PRICES.linger / PRICES.stretch),
        ] {
            let alignment = align(example, sound);
            let (end, cost) = alignment.best_end();
            assert_eq!(alignment.path(end), path, "{sound}");
            assert!((cost - stretches * PRICES.stretch / example.len() as f32).abs() < 1e-6, "{sound}");
        }
    }

    #[test]
    fn the_same_sounds_in_another_order_do_not_fit() {
        assert!(align("sit", "tis").best_end().1 >= 2.0);
    }
}
