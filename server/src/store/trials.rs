use std::ops::Range;

use anyhow::Context;
use courtyard_world::memory::{Outcome, Prompting, Trial, Trials};
use sqlx::SqliteConnection;

use super::batch::{Batch, push};

pub(super) async fn load(database: &mut SqliteConnection, dog: i64) -> anyhow::Result<Trials> {
    let select = "SELECT number, age, trick, prompt, outcome, rewards FROM trials WHERE dog_id = ? ORDER BY number";
    let trial = |(number, age, trick, prompt, outcome, rewards): (u32, f64, String, String, String, u32)| {
        let prompt = Prompting::ALL.into_iter().find(|known| known.name() == prompt);
        let outcome = Outcome::ALL.into_iter().find(|known| known.name() == outcome);
        let (prompt, outcome) = prompt.zip(outcome).with_context(|| format!("trial {number} is of no known kind"))?;
        Ok(Trial { number, age, trick: trick.into(), prompt, outcome, rewards })
    };
    sqlx::query_as(select).bind(dog).fetch_all(database).await?.into_iter().map(trial).collect()
}

/// The numbers of a dog's stored trials: the first, and one past the last.
#[derive(Default)]
pub(super) struct Span(Range<u32>);

impl Span {
    pub fn of(trials: &Trials) -> Self {
        Self(
            trials.first().zip(trials.last()).map_or(0..0, |(first, last)| first.number..last.number.saturating_add(1)),
        )
    }
}

pub(super) struct Rows {
    gone: Batch<2>,
    new: Batch<7>,
}

impl Rows {
    pub fn new() -> Self {
        Self {
            gone: Batch::new(
                "DELETE FROM trials WHERE (dog_id, number) IN
                 (SELECT dog_id, number FROM ({rows}) CROSS JOIN trials ON dog_id = column1 AND number < column2)",
            ),
            new: Batch::new("INSERT INTO trials (dog_id, number, age, trick, prompt, outcome, rewards) {rows}"),
        }
    }

    /// Trials never change, so only the newest are written, and the oldest dropped.
    pub fn note(&mut self, dog: i64, Span(stored): &mut Span, trials: &Trials) {
        let (false, Span(kept)) = (trials.is_empty(), Span::of(trials)) else { return };
        if stored.start < kept.start {
            push!(self.gone, dog, kept.start);
        }
        for Trial { number, age, trick, prompt, outcome, rewards } in
            trials.iter().rev().take_while(|it| it.number >= stored.end)
        {
            push!(self.new, dog, *number, *age, &**trick, prompt.name(), outcome.name(), *rewards);
        }
        *stored = kept.start..kept.end.max(stored.end);
    }

    pub async fn write(self, database: &mut SqliteConnection) -> sqlx::Result<()> {
        self.gone.write(database).await?;
        self.new.write(database).await
    }
}
