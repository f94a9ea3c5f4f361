//! Dogs, and who may train them. What they have learned is spread over the neighbouring modules.

use anyhow::Context;
use courtyard_protocol::Id;
use courtyard_world::SavedDog;
use courtyard_world::memory::{Memory, Temper};
use sqlx::SqliteConnection;

use super::{cues, describe, set_aside, trials, tricks, tuples};

#[derive(sqlx::FromRow)]
struct DogRow {
    id: i64,
    name: String,
    x: f32,
    z: f32,
    heading: f32,
    clicker_charge: f32,
    next_memory_id: u32,
    age: f64,
    hunger: f32,
    curiosity: f32,
    fatigue: f32,
    valence: f32,
    arousal: f32,
    lured_ever: u32,
    chains_ever: u32,
    watched_paths: String,
}

/// Each dog by its name, or why it cannot be read.
pub(super) async fn load(
    database: &mut SqliteConnection,
    owner: Id,
) -> anyhow::Result<Vec<(String, anyhow::Result<(Id, SavedDog, Memory)>)>> {
    let names = sqlx::query_as("SELECT id, CAST(name AS BLOB) FROM dogs WHERE owner_id = ? ORDER BY id");
    let names: Vec<(i64, Vec<u8>)> = names.bind(owner as i64).fetch_all(&mut *database).await?;
    let mut dogs = Vec::new();
    for (id, name) in names {
        dogs.push((String::from_utf8_lossy(&name).into(), load_one(database, owner, id).await));
    }
    Ok(dogs)
}

async fn load_one(database: &mut SqliteConnection, owner: Id, id: i64) -> anyhow::Result<(Id, SavedDog, Memory)> {
    let row: DogRow = sqlx::query_as("SELECT * FROM dogs WHERE id = ?").bind(id).fetch_one(&mut *database).await?;
    let (memory, trainers) = (load_memory(database, &row).await?, load_trainers(database, id).await?);
    let dog = SavedDog { owner, name: row.name, position: [row.x, row.z].into(), heading: row.heading, trainers };
    Ok((id as Id, dog, memory))
}

async fn load_memory(database: &mut SqliteConnection, row: &DogRow) -> anyhow::Result<Memory> {
    Ok(Memory {
        clicker_charge: row.clicker_charge,
        next_id: row.next_memory_id,
        age: row.age,
        temper: Temper { drives: [row.hunger, row.curiosity, row.fatigue], valence: row.valence, arousal: row.arousal },
        lured_ever: row.lured_ever,
        chains_ever: row.chains_ever,
        tricks: tricks::load(database, row.id).await?,
        watched_paths: serde_json::from_str(&row.watched_paths).context("its watched_paths")?,
        cues: cues::load(database, row.id).await?,
        tuples: tuples::load(database, row.id).await?,
        trials: trials::load(database, row.id).await?,
    })
}

async fn load_trainers(database: &mut SqliteConnection, dog: i64) -> sqlx::Result<Vec<String>> {
    sqlx::query_scalar("SELECT name FROM trainers WHERE dog_id = ? ORDER BY name").bind(dog).fetch_all(database).await
}

pub(super) async fn save(database: &mut SqliteConnection, id: Id, dog: &SavedDog) -> sqlx::Result<()> {
    let id = id as i64;
    sqlx::query(
        "INSERT INTO dogs (id, owner_id, name, x, z, heading) VALUES (?, ?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET x = excluded.x, z = excluded.z, heading = excluded.heading",
    )
    .bind(id)
    .bind(dog.owner as i64)
    .bind(&dog.name)
    .bind(dog.position.x)
    .bind(dog.position.y)
    .bind(dog.heading)
    .execute(&mut *database)
    .await?;
    if load_trainers(database, id).await.ok().as_ref() != Some(&dog.trainers) {
        sqlx::query("DELETE FROM trainers WHERE dog_id = ?").bind(id).execute(&mut *database).await?;
        for name in &dog.trainers {
            let insert = sqlx::query("INSERT INTO trainers (dog_id, name) VALUES (?, ?)");
            insert.bind(id).bind(name).execute(&mut *database).await?;
        }
    }
    Ok(())
}

/// If its rows have been damaged since it woke, the dog itself is the sound copy.
pub(super) async fn save_memory(database: &mut SqliteConnection, dog: Id, memory: &Memory) -> anyhow::Result<()> {
    match write_memory(database, dog, memory).await {
        Err(error) if set_aside::is_damage(&error) => {
            let cause = describe(&error);
            tracing::error!(dog, cause, "a dog's rows are damaged, so they move to set_aside and are written afresh");
            set_aside::take_out_learning(database, dog as i64, &cause).await?;
            write_memory(database, dog, memory).await
        }
        written => written,
    }
}

async fn write_memory(database: &mut SqliteConnection, dog: Id, memory: &Memory) -> anyhow::Result<()> {
    let (dog, Temper { drives, valence, arousal }) = (dog as i64, memory.temper);
    let update = sqlx::query(
        "UPDATE dogs SET hunger = ?, curiosity = ?, fatigue = ?, valence = ?, arousal = ?, clicker_charge = ?,
                         next_memory_id = ?, age = ?, lured_ever = ?, chains_ever = ?, watched_paths = ?
         WHERE id = ?",
    );
    let levels = drives.into_iter().chain([valence, arousal, memory.clicker_charge]);
    levels
        .fold(update, |update, level| update.bind(level))
        .bind(memory.next_id)
        .bind(memory.age)
        .bind(memory.lured_ever)
        .bind(memory.chains_ever)
        .bind(serde_json::to_string(&memory.watched_paths)?)
        .bind(dog)
        .execute(&mut *database)
        .await?;
    tricks::save(database, dog, &memory.tricks).await?;
    cues::save(database, dog, &memory.cues).await?;
    tuples::save(database, dog, &memory.tuples).await?;
    Ok(trials::save(database, dog, &memory.trials).await?)
}
