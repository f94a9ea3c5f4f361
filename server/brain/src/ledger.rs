//! The ledger of recent performances, and the timing side of credit assignment: which performance a reward was meant
//! for, and which words came near enough to its start (in its *attention window*) to become its cue.
//!
//! A *mark* is a charged marker, a treat, a pet or a scolding. All times are in seconds.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use crate::chain::Gap;
use crate::circumstance::Context;
use crate::cue::CueId;
use crate::motion::TakenPath;
use crate::percept::{Activation, Observation};
use crate::shaping::Style;
use crate::{Target, Trick};

/// A trainer's shortest reaction time, in seconds. A reward or scolding that comes sooner than this after a trick
/// starts was meant for the trick before.
const QUICKEST_REACTION: f64 = 0.15;
/// A trainer's longest reaction time, in seconds. A reward or scolding up to this long after a trick has ended is still
/// meant for it, and a cue within this time counts as following it at once.
pub const SLOWEST_REACTION: f64 = 1.0;
/// The longest delay, in seconds, between a reward or scolding and the tick that tells the brain of it.
const LONGEST_REPORT: f64 = 1.0;
/// How many seconds before a trick's start its attention window opens. Only words in that window can become its cue.
pub const ATTENTION_BEFORE: f64 = 2.5;
/// How many seconds after the start of an unasked trick a word may begin and still become its cue. A later reward or
/// scolding extends the time.
pub const ATTENTION_AFTER: f64 = 1.0;
/// How many seconds credit assignment waits after the last moment at which a trick's cue could begin, so that such a
/// word has time to reach the brain.
const WORD_REPORT: f64 = 0.5;
/// The most seconds that credit assignment waits for speech to end, after the last moment at which a trick's cue could
/// begin.
const WORD_PATIENCE: f64 = 7.0;
/// The longest gap between two tricks, in seconds, at which the second still counts as following the first.
const LONGEST_GAP: f64 = 10.0;
/// The longest gap between two spoken cues that are said in one breath.
const BREATH_SECONDS: f64 = 0.6;
/// The least time that a pose must have been held for a signal at its end to be a release cue, and must go on after a
/// signal for that to be a cue to stay.
const STAY_SECONDS: f64 = 1.5;
/// How long after the creature has finished with a reward speech may still be praise for it.
const LATE_PRAISE_SECONDS: f64 = 2.5;
/// The time from the start of a cued pose within which a cue to stay is expected. After it, the release cue is.
pub(crate) const EARLY_IN_POSE_SECONDS: f64 = 2.5;
/// How long after its release a pose may still be rewarded. A trainer often lets the creature get up and come over first.
pub(crate) const RELEASED_SECONDS: f64 = 4.0;
const MAX_PERFORMANCES: usize = 32;

/// The trainer's verdict on a performance: a reward or a scolding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Consequence {
    /// A reward, with its worth from 0 to 1.
    Good(f32),
    Bad,
}

/// The word or other signal that set a trick off.
#[derive(Clone)]
pub(crate) struct Prompt {
    pub cue: CueId,
    pub word: Activation,
    /// Whether the word matched its cue poorly and interrupted another trick, so that a reward may have been meant for
    /// the interrupted trick.
    pub doubtful: bool,
}

/// One trick within a performance. A chain's performance has several.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub trick: Trick,
    pub began: f64,
    pub style: Style,
}

/// The trick that came before a performance.
#[derive(Clone, Copy)]
pub(crate) struct Predecessor {
    pub trick: Trick,
    pub cue: Option<CueId>,
    pub gap: Gap,
    /// Whether the earlier trick's cue was spoken, and ended within one breath of the next trick's cue, or of that
    /// trick's start if it had none.
    pub in_one_breath: bool,
}

