//! The `tricks` table, with a row for each trick of each dog: its name, the path of a lured trick or the tricks in a
//! chain, how training has shaped it, and its latest performances.

use anyhow::Context;
use courtyard_world::memory::{Shaping, Spread, TrickMemory};
use sqlx::SqliteConnection;

use super::batch::{Batch, push};

#[derive(sqlx::FromRow)]
struct TrickRow {
    key: String,
    name: Option<String>,
    path: Option<String>,
    links: String,
    amount: f32,
    amount_width: f32,
    hold: f32,
    hold_width: f32,
    aim: f32,
    aimed: Option<String>,
    history: String,
}

impl TrickRow {
    fn memory(&self) -> serde_json::Result<TrickMemory> {
        let amount = Spread { middle: self.amount, width: self.amount_width };
        Ok(TrickMemory {
            key: self.key.as_str().into(),
            name: self.name.clone(),
            path: self.path.as_deref().map(serde_json::from_str).transpose()?,
            links: serde_json::from_str(&self.links)?,
            aimed: self.aimed.as_deref().map(serde_json::from_str).transpose()?,
            shaping: Shaping { amount, hold: Spread { middle: self.hold, width: self.hold_width }, aim: self.aim },
            history: serde_json::from_str(&self.history)?,
        })
    }
}

pub(super) async fn load(database: &mut SqliteConnection, dog: i64) -> anyhow::Result<Vec<TrickMemory>> {
    let rows = sqlx::query_as("SELECT * FROM tricks WHERE dog_id = ? ORDER BY rank").bind(dog);
    let memory = |row: &TrickRow| row.memory().with_context(|| format!("its trick {:?}", row.key));
    rows.fetch_all(database).await?.iter().map(memory).collect()
}

/// Pending writes to the table `tricks`.
pub(super) struct Rows {
    deleted: Batch<2>,
    changed: Batch<13>,
}

impl Rows {
    pub fn new() -> Self {
        Self {
            deleted: Batch::new("DELETE FROM tricks WHERE (dog_id, key) IN (SELECT * FROM ({rows}))"),
            changed: Batch::new(
                "REPLACE INTO tricks (dog_id, key, rank, name, path, links, history,
                                      amount, amount_width, hold, hold_width, aim, aimed) {rows}",
            ),
        }
    }

    /// Queues the writes that turn a dog's `stored` tricks into `tricks`.
    pub fn queue(&mut self, dog: i64, stored: &[TrickMemory], tricks: &[TrickMemory]) -> serde_json::Result<()> {
        for deleted in stored.iter().filter(|old| tricks.iter().all(|trick| trick.key != old.key)) {
            push!(self.deleted, dog, &*deleted.key);
        }
        for (rank, trick) in (0u32..).zip(tricks) {
            if stored.get(rank as usize) == Some(trick) {
                continue;
            }
            let Shaping { amount, hold, aim } = trick.shaping;
            push!(
                self.changed,
                dog,
                &*trick.key,
                rank,
                trick.name.as_ref(),
                trick.path.as_ref().map(serde_json::to_string).transpose()?,
                serde_json::to_string(&trick.links)?,
                serde_json::to_string(&trick.history)?,
                amount.middle,
                amount.width,
                hold.middle,
                hold.width,
                aim,
                trick.aimed.as_ref().map(serde_json::to_string).transpose()?
            );
        }
        Ok(())
    }

    pub async fn write(self, database: &mut SqliteConnection) -> sqlx::Result<()> {
        self.deleted.write(database).await?;
        self.changed.write(database).await
    }
}
