//! Telling late praise from a cue that is given early. Both come between a reward and the next trick.
//!
//! A trainer who is teaching a cue gives it before every trick that they reward. Praise comes only after rewards, so a
//! trick that follows a failure is rewarded without it.

use std::collections::BTreeSet;

use super::Knowledge;
use crate::Trick;
use crate::cue::CueId;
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

    /// Learns from a trick that was rewarded with no word before it. The word that last followed a reward was praise,
    /// and so is a cue for this trick that has only ever followed rewards.
    pub(super) fn note_unsignalled_reward(&mut self, trick: Trick) {
        // A trainer who rewards another trick has moved on, and a cue that they taught for the last one stands.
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
    pub(super) fn is_late_praise(&self, word: &Activation) -> bool {
        word.follows_reward
            && match (&self.praise.known, &word.observation) {
                (Some(Observation::Spoken(known, _)), Observation::Spoken(heard, _)) => heard.resembles(known),
                (Some(Observation::Typed(known)), Observation::Typed(heard)) => heard == known,
                _ => false,
            }
    }
}
