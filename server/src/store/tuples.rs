use anyhow::Context;
use courtyard_world::memory::{Rate, Record, TupleMemory};
use sqlx::SqliteConnection;

use super::batch::{Batch, push};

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
        };
        let cue = (row.cue_id != NO_CUE).then_some(row.cue_id);
        Ok(TupleMemory { trick: row.trick.into(), cue, specialised: row.specialised, record })
    };
    rows.into_iter().map(tuple).collect()
}

pub(super) struct Rows {
    gone: Batch<3>,
    changed: Batch<11>,
}

impl Rows {
    pub fn new() -> Self {
        Self {
            gone: Batch::new("DELETE FROM tuples WHERE (dog_id, trick, cue_id) IN (SELECT * FROM ({rows}))"),
            changed: Batch::new(
                "REPLACE INTO tuples (dog_id, trick, cue_id, specialised, reward_trials, since_reward,
                                      scold_trials, since_scold, worth, propagated, practice) {rows}",
            ),
        }
    }

    pub fn note(&mut self, dog: i64, stored: &[TupleMemory], tuples: &[TupleMemory]) {
        // Both lists are in this order.
        let find = |list: &[TupleMemory], it: &TupleMemory| {
            list.binary_search_by_key(&(it.cue, &it.trick), |other| (other.cue, &other.trick)).ok()
        };
        for gone in stored.iter().filter(|old| find(tuples, old).is_none()) {
            push!(self.gone, dog, &*gone.trick, gone.cue.unwrap_or(NO_CUE));
        }
        let trials = |rate: &Rate| rate.trials().iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
        let is_changed = |tuple: &&TupleMemory| find(stored, tuple).is_none_or(|index| stored[index] != **tuple);
        for TupleMemory { trick, cue, specialised, record } in tuples.iter().filter(is_changed) {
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
            );
        }
    }

    pub async fn write(self, database: &mut SqliteConnection) -> sqlx::Result<()> {
        self.gone.write(database).await?;
        self.changed.write(database).await
    }
}
