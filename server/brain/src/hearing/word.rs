use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::{Level, dispatch};

use super::cepstra::{self, Conditions, Features, Spectrogram};
use super::endpoints::{background, energy, extent, mean};
use super::whistle::Tune;
use super::{BANDS, Spectrum, Utterance, warp};

/// Powers are raised to this in place of a logarithm, which would magnify the faintest bands.
const COMPRESSION: f32 = 0.14;
/// The share of the noise that is subtracted, and the share that masks what is left.
const NOISE_SUBTRACTED: f32 = 0.5;
const NOISE_MASKING: f32 = 0.7;
/// The mask in a silent room: 60 dB below the peak.
const LEAST_MASK: f32 = 1e-6;
/// The share of two words' difference in overall colour that is blamed on the microphones.
const COLOUR_CORRECTED: f32 = 0.3;
const MOST_COLOUR_CORRECTION: f32 = 1.5;

/// What a sound needs to be taken for a word at all: dB above the noise, and frames of 20 ms.
const LEAST_CLARITY_DB: f32 = 8.0;
const LEAST_FRAMES: usize = 5;
/// The distance within which two sounds are repeats of one.
const REPEAT_DISTANCE: f32 = 0.26;

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);

thread_local! {
    /// Room for one comparison. To allocate it for each would cost as much as the comparison.
    static BENCH: RefCell<(Features, Features, warp::Table)> = RefCell::default();
}

/// An utterance made ready for comparison: trimmed, scaled to its peak and compressed.
#[doc(hidden)]
pub struct Word {
    /// No other word has it, and it is never 0.
    serial: u64,
    sound: Arc<Utterance>,
    /// A frame every 20 ms.
    spectrogram: Spectrogram,
    /// The noise's energy, as a share of the peak.
    noise: f32,
    /// The compressed level below which each band is lost in noise.
    mask: Spectrum,
    /// The tilt and the bow of its long-term log spectrum.
    colour: [f32; 2],
    peak: f32,
    /// Only a whistle has one.
    tune: Option<Box<Tune>>,
}

impl Word {
    pub fn new(sound: Arc<Utterance>) -> Self {
        let (reported_noise, powers) = sound.powers();
        let noise = background(reported_noise, &powers);
        let denoise =
            |frame: Spectrum| std::array::from_fn(|band| (frame[band] - NOISE_SUBTRACTED * noise[band]).max(0.0));
        let frames: Vec<Spectrum> = powers[extent(&noise, &powers)].chunks(2).map(mean).map(denoise).collect();
        let peak = frames.iter().map(energy).fold(1e-12, f32::max);

        let mask = noise.map(|noise| (NOISE_MASKING * noise / peak).max(LEAST_MASK));
        let long_term = mean(&frames);
        let colour = [1, 2].map(|order| {
            let level = |band: usize| (long_term[band] / peak + mask[band] / 2.0).ln();
            (0..BANDS).map(|band| level(band) * cepstra::cosines(order)[band]).sum::<f32>() * 2.0 / BANDS as f32
        });
        let levels = Vec::from_iter(frames.iter().map(|frame| frame.map(|power| (power / peak).powf(COMPRESSION))));
        Self {
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
            sound,
            spectrogram: Spectrogram::new(&levels, frames.iter().map(|frame| energy(frame) / peak)),
            noise: energy(&noise) / peak,
            mask: mask.map(|mask| mask.powf(COMPRESSION)),
            colour,
            peak,
            tune: Tune::find(&reported_noise, &powers).map(Box::new),
        }
    }

    pub(super) fn serial(&self) -> u64 {
        self.serial
    }

    pub(super) fn prefetch(&self) {
        self.spectrogram.prefetch();
    }

    pub(crate) fn sound(&self) -> &Arc<Utterance> {
        &self.sound
    }

    /// Its peak, in dB below full scale.
    pub fn loudness(&self) -> f32 {
        10.0 * self.peak.log10()
    }

    /// Its peak, in dB above the noise.
    pub(super) fn clarity(&self) -> f32 {
        -10.0 * self.noise.log10()
    }

    /// Whether it is long and clear enough to be a cue. Noise masks a fainter sound so thoroughly
    /// that it would resemble anything.
    pub(crate) fn is_distinct(&self) -> bool {
        self.clarity() >= LEAST_CLARITY_DB && self.spectrogram.frames() >= LEAST_FRAMES
    }

    /// Whether the two are repeats of the same sound, by one comparison.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        self.distance(other) <= REPEAT_DISTANCE
    }

    /// How unlike two words are, from 0 to about 1. Each is heard through the other's noise and
    /// halfway to the other's colour, so that what differs is the words.
    pub(super) fn distance(&self, other: &Self) -> f32 {
        if let (Some(mine), Some(theirs)) = (&self.tune, &other.tune) {
            return mine.distance(theirs);
        }
        let mask = std::array::from_fn(|band| self.mask[band].max(other.mask[band]));
        let shift = [0, 1].map(|order| {
            (COLOUR_CORRECTED * (self.colour[order] - other.colour[order]))
                .clamp(-MOST_COLOUR_CORRECTION, MOST_COLOUR_CORRECTION)
        });
        let [tilt, bow] = [1, 2].map(cepstra::cosines);
        let gain: Spectrum =
            std::array::from_fn(|band| 1.0 + COMPRESSION / 2.0 * (shift[0] * tilt[band] + shift[1] * bow[band]));
        let mine = Conditions { mask, gain: gain.map(f32::recip), noise: other.noise };
        let theirs = Conditions { mask, gain, noise: self.noise };
        BENCH.with_borrow_mut(|(rows, columns, table)| {
            dispatch!(Level::new(), simd => {
                self.spectrogram.features(simd, &mine, rows);
                other.spectrogram.features(simd, &theirs, columns);
                warp::distance(simd, rows, columns, table)
            })
        })
    }
}
