use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The first fact that was brought about is worth this much more than the last.
const PRIORITY: f32 = 0.6;
const COST_OF_A_STRAY: f32 = 2.0;

/// A fitness that is learned from what a demonstration brought about. A fact is a key with a value, such as a place
/// with the colour of the box in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = "K: Ord + Deserialize<'de>, V: Deserialize<'de>"))]
pub struct Aim<K, V> {
    /// Each with its rank in the order in which they came true.
    wanted: BTreeMap<K, (V, usize)>,
}

impl<K, V> Default for Aim<K, V> {
    fn default() -> Self {
        Self { wanted: BTreeMap::new() }
    }
}

impl<K: Ord, V: PartialEq> Aim<K, V> {
    /// Takes the facts of a demonstration in the order in which they came true. Each replaces any with its key.
    pub fn learn(&mut self, facts: impl IntoIterator<Item = (K, V)>) {
        for (key, value) in facts {
            let rank = self.wanted.get(&key).map_or(self.wanted.len(), |(_, rank)| *rank);
            self.wanted.insert(key, (value, rank));
        }
    }

    /// Of a state in which these facts hold. A wanted one gives 1 or a little more, and any other costs more than that.
    pub fn fitness(&self, facts: impl IntoIterator<Item = (K, V)>) -> f32 {
        let worth = |(key, value): (K, V)| match self.wanted.get(&key) {
            Some((wanted, rank)) if *wanted == value => {
                1.0 + PRIORITY * (1.0 - *rank as f32 / self.wanted.len() as f32)
            }
            _ => -COST_OF_A_STRAY,
        };
        facts.into_iter().map(worth).sum()
    }

    /// By key.
    #[doc(hidden)]
    pub fn wanted(&self) -> impl Iterator<Item = (&K, &V)> {
        self.wanted.iter().map(|(key, (value, _))| (key, value))
    }
}
