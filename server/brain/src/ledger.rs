//! The recent past: which tricks were performed, and what came of each.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use crate::Trick;
use crate::chain::Gap;
use crate::cue::CueId;
use crate::motion::Taken;
use crate::percept::{Activation, Observation};
use crate::shaping::Style;

/// Nobody reacts faster, so a mark this early in a trick was meant for the one before.
const QUICKEST_REACTION: f64 = 0.15;
/// A mark this long after a trick has ended is still meant for it, and a cue as soon follows it at once.
pub const SLOWEST_REACTION: f64 = 1.0;
/// How late a mark may be reported.
const LONGEST_REPORT: f64 = 1.0;
/// The attention window reaches this far before a trick's start.
pub const ATTENTION_BEFORE: f64 = 2.5;
/// It reaches at least this far after that.
pub const ATTENTION_AFTER: f64 = 1.0;
/// How long credit waits for a word to be reported, and at most for one to end.
const WORD_REPORT: f64 = 0.5;
const WORD_PATIENCE: f64 = 7.0;
/// A trick that ended longer ago than this has nothing to do with the next.
const LONGEST_GAP: f64 = 10.0;
const BREATH_SECONDS: f64 = 0.6;
const MOST_PERFORMANCES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Consequence {
    /// With its worth, from 0 to 1.
    Good(f32),
    Bad,
}

/// The word or other signal that set a trick off.
#[derive(Clone)]
pub(crate) struct Prompt {
    pub cue: CueId,
    pub word: Activation,
    /// The match was poor and cut another trick short, so a reward may have been meant for that one.
    pub doubtful: bool,
}

/// A trick as it was done, by itself or within a chain.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub trick: Trick,
    pub began: f64,
    pub style: Style,
}

/// The trick before a performance.
#[derive(Clone, Copy)]
pub(crate) struct Before {
    pub trick: Trick,
    pub cue: Option<CueId>,
    pub gap: Gap,
    /// Whether its spoken cue ran straight on into the next, as in one phrase.
    pub in_one_breath: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Performance {
    /// While it follows a lure, None until its path has been recognised.
    pub trick: Option<Trick>,
    pub prompt: Option<Prompt>,
    pub began: f64,
    pub ended: Option<f64>,
    /// The consequence, and the moment that it marked.
    pub outcome: Option<(Consequence, f64)>,
    /// Those that have begun. A lured performance has none, and a path instead.
    pub links: Vec<Link>,
    pub taken: Option<Taken>,
    pub after: Option<Before>,
    /// Cues for the later links of a chain, which a trainer gave along the way.
    pub reminders: Vec<(Trick, Prompt)>,
    /// A novel cue for another trick followed at once, so its value depends on how that one fares.
    pub led_on: bool,
    /// How many more plain treats its reward was worth.
    pub helpings: u32,
    attention_opens: f64,
    /// When the creature had finished with its last reward. Speech until then was praise.
    praise_ended: f64,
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

    /// Whether it can still be carried on into a chain.
    pub fn is_open(&self) -> bool {
        !self.settled && self.outcome.is_none() && !self.is_lured()
    }

    /// How many of its links the trainer had seen when they marked it.
    pub fn links_seen(&self) -> usize {
        let at = self.outcome.map_or(f64::MAX, |(_, at)| at);
        self.links.iter().filter(|link| link.began + QUICKEST_REACTION <= at).count().max(1).min(self.links.len())
    }

    /// Whether a word falls in the attention window, which overlaps the trick's start.
    pub fn attends_to(&self, word: &Activation) -> bool {
        let is_praise = matches!(word.observation, Observation::Spoken(..)) && word.began < self.praise_ended;
        word.began > self.attention_opens
            && !is_praise
            && word.noticed >= self.began - ATTENTION_BEFORE
            && word.began <= self.attention_closes()
            && self.reminders.iter().all(|(_, reminder)| reminder.word.noticed != word.noticed)
    }

    /// A word that begins together with the mark does not follow it.
    pub fn is_marked_before(&self, word: &Activation) -> bool {
        self.outcome.is_some_and(|(_, marked)| marked + QUICKEST_REACTION <= word.began)
    }

    /// A phrase without what follows a pause in which the trick was marked, as in "sit", click, "good dog".
    pub fn without_praise(&self, word: &Activation) -> Activation {
        let mut word = word.clone();
        if let (Observation::Spoken(phrase, _), Some((_, marked))) = (&mut word.observation, self.outcome)
            && let Some(before) = phrase.before_pause_at(marked - word.began)
        {
            *phrase = Arc::new(before);
        }
        word
    }

    fn attention_closes(&self) -> f64 {
        let marked = self.outcome.map_or(f64::MIN, |(_, at)| at);
        marked.max(self.began + if self.prompt.is_some() { 0.0 } else { ATTENTION_AFTER })
    }

    fn is_due(&self, now: f64, speech: bool) -> bool {
        match (self.outcome, self.ended) {
            (Some(_), _) => now >= self.attention_closes() + if speech { WORD_PATIENCE } else { WORD_REPORT },
            (None, Some(ended)) => now >= ended + SLOWEST_REACTION + LONGEST_REPORT,
            (None, None) => false,
        }
    }

    /// How it stands to something that was asked for, or began, at that moment.
    fn as_before(&self, next: f64) -> Option<Before> {
        let pause = next - self.ended.unwrap_or(next);
        let gap = match self.outcome {
            Some(_) => Gap::Reward,
            None if pause <= SLOWEST_REACTION => Gap::Nothing,
            None => Gap::Pause,
        };
        let cue = self.prompt.as_ref().map(|prompt| prompt.cue);
        let spoken = self.prompt.as_ref().filter(|prompt| matches!(prompt.word.observation, Observation::Spoken(..)));
        let in_one_breath = spoken.is_some_and(|prompt| next - prompt.word.noticed <= BREATH_SECONDS);
        (pause <= LONGEST_GAP).then_some(Before { trick: self.trick?, cue, gap, in_one_breath })
    }
}

#[derive(Default)]
pub(crate) struct Ledger {
    performances: VecDeque<Performance>,
    /// When the creature last finished with a reward.
    reward_taken: Option<f64>,
}

impl Ledger {
    /// With no trick, the creature is following a lure.
    pub fn begin(&mut self, trick: Option<Trick>, prompt: Option<Prompt>, now: f64) {
        // A cue for the trick that is under way carries it on, and takes over what comes of it.
        let is_same = |last: &mut Performance| last.trick == trick && last.ended == Some(now) && last.outcome.is_none();
        self.performances.pop_back_if(is_same);
        let asked = prompt.as_ref().map_or(now, |prompt| prompt.word.began);
        let after = self.performances.back().and_then(|last| last.as_before(asked));
        // A word belongs to one trick only.
        let attention_opens = self.performances.back().map_or(f64::MIN, Performance::attention_closes);
        if self.performances.len() == MOST_PERFORMANCES {
            self.performances.pop_front();
        }
        let praise_ended = self.reward_taken.unwrap_or(f64::MIN);
        let performance =
            Performance { trick, prompt, began: now, after, attention_opens, praise_ended, ..Performance::default() };
        self.performances.push_back(performance);
    }

