//! Stopping and going on as if there had been no stop.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::{Attempt, Books, Dice, Society};
use crate::Rules;

/// What a running society knows besides its books. Its layout may change with each version.
#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interlude {
    last_record: u64,
    now: u64,
    dice: Dice,
    refused_cues: BTreeMap<Attempt, (u64, String)>,
    faults: VecDeque<String>,
}

impl Society {
    #[doc(hidden)]
    pub fn interlude(&self) -> Interlude {
        let Self { tables, now, dice, refused_cues, faults, .. } = self.clone();
        Interlude { last_record: tables.last_record, now, dice, refused_cues, faults }
    }

    /// Unlike [`Society::open`], it drops nobody out and logs nothing. None if the rules or the books have changed.
    #[doc(hidden)]
    pub fn go_on(institutions: Vec<Rules>, books: Books, interlude: Interlude) -> Option<Self> {
        let Interlude { last_record, now, dice, refused_cues, faults } = interlude;
        if last_record != books.last_record || !books.are_of(&institutions) {
            return None;
        }
        let mut society = Self { now, dice, refused_cues, faults, ..Self::with(books) };
        society.install(institutions);
        society.conflicts().ok().map(|()| society)
    }
}

impl Books {
    /// Whether they were last kept by these very rule files.
    pub(super) fn are_of(&self, institutions: &[Rules]) -> bool {
        institutions.len() == self.rule_files.len()
            && institutions.iter().all(|rules| self.rule_files.get(&rules.name) == Some(&rules.source))
    }
}
