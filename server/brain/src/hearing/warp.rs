//! Dynamic time warping: symmetric, with no band, and with ends that can be left out at a cost.

use super::cepstra::{DIMENSIONS, Feature};

/// The price of holding one word still while the other moves on.
const STRETCH_COST: f32 = 0.17;
const LANES: usize = 8;

/// The cost of the best alignment, for each unit of weight. Both words need at least one frame.
pub(super) fn distance(rows: &[Feature], columns: &[Feature]) -> f32 {
    let (skipped_rows, skipped_columns) = (running_skip_costs(rows), running_skip_costs(columns));
    let (all_rows, all_columns) = (skipped_rows[rows.len()], skipped_columns[columns.len()]);

    let mut above = vec![f32::INFINITY; columns.len()];
    let mut best = f32::INFINITY;
    for (i, row) in rows.iter().enumerate() {
        let (mut left, mut diagonal) = (f32::INFINITY, f32::INFINITY);
        for (j, (column, above)) in columns.iter().zip(&mut above).enumerate() {
            let cost = (1.0 - dot(&row.vector, &column.vector)) * (row.weight + column.weight) / 2.0;
            if i == 0 || j == 0 {
                diagonal = skipped_rows[i] + skipped_columns[j];
            }
            left = cost + (diagonal + cost).min(above.min(left) + STRETCH_COST);
            diagonal = std::mem::replace(above, left);
            if i + 1 == rows.len() || j + 1 == columns.len() {
                best = best.min(left + all_rows - skipped_rows[i + 1] + all_columns - skipped_columns[j + 1]);
            }
        }
    }
    best / rows.iter().chain(columns).map(|feature| feature.weight).sum::<f32>()
}

/// Entry `n` is the cost of leaving out the first `n` frames.
fn running_skip_costs(features: &[Feature]) -> Vec<f32> {
    let mut costs = vec![0.0];
    features.iter().for_each(|feature| costs.push(costs[costs.len() - 1] + feature.skip_cost));
    costs
}

/// Summed in lanes, which the compiler may not do by itself with floats.
fn dot(a: &[f32; DIMENSIONS], b: &[f32; DIMENSIONS]) -> f32 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        (0..LANES).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Frames that match only when their letters do.
    fn spelled(letters: &str) -> Vec<Feature> {
        let feature = |letter: u8| {
            let vector = std::array::from_fn(|axis| f32::from(axis == usize::from(letter - b'a')));
            Feature { vector, weight: 1.0, skip_cost: 0.25 }
        };
        letters.bytes().map(feature).collect()
    }

    #[test]
    fn each_kind_of_difference_has_its_price() {
        for (a, b, cost) in
            [("abc", "abc", 0.0), ("abc", "abbc", STRETCH_COST), ("abc", "xabcy", 0.5), ("abc", "axc", 2.0)]
        {
            let expected = cost / (a.len() + b.len()) as f32;
            for found in [distance(&spelled(a), &spelled(b)), distance(&spelled(b), &spelled(a))] {
                assert!((found - expected).abs() < 1e-6, "{a} and {b}: {found}, not {expected}");
            }
        }
    }
}
