//! The features that are compared: liftered cepstra and their slopes.
//!
//! They depend on both words, so they are made anew for each pair. A vector instruction works on a run of frames.

use std::f32::consts::PI;
use std::sync::LazyLock;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::{BANDS, Spectrum};
use crate::cache::prefetch;

/// c0 to c13.
const COEFFICIENTS: usize = 14;
#[doc(hidden)]
pub const DIMENSIONS: usize = 2 * COEFFICIENTS;
pub(super) const LANES: usize = 16;
pub(super) type Lanes = [f32; LANES];

/// All of the mean would cancel the microphone, but in one short word it is also the vowel.
const MEAN_SUBTRACTED: f32 = 0.65;
const ENERGY_SLOPE_WEIGHT: f32 = 0.35;
/// Appended to every vector, so that under a cosine all flat frames are alike.
const CONSTANT: f32 = 0.66;
/// An end frame with less than this share of the other word's noise could not have been heard there.
const AUDIBLE_IN_NOISE: f32 = 0.3;
/// The cost of leaving out an end frame: a fixed part, and a part by its amplitude.
const SKIP_COST: [f32; 2] = [0.15, 0.8];
/// The weight of a silent frame. The loudest has 1 more.
const LEAST_WEIGHT: f32 = 0.33;
const LEVEL_STEPS: f32 = u8::MAX as f32;

/// How a word is to be heard.
pub(super) struct Conditions {
    pub mask: Spectrum,
    pub gain: Spectrum,
    /// The noise's energy, as a share of the peak.
    pub noise: f32,
}

/// A word's frames. Both lists run on a little, so that a whole run can be read from any frame.
pub(super) struct Spectrogram {
    frames: usize,
    /// Compressed powers from 0 to 1, band after band.
    levels: Box<[u8]>,
    /// Each frame's, as a share of the peak.
    energies: Box<[f32]>,
}

/// Some frames in a row. Those past the end of the word mean nothing.
#[derive(Clone, Default)]
#[repr(align(64))]
pub(super) struct Run {
    /// Each frame's vector has length 1.
    pub parts: [Lanes; DIMENSIONS],
    pub weights: Lanes,
    pub skip_costs: Lanes,
}

#[doc(hidden)]
#[derive(Default)]
pub struct Features {
    pub(super) frames: usize,
    /// There may be more than it has frames for.
    pub(super) runs: Vec<Run>,
}

static COSINES: LazyLock<[Spectrum; COEFFICIENTS]> = LazyLock::new(|| {
    std::array::from_fn(|order| {
        std::array::from_fn(|band| (PI * order as f32 * (band as f32 + 0.5) / BANDS as f32).cos())
    })
});

/// A DCT with a √n lifter.
static TRANSFORM: LazyLock<[Spectrum; COEFFICIENTS]> = LazyLock::new(|| {
    std::array::from_fn(|order| COSINES[order].map(|it| it * (2.0 * order.max(1) as f32 / BANDS as f32).sqrt()))
});

pub(super) fn cosines(order: usize) -> &'static Spectrum {
    &COSINES[order]
}

impl Features {
    /// From vectors of length 1, which all have the same weight and cost of skipping.
    pub fn uniform(vectors: &[[f32; DIMENSIONS]], weight: f32, skip_cost: f32) -> Self {
        let run = |vectors: &[[f32; DIMENSIONS]]| Run {
            parts: std::array::from_fn(|part| std::array::from_fn(|lane| vectors.get(lane).map_or(0.0, |it| it[part]))),
            weights: [weight; LANES],
            skip_costs: [skip_cost; LANES],
        };
        Self { frames: vectors.len(), runs: vectors.chunks(LANES).map(run).collect() }
    }
}

impl Spectrogram {
    pub fn new(levels: &[Spectrum], energies: impl Iterator<Item = f32>) -> Self {
        let mut steps = vec![0; BANDS * levels.len() + LANES];
        for (index, frame) in levels.iter().enumerate() {
            for (band, level) in frame.iter().enumerate() {
                steps[band * levels.len() + index] = (level * LEVEL_STEPS + 0.5) as u8;
            }
        }
        Self { frames: levels.len(), levels: steps.into(), energies: energies.chain([0.0; LANES]).collect() }
    }

