//! The features that are compared: liftered cepstra and their slopes.

use std::f32::consts::PI;
use std::sync::LazyLock;

use super::{BANDS, Spectrum, Word};

/// c0 to c13, padded to a width that vector instructions like.
const COEFFICIENTS: usize = 14;
const PADDED: usize = 16;
pub(super) const DIMENSIONS: usize = 2 * PADDED;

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

/// How a word is to be heard.
pub(super) struct Conditions {
    pub mask: Spectrum,
    pub gain: Spectrum,
    /// The noise's energy, as a share of the peak.
    pub noise: f32,
}

pub(super) struct Feature {
    /// Of length 1.
    pub vector: [f32; DIMENSIONS],
    pub weight: f32,
    pub skip_cost: f32,
}

static COSINES: LazyLock<[Spectrum; COEFFICIENTS]> = LazyLock::new(|| {
    std::array::from_fn(|order| {
        std::array::from_fn(|band| (PI * order as f32 * (band as f32 + 0.5) / BANDS as f32).cos())
    })
});

/// A DCT with a √n lifter, as each band's part in each coefficient.
static TRANSFORM: LazyLock<[[f32; PADDED]; BANDS]> = LazyLock::new(|| {
    let weight = |order: usize, band: usize| cosine(order, band) * (2.0 * order.max(1) as f32 / BANDS as f32).sqrt();
    std::array::from_fn(|band| {
        std::array::from_fn(|order| if order < COEFFICIENTS { weight(order, band) } else { 0.0 })
    })
});

pub(super) fn cosine(order: usize, band: usize) -> f32 {
    COSINES[order][band]
}

/// One feature for each audible frame, and at least one.
pub(super) fn features(word: &Word, conditions: &Conditions) -> Vec<Feature> {
    let is_audible = |&energy: &f32| energy > AUDIBLE_IN_NOISE * conditions.noise;
    let first = word.energies.iter().position(is_audible).unwrap_or(0);
    let last = word.energies.iter().rposition(is_audible).unwrap_or(word.energies.len() - 1);
    let amplitudes: Vec<f32> = word.energies[first..=last].iter().map(|energy| energy.sqrt()).collect();
    let cepstra: Vec<[f32; PADDED]> =
        word.frames[first..=last].iter().map(|frame| cepstrum(frame, conditions)).collect();

    let mut mean = [0.0; PADDED];
    let total: f32 = amplitudes.iter().map(|amplitude| amplitude.sqrt()).sum::<f32>() + f32::EPSILON;
    for (cepstrum, amplitude) in cepstra.iter().zip(&amplitudes) {
        let share = amplitude.sqrt() / total;
        mean.iter_mut().zip(cepstrum).for_each(|(mean, coefficient)| *mean += share * coefficient);
    }

    let feature = |(index, amplitude): (usize, &f32)| {
        let (before, after) = (&cepstra[index.saturating_sub(1)], &cepstra[(index + 1).min(cepstra.len() - 1)]);
        let mut vector = [0.0; DIMENSIONS];
        for order in 0..PADDED {
            vector[order] = cepstra[index][order] - MEAN_SUBTRACTED * mean[order];
            vector[PADDED + order] = after[order] - before[order];
        }
        // Loudness itself says little, so the constant takes its place.
        vector[0] = CONSTANT;
        vector[PADDED] *= ENERGY_SLOPE_WEIGHT;
        let scale = vector.iter().map(|part| part * part).sum::<f32>().sqrt().recip();
        Feature {
            vector: vector.map(|part| part * scale),
            weight: LEAST_WEIGHT + amplitude.sqrt(),
            skip_cost: SKIP_COST[0] + SKIP_COST[1] * amplitude,
        }
    };
    amplitudes.iter().enumerate().map(feature).collect()
}

fn cepstrum(frame: &Spectrum, Conditions { mask, gain, .. }: &Conditions) -> [f32; PADDED] {
    // A fourth-power sum of compressed levels is close to adding the noise's power to the word's.
    let levels: Spectrum =
        std::array::from_fn(|band| ((frame[band] * gain[band]).powi(4) + mask[band].powi(4)).sqrt().sqrt());
    let mut cepstrum = [0.0; PADDED];
    for (level, parts) in levels.iter().zip(&*TRANSFORM) {
        cepstrum.iter_mut().zip(parts).for_each(|(coefficient, part)| *coefficient += level * part);
    }
    cepstrum
}
