//! Endpoint detection (voice activity detection): decides where phrases begin and end.

use std::collections::VecDeque;

use courtyard_protocol::Cepstrum;
use courtyard_protocol::limits::WORD_CEPSTRA;

use crate::Hearing;
use crate::floor::NoiseFloor;
use crate::phrase::{GAP_FRAMES, Phrase};
use crate::pitch::PitchTracker;
use crate::spectrum::{Frame, SILENCE, cepstrum, decibels, level};
use crate::talk::BackgroundTalk;

/// The number of 10 ms frames from before a detected onset that are included in the phrase, because noise or talk hides
/// a soft first consonant from the detector.
const LEAD_FRAMES: usize = 28;
/// How far a sound must rise above the background noise to start a phrase, in dB.
pub(crate) const ONSET_DB: f32 = 4.0;
/// How many of the last eight frames must be loud to start a phrase.
const ONSET_FRAMES: usize = 5;
/// How far a sound that is too short to start a phrase must rise above the background noise to be reported as a bang, in
/// dB. A clicker in a quiet room is such a sound.
const BANG_DB: f32 = 20.0;
/// How many frames after its loudest one a bang is reported, if no phrase has begun by then.
const BANG_FRAMES: usize = 10;
/// The number of frames after which a sound that is still steady is taken for a new background, such as a fan.
const STEADY_FRAMES: usize = 240;
/// How far below the last phrase's peak, in dB, a sound may be and still start a new phrase straight after it. Quieter
/// sound is breath or reverberation.
const HANGOVER_DB: f32 = 22.0;
/// How fast the onset threshold, which is raised after each phrase, falls again, in dB for each 10 ms frame.
const HANGOVER_FALL_DB: f32 = 0.1;

/// The endpoint detector: turns a stream of frames into the beginnings and ends of phrases.
#[derive(Default)]
pub(crate) struct EndpointDetector {
    floor: NoiseFloor,
    /// The latest audio frames heard while no phrase is under way. They become the start of the next phrase.
    lead: VecDeque<Frame>,
    /// A bit for each of the last eight frames, set if it was loud enough to start a phrase.
    loud_lately: u8,
    /// The prominence in dB of a loud frame that has started no phrase, and how many frames ago it came.
    bang: Option<(f32, usize)>,
    phrase: Option<Phrase>,
    talk: BackgroundTalk,
    /// The level in dB that a sound must pass to start a phrase, while the last one is still recent.
    hangover_threshold: Option<f32>,
    is_deaf: bool,
}

impl EndpointDetector {
    pub fn noise(&self) -> &Frame {
        &self.floor.spectrum
    }

    pub fn set_listening(&mut self, listening: bool) {
        self.is_deaf = !listening;
    }

    pub fn is_in_word(&self) -> bool {
        self.phrase.is_some()
    }

    pub fn reset(&mut self) -> Option<Hearing> {
        let abandoned = self.is_in_word().then_some(Hearing::Abandoned);
        *self = Self { is_deaf: self.is_deaf, ..Self::default() };
        abandoned
    }

    /// Processes the next audio frame, and adds any beginning, continuation or end of a phrase to `heard`.
    /// `frames_late` is how many frames this one lags behind the microphone.
    pub fn push(&mut self, frame: Frame, frames_late: usize, pitch: &PitchTracker, heard: &mut Vec<Hearing>) {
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
        self.hangover_threshold =
            self.hangover_threshold.map(|bar| bar - HANGOVER_FALL_DB).filter(|&bar| bar > decibels(SILENCE));
        let prominence = self.floor.prominence(&frame);
        let is_loud = prominence > ONSET_DB && self.hangover_threshold.is_none_or(|bar| level(&frame) > bar);
        self.loud_lately = self.loud_lately << 1 | u8::from(is_loud);
        let loud = self.loud_lately.count_ones() as usize;
        if loud < ONSET_FRAMES || self.is_deaf {
            self.await_bang(if is_loud && !self.is_deaf { prominence } else { 0.0 }, frames_late, heard);
            self.floor.learn(frame);
            return None;
        }
        self.loud_lately = 0;
        self.bang = None;
        let lead: Vec<Frame> = self.lead.drain(..).collect();
        let seconds_ago = (frames_late + loud) as f32 * Cepstrum::SECONDS;
        heard.push(Hearing::Begins { noise: cepstrum(&self.floor.spectrum), seconds_ago });
        heard.push(Hearing::Continues(lead.iter().map(cepstrum).collect()));
        Some(Phrase::new(lead))
    }

    /// Follows a sound that is too short to start a phrase, and reports it whole once it is over. `prominence` is the
    /// latest frame's.
    fn await_bang(&mut self, prominence: f32, frames_late: usize, heard: &mut Vec<Hearing>) {
        self.bang = match self.bang {
            Some((peak, age)) if peak >= prominence => Some((peak, age + 1)),
            _ => (prominence >= BANG_DB).then_some((prominence, 0)),
        };
        if self.bang.take_if(|(_, age)| *age == BANG_FRAMES).is_some() {
            let seconds_ago = (frames_late + BANG_FRAMES) as f32 * Cepstrum::SECONDS;
            heard.push(Hearing::Begins { noise: cepstrum(&self.floor.spectrum), seconds_ago });
            heard.push(Hearing::Continues(self.lead.iter().map(cepstrum).collect()));
            heard.push(Hearing::Abandoned);
        }
    }

    /// Adds a frame to the phrase under way, and reports its end if it has ended. Returns the phrase if it goes on.
    fn follow(
        &mut self,
        mut phrase: Phrase,
        frame: Frame,
        pitch: &PitchTracker,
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
            self.talk = BackgroundTalk::default();
        } else {
            return Some(phrase);
        }
        // The next phrase may begin at once, and needs its lead too.
        self.lead.extend(phrase.frames().iter().rev().take(GAP_FRAMES / 2).rev());
        None
    }

    fn finish(&mut self, phrase: &Phrase, pitch: &PitchTracker, heard: &mut Vec<Hearing>) {
        if phrase.is_bang() {
            heard.push(Hearing::Abandoned);
        } else {
            heard.extend(pitch.measure(phrase.frames()).into_iter().flatten());
            heard.push(Hearing::Ends);
            self.hangover_threshold = Some(phrase.peak() - HANGOVER_DB);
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

/// Whether a sound's level hardly varies. Talk dips between syllables, and a machine does not.
fn is_steady(frames: &[Frame]) -> bool {
    let mut levels: Vec<f32> = frames.iter().map(level).collect();
    levels.sort_unstable_by(f32::total_cmp);
    levels[levels.len() * 9 / 10] - levels[levels.len() / 10] < 8.0
}
