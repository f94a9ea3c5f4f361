//! The recent past: which tricks were performed, and what came of each.

use std::collections::VecDeque;

use crate::Trick;
use crate::percept::{Activation, CueId};

/// Nobody reacts faster, so a mark this early in a trick was meant for the one before.
const QUICKEST_REACTION: f64 = 0.15;
/// A mark this long after a trick has ended is still meant for it.
const SLOWEST_REACTION: f64 = 1.0;
/// How late a mark may be reported.
const LONGEST_REPORT: f64 = 1.0;
/// The attention window reaches this far before a trick's start, and at least this far after it.
const ATTENTION_BEFORE: f64 = 2.5;
const ATTENTION_AFTER: f64 = 1.0;
/// How long credit waits for a word to be reported, and at most for one to end.
const WORD_REPORT: f64 = 0.5;
const WORD_PATIENCE: f64 = 3.0;
const MOST_PERFORMANCES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Consequence {
    /// With its worth, from 0 to 1.
    Good(f32),
    Bad,
}

/// The word that set a trick off.
#[derive(Clone)]
pub(crate) struct Prompt {
    pub cue: CueId,
    pub word: Activation,
    /// The match was poor and cut another trick short, so a reward may have been meant for that one.
    pub doubtful: bool,
}

#[derive(Clone)]
pub(crate) struct Performance {
    pub trick: Trick,
    pub prompt: Option<Prompt>,
    pub began: f64,
    pub ended: Option<f64>,
    /// The consequence, and the moment that it marked.
    pub outcome: Option<(Consequence, f64)>,
    /// The value of a cued trick that followed at once, through a novel percept.
    pub led_to: f32,
    attention_opens: f64,
    settled: bool,
}

impl Performance {
    /// Whether a word falls in the attention window, which overlaps the trick's start.
    pub fn attends_to(&self, word: &Activation) -> bool {
        word.began > self.attention_opens
            && word.noticed >= self.began - ATTENTION_BEFORE
            && word.began <= self.attention_closes()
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
}

#[derive(Default)]
pub(crate) struct Ledger(VecDeque<Performance>);

impl Ledger {
    pub fn begin(&mut self, trick: Trick, prompt: Option<Prompt>, now: f64) {
        // A cue for the trick that is under way carries it on, and takes over what comes of it.
        self.0.pop_back_if(|last| last.trick == trick && last.ended == Some(now) && last.outcome.is_none());
        // A word belongs to one trick only.
        let attention_opens = self.0.back().map_or(f64::MIN, Performance::attention_closes);
        if self.0.len() == MOST_PERFORMANCES {
            self.0.pop_front();
        }
        let (ended, outcome, led_to, settled) = (None, None, 0.0, false);
        self.0.push_back(Performance { trick, prompt, began: now, ended, outcome, led_to, attention_opens, settled });
    }

    pub fn end(&mut self, now: f64) {
        if let Some(last) = self.0.back_mut() {
            last.ended.get_or_insert(now);
        }
    }

    pub fn last(&self) -> Option<&Performance> {
        self.0.back()
    }

    /// Hands value back to a trick that has only just been followed by a cue for another.
    pub fn propagate(&mut self, next: Trick, value: f32, cue_began: f64) {
        let is_fresh = |last: &&mut Performance| last.ended.is_none_or(|ended| cue_began - ended <= SLOWEST_REACTION);
        if let Some(last) = self.0.back_mut().filter(is_fresh).filter(|last| last.trick != next) {
            last.led_to = value;
        }
    }

    /// Gives a consequence to the trick that the trainer was reacting to `at` that moment. Returns
    /// that performance, unless there is none or it has had its consequence.
    pub fn mark(&mut self, consequence: Consequence, at: f64) -> Option<&Performance> {
        let within = |lag: f64| {
            self.0.iter().rposition(|each| {
                each.began + lag <= at && each.ended.is_none_or(|ended| at <= ended + SLOWEST_REACTION)
            })
        };
        let index = within(QUICKEST_REACTION).or_else(|| within(0.0))?;
        let performance = &mut self.0[index];
        if performance.settled || performance.outcome.is_some() {
            return None;
        }
        performance.outcome = Some((consequence, at));
        Some(performance)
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
        let performance = self.0.iter_mut().find(|performance| !performance.settled && is_ready(performance))?;
        performance.settled = true;
        let taken = performance.clone();
        self.0.drain(..self.0.iter().take_while(|each| each.settled).count().saturating_sub(2));
        Some(taken)
    }
}
