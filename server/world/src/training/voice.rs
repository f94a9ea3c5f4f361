//! Gathering a person's streamed cepstra into words.

use courtyard_brain::hearing::{Spectrum, Utterance};
use courtyard_protocol::limits::WORD_CEPSTRA;
use courtyard_protocol::{Cepstrum, TICK_SECONDS, TICKS_PER_SECOND};

use super::crosstalk::Leads;
use crate::refusal::Refusal;

/// How long a word whose end never comes is waited for, before it is dropped.
const LONGEST_WORD_TICKS: u64 = 10 * TICKS_PER_SECOND;

/// The spare frames by which a word's buffer grows at a time. The buffer is kept for the next word.
const SPARE_FRAMES: usize = 16;

/// One word, or the start of one, as band levels in dB.
#[derive(Clone)]
pub(super) struct Speech {
    pub began: u64,
    pub noise: Spectrum,
    pub frames: Vec<Spectrum>,
    /// The word's middle pitch, in hertz.
    pub pitch: Option<f32>,
    /// The pitch at every second frame, in hertz. It may be empty.
    pub intonation: Vec<u16>,
    /// Whether the word overloaded the microphone.
    pub is_clipped: bool,
}

impl Speech {
    pub fn utterance(&self) -> Option<Utterance> {
        let utterance = Utterance::new(self.noise, self.frames.iter().copied())?.with_intonation(&self.intonation);
        Some(if self.is_clipped { utterance.clipped() } else { utterance })
    }
}

/// One person's latest word, as it streams in.
#[derive(Default)]
pub(crate) struct Voice {
    /// The latest word. It is kept after it ends, since it may have leaked into a neighbour's word that has not.
    pub(super) latest: Option<Speech>,
    pub(super) leads: Leads,
    is_open: bool,
}

impl Voice {
    pub fn begin(&mut self, noise: Cepstrum, began: u64) {
        let mut frames = self.latest.take().map(|speech| speech.frames).unwrap_or_default();
        frames.clear();
        self.latest = Some(Speech {
            began,
            noise: noise.levels(),
            frames,
            pitch: None,
            intonation: Vec::new(),
            is_clipped: false,
        });
        self.is_open = true;
    }

    /// Adds cepstra to the word under way. Talk that goes on too long is no word, and is refused once.
    pub fn extend(&mut self, cepstra: &[Cepstrum]) -> Result<(), Refusal> {
        let Some(speech) = self.open_word() else { return Ok(()) };
        if speech.frames.len() + cepstra.len() > WORD_CEPSTRA {
            self.is_open = false;
            return Err(Refusal::PhraseTooLong);
        }
        if speech.frames.capacity() < speech.frames.len() + cepstra.len() {
            speech.frames.reserve_exact(cepstra.len() + SPARE_FRAMES);
        }
        speech.frames.extend(cepstra.iter().map(Cepstrum::levels));
        Ok(())
    }

    pub fn set_pitch(&mut self, hertz: u16) {
        if hertz > 0
            && let Some(speech) = self.open_word()
        {
            speech.pitch = Some(hertz.into());
        }
    }

    pub fn set_intonation(&mut self, mut hertz: Vec<u16>) {
        if let Some(speech) = self.open_word() {
            hertz.truncate(WORD_CEPSTRA / 2);
            speech.intonation = hertz;
        }
    }

    pub fn mark_clipped(&mut self) {
        if let Some(speech) = self.open_word() {
            speech.is_clipped = true;
        }
    }

    pub(super) fn end(&mut self, now: u64) -> Option<Speech> {
        let word = if self.is_speaking(now) { self.latest.clone() } else { None };
        self.is_open = false;
        word
    }

    /// Returns the tick at which the latest word ends, as far as it has come.
    pub fn last_tick(&self) -> u64 {
        let ticks = |speech: &Speech| (speech.frames.len() as f32 * Cepstrum::SECONDS / TICK_SECONDS) as u64;
        self.latest.as_ref().map_or(0, |speech| speech.began + ticks(speech))
    }

    /// Returns the word that has begun and has not ended.
    fn open_word(&mut self) -> Option<&mut Speech> {
        if self.is_open { self.latest.as_mut() } else { None }
    }

    pub fn is_speaking(&self, now: u64) -> bool {
        self.is_open && self.latest.as_ref().is_some_and(|speech| now < speech.began + LONGEST_WORD_TICKS)
    }
}
