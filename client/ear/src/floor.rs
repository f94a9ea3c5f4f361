//! Estimates the noise floor: the level and spectrum of the background.

use std::collections::VecDeque;
use std::ops::Range;

use crate::spectrum::{BANDS, Frame, SILENCE, decibels};

/// The number of frames from which the noise floor is estimated. Three seconds is long enough to span the swell of a
/// crowd, and short enough to follow a fan switching on.
const MEMORY_FRAMES: usize = 300;
const FRAMES_BEFORE_TRUST: usize = 12;
const FRAMES_BETWEEN_ESTIMATES: usize = 10;
/// The number of audio frames in a row, each `HUSH_DB` below the background's median level, after which the background
/// noise counts as having stopped.
const HUSH_FRAMES: usize = 40;
/// The number of unusually quiet audio frames in a row after which background talk counts as having stopped. It is
/// larger than `HUSH_FRAMES`, which is for steady noise, since talk has pauses of its own.
const TALK_HUSH_FRAMES: usize = 70;
const HUSH_DB: f32 = 10.0;
/// The range, in dB, between the background's peaks and dips, below which it is no longer treated as talk or music.
const LIVELY_DB: f32 = 10.0;
/// How far the remembered peak level of background talk falls, in dB, each time that the noise floor is estimated.
const PEAKS_FALL_DB: f32 = 0.3;

/// The ranges of mel bands that each have a noise floor of their own: the whole spectrum, and the regions of the first
/// two formants. A voice can stand out in one range when hiss or rumble hides it in the others.
const REGIONS: [Range<usize>; 3] = [0..BANDS, 2..11, 10..20];

/// The lowest noise floor that is assumed in any range of bands, in dB, so that digital silence leaves a sane threshold
/// for speech.
const QUIETEST_DB: f32 = -76.0;

type Levels = [f32; REGIONS.len()];

fn region_levels(frame: &Frame) -> Levels {
    REGIONS.map(|region| decibels(frame[region].iter().sum()))
}

/// A running estimate of the background, which is all that the ear hears outside words.
pub(crate) struct NoiseFloor {
    recent: VecDeque<(Levels, Frame)>,
    frames_since_estimate: usize,
    /// For each range of bands in `REGIONS`, the level in dB that the background noise seldom exceeds.
    ceiling: Levels,
    /// The level of the background's peaks in dB, while the background is talk or music, and otherwise `None`. A sound
    /// must exceed it, or the peaks themselves would pass for words.
    peaks: Option<f32>,
    /// The mean spectrum of the background, leaving out bangs.
    pub spectrum: Frame,
}

impl Default for NoiseFloor {
    fn default() -> Self {
        Self {
            recent: VecDeque::with_capacity(MEMORY_FRAMES),
            frames_since_estimate: 0,
            ceiling: [f32::INFINITY; REGIONS.len()],
            peaks: None,
            spectrum: [SILENCE; BANDS],
        }
    }
}

impl NoiseFloor {
    /// How far a frame stands out from the background, in dB.
    pub fn prominence(&self, frame: &Frame) -> f32 {
        region_levels(frame).iter().zip(self.ceiling).map(|(level, ceiling)| level - ceiling).fold(f32::MIN, f32::max)
    }

    pub fn learn(&mut self, frame: Frame) {
        if self.recent.len() == MEMORY_FRAMES {
            self.recent.pop_front();
        }
        self.recent.push_back((region_levels(&frame), frame));
        self.frames_since_estimate += 1;
        if self.recent.len() >= FRAMES_BEFORE_TRUST && self.frames_since_estimate >= FRAMES_BETWEEN_ESTIMATES {
            self.estimate();
        }
    }

    /// Restarts the estimate of the noise floor from `frames`, because the background has changed. `is_lively` means
    /// that the new background is talk or music.
    pub fn start_again(&mut self, frames: impl Iterator<Item = Frame>, is_lively: bool) {
        self.recent.clear();
        for frame in frames {
            self.learn(frame);
        }
        self.peaks = is_lively.then_some(f32::MIN);
        self.estimate();
    }

    fn estimate(&mut self) {
        self.frames_since_estimate = 0;
        let mut usual = [0.0; REGIONS.len()];
        for (region, (usual, ceiling)) in usual.iter_mut().zip(&mut self.ceiling).enumerate() {
            let mut levels: Vec<f32> = self.recent.iter().map(|(levels, _)| levels[region]).collect();
            let mut quantile = |percent: usize| {
                let index = levels.len() * percent / 100;
                *levels.select_nth_unstable_by(index, f32::total_cmp).1
            };
            *usual = quantile(50);
            // A restless background needs more headroom than a steady hum.
            let unrest = quantile(85) - *usual;
            let headroom = if region == 0 { unrest.clamp(1.0, 3.0) } else { (2.5 * unrest - 2.0).clamp(1.0, 8.0) };
            if region == 0 {
                let dips = quantile(15);
                let peaks = quantile(80);
                self.peaks = match self.peaks {
                    Some(old) if peaks - dips > LIVELY_DB => Some(peaks.max(old - PEAKS_FALL_DB)),
                    _ => None,
                };
            }
            *ceiling = (*usual + headroom).max(self.peaks.unwrap_or(f32::MIN)).max(QUIETEST_DB);
        }

        let hushed = self.recent.iter().rev().take_while(|(levels, _)| levels[0] < usual[0] - HUSH_DB).count();
        if hushed >= if self.peaks.is_some() { TALK_HUSH_FRAMES } else { HUSH_FRAMES } {
            self.recent.drain(..self.recent.len() - hushed);
            self.peaks = None;
            return self.estimate();
        }

        let mut sum = [0.0; BANDS];
        let mut count = 0.0;
        for (_, frame) in self.recent.iter().filter(|(levels, _)| levels[0] <= usual[0] + 6.0) {
            for (total, power) in sum.iter_mut().zip(frame) {
                *total += power;
            }
            count += 1.0;
        }
        self.spectrum = sum.map(|total| total / count);
    }
}
