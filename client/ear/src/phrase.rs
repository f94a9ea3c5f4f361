//! A phrase that is under way, and whether it has ended.
//!
//! In a quiet room it ends with a pause. While somebody else is talking there may be no pause, so it also ends when the
//! loudest voice in it has stopped.

use crate::endpoints::ONSET_DB;
use crate::floor::NoiseFloor;
use crate::spectrum::{Frame, level};

/// The number of quiet frames that end a phrase. The closure of a stop consonant is shorter, and so are most gaps
/// between words.
pub(crate) const GAP_FRAMES: usize = 30;
/// The least that a sound must rise above the background noise to keep a phrase going, in dB.
const SUSTAIN_DB: f32 = 2.0;
/// Sound that is this many dB or more below a phrase's peak counts as a pause, however quiet the room.
const RANGE_DB: f32 = 30.0;
/// Sound that is more than this many dB below a phrase's peak counts as reverberation, and so as a pause, if it has
/// also fallen by `RINGING_FALL_DB` within the last `RINGING_FRAMES` frames.
const RINGING_BELOW_DB: f32 = 17.0;
const RINGING_FALL_DB: f32 = 2.5;
const RINGING_FRAMES: usize = 8;

/// Sound within this many dB of a phrase's peak counts as the foreground voice, which is the loudest speaker's.
const FOREGROUND_DB: f32 = 8.0;
/// The number of 10 ms frames without a phrase's loudest voice after which that voice counts as having stopped, though
/// quieter sound goes on.
const FOREGROUND_GAP_FRAMES: usize = 70;
/// How far below its peak, in dB, a phrase's level must dip for it to end soon after its loudest voice has stopped.
/// Waiting for a dip avoids cutting a soft word of the trainer's own in two.
const DIP_DB: f32 = 20.0;
/// If a phrase has this many 10 ms frames of quieter sound before its loudest voice comes in, that sound is taken for
/// background talk. The phrase may then end only `GAP_FRAMES` after the loudest voice stops.
const TALK_FRAMES: usize = 120;

/// The fewest frames within `BODY_RANGE_DB` of its peak that a word has. A sound with fewer is a bang.
const BODY_FRAMES: usize = 7;
const BODY_RANGE_DB: f32 = 12.0;

pub(crate) struct Phrase {
    frames: Vec<Frame>,
    /// The level of each frame, in dB.
    levels: Vec<f32>,
    /// How many of the frames came before the phrase's onset was detected.
    lead: usize,
    peak: f32,
    /// The most that the phrase has stood out from the background, in dB.
    prominence: f32,
    /// The number of audio frames in a row, up to the latest, that sound like a voice.
    voice_frames: usize,
    /// The length of the present pause: the number of audio frames since three in a row last sounded like a voice.
    quiet_frames: usize,
}

impl Phrase {
    pub fn new(lead: Vec<Frame>) -> Self {
        let levels = Vec::from_iter(lead.iter().map(level));
        Self {
            peak: levels.iter().copied().fold(f32::MIN, f32::max),
            levels,
            lead: lead.len(),
            frames: lead,
            prominence: ONSET_DB,
            voice_frames: 2,
            quiet_frames: 0,
        }
    }

    pub fn push(&mut self, frame: Frame, floor: &NoiseFloor) {
        let level = level(&frame);
        let prominence = floor.prominence(&frame);
        self.frames.push(frame);
        self.levels.push(level);
        self.peak = self.peak.max(level);
        self.prominence = self.prominence.max(prominence);

        // A phrase that stands out well can do without its faint edges, where babble would cling to it.
        let sustain = (self.prominence / 3.0).clamp(SUSTAIN_DB, ONSET_DB);
        let lately = self.levels.iter().rev().take(RINGING_FRAMES + 1).copied().fold(f32::MIN, f32::max);
        let is_ringing = level < self.peak - RINGING_BELOW_DB && level < lately - RINGING_FALL_DB;
        let is_voice = prominence > sustain && level > self.peak - RANGE_DB && !is_ringing;
        self.voice_frames = if is_voice { self.voice_frames + 1 } else { 0 };
        // A run takes three frames, so that a tick or a clink cannot keep the phrase going.
        self.quiet_frames = if self.voice_frames >= 3 { 0 } else { self.quiet_frames + 1 };
    }

    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    pub fn since_onset(&self) -> &[Frame] {
        &self.frames[self.lead..]
    }

    pub fn peak(&self) -> f32 {
        self.peak
    }

    pub fn prominence(&self) -> f32 {
        self.prominence
    }

    pub fn has_ended(&self) -> bool {
        let (before, since) = self.frames_round_foreground();
        let gap = if before >= self.lead + TALK_FRAMES { GAP_FRAMES } else { FOREGROUND_GAP_FRAMES };
        let dip = if since < gap + GAP_FRAMES { self.peak - DIP_DB } else { self.peak - FOREGROUND_DB };
        let is_in_dip = self.levels.iter().rev().take(2).all(|level| *level < dip);
        self.quiet_frames >= GAP_FRAMES || (since >= gap && is_in_dip && !self.is_bang())
    }

    /// Returns whether the phrase's loudest voice first came in within its last `TALK_FRAMES` frames, as when the
    /// trainer speaks over long background talk.
    pub fn rose_lately(&self) -> bool {
        self.frames_round_foreground().0 + TALK_FRAMES > self.frames.len()
    }

    pub fn is_bang(&self) -> bool {
        self.levels.iter().filter(|level| **level > self.peak - BODY_RANGE_DB).count() < BODY_FRAMES
    }

    /// How many frames came before the loudest voice was first heard, and how many since it was last heard.
    fn frames_round_foreground(&self) -> (usize, usize) {
        let is_behind = |level: &&f32| **level < self.peak - FOREGROUND_DB;
        (self.levels.iter().take_while(is_behind).count(), self.levels.iter().rev().take_while(is_behind).count())
    }
}
