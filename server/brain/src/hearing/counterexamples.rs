//! Counterexamples: words that matched a model and should not have. Any of them may itself be a mistake.

use std::sync::Arc;

use super::matching::relative_distance_to;
use super::{Phrase, Utterance};

const MAX_COUNTEREXAMPLES: usize = 4;
/// A word is rejected if its distance to a sure counterexample (a mistake that the trainer showed) is under this share
/// of its distance to the cue's nearest example.
const SURE_MARGIN: f32 = 0.9;
/// A word is rejected if its distance to an unsure counterexample (a word that merely went unrewarded) is under this
/// share of its distance to the cue's nearest example.
const UNSURE_MARGIN: f32 = 0.75;

pub(super) struct Counterexample {
    pub id: u32,
    pub sound: Arc<Utterance>,
    pub sure: bool,
}

impl Counterexample {
    fn claims(&self, phrase: &Phrase, nearest_example: f32) -> bool {
        relative_distance_to(self.sound.word(), phrase)
            < nearest_example * if self.sure { SURE_MARGIN } else { UNSURE_MARGIN }
    }
}

/// A word model's counterexamples. They are kept in order of id, so that a restored set is the same as the one that was
/// saved.
#[derive(Default)]
pub(super) struct Counterexamples(Vec<Counterexample>);

impl Counterexamples {
    /// Adds a counterexample. If there are then too many, it drops the oldest that the trainer did not confirm as a
    /// mistake, or else the oldest of all.
    pub fn add(&mut self, new: Counterexample) {
        self.0.retain(|old| old.id != new.id);
        self.0.insert(self.0.partition_point(|old| old.id < new.id), new);
        if self.0.len() > MAX_COUNTEREXAMPLES {
            self.0.remove(self.0.iter().position(|old| !old.sure).unwrap_or(0));
        }
    }

    pub fn veto(&self, phrase: &Phrase, nearest_example: f32) -> bool {
        self.0.iter().any(|counterexample| counterexample.claims(phrase, nearest_example))
    }

    /// Drops the counterexamples that a rewarded word has shown to be mistakes, by being nearer to them than to any
    /// example.
    pub fn clear_near(&mut self, phrase: &Phrase, nearest_example: f32) {
        self.0.retain(|counterexample| relative_distance_to(counterexample.sound.word(), phrase) >= nearest_example);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Counterexample> {
        self.0.iter()
    }
}
