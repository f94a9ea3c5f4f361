//! Spoken words, which are told apart by their sound alone, in any language. A whistle is a word too.
//!
//! The `courtyard-ear` crate finds words in a microphone's samples. Take the `levels` of the background in its
//! `Hearing::Begins`, and of each cepstrum until `Hearing::Ends`. Those make the [`Utterance`] of a
//! [`Stimulus::Word`](crate::Stimulus::Word).

pub(crate) mod cepstra;
mod counterexamples;
mod endpoints;
pub(crate) mod model;
#[cfg(test)]
mod tests;
mod tone;
mod utterance;
mod warp;
mod whistle;
pub(crate) mod word;

pub(crate) use model::{WordModel, among_rivals};
pub(crate) use tone::Tone;
pub use utterance::Utterance;
pub(crate) use word::Word;

/// Mel bands in a spectrum, from 60 Hz to 7 kHz.
pub const BANDS: usize = 26;

/// One number for each band.
pub type Spectrum = [f32; BANDS];
