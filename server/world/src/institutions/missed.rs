//! The notices that wait for people who were away, such as that of a sanction.

use std::collections::{BTreeMap, BTreeSet};

/// For each person. The oldest go first.
const MOST_KEPT: usize = 16;

#[derive(Default)]
pub(crate) struct Missed {
    /// By name, the oldest first.
    notices: BTreeMap<String, Vec<String>>,
    unsaved: BTreeSet<String>,
}

impl Missed {
    pub fn restore(notices: BTreeMap<String, Vec<String>>) -> Self {
        Self { notices, unsaved: BTreeSet::new() }
    }

    pub fn add(&mut self, person: &str, text: &str) {
        let notices = self.notices.entry(person.into()).or_default();
        notices.drain(..notices.len().saturating_sub(MOST_KEPT - 1));
        notices.push(text.into());
        self.unsaved.insert(person.into());
    }

    pub fn take(&mut self, person: &str) -> Vec<String> {
        self.notices.remove(person).inspect(|_| _ = self.unsaved.insert(person.into())).unwrap_or_default()
    }

    /// All the notices of each person whose own have changed since the last call.
    pub fn take_unsaved(&mut self) -> BTreeMap<String, Vec<String>> {
        let people = std::mem::take(&mut self.unsaved).into_iter();
        people.map(|person| (person.clone(), self.notices.get(&person).cloned().unwrap_or_default())).collect()
    }
}
