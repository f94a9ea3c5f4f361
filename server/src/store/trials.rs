//! The `trials` table: each dog's latest performances of its tricks, and what came of them.

use std::ops::Range;

use anyhow::Context;
use courtyard_world::memory::{Outcome, Prompting, Trial, Trials};
use sqlx::SqliteConnection;

use super::batch::{Batch, push};

#[derive(sqlx::FromRow)]
struct TrialRow {
    number: u32,
    age: f64,
    trick: String,
    prompt: String,
    outcome: String,
    rewards: u32,
}

pub(super) async fn load(database: &mut SqliteConnection, dog: i64) -> anyhow::Result<Trials> {
    let select = "SELECT * FROM trials WHERE dog_id = ? ORDER BY number";
    let trial = |TrialRow { number, age, trick, prompt, outcome, rewards }| {
        let prompt = Prompting::ALL.into_iter().find(|known| known.name() == prompt);
        let outcome = Outcome::ALL.into_iter().find(|known| known.name() == outcome);
        let unknown = || format!("trial {number} is of no known kind");
        let prompt = prompt.with_context(unknown)?;
        let outcome = outcome.with_context(unknown)?;
        Ok(Trial { number, age, trick: trick.into(), prompt, outcome, rewards })
    };
    sqlx::query_as(select).bind(dog).fetch_all(database).await?.into_iter().map(trial).collect()
}

/// The range of serial numbers of the trials (performances of tricks) that are stored for a dog.
#[derive(Default)]
pub(super) struct Span(Range<u32>);

impl Span {
    pub fn of(trials: &Trials) -> Self {
        match (trials.first(), trials.last()) {
            (Some(first), Some(last)) => Self(first.number..last.number.saturating_add(1)),
            _ => Self(0..0),
        }
    }
}

/// Pending writes to the table `trials`.
pub(super) struct Rows {
    deleted: Batch<2>,
    new: Batch<7>,
}

impl Rows {
    pub fn new() -> Self {
        Self {
            deleted: Batch::new(
                "WITH kept (dog_id, first_number) AS ({rows})
                 DELETE FROM trials WHERE (dog_id, number) IN
                 (SELECT old.dog_id, old.number FROM kept CROSS JOIN trials AS old
                  ON old.dog_id = kept.dog_id AND old.number < kept.first_number)",
            ),
            new: Batch::new("INSERT INTO trials (dog_id, number, age, trick, prompt, outcome, rewards) {rows}"),
        }
    }

    /// Queues the insertion of a dog's new trials (performances of tricks) and the deletion of those that it has
    /// forgotten, and updates `stored`, the range of stored trial numbers. A trial never changes, so nothing else needs
    /// writing.
    pub fn queue(&mut self, dog: i64, Span(stored): &mut Span, trials: &Trials) {
        if trials.is_empty() {
            return;
        }
        let Span(kept) = Span::of(trials);
        if stored.start < kept.start {
            push!(self.deleted, dog, kept.start);
        }
        for Trial { number, age, trick, prompt, outcome, rewards } in
            trials.iter().rev().take_while(|it| it.number >= stored.end)
        {
            push!(self.new, dog, *number, *age, &**trick, prompt.name(), outcome.name(), *rewards);
        }
        *stored = kept.start..kept.end.max(stored.end);
    }

    pub async fn write(self, database: &mut SqliteConnection) -> sqlx::Result<()> {
        self.deleted.write(database).await?;
        self.new.write(database).await
    }
}
