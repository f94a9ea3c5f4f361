//! Stopping and going on as if there had been no stop.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::{Attempt, Books, Dice, Society};
use crate::Rules;

/// What a running society knows besides its books. Its layout may change with each version.
#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TransientState {
    last_record: u64,
    now: u64,
    dice: Dice,
    refused_cues: BTreeMap<Attempt, (u64, String)>,
    faults: VecDeque<String>,
}

impl Society {
    #[doc(hidden)]
    pub fn transient_state(&self) -> TransientState {
        let Self { tables, now, dice, refused_cues, faults, .. } = self.clone();
        TransientState { last_record: tables.last_record, now, dice, refused_cues, faults }
    }

    /// Unlike [`Society::open`], it drops nobody out and logs nothing. None if the rules or the books have changed.
    #[doc(hidden)]
    pub fn resume_exactly(institutions: Vec<Rules>, books: Books, transient_state: TransientState) -> Option<Self> {
        let TransientState { last_record, now, dice, refused_cues, faults } = transient_state;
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
