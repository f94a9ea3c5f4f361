//! What the trainer has just said, in which cues are looked for.

use std::ops::Range;
use std::sync::Arc;

use super::Utterance;
use super::encoder::STRIDE;
use super::matching::REACH;
use super::search::Searchable;
use super::word::{Frame, Word, span_of};

/// What a sound needs to be taken for a word at all: dB above the noise, and frames of 20 ms.
const LEAST_CLARITY_DB: f32 = 8.0;
const LEAST_FRAMES: usize = 4;
/// The trainer's own words begin at this level. Anything before them is a breath, or other talk.
const ONSET_LEVEL: f32 = 0.6;
/// A soft first consonant may come so many frames before that, and a soft ending or a room's ringing so many after.
const SOFT_START: usize = 6;
const SOFT_END: usize = 10;
/// A soft first syllable may begin so many frames before it.
const LONGEST_SOFT_SYLLABLE: usize = 18;
/// Other talk has this many voiced frames that are so near to the peak, and so far above its own dips.
const TALK_FRAMES: usize = 3;
const TALK_WITHIN_DB: f32 = 20.0;
const TALK_SWELL_DB: f32 = 8.0;
/// Two phrases may be joined if they are within this many dB, and the first has no more frames than this. Each keeps so
/// many frames of the pause.
const ONE_VOICE_DB: f32 = 9.0;
const LONGEST_LEAD_IN: usize = 100;
const JOINED_EDGE: usize = 4;
/// A click that is meant to follow a word may come this long before its end.
const HASTE_SECONDS: f64 = 0.08;
const FRAME_SECONDS: f64 = 0.02;

/// An utterance that is ready to be searched. Only a cue that is cut from it is ever stored.
#[doc(hidden)]
pub struct Phrase {
    sound: Arc<Utterance>,
    pub(super) searchable: Searchable,
}

impl Phrase {
    pub fn new(sound: Arc<Utterance>) -> Self {
        Self { searchable: Searchable::new(&sound.word().frames), sound }
    }

    pub(crate) fn sound(&self) -> &Arc<Utterance> {
        &self.sound
    }

    pub(super) fn word(&self) -> &Word {
        self.sound.word()
    }

    /// Its peak, in dB below full scale.
    pub fn loudness(&self) -> f32 {
        self.word().loudness()
    }

    /// Its peak, in dB above the background.
    pub(crate) fn clarity(&self) -> f32 {
        self.word().clarity
    }

    /// Whether it is long and clear enough to be a cue. Noise masks a fainter sound so thoroughly that it would
    /// resemble anything.
    pub(crate) fn is_distinct(&self) -> bool {
        self.clarity() >= LEAST_CLARITY_DB && self.is_long_enough()
    }

    pub(crate) fn is_long_enough(&self) -> bool {
        self.word().core.len() >= LEAST_FRAMES
    }

    /// The time from its first sound to the trainer's own first word.
    pub(crate) fn seconds_to_onset(&self) -> f64 {
        let onset = self.word().frames.iter().position(|frame| frame.level >= ONSET_LEVEL).unwrap_or(0);
        onset.saturating_sub(LONGEST_SOFT_SYLLABLE) as f64 * FRAME_SECONDS
    }

    /// The time from that onset to this frame.
    pub(crate) fn seconds_to(&self, frame: usize) -> f64 {
        (frame.saturating_sub(self.word().core.start) as f64 * FRAME_SECONDS - self.seconds_to_onset()).max(0.0)
    }

    /// Whether the two are repeats of the same sound, by one comparison.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        let mine = self.word();
        let theirs = other.word();
        if let (Some(mine), Some(theirs)) = (&mine.tune, &theirs.tune) {
            return mine.relative_distance(theirs) <= 1.0;
        }
        let are_as_long = mine.core.len().max(theirs.core.len()) <= 2 * mine.core.len().min(theirs.core.len());
        are_as_long && self.searchable.best_fit(theirs.core_frames()).distance <= REACH
    }

    /// Whether it may be more than one word.
    pub(crate) fn has_several_syllables(&self) -> bool {
        self.word().syllables().len() > 1
    }

    /// Whether a whole syllable lies outside these frames.
    pub(crate) fn has_more_than(&self, span: &Range<usize>) -> bool {
        self.word().syllables().iter().any(|syllable| !span.contains(&syllable.start.midpoint(syllable.end)))
    }

    /// Whether somebody is talking before or after the loudest voice.
    pub(crate) fn has_talk_behind(&self) -> bool {
        let frames = &self.word().frames;
        let own = span_of(frames, |frame| frame.level >= ONSET_LEVEL);
        let before = &frames[..own.start.saturating_sub(SOFT_START)];
        let after = &frames[frames.len().min(own.end + SOFT_END)..];
        self.swelling_frames(before) + self.swelling_frames(after) >= TALK_FRAMES
    }

    /// How many of these frames are those of talk, which swells after a dip, as neither a machine nor a room's ringing does.
    fn swelling_frames(&self, frames: &[Frame]) -> usize {
        let faintest_talk = self.loudness() - TALK_WITHIN_DB;
        let mut dip = f32::MAX;
        let mut count = 0;
        for frame in frames {
            dip = dip.min(frame.loudness);
            if frame.is_voiced && frame.loudness >= faintest_talk.max(dip + TALK_SWELL_DB) {
                count += 1;
            }
        }
        count
    }

    /// The words before a pause, if this many seconds from its onset fall in one.
    pub(crate) fn before_pause_at(&self, seconds: f64) -> Option<Self> {
        let holds_the_moment = |pause: &Range<usize>| {
            (self.seconds_to(pause.start) - HASTE_SECONDS..=self.seconds_to(pause.end)).contains(&seconds)
        };
        let pause = self.word().pauses().into_iter().find(holds_the_moment)?;
        Some(Self::new(self.cut(self.core().start..pause.start)))
    }

    /// All of it that is loud.
    pub(crate) fn core(&self) -> Range<usize> {
        self.word().core.clone()
    }

    /// The word that lies in these frames, as an utterance of its own.
    pub(crate) fn cut(&self, span: Range<usize>) -> Arc<Utterance> {
        Arc::new(self.part(self.word().with_edges(span)))
    }

    fn part(&self, frames: Range<usize>) -> Utterance {
        let start = self.word().start;
        self.sound.part(start + STRIDE * frames.start..start + STRIDE * frames.end)
    }

    /// This and the next as one phrase, with the pause between them closed up. None unless this one is short, and the two
    /// are about as loud.
    pub(crate) fn followed_by(&self, next: &Self) -> Option<Self> {
        let mine = self.word();
        let theirs = next.word();
        let is_speech = mine.tune.is_none() && theirs.tune.is_none();
        let is_one_voice = (self.loudness() - next.loudness()).abs() <= ONE_VOICE_DB;
        if !is_speech || !is_one_voice || mine.core.len() > LONGEST_LEAD_IN {
            return None;
        }
        let first = self.part(0..mine.frames.len().min(mine.core.end + JOINED_EDGE));
        let second = next.part(theirs.core.start.saturating_sub(JOINED_EDGE)..theirs.frames.len());
        let joined = first.followed_by(&second)?;
        Some(Self::new(Arc::new(if next.sound.is_clipped() { joined.clipped() } else { joined })))
    }

    /// All of it as one word.
    pub fn whole(&self) -> Arc<Utterance> {
        self.cut(self.core())
    }
}
