//! The stored form of a sound: mel band levels and pitch, quantised to bytes.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use super::word::EncodedSound;
use super::{BANDS, Spectrum};

const QUIETEST_DB: f32 = -110.0;
const STEPS_PER_DB: f32 = 2.0;
const LOWEST_HERTZ: f32 = 50.0;
pub(super) const STEPS_PER_SEMITONE: f32 = 5.0;
const MAX_FRAMES: usize = 700;

static POWERS: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| 10f32.powf((byte as f32 / STEPS_PER_DB + QUIETEST_DB) / 10.0)));

/// A word or a phrase as it was heard, with its background. Nothing is trimmed or normalised, so a stored one
/// stays useful to a better matcher.
#[derive(Clone)]
pub struct Utterance {
    bytes: Vec<u8>,
    /// The pitch, as a byte for every second frame. Empty if it was not measured.
    intonation: Vec<u8>,
    is_clipped: bool,
    /// Cache of the encoder's output for this utterance.
    word: OnceLock<Arc<EncodedSound>>,
}

impl fmt::Debug for Utterance {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Utterance").field(&self.bytes).field(&self.intonation).finish()
    }
}

impl Eq for Utterance {}

/// Compares only the band levels and the pitch, which are all that is saved, so that an utterance equals itself after
/// being saved and restored.
impl PartialEq for Utterance {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes && self.intonation == other.intonation
    }
}

impl Utterance {
    /// Makes an utterance from band levels in dB below full scale: the background's, and the word's every 10 ms. None
    /// unless there are from 1 to 700 frames.
    pub fn new(noise: Spectrum, frames: impl IntoIterator<Item = Spectrum>) -> Option<Self> {
        let row = |levels: Spectrum| levels.map(|level| ((level - QUIETEST_DB) * STEPS_PER_DB + 0.5) as u8);
        let rows = Vec::from_iter([noise].into_iter().chain(frames.into_iter().take(MAX_FRAMES + 1)).map(row));
        Self::from_bytes(rows.as_flattened())
    }

    /// The stored levels, as rows of 26 bytes: the background, then each frame. A byte `b` stands for `b / 2 - 110` dB.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Rebuilds an utterance from the stored band levels that [`Utterance::as_bytes`] gave. None if the length is
    /// wrong.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let fits = bytes.len().is_multiple_of(BANDS) && (2..=MAX_FRAMES + 1).contains(&(bytes.len() / BANDS));
        fits.then(|| Self { bytes: bytes.to_vec(), intonation: Vec::new(), is_clipped: false, word: OnceLock::new() })
    }

    /// The same utterance, with the pitch in hertz at every second frame, as the ear's `Hearing::Intonation` gives it.
    /// Without that, words that differ only in tone are hard to tell apart.
    #[must_use]
    pub fn with_intonation(self, hertz: &[u16]) -> Self {
        let step = |&hertz: &u16| (12.0 * STEPS_PER_SEMITONE * (f32::from(hertz) / LOWEST_HERTZ).log2()).round() as u8;
        self.with_intonation_bytes(&Vec::from_iter(hertz.iter().map(step)))
    }

    /// The pitch at every second frame. A byte `b` stands for `b / 5` semitones above 50 Hz, and 0 for no pitch.
    pub fn intonation_bytes(&self) -> &[u8] {
        &self.intonation
    }

    /// Returns this utterance with the stored pitch that [`Utterance::intonation_bytes`] gave. Any bytes past its last
    /// frame are dropped.
    #[must_use]
    pub fn with_intonation_bytes(self, bytes: &[u8]) -> Self {
        let intonation = bytes.iter().take(self.bytes.len() / BANDS / 2).copied().collect();
        Self { intonation, word: OnceLock::new(), ..self }
    }

    /// The same utterance, marked as having overloaded the microphone. The mark only serves to explain a
    /// [`Miss`](crate::Miss), and is no part of [`Utterance::as_bytes`].
    #[must_use]
    pub fn clipped(self) -> Self {
        Self { is_clipped: true, ..self }
    }

    pub(crate) fn is_clipped(&self) -> bool {
        self.is_clipped
    }

    /// Copies a range of frames, which must start at an even one, with the same background.
    pub(super) fn part(&self, frames: Range<usize>) -> Self {
        let (noise, all) = self.bytes.split_at(BANDS);
        let bytes = [noise, &all[frames.start * BANDS..all.len().min(frames.end * BANDS)]].concat();
        let intonation =
            self.intonation.iter().skip(frames.start / 2).take(frames.len().div_ceil(2)).copied().collect();
        Self { bytes, intonation, is_clipped: false, word: OnceLock::new() }
    }

    /// Joins two utterances end to end, with the later one's background. None if that would be too long.
    pub(super) fn followed_by(&self, later: &Self) -> Option<Self> {
        let pairs = (self.bytes.len() / BANDS - 1) / 2;
        let (noise, frames) = later.bytes.split_at(BANDS);
        let joined = Self::from_bytes(&[noise, &self.bytes[BANDS..][..2 * pairs * BANDS], frames].concat())?;
        let mut intonation = self.intonation.clone();
        intonation.resize(pairs, 0);
        intonation.extend(&later.intonation);
        Some(joined.with_intonation_bytes(&intonation))
    }

    /// Returns the encoded form. The first call runs the encoder, which takes about 0.4 ms for each second of sound.
    pub(crate) fn word(&self) -> &EncodedSound {
        self.word.get_or_init(|| {
            let (noise, frames) = self.powers();
            Arc::new(EncodedSound::new(&noise, &frames, &self.intonation))
        })
    }

    /// The power of the background, and of each frame.
    pub(super) fn powers(&self) -> (Spectrum, Vec<Spectrum>) {
        let powers = &*POWERS;
        let power = |byte: u8| powers[usize::from(byte)];
        let mut rows: Vec<Spectrum> = self.bytes.as_chunks::<BANDS>().0.iter().map(|row| row.map(power)).collect();
        (rows.remove(0), rows)
    }
}