/// One attempt at a trick, a chain or a lured path, with all that credit assignment needs to know about it.
#[derive(Clone, Default)]
pub(crate) struct Performance {
    /// The trick performed. While following a lure, it is None until the path has been recognised.
    pub trick: Option<Trick>,
    pub prompt: Option<Prompt>,
    pub began: f64,
    pub ended: Option<f64>,
    /// The reward or scolding that the performance got, if any, and the time at which the trainer gave it.
    pub outcome: Option<(Consequence, f64)>,
    /// The tricks that have begun so far. A lured performance has none, and a path instead.
    pub links: Vec<Link>,
    /// The path that the body took, if the performance was lured.
    pub taken: Option<TakenPath>,
    pub after: Option<Predecessor>,
    /// Cues for the later links of a chain, which a trainer gave along the way.
    pub reminders: Vec<(Trick, Prompt)>,
    /// Whether a rarely heard cue for another trick followed this performance at once, so that this trick's value
    /// depends on whether that one is rewarded.
    pub led_on: bool,
    /// How many plain treats the reward was worth, beyond the first.
    pub extra_treats: u32,
    /// The creature's circumstances as the performance began.
    pub context: Context,
    /// What the trick was done to, if that was not its own target.
    pub other_target: Option<Target>,
    /// Whether a release cue ended the performance.
    pub was_released: bool,
    /// Whether the creature only happened on the trick's outcome, and had not chosen the trick.
    pub was_unplanned: bool,
    /// The seconds for which the trick had already been kept up on an earlier cue, when this one carried it on.
    held_before: f64,
    /// The time after which a word must begin to be a possible cue for this performance. Earlier words belong to the
    /// previous performance.
    attention_opens: f64,
    /// When the creature had finished with its last reward. Speech until then was praise.
    praise_ended: f64,
    /// Whether the performance has been handed over for credit assignment.
    settled: bool,
}

impl Performance {
    pub fn is_lured(&self) -> bool {
        self.links.is_empty()
    }

    pub fn consequence(&self) -> Option<Consequence> {
        self.outcome.map(|(consequence, _)| consequence)
    }

    pub fn is_rewarded(&self) -> bool {
        matches!(self.outcome, Some((Consequence::Good(_), _)))
    }

    /// Whether the performance can still be continued as a chain.
    pub fn is_open(&self) -> bool {
        !self.settled && self.outcome.is_none() && !self.is_lured()
    }

    /// How many of the performance's tricks (several, for a chain) the trainer had seen begin when they rewarded or
    /// scolded it.
    pub fn links_seen(&self) -> usize {
        let at = self.outcome.map_or(f64::MAX, |(_, at)| at);
        self.links.iter().filter(|link| link.began + QUICKEST_REACTION <= at).count().max(1).min(self.links.len())
    }

    /// Whether a word came near enough to the trick's start to be a cue for it, and is neither praise for the last
    /// reward nor a cue for a later step of a chain.
    pub fn attends_to(&self, word: &Activation) -> bool {
        let is_praise = matches!(word.observation, Observation::Spoken(..)) && word.began < self.praise_ended;
        word.began > self.attention_opens
            && !is_praise
            && word.noticed >= self.began - ATTENTION_BEFORE
            && word.began <= self.attention_closes()
            && self.reminders.iter().all(|(_, reminder)| reminder.word.noticed != word.noticed)
    }

    /// For how many seconds the trick had been kept up when it was rewarded or released. None if the creature had
    /// already given it up, or had not chosen it.
    pub fn seconds_held(&self) -> Option<f64> {
        let (_, at) = self.outcome.filter(|_| self.is_rewarded() && !self.is_lured() && !self.was_unplanned)?;
        let ended = self.ended.unwrap_or(at);
        (self.was_released || at <= ended).then(|| self.held_before + at.min(ended) - self.began)
    }

    /// Whether a signal came after the trick had been kept up for a while, and just before its reward.
    pub fn ends_with(&self, word: &Activation) -> bool {
        let Some((_, at)) = self.outcome else { return false };
        let before = self.held_before + word.began - self.began;
        let after = at - word.noticed;
        let has_released = self.was_released && self.ended == Some(word.noticed);
        let is_last = has_released || after < STAY_SECONDS.min(before / 2.0);
        self.seconds_held().is_some() && before >= STAY_SECONDS && is_last
    }

    /// Whether a signal came during the trick, which was then kept up for a while, as after "stay".
    pub fn goes_on_after(&self, word: &Activation) -> bool {
        word.began >= self.began
            && self
                .seconds_held()
                .is_some_and(|held| self.began - self.held_before + held >= word.noticed + STAY_SECONDS)
    }

