//! What a brain keeps for onlookers: a timeline of the last minute, and a record of performances.
//! Nothing here reaches a decision.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Trick;
use crate::cue::CueId;
use crate::trials::Trials;

const TIMELINE_LENGTH: usize = 96;
pub(crate) const MOST_TRIALS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entry {
    /// A word, a gesture or a throw, and the cue that it was taken for.
    Signal(&'static str, Option<CueId>),
    /// None for a lured path that is like no trick.
    Trick(Option<Trick>),
    /// A click, treat, pet or scolding, with what had the credit and when that began.
    Mark(&'static str, Option<(Option<Trick>, f64)>),
}

pub(crate) struct Dated {
    pub entry: Entry,
    pub began: f64,
    pub ended: Option<f64>,
}

/// One performance.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trial {
    /// Counted from 1 over the creature's life.
    pub number: u32,
    /// The seconds that it had been awake.
    pub age: f64,
    pub trick: Arc<str>,
    pub prompt: Prompting,
    pub outcome: Outcome,
    /// The rewards of its life, with this one.
    pub rewards: u32,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Prompting {
    Unasked,
    Cued,
    Lured,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Rewarded,
    Unrewarded,
    Scolded,
}

impl Prompting {
    pub const ALL: [Self; 3] = [Self::Unasked, Self::Cued, Self::Lured];

    pub fn name(self) -> &'static str {
        ["unasked", "cued", "lured"][self as usize]
    }
}

impl Outcome {
    pub const ALL: [Self; 3] = [Self::Rewarded, Self::Unrewarded, Self::Scolded];

    pub fn name(self) -> &'static str {
        ["rewarded", "unrewarded", "scolded"][self as usize]
    }
}

#[derive(Default)]
pub(crate) struct Journal {
    pub timeline: VecDeque<Dated>,
    pub trials: Trials,
}

impl Journal {
    pub fn note(&mut self, entry: Entry, began: f64, ended: Option<f64>) {
        if self.timeline.len() == TIMELINE_LENGTH {
            self.timeline.pop_front();
        }
        self.timeline.push_back(Dated { entry, began, ended });
    }

    pub fn end_trick(&mut self, now: f64) {
        if let Some(last) = self.timeline.iter_mut().rfind(|dated| matches!(dated.entry, Entry::Trick(_))) {
            last.ended.get_or_insert(now);
        }
    }

    /// The latest trick has turned out to be the start of this chain.
    pub fn carry_on_as(&mut self, chain: Trick) {
        if let Some(last) = self.timeline.iter_mut().rfind(|dated| matches!(dated.entry, Entry::Trick(_))) {
            last.entry = Entry::Trick(Some(chain));
            last.ended = None;
        }
    }

    /// Says what the mark made `at` that moment was credited to.
    pub fn credit(&mut self, at: f64, trick: Option<Trick>, began: f64) {
        let mark = self.timeline.iter_mut().find(|dated| dated.began == at && matches!(dated.entry, Entry::Mark(..)));
        if let Some(Dated { entry: Entry::Mark(_, credited), .. }) = mark {
            *credited = Some((trick, began));
        }
    }

    pub fn count(&mut self, age: f64, trick: Arc<str>, prompt: Prompting, outcome: Outcome) {
        let (number, rewards) = self.trials.last().map_or((0, 0), |last| (last.number, last.rewards));
        if self.trials.len() >= MOST_TRIALS {
            self.trials.drop_oldest();
        }
        let number = number.wrapping_add(1);
        let rewards = rewards.saturating_add((outcome == Outcome::Rewarded).into());
        self.trials.push(Trial { number, age: (age * 100.0).round() / 100.0, trick, prompt, outcome, rewards });
    }
}
