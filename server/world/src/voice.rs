//! Gathers a person's streamed cepstra into words.

use courtyard_brain::hearing::Utterance;
use courtyard_protocol::limits::WORD_CEPSTRA;
use courtyard_protocol::{Cepstrum, TICKS_PER_SECOND};

/// A word whose end never comes is dropped after this long.
const LONGEST_WORD_TICKS: u64 = 5 * TICKS_PER_SECOND;

struct Speech {
    began: u64,
    noise: Cepstrum,
    cepstra: Vec<Cepstrum>,
}

#[derive(Default)]
pub(crate) struct Voice(Option<Speech>);

impl Voice {
    pub fn begin(&mut self, noise: Cepstrum, began: u64) {
        self.0 = Some(Speech { began, noise, cepstra: Vec::new() });
    }

    /// Talk that goes on too long is no word.
    pub fn extend(&mut self, cepstra: &[Cepstrum]) {
        self.0.take_if(|speech| speech.cepstra.len() + cepstra.len() > WORD_CEPSTRA);
        if let Some(speech) = &mut self.0 {
            speech.cepstra.extend(cepstra);
        }
    }

    pub fn abandon(&mut self) {
        self.0 = None;
    }

    /// The word, and the tick at which it began.
    pub fn end(&mut self, now: u64) -> Option<(Utterance, u64)> {
        let in_time = self.is_speaking(now);
        let Speech { began, noise, cepstra } = self.0.take().filter(|_| in_time)?;
        Some((Utterance::new(noise.levels(), cepstra.iter().map(Cepstrum::levels))?, began))
    }

    pub fn is_speaking(&self, now: u64) -> bool {
        self.0.as_ref().is_some_and(|speech| now < speech.began + LONGEST_WORD_TICKS)
    }
}
