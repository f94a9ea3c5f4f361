//! The exact ends of a word, which can be found only once all of it is known.

use std::ops::RangeInclusive;

use super::{BANDS, Spectrum};

/// A word is what lies within this much of its peak, as a ratio of powers: 36 dB.
const RANGE: f32 = 4000.0;
/// A frame is clear of the noise at this ratio of powers, or when enough single bands are.
const ABOVE_NOISE: f32 = 2.8;
const BANDS_ABOVE_NOISE: f32 = 0.3;
/// No one band counts for more than this ratio: e².
const MOST_BAND_EXCESS: f32 = 7.389_056;
/// Pauses of up to this many frames are inside the word.
const LONGEST_PAUSE: usize = 22;
/// Added at each end when it was noise that set the ends.
const HIDDEN_FRAMES: usize = 2;
/// Longer than a consonant, so a steady stretch of this length on both sides is not speech.
const MARGIN_FRAMES: usize = 22;

pub(super) fn energy(frame: &Spectrum) -> f32 {
    frame.iter().sum()
}

/// The mean of some frames.
pub(super) fn mean(frames: &[Spectrum]) -> Spectrum {
    std::array::from_fn(|band| frames.iter().map(|frame| frame[band]).sum::<f32>() / frames.len() as f32)
}

/// The background under the word. A noise gate, which opens only round speech, shows the ear
/// silence between words, so the word's own margins may know better.
pub(super) fn background(reported: Spectrum, frames: &[Spectrum]) -> Spectrum {
    let is_sound = |frame: &Spectrum| energy(frame) > 4.0 * energy(&reported);
    let (Some(first), Some(last)) = (frames.iter().position(is_sound), frames.iter().rposition(is_sound)) else {
        return reported;
    };
    if last - first < 3 * MARGIN_FRAMES {
        return reported;
    }
    let margins = [first + 2, last - 2 - MARGIN_FRAMES].map(|start| mean(&frames[start..start + MARGIN_FRAMES]));
    let [before, after] = margins.each_ref().map(energy);
    let peak = smoothed_energies(frames).into_iter().fold(0.0, f32::max);
    let (quieter, louder) = (before.min(after), before.max(after));
    if quieter > peak / 6.0 || louder > peak / 2.0 || louder > quieter * 12.0 {
        return reported;
    }
    // Where they differ much, the louder has a clatter in it.
    let found = if louder < quieter * 2.5 { mean(&margins) } else { margins[usize::from(after < before)] };
    std::array::from_fn(|band| reported[band].max(found[band]))
}

/// The frames of the word itself. There must be at least one frame.
pub(super) fn extent(noise: &Spectrum, frames: &[Spectrum]) -> RangeInclusive<usize> {
    let energies = smoothed_energies(frames);
    let last = frames.len() - 1;
    let peak = (0..=last).max_by(|&a, &b| energies[a].total_cmp(&energies[b])).unwrap_or(0);
    let (faintest, noise_ceiling) = (energies[peak] / RANGE, energy(noise) * ABOVE_NOISE);

    let band_excess = |frame: &Spectrum| {
        // The mean of the logarithms, by only one.
        let ratios = frame.iter().zip(noise).map(|(power, noise)| (power / noise / 2.0).clamp(1.0, MOST_BAND_EXCESS));
        ratios.product::<f32>().ln() / BANDS as f32
    };
    let stands_out: Vec<bool> = frames.iter().map(|frame| band_excess(frame) > BANDS_ABOVE_NOISE).collect();
    let is_word = |&index: &usize| {
        let neighbours = &stands_out[index.saturating_sub(2)..=last.min(index + 2)];
        let mostly_stands_out = neighbours.iter().filter(|&&stands| stands).count() >= 3;
        energies[index] > faintest && (energies[index] > noise_ceiling || mostly_stands_out)
    };
    let reach = |end: usize, index: usize| if index.abs_diff(end) <= LONGEST_PAUSE + 1 { index } else { end };
    let start = (0..peak).rev().filter(is_word).fold(peak, reach);
    let end = (peak..=last).filter(is_word).fold(peak, reach);

    let hidden = if noise_ceiling > faintest { HIDDEN_FRAMES } else { 0 };
    start.saturating_sub(hidden)..=last.min(end + hidden)
}

fn smoothed_energies(frames: &[Spectrum]) -> Vec<f32> {
    let energies: Vec<f32> = frames.iter().map(energy).collect();
    let around = |index: usize| [index.saturating_sub(1), index, (index + 1).min(energies.len() - 1)];
    (0..energies.len()).map(|index| around(index).iter().map(|&near| energies[near]).sum::<f32>() / 3.0).collect()
}
