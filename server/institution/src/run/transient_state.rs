//! The transient state that a clean shutdown saves, so that a society can resume as if it had never stopped.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::{Books, LineAttempt, SeededRandom, Society};
use crate::Rules;

/// The state of a running society that is not in its books. Its layout may change with each version.
#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TransientState {
    last_record: u64,
    now: u64,
    dice: SeededRandom,
    refused_cues: BTreeMap<LineAttempt, (u64, String)>,
    faults: VecDeque<String>,
}

impl Society {
    #[doc(hidden)]
    pub fn transient_state(&self) -> TransientState {
        let Self { tables, now, dice, refused_cues, faults, .. } = self.clone();
        TransientState { last_record: tables.last_record, now, dice, refused_cues, faults }
    }

    /// Resumes a society exactly where it stopped. Unlike [`Society::open`], it drops nobody out and logs nothing.
    /// Returns `None` if the rules or the books have changed.
    #[doc(hidden)]
    pub fn resume_exactly(institutions: Vec<Rules>, books: Books, transient_state: TransientState) -> Option<Self> {
        let TransientState { last_record, now, dice, refused_cues, faults } = transient_state;
        if last_record != books.last_record || !books.match_rules(&institutions) {
            return None;
        }
        let mut society = Self { now, dice, refused_cues, faults, ..Self::with(books) };
        society.install(institutions);
        society.conflicts().ok()?;
        Some(society)
    }
}

impl Books {
    /// Returns whether these books were last used with exactly these rule files.
    pub(super) fn match_rules(&self, institutions: &[Rules]) -> bool {
        institutions.len() == self.rule_files.len()
            && institutions.iter().all(|rules| self.rule_files.get(&rules.name) == Some(&rules.source))
    }
}
