//! Rebuilding the books by replaying the steps in an audit log.

use serde::{Deserialize, Serialize};

use super::{Books, END_OF_TIME, SeededRandom, Society, Step};
use crate::{Rules, Senses};

/// The point that a replay of the audit log has reached: the books and the random seed, between two moments of world
/// time. The default is the start of a log. Databases store one as JSON, so later versions must read what this one
/// writes.
#[doc(hidden)]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checkpoint {
    pub books: Books,
    seed: u64,
}

impl Checkpoint {
    /// Replays the audit log's steps that follow this checkpoint, each given as its time and its JSON, and returns the
    /// checkpoint after them.
    pub fn replay(self, steps: impl IntoIterator<Item = (u64, String)>, senses: &Senses) -> Result<Self, String> {
        let read = |files: Vec<&String>| {
            let rules = files.into_iter().map(|file| Rules::read(file, senses));
            rules.collect::<Result<_, _>>().map_err(|report| report.to_string())
        };
        let institutions = read(self.books.rule_files.values().collect())?;
        let mut society = Society { dice: SeededRandom::new(self.seed, 0), ..Society::with(self.books) };
        society.install(institutions);
        for (at, step) in steps {
            let number = society.tables.last_record + 1;
            let failed = |cause: String| format!("record {number} cannot be replayed: {cause}");
            let step = serde_json::from_str(&step).map_err(|error| failed(error.to_string()))?;
            if let Step::Open { files: Some(files), .. } = &step {
                society.install(read(files.iter().collect()).map_err(failed)?);
            }
            society.now = at.min(END_OF_TIME);
            // No limit on cost applies, since the step has already succeeded once.
            society.try_step(step).map_err(|error| failed(error.cause()))?;
            society.take_changes();
        }
        Ok(Self { books: society.books(), seed: society.dice.seed })
    }
}
