//! What a brain records for onlookers: a timeline of the last minute, and a history of performances. Neither affects
//! what the creature does.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Trick;
use crate::cue::CueId;
use crate::trials::Trials;

const TIMELINE_LENGTH: usize = 96;
pub(crate) const MAX_TRIALS: usize = 2000;

/// The kinds of signal that the timeline tells apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SignalKind {
    Word,
    Gesture,
    Throw,
}

impl SignalKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Word => "word",
            Self::Gesture => "gesture",
            Self::Throw => "throw",
        }
    }
}

/// The ways in which a trainer marks a trick as good or bad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MarkKind {
    Click,
    /// A learned marker, such as a word.
    Marker(CueId),
    Treat,
    Pet,
    Scold,
}

impl MarkKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Click => "click",
            Self::Marker(_) => "marker",
            Self::Treat => "treat",
            Self::Pet => "pet",
            Self::Scold => "scold",
        }
    }
}

/// What got the credit for a reward or a scolding.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Credited {
    /// It is not yet decided, or this is a treat whose marker had the credit.
    #[default]
    Unsaid,
    Nothing,
    /// A trick, and when it began. It is None for a lured path that is not yet a trick.
    To(Option<Trick>, f64),
}

/// An event on the timeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entry {
    /// A word, a gesture or a throw, and the cue that it was taken for.
    Signal(SignalKind, Option<CueId>),
    /// A performance of a trick. It holds None for following a lure.
    Trick(Option<Trick>),
    /// A marker, treat, pet or scolding.
    Mark(MarkKind, Credited),
}

pub(crate) struct TimelineEntry {
    pub entry: Entry,
    pub began: f64,
    pub ended: Option<f64>,
}

/// The record of one performance of a trick: how it was prompted, and what came of it.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trial {
    /// The trial's number, counted from 1 over the creature's life.
    pub number: u32,
    /// The creature's age at the trial, in seconds awake.
    pub age: f64,
    pub trick: Arc<str>,
    pub prompt: Prompting,
    pub outcome: Outcome,
    /// The total rewards of the creature's life, up to and including this trial.
    pub rewards: u32,
}

/// What set a performance off.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Prompting {
    Unasked,
    Cued,
    Lured,
}

/// What the trainer made of a performance.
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
    pub timeline: VecDeque<TimelineEntry>,
    pub trials: Trials,
}

impl Journal {
    pub fn note(&mut self, entry: Entry, began: f64, ended: Option<f64>) {
        if self.timeline.len() == TIMELINE_LENGTH {
            self.timeline.pop_front();
        }
        self.timeline.push_back(TimelineEntry { entry, began, ended });
    }

    pub fn end_trick(&mut self, now: f64) {
        if let Some(last) = self.timeline.iter_mut().rfind(|event| matches!(event.entry, Entry::Trick(_))) {
            last.ended.get_or_insert(now);
        }
    }

    /// Relabels the latest trick on the timeline as this chain, of which it has turned out to be the start.
    pub fn relabel_as_chain(&mut self, chain: Trick) {
        if let Some(last) = self.timeline.iter_mut().rfind(|event| matches!(event.entry, Entry::Trick(_))) {
            last.entry = Entry::Trick(Some(chain));
            last.ended = None;
        }
    }

    /// Records on the timeline what got the credit for the reward or scolding that was given at the time `at`.
    pub fn credit(&mut self, at: f64, to: Credited) {
        let is_open = |event: &&mut TimelineEntry| matches!(event.entry, Entry::Mark(_, Credited::Unsaid));
        let mark = self.timeline.iter_mut().filter(is_open).find(|event| event.began == at);
        if let Some(TimelineEntry { entry: Entry::Mark(_, credited), .. }) = mark {
            *credited = to;
        }
    }

    /// Appends the record of one performance to the history, and drops the oldest if there are too many.
    pub fn count(&mut self, age: f64, trick: Arc<str>, prompt: Prompting, outcome: Outcome) {
        let (number, rewards) = self.trials.last().map_or((0, 0), |last| (last.number, last.rewards));
        if self.trials.len() >= MAX_TRIALS {
            self.trials.drop_oldest();
        }
        let number = number.wrapping_add(1);
        let rewards = if outcome == Outcome::Rewarded { rewards.saturating_add(1) } else { rewards };
        self.trials.push(Trial { number, age: (age * 100.0).round() / 100.0, trick, prompt, outcome, rewards });
    }
}