    pub fn prefetch(&self) {
        prefetch(&*self.levels);
        prefetch(&*self.energies);
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    /// One for each audible frame, and at least one. This and all that it calls must be inlined, to get the caller's instructions.
    #[inline(always)]
    pub fn features<S: Simd>(&self, simd: S, conditions: &Conditions, features: &mut Features) {
        let (energies, least) = (&self.energies[..self.frames], AUDIBLE_IN_NOISE * conditions.noise);
        let first = energies.iter().position(|energy| *energy > least).unwrap_or(0);
        let frames = energies.iter().rposition(|energy| *energy > least).unwrap_or(self.frames - 1) + 1 - first;
        features.frames = frames;
        // It only grows, since every part of a run is written anew.
        features.runs.resize_with(features.runs.len().max(frames.div_ceil(LANES)), Run::default);
        let runs = &mut features.runs[..frames.div_ceil(LANES)];

        let zero = f32x16::splat(simd, 0.0);
        let (lanes, mut sums, mut total) = (f32x16::from_fn(simd, |lane| lane as f32), [zero; COEFFICIENTS], zero);
        for (start, run) in (0..).step_by(LANES).zip(&mut *runs) {
            let amplitude = f32x16::from_slice(simd, &self.energies[first + start..][..LANES]).sqrt();
            let share = lanes.simd_lt((frames - start) as f32).select(amplitude.sqrt(), zero);
            run.weights = (share + LEAST_WEIGHT).to_array();
            run.skip_costs = (amplitude * SKIP_COST[1] + SKIP_COST[0]).to_array();
            total += share;
            let cepstra = self.cepstra(simd, first + start, conditions);
            for order in 0..COEFFICIENTS {
                sums[order] = cepstra[order].mul_add(share, sums[order]);
                run.parts[order] = cepstra[order].to_array();
            }
        }
        add_slopes(simd, runs, frames);

        let (mut offsets, share) = ([0.0; COEFFICIENTS], MEAN_SUBTRACTED / (total.reduce_sum() + f32::EPSILON));
        for order in 0..COEFFICIENTS {
            offsets[order] = share * sums[order].reduce_sum();
        }
        for run in runs {
            normalise(simd, run, &offsets);
        }
    }

    #[inline(always)]
    fn cepstra<S: Simd>(&self, simd: S, start: usize, conditions: &Conditions) -> [f32x16<S>; COEFFICIENTS] {
        let (transform, mut cepstra) = (&*TRANSFORM, [f32x16::splat(simd, 0.0); COEFFICIENTS]);
        for band in 0..BANDS {
            let mut stored = [0.0; LANES];
            for (level, steps) in stored.iter_mut().zip(&self.levels[band * self.frames + start..][..LANES]) {
                *level = f32::from(*steps);
            }
            let level = f32x16::load_array(simd, stored) * (conditions.gain[band] / LEVEL_STEPS);
            // A fourth-power sum of compressed levels is close to adding the noise's power to the word's.
            let square = level * level;
            let masked = square.mul_add(square, conditions.mask[band].powi(4)).sqrt().sqrt();
            for (coefficient, weights) in cepstra.iter_mut().zip(transform) {
                *coefficient = masked.mul_add(weights[band], *coefficient);
            }
        }
        cepstra
    }
}

/// The next frame less the one before. At either end the frame itself stands in.
#[inline(always)]
fn add_slopes<S: Simd>(simd: S, runs: &mut [Run], frames: usize) {
    let lanes = f32x16::from_fn(simd, |lane| lane as f32);
    for index in 0..runs.len() {
        let is_last = lanes.simd_ge((frames - 1 - index * LANES) as f32);
        for order in 0..COEFFICIENTS {
            let own = f32x16::load_array_ref(simd, &runs[index].parts[order]);
            let earlier = if index == 0 { own[0] } else { runs[index - 1].parts[order][LANES - 1] };
            let later = runs.get(index + 1).map_or(0.0, |run| run.parts[order][0]);
            let after = is_last.select(own, own.shift_elements_left::<1>(later));
            runs[index].parts[COEFFICIENTS + order] = (after - own.shift_elements_right::<1>(earlier)).to_array();
        }
    }
}

#[inline(always)]
fn normalise<S: Simd>(simd: S, run: &mut Run, offsets: &[f32; COEFFICIENTS]) {
    let mut parts = [f32x16::splat(simd, 0.0); DIMENSIONS];
    for (index, part) in parts.iter_mut().enumerate() {
        *part = f32x16::load_array_ref(simd, &run.parts[index]) - offsets.get(index).copied().unwrap_or_default();
    }
    // Loudness itself says little, so the constant takes its place.
    parts[0] = f32x16::splat(simd, CONSTANT);
    parts[COEFFICIENTS] *= ENERGY_SLOPE_WEIGHT;
    let mut square = f32x16::splat(simd, 0.0);
    for part in parts {
        square = part.mul_add(part, square);
    }
    let scale = square.sqrt().recip();
    for (stored, part) in run.parts.iter_mut().zip(parts) {
        *stored = (part * scale).to_array();
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// The same, one frame at a time, with every frame audible.
    fn plainly(levels: &[Spectrum], energies: &[f32], Conditions { mask, gain, .. }: &Conditions) -> Vec<Vec<f32>> {
        let cepstrum = |frame: &Spectrum| {
            let level = |band: usize| ((frame[band] * gain[band]).powi(4) + mask[band].powi(4)).powf(0.25);
            TRANSFORM.map(|weights| (0..BANDS).map(|band| weights[band] * level(band)).sum::<f32>())
        };
        let (cepstra, shares) = (Vec::from_iter(levels.iter().map(cepstrum)), energies.iter().map(|it| it.powf(0.25)));
        let mean = |order: usize| {
            cepstra.iter().zip(shares.clone()).map(|(it, share)| it[order] * share).sum::<f32>()
                / shares.clone().sum::<f32>()
        };
        let vector = |index: usize| {
            let (before, after) = (cepstra[index.saturating_sub(1)], cepstra[(index + 1).min(cepstra.len() - 1)]);
            let statics = (0..COEFFICIENTS).map(|order| cepstra[index][order] - MEAN_SUBTRACTED * mean(order));
            let mut vector = Vec::from_iter(statics.chain((0..COEFFICIENTS).map(|order| after[order] - before[order])));
            (vector[0], vector[COEFFICIENTS]) = (CONSTANT, vector[COEFFICIENTS] * ENERGY_SLOPE_WEIGHT);
            let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt();
            vector.iter().map(|part| part / length).collect()
        };
        (0..levels.len()).map(vector).collect()
    }

    #[test]
    fn runs_hold_what_single_frames_would_and_leave_out_inaudible_ends() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for frames in [1, 2, 15, 16, 17, 32, 45] {
            let mut spectrum = |low: f32, high: f32| std::array::from_fn(|_| random.random_range(low..high));
            let conditions = Conditions { mask: spectrum(0.1, 0.4), gain: spectrum(0.8, 1.2), noise: 0.01 };
            let levels = Vec::from_iter((0..frames + 5).map(|_| spectrum(0.0, 255.0).map(|it| it.round() / 255.0)));
            let audible = Vec::from_iter((0..frames).map(|_| random.random_range(0.1..1.0)));
            let spectrogram =
                Spectrogram::new(&levels, [0.001; 3].into_iter().chain(audible.clone()).chain([0.001; 2]));
            for level in [Level::baseline(), Level::new()] {
                let mut features = Features::default();
                dispatch!(level, simd => spectrogram.features(simd, &conditions, &mut features));
                assert_eq!(features.frames, frames);
                for (frame, vector) in plainly(&levels[3..3 + frames], &audible, &conditions).iter().enumerate() {
                    for (lanes, wanted) in features.runs[frame / LANES].parts.iter().zip(vector) {
                        assert!((lanes[frame % LANES] - wanted).abs() < 1e-3, "frame {frame} of {frames}");
                    }
                }
            }
        }
    }
}
