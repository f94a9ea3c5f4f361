//! Gathers a person's streamed cepstra into words.

use courtyard_brain::hearing::{Spectrum, Utterance};
use courtyard_protocol::limits::WORD_CEPSTRA;
use courtyard_protocol::{Cepstrum, TICK_SECONDS, TICKS_PER_SECOND};

use crate::training::crosstalk::Leads;

/// A word whose end never comes is dropped after this long.
const LONGEST_WORD_TICKS: u64 = 10 * TICKS_PER_SECOND;

/// Room for a word grows by so much at a time, and is kept for the next.
const SPARE_FRAMES: usize = 16;

/// One word, or the start of one, as band levels in dB.
#[derive(Clone)]
pub(crate) struct Speech {
    pub began: u64,
    pub noise: Spectrum,
    pub frames: Vec<Spectrum>,
    /// In hertz.
    pub pitch: Option<f32>,
    /// The pitch at every second frame, in hertz. It may be empty.
    pub intonation: Vec<u16>,
    /// Whether it overloaded the microphone.
    pub is_clipped: bool,
}

impl Speech {
    pub fn utterance(&self) -> Option<Utterance> {
        let utterance = Utterance::new(self.noise, self.frames.iter().copied())?.with_intonation(&self.intonation);
        Some(if self.is_clipped { utterance.clipped() } else { utterance })
    }
}

#[derive(Default)]
pub(crate) struct Voice {
    /// It is kept after it ends, since it may be in a neighbour's word that has not.
    pub latest: Option<Speech>,
    pub leads: Leads,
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

    /// Talk that goes on too long is no word, and is refused once.
    pub fn extend(&mut self, cepstra: &[Cepstrum]) -> Result<(), String> {
        let Some(speech) = self.latest.as_mut().filter(|_| self.is_open) else { return Ok(()) };
        self.is_open = speech.frames.len() + cepstra.len() <= WORD_CEPSTRA;
        if !self.is_open {
            return Err(format!("that is too long for a phrase, which has at most {WORD_CEPSTRA} cepstra of 10 ms"));
        }
        if speech.frames.capacity() < speech.frames.len() + cepstra.len() {
            speech.frames.reserve_exact(cepstra.len() + SPARE_FRAMES);
        }
        speech.frames.extend(cepstra.iter().map(Cepstrum::levels));
        Ok(())
    }

    pub fn set_pitch(&mut self, hertz: u16) {
        if let Some(speech) = self.latest.as_mut().filter(|_| self.is_open && hertz > 0) {
            speech.pitch = Some(hertz.into());
        }
    }

    pub fn set_intonation(&mut self, mut hertz: Vec<u16>) {
        if self.is_open
            && let Some(speech) = &mut self.latest
        {
            hertz.truncate(WORD_CEPSTRA / 2);
            speech.intonation = hertz;
        }
    }

    pub fn mark_clipped(&mut self) {
        if self.is_open
            && let Some(speech) = &mut self.latest
        {
            speech.is_clipped = true;
        }
    }

    pub fn end(&mut self, now: u64) -> Option<Speech> {
        let word = self.latest.as_ref().filter(|_| self.is_speaking(now)).cloned();
        self.is_open = false;
        word
    }

    /// Of their latest word, so far.
    pub fn last_tick(&self) -> u64 {
        let ticks = |speech: &Speech| (speech.frames.len() as f32 * Cepstrum::SECONDS / TICK_SECONDS) as u64;
        self.latest.as_ref().map_or(0, |speech| speech.began + ticks(speech))
    }

    pub fn is_speaking(&self, now: u64) -> bool {
        self.is_open && self.latest.as_ref().is_some_and(|speech| now < speech.began + LONGEST_WORD_TICKS)
    }
}