    /// Whether a trick was marked, or a reward was finished, between these two moments.
    pub fn has_reward_within(&self, moments: Range<f64>) -> bool {
        let marked = self.last().and_then(|last| last.outcome).map(|(_, at)| at);
        marked.into_iter().chain(self.reward_taken).any(|at| moments.contains(&at))
    }

    pub fn note_reward_taken(&mut self, now: f64) {
        self.reward_taken = Some(now);
    }

    pub fn end(&mut self, now: f64) {
        if let Some(last) = self.performances.back_mut() {
            last.ended.get_or_insert(now);
        }
    }

    pub fn prefetch(&self) {
        self.performances.iter().for_each(crate::cache::prefetch);
    }

    pub fn last(&self) -> Option<&Performance> {
        self.performances.back()
    }

    pub fn last_mut(&mut self) -> Option<&mut Performance> {
        self.performances.back_mut()
    }

    /// Notes that a novel cue has set off the last performance, which may pass value back to the one before.
    pub fn lead_on(&mut self) {
        let mut latest = self.performances.iter_mut().rev();
        if let (Some(last), Some(before)) = (latest.next(), latest.next()) {
            before.led_on =
                last.after.is_some_and(|after| after.gap == Gap::Nothing && Some(after.trick) != last.trick);
        }
    }

    /// Gives a consequence to the trick that the trainer was reacting to `at` that moment. Returns
    /// that performance, unless there is none or it has had its consequence.
    pub fn mark(&mut self, consequence: Consequence, at: f64) -> Option<&mut Performance> {
        let within = |lag: f64| {
            self.performances.iter().rposition(|each| {
                each.began + lag <= at && each.ended.is_none_or(|ended| at <= ended + SLOWEST_REACTION)
            })
        };
        let index = within(QUICKEST_REACTION).or_else(|| within(0.0))?;
        let performance = &mut self.performances[index];
        if performance.settled || performance.outcome.is_some() {
            return None;
        }
        performance.outcome = Some((consequence, at));
        Some(performance)
    }

    /// Adds to the latest reward, if it came after `since`. Returns whether its credit has been given already.
    pub fn sweeten(&mut self, helpings: u32, since: f64) -> bool {
        let latest = self.performances.iter_mut().rfind(|each| each.is_rewarded());
        latest.filter(|it| it.helpings == 0 && it.outcome.is_some_and(|(_, at)| at >= since)).is_some_and(
            |performance| {
                performance.helpings = helpings;
                performance.settled
            },
        )
    }

    /// The next performance whose story is complete. Each is returned once.
    pub fn take_due(&mut self, now: f64, speech: bool) -> Option<Performance> {
        self.take(|performance| performance.is_due(now, speech))
    }

    /// The next performance that has had a consequence, complete or not.
    pub fn take_marked(&mut self) -> Option<Performance> {
        self.take(|performance| performance.outcome.is_some())
    }

    fn take(&mut self, is_ready: impl Fn(&Performance) -> bool) -> Option<Performance> {
        let performance =
            self.performances.iter_mut().find(|performance| !performance.settled && is_ready(performance))?;
        performance.settled = true;
        let taken = performance.clone();
        self.performances.drain(..self.performances.iter().take_while(|each| each.settled).count().saturating_sub(2));
        Some(taken)
    }
}
