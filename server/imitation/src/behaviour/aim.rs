//! A fitness function that is learned from the results of a demonstration.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Extra fitness for the first result that a demonstration brought about, such as its first stacked box. Later results
/// get less and less of it, so that an agent copies their order.
const FIRST_FACT_BONUS: f32 = 0.6;
/// Fitness penalty for each result that the demonstration did not bring about, such as a box of the wrong colour.
const UNWANTED_FACT_COST: f32 = 2.0;

/// A fitness function that is learned from the facts that a demonstration brought about. A fact is a key with a value,
/// such as a slot with the colour of the box in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = "K: Ord + Deserialize<'de>, V: Deserialize<'de>"))]
pub struct Aim<K, V> {
    /// The value that the demonstration gave each key, such as the colour of the box in a slot, with the key's rank in
    /// the order in which they were set.
    wanted: BTreeMap<K, (V, usize)>,
}

impl<K, V> Default for Aim<K, V> {
    fn default() -> Self {
        Self { wanted: BTreeMap::new() }
    }
}

impl<K: Ord, V: PartialEq> Aim<K, V> {
    /// Learns the facts of a demonstration, given in the order in which they came true. Each replaces any earlier fact
    /// with the same key.
    pub fn learn(&mut self, facts: impl IntoIterator<Item = (K, V)>) {
        for (key, value) in facts {
            let rank = self.wanted.get(&key).map_or(self.wanted.len(), |(_, rank)| *rank);
            self.wanted.insert(key, (value, rank));
        }
    }

    /// Returns the fitness of a state, given as key-value facts. Each fact that was demonstrated adds between 1 and
    /// 1.6, with more for earlier ones, and any other subtracts 2.
    pub fn fitness(&self, facts: impl IntoIterator<Item = (K, V)>) -> f32 {
        let worth = |(key, value): (K, V)| match self.wanted.get(&key) {
            Some((wanted, rank)) if *wanted == value => {
                1.0 + FIRST_FACT_BONUS * (1.0 - *rank as f32 / self.wanted.len() as f32)
            }
            _ => -UNWANTED_FACT_COST,
        };
        facts.into_iter().map(worth).sum()
    }

    /// Returns the key-value facts that the demonstration brought about, sorted by key.
    #[doc(hidden)]
    pub fn wanted(&self) -> impl Iterator<Item = (&K, &V)> {
        self.wanted.iter().map(|(key, (value, _))| (key, value))
    }
}
