//! The encoded form of an utterance, in which sounds are compared.

use std::num::NonZeroU8;
use std::ops::Range;

use super::encoder::{self, CONTEXT, EMBEDDING, Encoded, Encoder, SPEAKER_EMBEDDING, STRIDE};
use super::utterance::STEPS_PER_SEMITONE;
use super::whistle::Tune;
use super::{Spectrum, energy};

/// The power ratio to the peak within which a frame counts as audible, and is encoded.
const AUDIBLE_RANGE: f32 = 2000.0;
/// How many times the background's power a frame must have to count as audible.
const ABOVE_NOISE: f32 = 2.0;
/// The number of input frames encoded beyond each end of the audible part, where noise may hide a soft consonant.
const MARGIN: usize = 6;
/// The level (from 0 to 1 at the loudest frame) from which a frame belongs to a word's core, the part that is matched.
/// It is 22 dB below the loudest, and fainter edges would be lost in any room or noise.
pub(super) const CORE_LEVEL: f32 = 0.28;
/// The greatest share of a frame's level that the encoder may remove as being the room or other talk. It knows only
/// speech, so it is not allowed to silence a kiss or a hum.
const MAX_LEVEL_REMOVED: f32 = 0.5;
/// The number of bands below about 3 kHz. A frame with most of its energy above them is unvoiced.
const VOICED_BANDS: usize = 18;
/// The weight of a silent frame in an alignment. The loudest frame weighs 1 more.
const MIN_WEIGHT: f32 = 0.08;
/// The scale at which an embedding's components are quantised to signed bytes.
pub(super) const EMBEDDING_STEPS: f32 = 127.0;

/// The features of 20 ms of sound.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub embedding: [i8; EMBEDDING],
    pub is_voiced: bool,
    pub speaker: [i8; SPEAKER_EMBEDDING],
    /// The pitch, in the units of [`Utterance::intonation_bytes`](super::Utterance::intonation_bytes). None if there is
    /// none.
    pub pitch: Option<NonZeroU8>,
    /// The fourth root of the speaker's energy, from 0 to 1 at the loudest frame.
    pub level: f32,
    /// The level of all that was heard, noise included, in dB below full scale.
    pub loudness: f32,
}

/// The audible part of an utterance, encoded. It has at least one frame.
pub(crate) struct EncodedSound {
    pub(super) frames: Box<[Frame]>,
    /// The index, among the utterance's 10 ms frames, at which `frames` begins.
    pub(super) start: usize,
    /// The range from the first loud frame to the last. When the sound serves as an example, only this part is looked
    /// for.
    pub(super) core: Range<usize>,
    /// The signal-to-noise ratio: the peak, in dB above the background.
    pub(super) snr_db: f32,
    /// The melody, if the sound is a whistle.
    pub(super) tune: Option<Box<Tune>>,
}

impl EncodedSound {
    /// Encodes a sound from the band powers of its background and of at least one frame, and the pitch at every second
    /// frame.
    pub(super) fn new(noise: &Spectrum, powers: &[Spectrum], intonation: &[u8]) -> Self {
        let energies = Vec::from_iter(powers.iter().map(energy));
        let peak = energies.iter().copied().fold(0.0, f32::max);
        let faintest = (peak / AUDIBLE_RANGE).max(ABOVE_NOISE * energy(noise)).min(peak);
        let audible = span_of(&energies, |energy| *energy >= faintest);
        let start = audible.start.saturating_sub(MARGIN) / STRIDE * STRIDE;
        let length = (powers.len().min(audible.end + MARGIN) - start).div_ceil(STRIDE);

        // Beyond the utterance there is only its background.
        let heard = |index: usize| (start + index).checked_sub(CONTEXT).and_then(|it| powers.get(it)).unwrap_or(noise);
        let inputs = Vec::from_iter((0..STRIDE * length + 2 * CONTEXT).map(|index| encoder::input(heard(index), peak)));
        let frame = |(index, encoded): (usize, &Encoded)| {
            let pair = [0, 1].map(|half| heard(CONTEXT + STRIDE * index + half));
            let pitch = intonation.get(start / STRIDE + index).and_then(|pitch| NonZeroU8::new(*pitch));
            Frame::new(encoded, pitch, &std::array::from_fn(|band| (pair[0][band] + pair[1][band]) / 2.0), peak)
        };
        let mut frames: Box<[Frame]> = Encoder::shipped().encode(&inputs).iter().enumerate().map(frame).collect();
        let highest = frames.iter().map(|frame| frame.level).fold(f32::MIN_POSITIVE, f32::max);
        for frame in &mut frames {
            frame.level /= highest;
        }
        Self {
            core: span_of(&frames, |frame| frame.level >= CORE_LEVEL),
            frames,
            start,
            snr_db: 10.0 * (peak / energy(noise)).log10(),
            tune: Tune::find(noise, powers).map(Box::new),
        }
    }

    pub(super) fn core_frames(&self) -> &[Frame] {
        &self.frames[self.core.clone()]
    }

    /// The peak level of these frames, in dB below full scale.
    pub(super) fn loudness_of(&self, frames: Range<usize>) -> f32 {
        self.frames[frames].iter().map(|frame| frame.loudness).fold(f32::MIN, f32::max)
    }

    pub(super) fn loudness(&self) -> f32 {
        self.loudness_of(self.core.clone())
    }
}

impl Frame {
    /// The frame's weight when it is aligned as part of an example. Soft frames weigh little, since they are the first
    /// to be lost in a room or in noise.
    pub fn weight(&self) -> f32 {
        MIN_WEIGHT + self.level * self.level
    }

    pub fn semitones(&self) -> Option<f32> {
        Some(f32::from(self.pitch?.get()) / STEPS_PER_SEMITONE)
    }

    fn new(encoded: &Encoded, pitch: Option<NonZeroU8>, powers: &Spectrum, peak: f32) -> Self {
        let heard_level = (energy(powers) / peak).sqrt().sqrt();
        Self {
            embedding: quantised(encoded.embedding),
            is_voiced: powers[..VOICED_BANDS].iter().sum::<f32>() > energy(powers) / 2.0,
            speaker: quantised(encoded.speaker),
            pitch,
            level: encoded.level.min(heard_level).max((1.0 - MAX_LEVEL_REMOVED) * heard_level),
            loudness: 10.0 * energy(powers).log10(),
        }
    }
}

pub(super) fn quantised<const N: usize>(embedding: [f32; N]) -> [i8; N] {
    embedding.map(|part| (part * EMBEDDING_STEPS).round() as i8)
}

/// The range from the first wanted item to the last. If none is wanted, it covers them all.
pub(super) fn span_of<T>(items: &[T], is_wanted: impl Fn(&T) -> bool) -> Range<usize> {
    items.iter().position(&is_wanted).unwrap_or(0)..items.iter().rposition(is_wanted).map_or(items.len(), |it| it + 1)
}
