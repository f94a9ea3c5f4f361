//! Measures the pitch of a spoken phrase, by the difference function of YIN (de Cheveigné and Kawahara, 2002).
//!
//! While a phrase is under way, its samples are only stored. Its loud frames are measured once it has ended.

use std::collections::VecDeque;

use courtyard_protocol::limits::WORD_CEPSTRA;

use crate::echo::MAX_HELD_FRAMES;
use crate::spectrum::{Frame, HOP, decibels};
use crate::{Hearing, RATE};

const SHORTEST_PERIOD: usize = RATE as usize / 620;
const LONGEST_PERIOD: usize = RATE as usize / 66;
/// The length of the analysis window, in samples. A candidate period is scored by comparing this many samples with the
/// samples one period later.
const WINDOW: usize = 320;
/// The length of the moving average that weakens hiss and the upper formants, in samples.
const SMOOTHING: usize = 4;
const SPAN: usize = WINDOW + LONGEST_PERIOD + SMOOTHING;
const KEPT_SAMPLES: usize = (WORD_CEPSTRA + MAX_HELD_FRAMES) * HOP + SPAN;
const LANES: usize = 8;

/// How far below a phrase's loudest frame, in dB, a frame may be and still have its pitch measured.
const MEASURED_RANGE_DB: f32 = 24.0;
/// How far below a phrase's loudest frame, in dB, a frame may be and still count toward the phrase's median pitch.
const LOUD_RANGE_DB: f32 = 15.0;
/// The number of mel bands below about 3 kHz. Only these count toward a frame's loudness when pitch is measured, since
/// loud sound above them is hiss.
const VOICED_BANDS: usize = 18;
/// The share of a phrase's loud frames that must be voiced for it to have a pitch.
const MIN_VOICED_SHARE: f32 = 0.3;
/// The greatest aperiodicity, by YIN's normalised difference, at which a frame counts as voiced.
const MAX_APERIODICITY: f32 = 0.35;
/// How much more aperiodic than the best candidate a shorter pitch period may be, and still be chosen. Twice the true
/// period repeats about as well as the period itself, and choosing it would be an octave error.
const OCTAVE_ALLOWANCE: f32 = 0.06;
/// The pitch period, in samples, below which a frame must meet a stricter limit on aperiodicity to count as voiced. The
/// ringing first formant of a low, creaky voice passes for a high voice, but repeats less well.
const FORMANT_PERIOD: f32 = RATE as f32 / 350.0;
const MAX_APERIODICITY_WHEN_HIGH: f32 = 0.15;
/// The index of the lowest mel band in which a pure tone is taken for a whistle.
const LOWEST_WHISTLE_BAND: usize = 7;
/// The share of a frame's power that two neighbouring bands must hold for it to be a whistle.
const WHISTLE_PURITY: f32 = 0.75;

/// The pitch tracker. It keeps the latest samples, enough for the longest phrase.
#[derive(Default)]
pub(crate) struct PitchTracker {
    samples: VecDeque<f32>,
    /// The total number of samples received.
    samples_heard: u64,
    /// The total number of audio frames that have reached the endpoint detector. It locates a phrase's frames among the
    /// stored samples.
    frames_heard: u64,
}

impl PitchTracker {
    pub fn push(&mut self, samples: &[f32]) {
        self.samples.drain(..self.samples.len().saturating_sub(KEPT_SAMPLES));
        self.samples.extend(samples);
        self.samples_heard += samples.len() as u64;
    }

    pub fn count_frame(&mut self) {
        self.frames_heard += 1;
    }

