use anyhow::Context;
use courtyard_world::memory::{Rate, Record, TupleMemory};
use sqlx::SqliteConnection;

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
        Ok(TupleMemory { trick: row.trick, cue, specialised: row.specialised, record })
    };
    rows.into_iter().map(tuple).collect()
}

pub(super) async fn save(database: &mut SqliteConnection, dog: i64, tuples: &[TupleMemory]) -> anyhow::Result<()> {
    let stored = load(database, dog).await?;
    for gone in stored.iter().filter(|old| !tuples.iter().any(|it| (&it.trick, it.cue) == (&old.trick, old.cue))) {
        let delete = sqlx::query("DELETE FROM tuples WHERE dog_id = ? AND trick = ? AND cue_id = ?");
        delete.bind(dog).bind(&gone.trick).bind(gone.cue.unwrap_or(NO_CUE)).execute(&mut *database).await?;
    }
    let trials = |rate: &Rate| rate.trials().iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
    for tuple in tuples.iter().filter(|tuple| !stored.contains(tuple)) {
        let record = &tuple.record;
        sqlx::query(
            "REPLACE INTO tuples (dog_id, trick, cue_id, specialised, reward_trials, since_reward,
                                  scold_trials, since_scold, worth, propagated, practice)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(dog)
        .bind(&tuple.trick)
        .bind(tuple.cue.unwrap_or(NO_CUE))
        .bind(tuple.specialised)
        .bind(trials(&record.rewards))
        .bind(record.rewards.since_last())
        .bind(trials(&record.scolds))
        .bind(record.scolds.since_last())
        .bind(record.worth)
        .bind(record.propagated)
        .bind(record.practice)
        .execute(&mut *database)
        .await?;
    }
    Ok(())
}
