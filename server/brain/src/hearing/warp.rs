//! Dynamic time warping: symmetric, with no band, and with ends that can be left out at a cost.
//!
//! A row is filled in runs as wide as a vector. Along a row each cell waits for its left neighbour, but with the
//! running cost of stretching taken off, that is only a running minimum, which four shifts of the vector find.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::cepstra::{Features, LANES, Lanes, Run};

/// The price of holding one word still while the other moves on.
const STRETCH_COST: f32 = 0.17;

/// Room to work in, which can be used again.
#[derive(Default)]
pub(super) struct Table {
    skipped_rows: Vec<f32>,
    skipped_columns: Vec<f32>,
    /// Of the latest row.
    totals: Vec<Lanes>,
}

impl Features {
    /// The cost of the best alignment, for each unit of weight. Both need at least one frame.
    pub fn distance(&self, other: &Self) -> f32 {
        dispatch!(Level::new(), simd => distance(simd, self, other, &mut Table::default()))
    }

    fn runs(&self) -> &[Run] {
        &self.runs[..self.frames.div_ceil(LANES)]
    }

    /// Makes entry `n` the cost of leaving out the first `n` frames. Those past the end cost nothing.
    fn sum_skip_costs(&self, sums: &mut Vec<f32>) {
        sums.clear();
        sums.resize(self.runs().len() * LANES + 1, 0.0);
        for frame in 0..sums.len() - 1 {
            sums[frame + 1] = sums[frame]
                + if frame < self.frames { self.runs[frame / LANES].skip_costs[frame % LANES] } else { 0.0 };
        }
    }

    fn weight(&self) -> f32 {
        (0..self.frames).map(|frame| self.runs[frame / LANES].weights[frame % LANES]).sum()
    }
}

#[inline(always)]
pub(super) fn distance<S: Simd>(simd: S, rows: &Features, columns: &Features, table: &mut Table) -> f32 {
    let Table { skipped_rows, skipped_columns, totals } = table;
    rows.sum_skip_costs(skipped_rows);
    columns.sum_skip_costs(skipped_columns);
    let (all_rows, all_columns) = (skipped_rows[rows.frames], skipped_columns[columns.frames]);
    totals.clear();
    totals.resize(columns.runs().len(), [f32::INFINITY; LANES]);
    let mut best = f32::INFINITY;
    for row in 0..rows.frames {
        // A run needs only the last lane of the one before, and only at its end, so the processor overlaps them.
        let (mut left, mut corner) = (f32::INFINITY, skipped_rows[row]);
        for (index, (run, totals)) in columns.runs.iter().zip(&mut *totals).enumerate() {
            let (cost, above) =
                (costs(simd, &rows.runs[row / LANES], row % LANES, run), f32x16::load_array(simd, *totals));
            let diagonal = match row {
                0 => f32x16::from_slice(simd, &skipped_columns[index * LANES..][..LANES]),
                _ => above.shift_elements_right::<1>(corner),
            };
            let stretching = running_sum(cost + STRETCH_COST);
            let from_above = (diagonal + cost).min(above + STRETCH_COST) + (cost - stretching);
            *totals = (running_minimum(from_above).min(left) + stretching).to_array();
            (left, corner) = (totals[LANES - 1], above[LANES - 1]);
        }
        best = best.min(totals.as_flattened()[columns.frames - 1] + (all_rows - skipped_rows[row + 1]));
    }
    for (total, skipped) in totals.as_flattened()[..columns.frames].iter().zip(&skipped_columns[1..]) {
        best = best.min(total + (all_columns - skipped));
    }
    best / (rows.weight() + columns.weight())
}

/// Of one frame against a run of the other word's.
#[inline(always)]
fn costs<S: Simd>(simd: S, run: &Run, lane: usize, other: &Run) -> f32x16<S> {
    // Two sums, so that neither waits for the other.
    let mut sums = [f32x16::splat(simd, 0.0); 2];
    for (own, theirs) in run.parts.as_chunks::<2>().0.iter().zip(other.parts.as_chunks::<2>().0) {
        for half in 0..2 {
            sums[half] = f32x16::load_array_ref(simd, &theirs[half]).mul_add(own[half][lane], sums[half]);
        }
    }
    let weight = f32x16::load_array_ref(simd, &other.weights) + run.weights[lane];
    (sums[0] + sums[1] - 1.0) * weight * -0.5
}

