//! Recognition of spoken words, which are told apart by their sound alone, in any language. A whistle is a word too.
//!
//! The `courtyard-ear` crate finds phrases in a microphone's samples. Take the `levels` of the background in its
//! `Hearing::Begins`, and of each cepstrum until `Hearing::Ends`. Those make the [`Utterance`] of a
//! [`Stimulus::Word`](crate::Stimulus::Word). The brain finds its cues anywhere in that.

#[doc(hidden)]
pub mod alignment;
mod bang;
mod carriers;
mod counterexamples;
#[doc(hidden)]
pub mod encoder;
mod halves;
mod matching;
pub(crate) mod model;
pub(crate) mod phrase;
pub(crate) mod search;
mod speaker;
mod syllables;
#[cfg(test)]
mod tests;
mod tone;
mod utterance;
mod whistle;
mod word;

pub(crate) use bang::{Bang, BangModel, MAX_BANG_EXAMPLES};
pub(crate) use carriers::{Carriers, LONGEST_CUE, Part};
pub(crate) use matching::{Match, count_within};
pub(crate) use model::WordModel;
pub(crate) use phrase::Phrase;
pub(crate) use tone::Tone;
pub use utterance::Utterance;

/// The number of mel bands in a spectrum. They run from 60 Hz to 7 kHz.
pub const BANDS: usize = 26;

/// A mel spectrum: one level or power for each band.
pub type Spectrum = [f32; BANDS];

/// The sum of a frame's band powers.
fn energy(frame: &Spectrum) -> f32 {
    frame.iter().sum()
}

/// How far a value is through a range, from 0 before its start to 1 after its end.
fn ramp(value: f32, range: std::ops::Range<f32>) -> f32 {
    ((value - range.start) / (range.end - range.start)).clamp(0.0, 1.0)
}
