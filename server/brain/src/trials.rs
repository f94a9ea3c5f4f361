//! A creature's latest performances.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::journal::Trial;

const PAGE_TRIALS: usize = 32;

/// A list of a creature's recorded performances, oldest first, that is cheap to copy. It is stored in pages, and copies
/// share the full ones, since a copy is taken for saving whenever a brain has learned anything.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Trials {
    full: Arc<Vec<Arc<[Trial]>>>,
    latest: Vec<Trial>,
    /// The number of trials at the start of the first page that have been dropped.
    dropped: usize,
}

impl Trials {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Trial> {
        let mut pages = self.full.iter().map(|page| &page[..]).chain([&self.latest[..]]);
        pages.next().and_then(|first| first.get(self.dropped..)).into_iter().chain(pages).flatten()
    }

    pub fn first(&self) -> Option<&Trial> {
        self.iter().next()
    }

    pub fn last(&self) -> Option<&Trial> {
        self.iter().next_back()
    }

    pub fn len(&self) -> usize {
        self.full.len() * PAGE_TRIALS + self.latest.len() - self.dropped
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn push(&mut self, trial: Trial) {
        self.latest.push(trial);
        if self.latest.len() == PAGE_TRIALS {
            Arc::make_mut(&mut self.full).push(std::mem::take(&mut self.latest).into());
        }
    }

    pub(crate) fn drop_oldest(&mut self) {
        if !self.is_empty() {
            self.dropped += 1;
        }
        if self.dropped == PAGE_TRIALS {
            Arc::make_mut(&mut self.full).remove(0);
            self.dropped = 0;
        }
    }
}

impl FromIterator<Trial> for Trials {
    fn from_iter<All: IntoIterator<Item = Trial>>(all: All) -> Self {
        let mut trials = Self::default();
        for trial in all {
            trials.push(trial);
        }
        trials
    }
}

impl PartialEq for Trials {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Serialize for Trials {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Vec::from_iter(self.iter()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Trials {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::journal::{Outcome, Prompting};

    #[test]
    fn it_keeps_the_latest_in_order_and_a_copy_stays_as_it_was() {
        for most in [1, 5, PAGE_TRIALS as u32, 70] {
            let mut trials = Trials::default();
            let mut copies = Vec::new();
            for number in 1..200 {
                let trick = "sit".into();
                let prompt = Prompting::Cued;
                let outcome = Outcome::Rewarded;
                trials.push(Trial { number, age: 0.0, trick, prompt, outcome, rewards: 0 });
                if number > most {
                    trials.drop_oldest();
                }
                copies.push((number.saturating_sub(most) + 1..=number, trials.clone()));
            }
            for (numbers, copy) in copies {
                assert_eq!((copy.len(), copy.last().unwrap().number), (numbers.clone().count(), *numbers.end()));
                assert!(copy.iter().map(|trial| trial.number).eq(numbers));
            }
        }
    }
}
