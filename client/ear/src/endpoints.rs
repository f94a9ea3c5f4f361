//! Decides where phrases begin and end.

use std::collections::VecDeque;

use courtyard_protocol::Cepstrum;
use courtyard_protocol::limits::WORD_CEPSTRA;

use crate::Hearing;
use crate::floor::NoiseFloor;
use crate::phrase::{GAP_FRAMES, Phrase};
use crate::pitch::PitchMeter;
use crate::spectrum::{Frame, SILENCE, cepstrum, decibels, level};
use crate::talk::Talk;

/// Sent from before the onset, because noise or talk hides a soft first consonant from the detector.
const LEAD_FRAMES: usize = 28;
/// How far a sound must stand out from the background to start a phrase.
pub(crate) const ONSET_DB: f32 = 4.0;
/// Loud frames among the last eight that start a phrase.
const ONSET_FRAMES: usize = 5;
/// A sound that is still steady after this long is a new background, such as a fan.
const STEADY_FRAMES: usize = 240;
/// Just after a phrase, sound this far below it is breath or the room ringing. The bar then falls.
const AFTERMATH_DB: f32 = 22.0;
const AFTERMATH_FALL_DB: f32 = 0.1;

#[derive(Default)]
pub(crate) struct Endpoints {
    floor: NoiseFloor,
    /// The latest frames, while no phrase is under way.
    lead: VecDeque<Frame>,
    /// One bit for each of the last frames: whether it could start a phrase.
    loud_lately: u8,
    phrase: Option<Phrase>,
    talk: Talk,
    /// The level that a sound must pass because of the last phrase.
    aftermath: Option<f32>,
    deaf: bool,
}

impl Endpoints {
    pub fn noise(&self) -> &Frame {
        &self.floor.spectrum
    }

    pub fn set_listening(&mut self, listening: bool) {
        self.deaf = !listening;
    }

    pub fn is_in_word(&self) -> bool {
        self.phrase.is_some()
    }

    pub fn reset(&mut self) -> Option<Hearing> {
        let abandoned = self.is_in_word().then_some(Hearing::Abandoned);
        *self = Self { deaf: self.deaf, ..Self::default() };
        abandoned
    }

    /// Takes the next frame, which is `frames_late` behind the microphone.
    pub fn push(&mut self, frame: Frame, frames_late: usize, pitch: &PitchMeter, heard: &mut Vec<Hearing>) {
        self.phrase = match self.phrase.take() {
            None => self.await_onset(frame, frames_late, heard),
            Some(phrase) => self.follow(phrase, frame, pitch, heard),
        };
        self.talk.push(frame, self.phrase.is_some());
        if self.phrase.is_none()
            && let Some(frames) = self.talk.take_if_endless()
        {
            self.floor.start_again(frames.into_iter(), true);
        }
    }

    fn await_onset(&mut self, frame: Frame, frames_late: usize, heard: &mut Vec<Hearing>) -> Option<Phrase> {
        if self.lead.len() == LEAD_FRAMES {
            self.lead.pop_front();
        }
        self.lead.push_back(frame);
        self.aftermath = self.aftermath.map(|bar| bar - AFTERMATH_FALL_DB).filter(|&bar| bar > decibels(SILENCE));
        let is_loud = self.floor.prominence(&frame) > ONSET_DB && self.aftermath.is_none_or(|bar| level(&frame) > bar);
        self.loud_lately = self.loud_lately << 1 | u8::from(is_loud);
        let loud = self.loud_lately.count_ones() as usize;
        if loud < ONSET_FRAMES || self.deaf {
            self.floor.learn(frame);
            return None;
        }
        self.loud_lately = 0;
        let lead: Vec<Frame> = self.lead.drain(..).collect();
        let seconds_ago = (frames_late + loud) as f32 * Cepstrum::SECONDS;
        heard.push(Hearing::Begins { noise: cepstrum(&self.floor.spectrum), seconds_ago });
        heard.push(Hearing::Continues(lead.iter().map(cepstrum).collect()));
        Some(Phrase::new(lead))
    }

    /// Returns the phrase if it goes on.
    fn follow(
        &mut self,
        mut phrase: Phrase,
        frame: Frame,
        pitch: &PitchMeter,
        heard: &mut Vec<Hearing>,
    ) -> Option<Phrase> {
        phrase.push(frame, &self.floor);
        match heard.last_mut() {
            Some(Hearing::Continues(cepstra)) => cepstra.push(cepstrum(&frame)),
            _ => heard.push(Hearing::Continues(vec![cepstrum(&frame)])),
        }

        let sound = phrase.since_onset();
        let is_full = phrase.frames().len() >= WORD_CEPSTRA;
        if phrase.has_ended() || (is_full && phrase.rose_lately()) {
            self.finish(&phrase, pitch, heard);
        } else if is_full {
            heard.push(Hearing::Abandoned);
        } else if sound.len() == STEADY_FRAMES && is_steady(sound) {
            heard.push(Hearing::Abandoned);
            self.floor.start_again(sound.iter().copied(), false);
            self.talk = Talk::default();
        } else {
            return Some(phrase);
        }
        // The next phrase may begin at once, and needs its lead too.
        self.lead.extend(phrase.frames().iter().rev().take(GAP_FRAMES / 2).rev());
        None
    }

    fn finish(&mut self, phrase: &Phrase, pitch: &PitchMeter, heard: &mut Vec<Hearing>) {
        if phrase.is_bang() {
            heard.push(Hearing::Abandoned);
        } else {
            heard.extend(pitch.measure(phrase.frames()).into_iter().flatten());
            heard.push(Hearing::Ends);
            self.aftermath = Some(phrase.peak() - AFTERMATH_DB);
        }
        // A faint sound may be the background itself swelling.
        let sound = phrase.since_onset();
        let is_background = phrase.prominence() < 2.0 * ONSET_DB || phrase.is_bang();
        let first = if is_background { 0 } else { sound.len().saturating_sub(GAP_FRAMES / 2) };
        for frame in &sound[first..] {
            self.floor.learn(*frame);
        }
    }
}

/// Talk dips between syllables, and a machine does not.
fn is_steady(frames: &[Frame]) -> bool {
    let mut levels: Vec<f32> = frames.iter().map(level).collect();
    levels.sort_unstable_by(f32::total_cmp);
    levels[levels.len() * 9 / 10] - levels[levels.len() / 10] < 8.0
}
