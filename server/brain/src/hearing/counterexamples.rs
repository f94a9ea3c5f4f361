//! Words that matched a model and should not have. Any of them may be a mistake.

use std::sync::Arc;

use super::matching::relative_distance_to;
use super::{Phrase, Utterance};

const MOST_COUNTEREXAMPLES: usize = 4;
/// A word is vetoed when its relative distance to a counterexample is under this share of that to the nearest example.
const SURE_MARGIN: f32 = 0.9;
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

/// In order of id, so that a restored set is the same as the one that was saved.
#[derive(Default)]
pub(super) struct Counterexamples(Vec<Counterexample>);

impl Counterexamples {
    /// When there are too many, the oldest unsure one goes, or else the oldest.
    pub fn add(&mut self, new: Counterexample) {
        self.0.retain(|old| old.id != new.id);
        self.0.insert(self.0.partition_point(|old| old.id < new.id), new);
        if self.0.len() > MOST_COUNTEREXAMPLES {
            self.0.remove(self.0.iter().position(|old| !old.sure).unwrap_or(0));
        }
    }

    pub fn veto(&self, phrase: &Phrase, nearest_example: f32) -> bool {
        self.0.iter().any(|counterexample| counterexample.claims(phrase, nearest_example))
    }

    /// Drops those that a rewarded word has shown to be mistakes, by being nearer to them than to any example.
    pub fn clear_near(&mut self, phrase: &Phrase, nearest_example: f32) {
        self.0.retain(|counterexample| relative_distance_to(counterexample.sound.word(), phrase) >= nearest_example);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Counterexample> {
        self.0.iter()
    }
}
