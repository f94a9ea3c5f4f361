use std::sync::LazyLock;

use super::{BANDS, Spectrum};

const QUIETEST_DB: f32 = -110.0;
const STEPS_PER_DB: f32 = 2.0;
const MOST_FRAMES: usize = 400;

static POWERS: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| 10f32.powf((byte as f32 / STEPS_PER_DB + QUIETEST_DB) / 10.0)));

/// A word as it was heard, with its background. Nothing is trimmed or normalised, so a stored one
/// stays useful to a better matcher.
#[derive(Clone, Debug, Eq)]
pub struct Utterance {
    bytes: Vec<u8>,
    is_clipped: bool,
}

/// Only the levels count, so that an utterance equals itself after being stored.
impl PartialEq for Utterance {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Utterance {
    /// From band levels in dB below full scale: the background's, and the word's every 10 ms.
    /// None unless there are from 1 to 400 frames.
    pub fn new(noise: Spectrum, frames: impl IntoIterator<Item = Spectrum>) -> Option<Self> {
        let row = |levels: Spectrum| levels.map(|level| ((level - QUIETEST_DB) * STEPS_PER_DB + 0.5) as u8);
        let rows = Vec::from_iter([noise].into_iter().chain(frames.into_iter().take(MOST_FRAMES + 1)).map(row));
        Self::from_bytes(rows.as_flattened())
    }

    /// Rows of 26 bytes: the background, then each frame. A byte `b` stands for `b / 2 - 110` dB.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The reverse of [`Utterance::as_bytes`]. None if the length is wrong.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let fits = bytes.len().is_multiple_of(BANDS) && (2..=MOST_FRAMES + 1).contains(&(bytes.len() / BANDS));
        fits.then(|| Self { bytes: bytes.to_vec(), is_clipped: false })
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

    /// The power of the background, and of each frame.
    pub(super) fn powers(&self) -> (Spectrum, Vec<Spectrum>) {
        let powers = &*POWERS;
        let power = |byte: u8| powers[usize::from(byte)];
        let mut rows: Vec<Spectrum> = self.bytes.as_chunks::<BANDS>().0.iter().map(|row| row.map(power)).collect();
        (rows.remove(0), rows)
    }
}