#[inline(always)]
fn running_sum<S: Simd>(mut lanes: f32x16<S>) -> f32x16<S> {
    lanes += lanes.shift_elements_right::<1>(0.0);
    lanes += lanes.shift_elements_right::<2>(0.0);
    lanes += lanes.shift_elements_right::<4>(0.0);
    lanes + lanes.shift_elements_right::<8>(0.0)
}

#[inline(always)]
fn running_minimum<S: Simd>(mut lanes: f32x16<S>) -> f32x16<S> {
    lanes = lanes.min(lanes.shift_elements_right::<1>(f32::INFINITY));
    lanes = lanes.min(lanes.shift_elements_right::<2>(f32::INFINITY));
    lanes = lanes.min(lanes.shift_elements_right::<4>(f32::INFINITY));
    lanes.min(lanes.shift_elements_right::<8>(f32::INFINITY))
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::super::cepstra::DIMENSIONS;
    use super::*;

    /// Frames that match only when their letters do.
    fn spelled(letters: &str) -> Features {
        let vector = |letter: u8| std::array::from_fn(|axis| f32::from(axis == usize::from(letter - b'a')));
        Features::uniform(&Vec::from_iter(letters.bytes().map(vector)), 1.0, 0.25)
    }

    #[test]
    fn each_kind_of_difference_has_its_price() {
        for (a, b, cost) in
            [("abc", "abc", 0.0), ("abc", "abbc", STRETCH_COST), ("abc", "xabcy", 0.5), ("abc", "axc", 2.0)]
        {
            let expected = cost / (a.len() + b.len()) as f32;
            for found in [spelled(a).distance(&spelled(b)), spelled(b).distance(&spelled(a))] {
                assert!((found - expected).abs() < 1e-6, "{a} and {b}: {found}, not {expected}");
            }
        }
    }

    /// The recurrence, one cell at a time.
    fn plainly(rows: &Features, columns: &Features) -> f32 {
        let (mut skipped_rows, mut skipped_columns) = Default::default();
        rows.sum_skip_costs(&mut skipped_rows);
        columns.sum_skip_costs(&mut skipped_columns);
        let (mut table, mut best) = (vec![vec![f32::INFINITY; columns.frames + 1]; rows.frames + 1], f32::INFINITY);
        for (i, j) in (0..rows.frames).flat_map(|i| (0..columns.frames).map(move |j| (i, j))) {
            let (a, b) = (&rows.runs[i / LANES], &columns.runs[j / LANES]);
            let dot: f32 = (0..DIMENSIONS).map(|part| a.parts[part][i % LANES] * b.parts[part][j % LANES]).sum();
            let cost = (1.0 - dot) * (a.weights[i % LANES] + b.weights[j % LANES]) / 2.0;
            let diagonal = if i == 0 || j == 0 { skipped_rows[i] + skipped_columns[j] } else { table[i][j] };
            table[i + 1][j + 1] = cost + (diagonal + cost).min(table[i][j + 1].min(table[i + 1][j]) + STRETCH_COST);
            if i + 1 == rows.frames || j + 1 == columns.frames {
                let rest = skipped_rows[rows.frames] - skipped_rows[i + 1] + skipped_columns[columns.frames];
                best = best.min(table[i + 1][j + 1] + rest - skipped_columns[j + 1]);
            }
        }
        best / (rows.weight() + columns.weight())
    }

    #[test]
    fn runs_give_what_single_cells_would_with_any_instructions() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..300 {
            let [a, b] = [(); 2].map(|()| {
                let length = random.random_range(1..70);
                let mut word = spelled(&String::from_iter((0..length).map(|_| random.random_range('a'..='c'))));
                for run in &mut word.runs {
                    run.weights = std::array::from_fn(|_| random.random_range(0.3..1.4));
                    run.skip_costs = std::array::from_fn(|_| random.random_range(0.15..1.0));
                }
                word
            });
            for level in [Level::baseline(), Level::new()] {
                let (found, wanted) =
                    (dispatch!(level, simd => distance(simd, &a, &b, &mut Table::default())), plainly(&a, &b));
                assert!((found - wanted).abs() < 1e-5, "{} by {}: {found}, not {wanted}", a.frames, b.frames);
            }
        }
    }
}