    /// Whether the word began clearly after the performance was rewarded or scolded. A word that begins at about the
    /// same moment does not count.
    pub fn is_marked_before(&self, word: &Activation) -> bool {
        self.outcome.is_some_and(|(_, marked)| marked + QUICKEST_REACTION <= word.began)
    }

    /// Returns a phrase without its closing praise, which is whatever follows a pause in which the trick was rewarded
    /// or scolded, as in "sit", click, "good dog".
    pub fn without_praise(&self, word: &Activation) -> Activation {
        let mut word = word.clone();
        if let (Observation::Spoken(phrase, _), Some((_, marked))) = (&mut word.observation, self.outcome)
            && let Some(before) = phrase.before_pause_at(marked - word.began)
        {
            *phrase = Arc::new(before);
        }
        word
    }

    /// How long after its end a reward or a scolding is still meant for the performance.
    fn reward_window(&self) -> f64 {
        if self.was_released { RELEASED_SECONDS } else { SLOWEST_REACTION }
    }

    fn attention_closes(&self) -> f64 {
        let marked = self.outcome.map_or(f64::MIN, |(_, at)| at);
        marked.max(self.began + if self.prompt.is_some() { 0.0 } else { ATTENTION_AFTER })
    }

    /// Whether the performance is ready for credit assignment, because it is too late for any further reward, scolding
    /// or word to belong to it.
    fn is_due(&self, now: f64, speech: bool) -> bool {
        match (self.outcome, self.ended) {
            (Some(_), _) => now >= self.attention_closes() + if speech { WORD_PATIENCE } else { WORD_REPORT },
            // The speech may turn out to be a marker.
            (None, Some(ended)) => {
                now >= ended + self.reward_window() + LONGEST_REPORT * if speech { 2.0 } else { 1.0 }
            }
            (None, None) => false,
        }
    }

    /// Describes this performance as the predecessor of one that was cued, or began, at the time `next`. None if the
    /// gap is too long.
    fn as_predecessor(&self, next: f64) -> Option<Predecessor> {
        let pause = next - self.ended.unwrap_or(next);
        let gap = match self.outcome {
            Some(_) => Gap::Reward,
            None if pause <= SLOWEST_REACTION => Gap::Nothing,
            None => Gap::Pause,
        };
        let cue = self.prompt.as_ref().map(|prompt| prompt.cue);
        let spoken = self.prompt.as_ref().filter(|prompt| matches!(prompt.word.observation, Observation::Spoken(..)));
        let in_one_breath = spoken.is_some_and(|prompt| next - prompt.word.noticed <= BREATH_SECONDS);
        (pause <= LONGEST_GAP).then_some(Predecessor { trick: self.trick?, cue, gap, in_one_breath })
    }
}

/// The latest performances, oldest first.
#[derive(Default)]
pub(crate) struct Ledger {
    performances: VecDeque<Performance>,
    /// When the creature last finished with a reward.
    reward_taken: Option<f64>,
}

impl Ledger {
    /// Opens a new performance. `trick` is None when the creature is following a lure.
    pub fn begin(&mut self, trick: Option<Trick>, prompt: Option<Prompt>, context: Context, now: f64) {
        // A cue for the trick that is under way carries it on, and takes over what comes of it.
        let is_same = |last: &mut Performance| last.trick == trick && last.ended == Some(now) && last.outcome.is_none();
        let carried_on = self.performances.pop_back_if(is_same).filter(|it| it.prompt.is_some() && prompt.is_some());
        let held_before = carried_on.map_or(0.0, |earlier| earlier.held_before + now - earlier.began);
        let asked = prompt.as_ref().map_or(now, |prompt| prompt.word.began);
        let after = self.performances.back().and_then(|last| last.as_predecessor(asked));
        // A word belongs to one trick only.
        let attention_opens = self.performances.back().map_or(f64::MIN, Performance::attention_closes);
        if self.performances.len() == MAX_PERFORMANCES {
            self.performances.pop_front();
        }
        let praise_ended = self.reward_taken.unwrap_or(f64::MIN);
        let performance = Performance {
            trick,
            prompt,
            began: now,
            after,
            context,
            held_before,
            attention_opens,
            praise_ended,
            ..Performance::default()
        };
        self.performances.push_back(performance);
    }

