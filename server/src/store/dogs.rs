//! Dogs, and the rows that hold what they have learned.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, ensure};
use courtyard_protocol::Id;
use courtyard_world::SavedDog;
use courtyard_world::memory::{CueMemory, Example, Memory, Rate, Record, TupleMemory, Utterance};
use sqlx::SqliteConnection;

const SOUND_LAYOUT: u32 = 1;
const NO_CUE: u32 = 0;

pub(super) async fn load(database: &mut SqliteConnection, owner: Id) -> anyhow::Result<Vec<(Id, SavedDog, Memory)>> {
    let rows: Vec<(Id, String, f32, f32, f32, f32, u32)> = sqlx::query_as(
        "SELECT id, name, x, z, heading, clicker_charge, next_memory_id FROM dogs WHERE owner_id = ? ORDER BY id",
    )
    .bind(owner as i64)
    .fetch_all(&mut *database)
    .await?;
    let mut dogs = Vec::new();
    for (id, name, x, z, heading, clicker_charge, next_id) in rows {
        let damaged = || format!("the dog {name} cannot be read, and is left as it is");
        let cues = load_cues(database, id).await.with_context(damaged)?;
        let tuples = load_tuples(database, id).await.with_context(damaged)?;
        let dog = SavedDog { owner, name, position: [x, z].into(), heading };
        dogs.push((id, dog, Memory { clicker_charge, next_id, cues, tuples }));
    }
    Ok(dogs)
}

async fn load_cues(database: &mut SqliteConnection, dog: Id) -> anyhow::Result<Vec<CueMemory>> {
    let rows = sqlx::query_as("SELECT id, trick, typed_word FROM cues WHERE dog_id = ? ORDER BY id")
        .bind(dog as i64)
        .fetch_all(&mut *database)
        .await?;
    let mut cues: Vec<CueMemory> = rows
        .into_iter()
        .map(|(id, trick, typed_word)| CueMemory { id, trick, typed_word, examples: Vec::new() })
        .collect();

    let examples: Vec<(u32, u32, u32, Vec<u8>)> =
        sqlx::query_as("SELECT id, cue_id, layout, sound FROM examples WHERE dog_id = ? ORDER BY id")
            .bind(dog as i64)
            .fetch_all(database)
            .await?;
    for (id, cue_id, layout, bytes) in examples {
        ensure!(layout == SOUND_LAYOUT, "example {id} has the unknown layout {layout}");
        let sound = Utterance::from_bytes(&bytes).with_context(|| format!("example {id} has {} bytes", bytes.len()))?;
        let cue = cues.iter_mut().find(|cue| cue.id == cue_id).with_context(|| format!("example {id} has no cue"))?;
        cue.examples.push(Example { id, sound: Arc::new(sound) });
    }
    Ok(cues)
}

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
}

async fn load_tuples(database: &mut SqliteConnection, dog: Id) -> anyhow::Result<Vec<TupleMemory>> {
    let rows: Vec<TupleRow> = sqlx::query_as("SELECT * FROM tuples WHERE dog_id = ? ORDER BY cue_id, trick")
        .bind(dog as i64)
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
        };
        let cue = (row.cue_id != NO_CUE).then_some(row.cue_id);
        Ok(TupleMemory { trick: row.trick, cue, specialised: row.specialised, record })
    };
    rows.into_iter().map(tuple).collect()
}

pub(super) async fn save(database: &mut SqliteConnection, id: Id, dog: &SavedDog) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO dogs (id, owner_id, name, x, z, heading) VALUES (?, ?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET x = excluded.x, z = excluded.z, heading = excluded.heading",
    )
    .bind(id as i64)
    .bind(dog.owner as i64)
    .bind(&dog.name)
    .bind(dog.position.x)
    .bind(dog.position.y)
    .bind(dog.heading)
    .execute(database)
    .await?;
    Ok(())
}

pub(super) async fn save_memory(database: &mut SqliteConnection, dog: Id, memory: &Memory) -> anyhow::Result<()> {
    sqlx::query("UPDATE dogs SET clicker_charge = ?, next_memory_id = ? WHERE id = ?")
        .bind(memory.clicker_charge)
        .bind(memory.next_id)
        .bind(dog as i64)
        .execute(&mut *database)
        .await?;
    save_cues(database, dog as i64, &memory.cues).await?;
    save_tuples(database, dog as i64, &memory.tuples).await
}

/// Cues and examples never change, and share one run of ids. So only the new are written.
async fn save_cues(database: &mut SqliteConnection, dog: i64, cues: &[CueMemory]) -> sqlx::Result<()> {
    let stored =
        sqlx::query_scalar("SELECT id FROM cues WHERE dog_id = ?1 UNION SELECT id FROM examples WHERE dog_id = ?1")
            .bind(dog)
            .fetch_all(&mut *database)
            .await?;
    let mut forgotten: BTreeSet<u32> = stored.into_iter().collect();
    for cue in cues {
        if !forgotten.remove(&cue.id) {
            let insert = sqlx::query("INSERT INTO cues (dog_id, id, trick, typed_word) VALUES (?, ?, ?, ?)");
            insert.bind(dog).bind(cue.id).bind(&cue.trick).bind(&cue.typed_word).execute(&mut *database).await?;
        }
        for example in &cue.examples {
            if !forgotten.remove(&example.id) {
                let insert =
                    sqlx::query("INSERT INTO examples (dog_id, id, cue_id, layout, sound) VALUES (?, ?, ?, ?, ?)");
                let insert = insert.bind(dog).bind(example.id).bind(cue.id).bind(SOUND_LAYOUT);
                insert.bind(example.sound.as_bytes()).execute(&mut *database).await?;
            }
        }
    }
    for id in forgotten {
        for delete in [
            "DELETE FROM examples WHERE dog_id = ? AND id = ?",
            "DELETE FROM cues WHERE dog_id = ? AND id = ?",
            "DELETE FROM tuples WHERE dog_id = ? AND cue_id = ?",
        ] {
            sqlx::query(delete).bind(dog).bind(id).execute(&mut *database).await?;
        }
    }
    Ok(())
}

async fn save_tuples(database: &mut SqliteConnection, dog: i64, tuples: &[TupleMemory]) -> anyhow::Result<()> {
    let stored = load_tuples(database, dog as Id).await?;
    let trials = |rate: &Rate| rate.trials().iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
    for tuple in tuples.iter().filter(|tuple| !stored.contains(tuple)) {
        let record = &tuple.record;
        sqlx::query(
            "REPLACE INTO tuples (dog_id, trick, cue_id, specialised, reward_trials, since_reward,
                                  scold_trials, since_scold, worth, propagated)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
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
        .execute(&mut *database)
        .await?;
    }
    Ok(())
}
