//! The `tuples` table: a dog's action tuples, which record what has come of each trick on each cue.

use anyhow::Context;
use courtyard_world::memory::{Duration, Rate, Record, TupleMemory};
use sqlx::SqliteConnection;

use super::batch::{Batch, push};

/// The `cue_id` of the tuple for a trick that the dog performs unasked.
const NO_CUE: u32 = 0;

#[derive(sqlx::FromRow)]
struct TupleRow {
    trick: String,
    cue_id: u32,
    specialised: bool,
    reward_trials: String,
    since_reward: u32,
    scold_trials: String,
    since_scold: u32,
    worth: f32,
    propagated: f32,
    practice: u32,
    conditions: String,
    hold_seconds: f32,
    release: f32,
}

pub(super) async fn load(database: &mut SqliteConnection, dog: i64) -> anyhow::Result<Vec<TupleMemory>> {
    let rows: Vec<TupleRow> = sqlx::query_as("SELECT * FROM tuples WHERE dog_id = ? ORDER BY cue_id, trick")
        .bind(dog)
        .fetch_all(database)
        .await?;
    let rate = |trials: &str, since: u32| -> anyhow::Result<Rate> {
        let lengths: Result<Vec<u32>, _> = trials.split_whitespace().map(str::parse).collect();
        Ok(Rate::new(&lengths.with_context(|| format!("{trials:?} is not a list of trials"))?, since))
    };
    let tuple = |row: TupleRow| {
        let record = Record {
            rewards: rate(&row.reward_trials, row.since_reward)?,
            scolds: rate(&row.scold_trials, row.since_scold)?,
            worth: row.worth,
            propagated: row.propagated,
            practice: row.practice,
            duration: Duration { seconds: row.hold_seconds, release: row.release },
        };
        let cue = (row.cue_id != NO_CUE).then_some(row.cue_id);
        let conditions = serde_json::from_str(&row.conditions).context("the conditions of a tuple")?;
        Ok(TupleMemory { trick: row.trick.into(), cue, specialised: row.specialised, conditions, record })
    };
    rows.into_iter().map(tuple).collect()
}

/// Pending writes to the table `tuples`.
pub(super) struct Rows {
    deleted: Batch<3>,
    changed: Batch<14>,
}

impl Rows {
    pub fn new() -> Self {
        Self {
            deleted: Batch::new("DELETE FROM tuples WHERE (dog_id, trick, cue_id) IN (SELECT * FROM ({rows}))"),
            changed: Batch::new(
                "REPLACE INTO tuples (dog_id, trick, cue_id, specialised, reward_trials, since_reward,
                                      scold_trials, since_scold, worth, propagated, practice,
                                      conditions, hold_seconds, release) {rows}",
            ),
        }
    }

    /// Queues the writes that turn a dog's `stored` tuples into `tuples`.
    pub fn queue(&mut self, dog: i64, stored: &[TupleMemory], tuples: &[TupleMemory]) -> serde_json::Result<()> {
        // Both lists are sorted by cue, and then by trick.
        let find = |list: &[TupleMemory], it: &TupleMemory| {
            list.binary_search_by_key(&(it.cue, &it.trick), |other| (other.cue, &other.trick)).ok()
        };
        for deleted in stored.iter().filter(|old| find(tuples, old).is_none()) {
            push!(self.deleted, dog, &*deleted.trick, deleted.cue.unwrap_or(NO_CUE));
        }
        let trials = |rate: &Rate| rate.trials().iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
        let is_changed = |tuple: &&TupleMemory| find(stored, tuple).is_none_or(|index| stored[index] != **tuple);
        for TupleMemory { trick, cue, specialised, conditions, record } in tuples.iter().filter(is_changed) {
            push!(
                self.changed,
                dog,
                &**trick,
                cue.unwrap_or(NO_CUE),
                *specialised,
                trials(&record.rewards),
                record.rewards.since_last(),
                trials(&record.scolds),
                record.scolds.since_last(),
                record.worth,
                record.propagated,
                record.practice,
                serde_json::to_string(conditions)?,
                record.duration.seconds,
                record.duration.release,
            );
        }
        Ok(())
    }

    pub async fn write(self, database: &mut SqliteConnection) -> sqlx::Result<()> {
        self.deleted.write(database).await?;
        self.changed.write(database).await
    }
}
