//! Decides where words begin and end.

use std::collections::VecDeque;

use courtyard_protocol::Cepstrum;
use courtyard_protocol::limits::WORD_CEPSTRA;

use crate::Hearing;
use crate::floor::NoiseFloor;
use crate::pitch::PitchMeter;
use crate::spectrum::{Frame, SILENCE, cepstrum, decibels, level};

/// Sent from before the onset, because noise hides a soft first consonant from the detector.
const LEAD_FRAMES: usize = 20;
/// How far a sound must stand out from the background to start a word, and to keep one going.
const ONSET_DB: f32 = 4.0;
const SUSTAIN_DB: f32 = 2.0;
/// Loud frames among the last eight that start a word.
const ONSET_FRAMES: usize = 5;
/// A pause that ends a word. The closure of a stop consonant is shorter.
const GAP_FRAMES: usize = 22;
/// A pause that ends long talk.
const TALK_GAP_FRAMES: usize = 45;
/// Sound that has not paused for this long is the background now: a radio, or a crowd.
const LONGEST_TALK_FRAMES: usize = 1200;
/// Sound this far below a word's peak counts as a pause, however quiet the room.
const WORD_RANGE_DB: f32 = 30.0;
/// Just after a word, sound this far below it is breath or the room ringing. The bar then falls.
const AFTERMATH_DB: f32 = 22.0;
const AFTERMATH_FALL_DB: f32 = 0.1;
/// A bang has fewer frames than this within `BODY_RANGE_DB` of its peak.
const BODY_FRAMES: usize = 7;
const BODY_RANGE_DB: f32 = 12.0;

#[derive(Default)]
enum State {
    #[default]
    Quiet,
    Word(Sound),
    /// Sound too long to be a cue, until it pauses.
    Talk {
        frames: Vec<Frame>,
        quiet_frames: usize,
    },
}

struct Sound {
    frames: Vec<Frame>,
    peak: f32,
    prominence: f32,
    quiet_frames: usize,
}

impl Sound {
    fn is_bang(&self) -> bool {
        self.frames.iter().filter(|frame| level(frame) > self.peak - BODY_RANGE_DB).count() < BODY_FRAMES
    }
}

#[derive(Default)]
pub(crate) struct Endpoints {
    floor: NoiseFloor,
    /// The latest frames outside a word.
    lead: VecDeque<Frame>,
    /// One bit for each of the last frames: whether it could start a word.
    loud_lately: u8,
    state: State,
    /// The level that a sound must pass because of the last word.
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
        matches!(self.state, State::Word(_))
    }

    pub fn reset(&mut self) -> Option<Hearing> {
        let abandoned = self.is_in_word().then_some(Hearing::Abandoned);
        *self = Self { deaf: self.deaf, ..Self::default() };
        abandoned
    }

    /// Takes the next frame, which is `frames_late` behind the microphone.
    pub fn push(&mut self, frame: Frame, frames_late: usize, pitch: &PitchMeter, heard: &mut Vec<Hearing>) {
        self.state = match std::mem::take(&mut self.state) {
            State::Quiet => self.await_onset(frame, frames_late, heard),
            State::Word(sound) => self.follow_word(sound, frame, pitch, heard),
            State::Talk { frames, quiet_frames } => self.sit_out_talk(frames, quiet_frames, frame),
        };
    }

    fn await_onset(&mut self, frame: Frame, frames_late: usize, heard: &mut Vec<Hearing>) -> State {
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
            return State::Quiet;
        }
        self.loud_lately = 0;
        let frames: Vec<Frame> = self.lead.drain(..).collect();
        let seconds_ago = (frames_late + loud) as f32 * Cepstrum::SECONDS;
        heard.push(Hearing::Begins { noise: cepstrum(&self.floor.spectrum), seconds_ago });
        heard.push(Hearing::Continues(frames.iter().map(cepstrum).collect()));
        let peak = frames.iter().map(level).fold(f32::MIN, f32::max);
        State::Word(Sound { frames, peak, prominence: ONSET_DB, quiet_frames: 0 })
    }

    fn follow_word(&mut self, mut sound: Sound, frame: Frame, pitch: &PitchMeter, heard: &mut Vec<Hearing>) -> State {
        sound.frames.push(frame);
        match heard.last_mut() {
            Some(Hearing::Continues(cepstra)) => cepstra.push(cepstrum(&frame)),
            _ => heard.push(Hearing::Continues(vec![cepstrum(&frame)])),
        }
        sound.peak = sound.peak.max(level(&frame));
        sound.prominence = sound.prominence.max(self.floor.prominence(&frame));
        // A word that stands out well can do without its faint edges, where babble would cling to it.
        let sustain = (sound.prominence / 3.0).clamp(SUSTAIN_DB, ONSET_DB);
        let is_voice = |frame| self.floor.prominence(frame) > sustain && level(frame) > sound.peak - WORD_RANGE_DB;
        // Three frames in a row, so that a tick or a clink cannot keep a word going.
        let going_on = sound.frames.iter().rev().take(3).all(is_voice);
        sound.quiet_frames = if going_on { 0 } else { sound.quiet_frames + 1 };

        if sound.quiet_frames >= GAP_FRAMES {
            if sound.is_bang() {
                heard.push(Hearing::Abandoned);
            } else {
                heard.extend(pitch.middle_pitch(&sound.frames).map(|hertz| Hearing::Pitch { hertz }));
                heard.push(Hearing::Ends);
                self.aftermath = Some(sound.peak - AFTERMATH_DB);
            }
            // A faint sound may be the background itself swelling.
            let faint = sound.prominence < 2.0 * ONSET_DB || sound.is_bang();
            let background = if faint { LEAD_FRAMES } else { sound.frames.len() - GAP_FRAMES / 2 };
            sound.frames.into_iter().skip(background).for_each(|frame| self.floor.learn(frame));
            State::Quiet
        } else if sound.frames.len() >= WORD_CEPSTRA {
            heard.push(Hearing::Abandoned);
            State::Talk { frames: sound.frames.split_off(LEAD_FRAMES), quiet_frames: 0 }
        } else {
            State::Word(sound)
        }
    }

    fn sit_out_talk(&mut self, mut frames: Vec<Frame>, quiet_frames: usize, frame: Frame) -> State {
        let quiet_frames = if self.floor.prominence(&frame) > ONSET_DB { 0 } else { quiet_frames + 1 };
        let is_first = frames.len() + LEAD_FRAMES == WORD_CEPSTRA;
        frames.push(frame);
        if quiet_frames >= TALK_GAP_FRAMES {
            State::Quiet
        } else if (is_first && is_steady(&frames)) || frames.len() >= LONGEST_TALK_FRAMES {
            self.floor.start_again(frames.into_iter(), !is_first);
            State::Quiet
        } else {
            State::Talk { frames, quiet_frames }
        }
    }
}

/// Talk dips between syllables. A sound that never does is a new background.
fn is_steady(frames: &[Frame]) -> bool {
    let mut levels: Vec<f32> = frames.iter().map(level).collect();
    levels.sort_unstable_by(f32::total_cmp);
    levels[levels.len() * 6 / 10] - levels[levels.len() / 10] < 8.0
}
