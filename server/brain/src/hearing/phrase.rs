//! A phrase: what the trainer has just said, prepared for keyword spotting.

use std::ops::Range;
use std::sync::Arc;

use super::Utterance;
use super::encoder::STRIDE;
use super::matching::MATCH_THRESHOLD;
use super::search::SearchableSound;
use super::word::{EncodedSound, Frame, span_of};

/// The least signal-to-noise ratio at which a sound is taken for a word, in dB.
const MIN_SNR_DB: f32 = 8.0;
/// The fewest frames of 20 ms that a word can have.
const MIN_FRAMES: usize = 4;
/// The level (from 0 to 1 at the phrase's peak) that marks the start of the trainer's own words. Anything before the
/// first frame this loud is a breath, or other talk.
const ONSET_LEVEL: f32 = 0.6;
/// How many 20 ms frames before a phrase's first loud frame a soft first consonant may begin. These frames are not
/// checked for background talk.
const SOFT_START: usize = 6;
/// How many 20 ms frames after a phrase's last loud frame a soft ending, or a room's reverberation, may last. These
/// frames are not checked for background talk.
const SOFT_END: usize = 10;
/// How many 20 ms frames before a phrase's first loud frame a soft first syllable may begin.
const LONGEST_SOFT_SYLLABLE: usize = 18;
/// The fewest frames of speech-like sound, before or after the trainer's words, that show that somebody else is
/// talking.
const TALK_FRAMES: usize = 3;
/// How far below a phrase's peak a frame may be, and still count as background talk.
const TALK_WITHIN_DB: f32 = 20.0;
/// How far above an earlier dip in loudness a frame must be to count as background talk, and not as steady noise.
const TALK_SWELL_DB: f32 = 8.0;
/// The greatest difference in loudness at which two phrases may be joined as one speaker's.
const ONE_VOICE_DB: f32 = 9.0;
/// The most 20 ms frames that a phrase may have, and still be joined to the one after it, as "Rex" is to "sit".
const LONGEST_LEAD_IN: usize = 100;
/// How many 20 ms frames of the pause between them each of two phrases keeps when they are joined into one.
const JOINED_EDGE: usize = 4;
/// How long before a word's end a click may come and still be meant to follow the word.
const HASTE_SECONDS: f64 = 0.08;
const FRAME_SECONDS: f64 = 0.02;

/// An utterance that is ready to be searched. Only a cue that is cut from it is ever stored.
#[doc(hidden)]
pub struct Phrase {
    sound: Arc<Utterance>,
    pub(super) searchable: SearchableSound,
}

impl Phrase {
    pub fn new(sound: Arc<Utterance>) -> Self {
        Self { searchable: SearchableSound::new(&sound.word().frames), sound }
    }

    pub(crate) fn sound(&self) -> &Arc<Utterance> {
        &self.sound
    }

    pub(super) fn word(&self) -> &EncodedSound {
        self.sound.word()
    }

    /// The phrase's peak level, in dB below full scale.
    pub fn loudness(&self) -> f32 {
        self.word().loudness()
    }

    /// The phrase's signal-to-noise ratio: its peak, in dB above the background.
    pub(crate) fn snr_db(&self) -> f32 {
        self.word().snr_db
    }

    /// Whether the phrase is long and clear enough to be a cue. Noise masks a fainter sound so thoroughly that it would
    /// resemble anything.
    pub(crate) fn is_distinct(&self) -> bool {
        self.snr_db() >= MIN_SNR_DB && self.is_long_enough()
    }

    pub(crate) fn is_long_enough(&self) -> bool {
        self.word().core.len() >= MIN_FRAMES
    }

    /// The time from the phrase's first sound to its onset, which is the trainer's own first word.
    pub(crate) fn seconds_to_onset(&self) -> f64 {
        let onset = self.word().frames.iter().position(|frame| frame.level >= ONSET_LEVEL).unwrap_or(0);
        onset.saturating_sub(LONGEST_SOFT_SYLLABLE) as f64 * FRAME_SECONDS
    }

    /// The seconds from the start of the trainer's own first word to one of the phrase's frames.
    pub(crate) fn seconds_to(&self, frame: usize) -> f64 {
        (frame.saturating_sub(self.word().core.start) as f64 * FRAME_SECONDS - self.seconds_to_onset()).max(0.0)
    }

    /// Whether two phrases are repeats of the same sound, judged by a single alignment.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        let mine = self.word();
        let theirs = other.word();
        if let (Some(mine), Some(theirs)) = (&mine.tune, &theirs.tune) {
            return mine.relative_distance(theirs) <= 1.0;
        }
        let are_as_long = mine.core.len().max(theirs.core.len()) <= 2 * mine.core.len().min(theirs.core.len());
        are_as_long && self.searchable.best_fit(theirs.core_frames()).distance <= MATCH_THRESHOLD
    }

    /// Whether the phrase has more than one syllable, and so may be more than one word.
    pub(crate) fn has_several_syllables(&self) -> bool {
        self.word().syllables().len() > 1
    }

    /// Whether any syllable's midpoint lies outside these frames.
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

    /// Counts the frames that sound like talk, which swells after a dip, as neither a machine nor reverberation does.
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

    /// Returns the part of the phrase before a pause, if the moment `seconds` after the start of the trainer's first
    /// word falls in that pause. Otherwise None.
    pub(crate) fn before_pause_at(&self, seconds: f64) -> Option<Self> {
        let holds_the_moment = |pause: &Range<usize>| {
            (self.seconds_to(pause.start) - HASTE_SECONDS..=self.seconds_to(pause.end)).contains(&seconds)
        };
        let pause = self.word().pauses().into_iter().find(holds_the_moment)?;
        Some(Self::new(self.cut(self.core().start..pause.start)))
    }

    /// Returns the words that end before this frame. None if there are none.
    pub(crate) fn before(&self, frame: usize) -> Option<Self> {
        let last =
            self.word().syllables().into_iter().rfind(|syllable| syllable.start.midpoint(syllable.end) < frame)?;
        Some(Self::new(self.cut(self.core().start..last.end.min(frame)))).filter(Self::is_distinct)
    }

    /// The range of frames from the phrase's first loud one to its last.
    pub(crate) fn core(&self) -> Range<usize> {
        self.word().core.clone()
    }

    /// Cuts out the word that lies in these frames, as an utterance of its own.
    pub(crate) fn cut(&self, span: Range<usize>) -> Arc<Utterance> {
        Arc::new(self.part(self.word().with_edges(span)))
    }

    fn part(&self, frames: Range<usize>) -> Utterance {
        let start = self.word().start;
        self.sound.part(start + STRIDE * frames.start..start + STRIDE * frames.end)
    }

    /// Joins this phrase and the next, with the pause between them closed up. None unless this one is short, and the
    /// two are about as loud.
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

    /// Returns the whole phrase as one example, without the silence round it.
    pub fn whole(&self) -> Arc<Utterance> {
        self.cut(self.core())
    }
}
