//! Subsequence dynamic time warping: where an example fits best within a longer sound.
//!
//! Each frame of the example is used once, while the sound moves on by 0, 1 or 2 frames. So a row of the table depends
//! only on the row above, and is filled with vector instructions.

/// Columns of infinity before each row, from which no path can come.
const BORDER: usize = 2;

/// The least cost of reaching each pair of frames. A row is a frame of the example, and a column one of the sound.
pub struct Alignment {
    columns: usize,
    stretch_cost: f32,
    /// Row after row, each with its border. The first row is the free start, and belongs to no frame.
    totals: Vec<f32>,
}

impl Alignment {
    /// `stretch_cost` is the price of moving on by 0 or 2 frames at every step. `costs` writes a row's cost for each
    /// column. This must be inlined, to get the caller's vector instructions.
    #[inline(always)]
    pub fn new(rows: usize, columns: usize, stretch_cost: f32, mut costs: impl FnMut(usize, &mut [f32])) -> Self {
        let (width, stretch_cost) = (BORDER + columns, stretch_cost / rows as f32);
        let mut totals = vec![f32::INFINITY; (rows + 1) * width];
        totals[..width].fill(0.0);
        for row in 0..rows {
            let (above, here) = totals[row * width..][..2 * width].split_at_mut(width);
            let here = &mut here[BORDER..];
            costs(row, here);
            for (((total, skipped), even), held) in here.iter_mut().zip(&*above).zip(&above[1..]).zip(&above[2..]) {
                *total += lesser(*even, lesser(*skipped, *held) + stretch_cost);
            }
        }
        Self { columns, stretch_cost, totals }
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

    /// The column of each row, on the best path that ends in this column.
    pub fn path(&self, end: usize) -> Vec<usize> {
        let mut path = vec![end];
        let mut column = end;
        for above in self.totals.chunks_exact(BORDER + self.columns).skip(1).rev().skip(1) {
            let cost = |step: &usize| above[BORDER + column - step] + if *step == 1 { 0.0 } else { self.stretch_cost };
            let step = [1, 0, 2].into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
            column = column.saturating_sub(step);
            path.push(column);
        }
        path.reverse();
        path
    }
}

/// One instruction, where `f32::min` needs several to deal with NaN.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRETCH_COST: f32 = 0.15;

    fn align(example: &str, sound: &str) -> Alignment {
        Alignment::new(example.len(), sound.len(), STRETCH_COST, |row, costs| {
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
        ] {
            let alignment = align(example, sound);
            let (end, cost) = alignment.best_end();
            assert_eq!(alignment.path(end), path, "{sound}");
            assert!((cost - stretches * STRETCH_COST / example.len() as f32).abs() < 1e-6, "{sound}");
        }
    }

    #[test]
    fn the_same_sounds_in_another_order_do_not_fit() {
        assert!(align("sit", "tis").best_end().1 >= 2.0);
    }
}
