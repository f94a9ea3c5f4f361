//! The notices that wait for people who were away, such as that of a sanction.

use std::collections::{BTreeMap, BTreeSet};

/// The most notices that wait for one person. The oldest is dropped to make room.
const MAX_NOTICES: usize = 16;

#[derive(Default)]
pub(super) struct MissedNotices {
    /// Each person's notices, oldest first, by the person's name.
    notices: BTreeMap<String, Vec<String>>,
    /// The names of the people whose notices have changed since they were last saved.
    unsaved: BTreeSet<String>,
}

impl MissedNotices {
    pub fn restore(notices: BTreeMap<String, Vec<String>>) -> Self {
        Self { notices, unsaved: BTreeSet::new() }
    }

    pub fn add(&mut self, person: &str, text: &str) {
        let notices = self.notices.entry(person.into()).or_default();
        notices.drain(..notices.len().saturating_sub(MAX_NOTICES - 1));
        notices.push(text.into());
        self.unsaved.insert(person.into());
    }

    /// Removes a person's notices, and returns them.
    pub fn take(&mut self, person: &str) -> Vec<String> {
        let Some(notices) = self.notices.remove(person) else { return Vec::new() };
        self.unsaved.insert(person.into());
        notices
    }

    /// Returns all the notices of each person whose notices have changed since the last call.
    pub fn take_unsaved(&mut self) -> BTreeMap<String, Vec<String>> {
        let people = std::mem::take(&mut self.unsaved).into_iter();
        people.map(|person| (person.clone(), self.notices.get(&person).cloned().unwrap_or_default())).collect()
    }
}