    /// Measures the intonation and the median pitch of the phrase that ends at the last frame counted. None for a
    /// whisper or a whistle.
    pub fn measure(&self, phrase: &[Frame]) -> Option<[Hearing; 2]> {
        let levels = phrase.iter().step_by(2).map(|frame| decibels(frame[..VOICED_BANDS].iter().sum()));
        let levels = Vec::from_iter(levels);
        let peak = levels.iter().copied().fold(f32::MIN, f32::max);
        let pitch_at = |(index, level): (usize, &f32)| {
            let is_measured = *level > peak - MEASURED_RANGE_DB && !is_whistled(&phrase[2 * index]);
            if !is_measured {
                return None;
            }
            let samples = self.span(phrase.len() - 2 * index)?;
            Some(RATE as f32 / period(&samples)?)
        };
        let pitches = Vec::from_iter(levels.iter().enumerate().map(pitch_at));

        let loud = pitches.iter().zip(&levels).filter(|(_, level)| **level > peak - LOUD_RANGE_DB);
        let mut voiced = Vec::from_iter(loud.clone().filter_map(|(pitch, _)| *pitch));
        voiced.sort_by(f32::total_cmp);
        let is_voiced = voiced.len() as f32 >= MIN_VOICED_SHARE * loud.count() as f32;
        if !is_voiced {
            return None;
        }
        let hertz = *voiced.get(voiced.len() / 2)?;
        let intonation = pitches.iter().map(|pitch| pitch.map_or(0, |hertz| hertz.round() as u16)).collect();
        Some([Hearing::Intonation(intonation), Hearing::Pitch { hertz }])
    }

    /// Returns enough smoothed samples for one pitch estimate, from the start of the audio frame `frames_ago` frames
    /// back. Returns `None` if they are not all stored.
    fn span(&self, frames_ago: usize) -> Option<Vec<f32>> {
        let start = self.frames_heard.checked_sub(frames_ago as u64)? * HOP as u64;
        let samples_ago = usize::try_from(self.samples_heard.checked_sub(start)?).ok().filter(|&ago| ago >= SPAN)?;
        let first = self.samples.len().checked_sub(samples_ago)?;
        let samples: Vec<f32> = self.samples.range(first..first + SPAN).copied().collect();
        Some(samples.windows(SMOOTHING).map(|run| run.iter().sum()).collect())
    }
}

/// Whether a frame is a pure high tone. Noise under a whistle could otherwise lend it a low pitch.
fn is_whistled(frame: &Frame) -> bool {
    let enough = WHISTLE_PURITY * frame.iter().sum::<f32>();
    frame[LOWEST_WHISTLE_BAND..].array_windows().any(|[low, high]| low + high > enough)
}

/// Estimates a sound's period, in samples. None if it does not repeat, or repeats faster than a voice.
fn period(span: &[f32]) -> Option<f32> {
    let mut aperiodicity = [1.0; LONGEST_PERIOD + 1];
    let mut total = f32::MIN_POSITIVE;
    for (lag, aperiodicity) in aperiodicity.iter_mut().enumerate().skip(1) {
        let difference = squared_difference(&span[..WINDOW], &span[lag..lag + WINDOW]);
        total += difference;
        *aperiodicity = difference * lag as f32 / total;
    }
    // A parabola through each dip finds its place and its depth between samples.
    let dips = aperiodicity.array_windows().zip(1..).filter_map(|(&[before, here, after], lag)| {
        let offset = (before - after) / (2.0 * (before + after - 2.0 * here));
        (here < before && here <= after).then(|| (lag as f32 + offset, here - (before - after) * offset / 4.0))
    });
    let best = dips.clone().map(|(_, depth)| depth).reduce(f32::min).filter(|&best| best < MAX_APERIODICITY)?;
    let (period, depth) = dips.into_iter().find(|&(_, depth)| depth <= best + OCTAVE_ALLOWANCE)?;
    let may_be_formant = period < FORMANT_PERIOD && depth > MAX_APERIODICITY_WHEN_HIGH;
    (period >= SHORTEST_PERIOD as f32 && !may_be_formant).then_some(period)
}

/// The sum of squared differences. It is added up in vector lanes, which the compiler may not do by itself with floats.
fn squared_difference(a: &[f32], b: &[f32]) -> f32 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            lanes[lane] += (a[lane] - b[lane]).powi(2);
        }
    }
    lanes.iter().sum()
}
