//! Skinning weights: shares each point of a surface among the bones of the shapes near it.

use super::Part;
use super::surface::Surface;
use crate::scene::figure::BONES;

/// The falloff of skinning weights, in metres: a shape this much farther away than the nearest has 1/e of its weight.
const FALLOFF_METRES: f32 = 0.007;
/// Roughly how far skinning weights are smoothed along a model's surface, in metres. Smoothing along the surface, and
/// not through the air, keeps one leg from pulling at its neighbour.
const SMOOTHING_METRES: f32 = 0.022;
const MAX_SMOOTHING_PASSES: f32 = 8.0;

type Shares = [f32; BONES];

/// Returns the skinning of each point of a surface: the four bones that move it most, and their normalised weights.
pub(super) fn bind(part: &Part, surface: &Surface) -> Vec<([u8; 4], [f32; 4])> {
    let pulls = surface.points.iter().map(|&point| {
        let mut shares = [0.0_f32; BONES];
        for shape in &part.shapes {
            let share = &mut shares[usize::from(shape.bone)];
            *share = share.max((-shape.distance(point) / FALLOFF_METRES).clamp(-60.0, 60.0).exp());
        }
        normalised(shares)
    });
    let mut shares: Vec<Shares> = pulls.collect();
    if part.shapes.iter().any(|shape| shape.bone != part.shapes[0].bone) {
        for _ in 0..(2.0 * (SMOOTHING_METRES / surface.cell).powi(2)).min(MAX_SMOOTHING_PASSES).round() as usize {
            shares = smoothed(&shares, surface);
        }
    }
    shares.iter().map(strongest).collect()
}

fn smoothed(shares: &[Shares], surface: &Surface) -> Vec<Shares> {
    let mut sums = shares.to_vec();
    for &[a, b, c] in &surface.triangles {
        for (point, neighbour) in [(a, b), (b, c), (c, a)] {
            for (sum, share) in sums[point as usize].iter_mut().zip(&shares[neighbour as usize]) {
                *sum += share;
            }
        }
    }
    sums.into_iter().map(normalised).collect()
}

fn strongest(shares: &Shares) -> ([u8; 4], [f32; 4]) {
    let mut order: [usize; BONES] = std::array::from_fn(|bone| bone);
    order.sort_unstable_by(|&a, &b| shares[b].total_cmp(&shares[a]));
    let bones = [order[0], order[1], order[2], order[3]];
    (bones.map(|bone| bone as u8), normalised(bones.map(|bone| shares[bone])))
}

fn normalised<const N: usize>(shares: [f32; N]) -> [f32; N] {
    let total: f32 = shares.iter().sum();
    shares.map(|share| share / total)
}
