//! Telling words apart by their sound alone, in any language.
//!
//! An [`Utterance`] is a word as it was heard. A [`Word`] is one made ready for comparison, and a
//! [`WordModel`] is a few examples of the same word. A whistle is a word too.

mod cepstra;
mod counterexamples;
mod endpoints;
mod model;
#[cfg(test)]
mod tests;
mod tone;
mod utterance;
mod warp;
mod whistle;
mod word;

#[doc(hidden)]
pub use cepstra::{DIMENSIONS, Features};
pub use model::{WordModel, among_rivals};
pub(crate) use tone::Tone;
pub use utterance::Utterance;
pub use word::Word;

/// Mel bands in a spectrum, from 60 Hz to 7 kHz.
pub const BANDS: usize = 26;

/// One number for each band.
pub type Spectrum = [f32; BANDS];