    /// Whether the latest trick was rewarded or scolded, or the creature finished taking a reward, within this span of
    /// time.
    pub fn has_reward_within(&self, moments: Range<f64>) -> bool {
        let marked = self.last().and_then(|last| last.outcome).map(|(_, at)| at);
        marked.into_iter().chain(self.reward_taken).any(|at| moments.contains(&at))
    }

    /// Whether the time `at` is soon after the creature finished with a reward, and no trick has begun since.
    pub fn follows_reward(&self, at: f64) -> bool {
        let is_latest = |taken: &f64| self.last().is_none_or(|last| !(*taken..at).contains(&last.began));
        self.reward_taken.filter(is_latest).is_some_and(|taken| at <= taken + LATE_PRAISE_SECONDS)
    }

    pub fn note_reward_taken(&mut self, now: f64) {
        self.reward_taken = Some(now);
    }

    pub fn end(&mut self, now: f64) {
        if let Some(last) = self.performances.back_mut() {
            last.ended.get_or_insert(now);
        }
    }

    pub fn last(&self) -> Option<&Performance> {
        self.performances.back()
    }

    pub fn last_mut(&mut self) -> Option<&mut Performance> {
        self.performances.back_mut()
    }

    /// Notes that a rarely heard cue has set off the latest performance. If it followed a different trick at once, that
    /// trick is flagged as having led to the cue, and may get a share of the reward.
    pub fn lead_on(&mut self) {
        let mut latest = self.performances.iter_mut().rev();
        if let (Some(last), Some(before)) = (latest.next(), latest.next()) {
            before.led_on =
                last.after.is_some_and(|after| after.gap == Gap::Nothing && Some(after.trick) != last.trick);
        }
    }

    /// Returns the index of the performance that a trainer would be reacting to at the time `at`, if there is one.
    pub fn index_at(&self, at: f64) -> Option<usize> {
        let within = |lag: f64| {
            self.performances.iter().rposition(|each| {
                each.began + lag <= at && each.ended.is_none_or(|ended| at <= ended + each.reward_window())
            })
        };
        within(QUICKEST_REACTION).or_else(|| within(0.0))
    }

    /// Gives a reward or a scolding to the performance that the trainer was reacting to at the time `at`. Returns that
    /// performance, unless there is none or its outcome is already decided.
    pub fn mark(&mut self, consequence: Consequence, at: f64) -> Option<&mut Performance> {
        let index = self.index_at(at)?;
        let performance = &mut self.performances[index];
        if performance.settled || performance.outcome.is_some() {
            return None;
        }
        performance.outcome = Some((consequence, at));
        Some(performance)
    }

    /// Adds extra treats' worth to the latest reward, if it came after `since`. Returns whether its credit has been
    /// assigned already.
    pub fn add_extra_treats(&mut self, extra_treats: u32, since: f64) -> bool {
        let Some(latest) = self.performances.iter_mut().rfind(|each| each.is_rewarded()) else { return false };
        let is_recent = latest.outcome.is_some_and(|(_, at)| at >= since);
        if latest.extra_treats != 0 || !is_recent {
            return false;
        }
        latest.extra_treats = extra_treats;
        latest.settled
    }

    /// Returns the next performance that is ready for credit assignment. Each is returned once.
    pub fn take_due(&mut self, now: f64, speech: bool) -> Option<Performance> {
        self.take(|performance| performance.is_due(now, speech))
    }

    /// Returns the next performance that has been rewarded or scolded and awaits credit assignment, without waiting for
    /// late words.
    pub fn take_marked(&mut self) -> Option<Performance> {
        self.take(|performance| performance.outcome.is_some())
    }

    fn take(&mut self, is_ready: impl Fn(&Performance) -> bool) -> Option<Performance> {
        let performance =
            self.performances.iter_mut().find(|performance| !performance.settled && is_ready(performance))?;
        performance.settled = true;
        let taken = performance.clone();
        let settled = self.performances.iter().take_while(|each| each.settled).count();
        self.performances.drain(..settled.saturating_sub(2));
        Some(taken)
    }
}
