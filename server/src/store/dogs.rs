//! The tables `dogs` and `trainers`. The rest of a dog's memory is in [`cues`], [`tricks`], [`tuples`] and [`trials`].

use anyhow::Context;
use courtyard_protocol::Id;
use courtyard_world::SavedDog;
use courtyard_world::memory::{Memory, Temper, Temperament};
use sqlx::SqliteConnection;

use super::batch::{Batch, push};
use super::{cues, trials, tricks, tuples};

#[derive(sqlx::FromRow)]
struct DogRow {
    id: i64,
    name: String,
    coat: u8,
    temperament: String,
    x: f32,
    z: f32,
    heading: f32,
    clicker_charge: f32,
    cue_reliance: f32,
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

/// Loads one owner's dogs. Returns each dog's name, with either the dog or the reason that it is unreadable.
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
    let memory = load_memory(database, &row).await?;
    let trainers = load_trainers(database, id).await?;
    let dog = SavedDog {
        owner,
        name: row.name,
        coat: row.coat,
        position: [row.x, row.z].into(),
        heading: row.heading,
        trainers,
    };
    Ok((id as Id, dog, memory))
}

async fn load_memory(database: &mut SqliteConnection, row: &DogRow) -> anyhow::Result<Memory> {
    Ok(Memory {
        clicker_charge: row.clicker_charge,
        cue_reliance: row.cue_reliance,
        next_id: row.next_memory_id,
        age: row.age,
        temper: Temper { drives: [row.hunger, row.curiosity, row.fatigue], valence: row.valence, arousal: row.arousal },
        temperament: *Temperament::ALL
            .iter()
            .find(|it| it.name() == row.temperament)
            .context("its temperament is unknown")?,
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

/// Pending updates to the columns of `dogs` that hold part of a dog's memory.
pub(super) struct Rows(Batch<14>);

impl Rows {
    pub fn new() -> Self {
        Self(Batch::new(
            "WITH latest (id, hunger, curiosity, fatigue, valence, arousal, clicker_charge, next_memory_id, age,
                          lured_ever, chains_ever, watched_paths, temperament, cue_reliance) AS ({rows})
             UPDATE dogs SET
                 hunger = latest.hunger,
                 curiosity = latest.curiosity,
                 fatigue = latest.fatigue,
                 valence = latest.valence,
                 arousal = latest.arousal,
                 clicker_charge = latest.clicker_charge,
                 next_memory_id = latest.next_memory_id,
                 age = latest.age,
                 lured_ever = latest.lured_ever,
                 chains_ever = latest.chains_ever,
                 watched_paths = latest.watched_paths,
                 temperament = latest.temperament,
                 cue_reliance = latest.cue_reliance
             FROM latest WHERE dogs.id = latest.id",
        ))
    }

    pub fn queue(&mut self, dog: i64, memory: &Memory) -> serde_json::Result<()> {
        let Temper { drives: [hunger, curiosity, fatigue], valence, arousal } = memory.temper;
        let watched_paths = serde_json::to_string(&memory.watched_paths)?;
        push!(
            self.0,
            dog,
            hunger,
            curiosity,
            fatigue,
            valence,
            arousal,
            memory.clicker_charge,
            memory.next_id,
            memory.age,
            memory.lured_ever,
            memory.chains_ever,
            watched_paths,
            memory.temperament.name(),
            memory.cue_reliance
        );
        Ok(())
    }

    pub async fn write(self, database: &mut SqliteConnection) -> sqlx::Result<()> {
        self.0.write(database).await
    }
}
