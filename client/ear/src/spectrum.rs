//! The mel filterbank: turns samples into band powers every 10 ms.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use courtyard_protocol::Cepstrum;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

use crate::RATE;

pub(crate) const BANDS: usize = Cepstrum::BANDS;
const WINDOW: usize = 400;
pub(crate) const HOP: usize = 160;
const FFT_SIZE: usize = 512;
const PRE_EMPHASIS: f32 = 0.7;
const LOWEST_HZ: f32 = 60.0;
const HIGHEST_HZ: f32 = 7_000.0;

/// The power of a band in digital silence: -110 dB.
pub(crate) const SILENCE: f32 = 1e-11;

/// The power in each mel band over 25 ms. A full-scale tone gives about 1.
pub(crate) type Frame = [f32; BANDS];

pub(crate) fn decibels(power: f32) -> f32 {
    10.0 * power.max(SILENCE).log10()
}

/// The level of a frame, in dB.
pub(crate) fn level(frame: &Frame) -> f32 {
    decibels(frame.iter().sum())
}

pub(crate) fn cepstrum(frame: &Frame) -> Cepstrum {
    Cepstrum::from_levels(&frame.map(decibels))
}

struct Tables {
    fft: Arc<dyn Fft<f32>>,
    window: [f32; WINDOW],
    /// Each mel filter's first FFT bin, and its weights from there on.
    filters: [(usize, Vec<f32>); BANDS],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let mel = |hz: f32| (1.0 + hz / 700.0).ln();
    let spacing = (mel(HIGHEST_HZ) - mel(LOWEST_HZ)) / (BANDS + 1) as f32;
    let filters = std::array::from_fn(|band| {
        let centre = mel(LOWEST_HZ) + spacing * (band + 1) as f32;
        let weights = (0..FFT_SIZE / 2)
            .map(|bin| 1.0 - (mel(bin as f32 * RATE as f32 / FFT_SIZE as f32) - centre).abs() / spacing);
        let first = weights.clone().take_while(|&weight| weight <= 0.0).count();
        (first, weights.skip(first).take_while(|&weight| weight > 0.0).collect())
    });
    let window = std::array::from_fn(|n| (0.54 - 0.46 * (TAU * n as f32 / WINDOW as f32).cos()) * 3.0 / WINDOW as f32);
    Tables { fft: FftPlanner::new().plan_fft_forward(FFT_SIZE), window, filters }
});

/// Turns 16 kHz samples into frames, one every 10 ms.
pub(crate) struct Analyser {
    previous_sample: f32,
    emphasised: Vec<f32>,
    scratch: Vec<Complex32>,
}

impl Analyser {
    pub fn new() -> Self {
        let scratch = vec![Complex32::ZERO; TABLES.fft.get_inplace_scratch_len()];
        Self { previous_sample: 0.0, emphasised: Vec::new(), scratch }
    }

    pub fn push(&mut self, samples: &[f32]) -> Vec<Frame> {
        for &sample in samples {
            self.emphasised.push(sample - PRE_EMPHASIS * self.previous_sample);
            self.previous_sample = sample;
        }
        let windows = self.emphasised.windows(WINDOW).step_by(HOP);
        let frames: Vec<Frame> = windows.map(|window| analyse(window, &mut self.scratch)).collect();
        self.emphasised.drain(..frames.len() * HOP);
        frames
    }

    /// Returns the mel band powers, every 10 ms, of a whole sound. A little silence is added on each side, so that the
    /// sound's start and end show.
    pub fn frames_with_margins(mut self, samples: &[f32]) -> Vec<Frame> {
        let margin = [0.0; WINDOW + 2 * HOP];
        self.push(&[&margin, samples, &margin].concat())
    }
}

fn analyse(samples: &[f32], scratch: &mut [Complex32]) -> Frame {
    if samples.iter().all(|&sample| sample == 0.0) {
        return [SILENCE; BANDS];
    }
    let tables = &*TABLES;
    let mut bins = [Complex32::ZERO; FFT_SIZE];
    for ((bin, sample), weight) in bins.iter_mut().zip(samples).zip(&tables.window) {
        bin.re = sample * weight;
    }
    tables.fft.process_with_scratch(&mut bins, scratch);
    tables.filters.each_ref().map(|(first, weights)| {
        SILENCE + weights.iter().zip(&bins[*first..]).map(|(weight, bin)| weight * bin.norm_sqr()).sum::<f32>()
    })
}
