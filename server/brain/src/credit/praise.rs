//! Telling late praise from a cue that is given early. Both come between a reward and the next trick.
//!
//! A trainer who is teaching a cue gives it before every trick that they reward. Praise comes only after rewards, so a
//! trick that follows a failure is rewarded without it.

use std::collections::BTreeSet;

use super::Knowledge;
use crate::Trick;
use crate::chain::Gap;
use crate::cue::CueId;
use crate::ledger::Performance;
use crate::percept::{Activation, Observation};

/// The fewest rewards after which a word that has only ever followed rewards may become a cue.
const MIN_REWARDS_OF_SUSPECT: usize = 5;

/// What a creature has lately learned about praise. None of it is saved.
#[derive(Default)]
pub(super) struct Praise {
    /// The latest word that came between a reward and the next trick.
    latest: Option<Activation>,
    /// A word that has shown itself to be praise.
    known: Option<Observation>,
    /// The cues that have only ever been heard between a reward and the next trick.
    suspects: BTreeSet<CueId>,
}

impl Knowledge {
    /// Notes a signal that has been heard, and the cues that it matched.
    pub fn note_heard(&mut self, word: &Activation) {
        if word.follows_reward {
            self.praise.latest = Some(word.clone());
        } else {
            self.praise.suspects.retain(|cue| !self.percepts.was_activated_by(*cue, word));
            self.praise.known.take_if(|known| is_same_word(known, &word.observation));
        }
    }

    /// Notes that a word has made a new cue, or refined an old one.
    pub(super) fn note_taught(&mut self, cue: CueId, word: &Activation, is_new: bool) {
        if !word.follows_reward {
            self.praise.suspects.remove(&cue);
        } else if is_new {
            self.praise.suspects.insert(cue);
        }
    }

    /// Takes late praise out of the signals that came with a rewarded trick.
    pub(super) fn drop_late_praise(&mut self, trick: Trick, performance: &Performance, signals: &mut Vec<Activation>) {
        // A trainer sets up a trick that needs a thing or an occasion, and so may well speak first and be answered slowly.
        if self.repertoire.talent(trick).is_some_and(|it| !it.targets.is_empty() || it.occasion.is_some()) {
            return;
        }
        let follows_failure = performance.after.is_some_and(|before| before.gap != Gap::Reward);
        let had_word_first = signals.iter().any(|signal| signal.began < performance.began || signal.follows_reward);
        if performance.prompt.is_none() && follows_failure && !had_word_first {
            self.note_unsignalled_reward(trick);
        }
        signals.retain(|signal| !self.is_late_praise(signal));
    }

    /// Learns from a trick that followed a failure, and was rewarded with no word before it. The word that last followed a reward was praise,
    /// and so is a cue for this trick that has only ever followed rewards.
    fn note_unsignalled_reward(&mut self, trick: Trick) {
        let suspects = std::mem::take(&mut self.praise.suspects);
        for cue in Vec::from_iter(self.cues_of(trick).filter(|cue| suspects.contains(cue))) {
            if self.tuples.is_specialised(cue) {
                self.suspend(&[cue]);
            } else {
                self.forget_cue(cue);
            }
        }
        if let Some(word) = self.praise.latest.take() {
            self.praise.known = Some(word.observation);
        }
    }

    /// Whether a candidate cue has only followed rewards, and too few times for a failure to have shown it to be praise.
    pub(super) fn may_be_praise(&self, cue: CueId, rewards: usize) -> bool {
        self.praise.suspects.contains(&cue) && rewards < MIN_REWARDS_OF_SUSPECT
    }

    /// Whether a word that followed a reward is one that has shown itself to be praise.
    fn is_late_praise(&self, word: &Activation) -> bool {
        word.follows_reward && self.praise.known.as_ref().is_some_and(|known| is_same_word(known, &word.observation))
    }
}

fn is_same_word(known: &Observation, heard: &Observation) -> bool {
    match (known, heard) {
        (Observation::Spoken(known, _), Observation::Spoken(heard, _)) => heard.resembles(known),
        (Observation::Typed(known), Observation::Typed(heard)) => heard == known,
        _ => false,
    }
}
