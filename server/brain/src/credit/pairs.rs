//! Cues of two words, in which neither word alone tells the trick.
//!
//! A pair is a percept of its own, with its own model. It is made only on evidence that both of its words also go with
//! other tricks. Otherwise one word is the cue, and the other is a carrier, such as the dog's name.

use std::collections::VecDeque;

use super::Knowledge;
use super::cues::RELATIVE_DISTANCE_IN_CONTEXT;
use crate::Trick;
use crate::cue::{CueId, Role};
use crate::hearing::Match;
use crate::percept::{Activation, Observation};

/// How many rewarded pairs of words are remembered, to compare with the next.
const RECENT_PAIRS: usize = 20;
/// How much further apart, in multiples of the match threshold, two pairs' other words must be than the word that they
/// share.
const MIN_CONTRAST: f32 = 0.2;

/// The latest rewarded signals of two words, each with its trick, oldest first. They are not saved.
#[derive(Default)]
pub(super) struct RecentPairs(VecDeque<(Trick, [Observation; 2])>);

impl RecentPairs {
    /// Adds a rewarded pair. Returns whether each of its words has also been rewarded for another trick, beside another
    /// word.
    fn add(&mut self, trick: Trick, words: [Observation; 2]) -> bool {
        let mut is_shared = [false; 2];
        for (_, other) in self.0.iter().filter(|(other, _)| *other != trick) {
            let distances = [0, 1].map(|index| word_distance(&words[index], &other[index]));
            for index in [0, 1] {
                is_shared[index] |= distances[index] <= 1.0 && distances[1 - index] >= distances[index] + MIN_CONTRAST;
            }
        }
        if self.0.len() == RECENT_PAIRS {
            self.0.pop_front();
        }
        self.0.push_back((trick, words));
        is_shared == [true; 2]
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

fn word_distance(a: &Observation, b: &Observation) -> f32 {
    match (a, b) {
        (Observation::Typed(a), Observation::Typed(b)) if a == b => 0.0,
        (Observation::Spoken(a, first), Observation::Spoken(b, second)) if first == second => a.word_distance(b),
        _ => f32::INFINITY,
    }
}

impl Knowledge {
    pub fn is_pair(&self, cue: CueId) -> bool {
        self.percepts.cues.get(&cue).is_some_and(|cue| matches!(cue.role, Role::Pair(_)))
    }

    /// Matches a signal of two words against every pair. Returns the matches, the best first.
    pub fn match_pairs(&self, both: &Observation) -> Vec<(CueId, Match)> {
        let pairs = self.percepts.cues.iter().filter(|(_, cue)| matches!(cue.role, Role::Pair(_)));
        let mut matches = Vec::from_iter(pairs.filter_map(|(id, cue)| Some((*id, cue.model.find(both)?))));
        matches.sort_by(|a, b| a.1.sound_relative_distance.total_cmp(&b.1.sound_relative_distance));
        matches
    }

    /// Learns from a rewarded signal as a pair of words. Returns the pair's cue, or None if the signal is one word, or
    /// there is no sign that both of its words matter.
    pub(super) fn discover_pair(&mut self, trick: Trick, word: &Activation) -> Option<CueId> {
        let both = word.with_word_before();
        let is_ambiguous = self.recent_pairs.add(trick, both.halves()?);
        let matches = self.match_pairs(&both);
        let own = matches.iter().find(|(cue, found)| {
            found.sound_relative_distance <= RELATIVE_DISTANCE_IN_CONTEXT
                && self.tuples.get(trick, Some(*cue)).is_some()
        });
        let cue = match own {
            Some((cue, _)) => *cue,
            None if is_ambiguous => self.seed_cue(Role::Pair(trick), &both)?,
            None => return None,
        };
        self.refine(cue, &both);
        Some(cue)
    }
}
