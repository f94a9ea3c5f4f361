//! Saves dogs. The writer caches what it last stored for each dog, so that a save reads nothing and writes only what
//! changed.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use courtyard_protocol::Id;
use courtyard_world::memory::{CueMemory, Memory, TrickMemory, TupleMemory};
use courtyard_world::{Changes, SavedDog};
use sqlx::SqliteConnection;

use super::batch::{Batch, push};
use super::{cues, describe, dogs, set_aside, trials, tricks, tuples};

/// How long a dog's last written rows stay cached after a save. By then its owner may have left, and its recorded cue
/// sounds would waste memory.
const CACHE_TIME: Duration = Duration::from_secs(60);

/// A cache of each dog's last written rows, so that a save writes only what changed. Clear it after a failed commit,
/// or if anything else changes a dog's rows.
#[derive(Default)]
pub(super) struct DogWriteCache {
    /// SQLite's `data_version` at the last save. It changes when another connection writes, which invalidates the
    /// cache.
    data_version: i64,
    /// Each dog's stored list of trainers, with the time of its last save.
    trainers: HashMap<Id, (Instant, Vec<String>)>,
    /// Each dog's stored learning, with the time of its last save.
    learning: HashMap<Id, (Instant, Learning)>,
}

/// What the database holds of one dog's learning.
#[derive(Default)]
struct Learning {
    tricks: Vec<TrickMemory>,
    cues: Vec<CueMemory>,
    tuples: Vec<TupleMemory>,
    trials: trials::Span,
}

impl DogWriteCache {
    pub async fn save(&mut self, database: &mut SqliteConnection, changes: &Changes) -> anyhow::Result<()> {
        let now = Instant::now();
        self.trainers.retain(|_, (saved, _)| now - *saved < CACHE_TIME);
        self.learning.retain(|_, (saved, _)| now - *saved < CACHE_TIME);
        if changes.dogs.is_empty() && changes.memories.is_empty() {
            return Ok(());
        }
        let data_version = sqlx::query_scalar("PRAGMA data_version").fetch_one(&mut *database).await?;
        if self.data_version != data_version {
            *self = Self { data_version, ..Self::default() };
        }
        self.save_dogs(database, changes, now).await?;
        self.save_learning(database, changes, now).await
    }

    /// Writes the changed dogs' positions, and their lists of trainers where those differ.
    async fn save_dogs(
        &mut self,
        database: &mut SqliteConnection,
        changes: &Changes,
        now: Instant,
    ) -> sqlx::Result<()> {
        let mut rows = Batch::new(
            "INSERT INTO dogs (id, owner_id, name, coat, x, z, heading) {rows}
             ON CONFLICT DO UPDATE SET x = excluded.x, z = excluded.z, heading = excluded.heading",
        );
        let mut cleared = Batch::new("DELETE FROM trainers WHERE dog_id IN ({rows})");
        let mut allowed = Batch::new("INSERT INTO trainers (dog_id, name) {rows}");
        for (&id, SavedDog { owner, name, coat, position, heading, trainers }) in &changes.dogs {
            push!(rows, id as i64, *owner as i64, name, u32::from(*coat), position.x, position.y, *heading);
            let previous = self.trainers.insert(id, (now, trainers.clone()));
            if previous.is_none_or(|(_, stored)| stored != *trainers) {
                push!(cleared, id as i64);
                for name in trainers {
                    push!(allowed, id as i64, name);
                }
            }
        }
        rows.write(database).await?;
        cleared.write(database).await?;
        allowed.write(database).await
    }

    /// Saves what dogs have learned, writing only the rows in which each changed dog's memory differs from the cached
    /// copy of what is stored.
    async fn save_learning(
        &mut self,
        database: &mut SqliteConnection,
        changes: &Changes,
        now: Instant,
    ) -> anyhow::Result<()> {
        let mut dogs = dogs::Rows::new();
        let mut tricks = tricks::Rows::new();
        let mut cues = cues::Rows::new();
        let mut tuples = tuples::Rows::new();
        let mut trials = trials::Rows::new();
        for (&id, memory) in &changes.memories {
            let dog = id as i64;
            let known = self.learning.remove(&id);
            let mut stored = match known {
                Some((_, stored)) => stored,
                None => Learning::read_or_clear(database, dog).await?,
            };
            dogs.queue(dog, memory)?;
            tricks.queue(dog, &stored.tricks, &memory.tricks)?;
            cues.queue(dog, &stored.cues, &memory.cues);
            tuples.queue(dog, &stored.tuples, &memory.tuples)?;
            trials.queue(dog, &mut stored.trials, &memory.trials);
            stored.catch_up(memory);
            self.learning.insert(id, (now, stored));
        }
        dogs.write(database).await?;
        tricks.write(database).await?;
        cues.write(database).await?;
        tuples.write(database).await?;
        Ok(trials.write(database).await?)
    }
}

impl Learning {
    /// Reads a dog's stored learning. Damaged rows are moved to `set_aside`, so that the dog in memory is saved afresh.
    async fn read_or_clear(database: &mut SqliteConnection, dog: i64) -> anyhow::Result<Self> {
        match Self::read(database, dog).await {
            Err(error) if set_aside::is_damage(&error) => {
                let cause = describe(&error);
                tracing::error!(
                    dog,
                    cause,
                    "a dog's rows are damaged, so they move to set_aside and are written afresh"
                );
                set_aside::move_learning(database, dog, &cause).await?;
                Ok(Self::default())
            }
            read => read,
        }
    }

    async fn read(database: &mut SqliteConnection, dog: i64) -> anyhow::Result<Self> {
        Ok(Self {
            tricks: tricks::load(database, dog).await?,
            cues: cues::load(database, dog).await?,
            tuples: tuples::load(database, dog).await?,
            trials: trials::Span::of(&trials::load(database, dog).await?),
        })
    }

    /// Updates this cached copy of a dog's stored cues, tricks and action tuples to match the memory that is being
    /// saved.
    fn catch_up(&mut self, memory: &Memory) {
        // Always replace the cues, so that sounds read from disk are freed in favour of the dog's shared ones.
        self.cues.clone_from(&memory.cues);
        copy_what_differs(&mut self.tricks, &memory.tricks);
        copy_what_differs(&mut self.tuples, &memory.tuples);
    }
}

/// Makes `kept` equal to `latest`, cloning only the items that differ.
fn copy_what_differs<T: Clone + PartialEq>(kept: &mut Vec<T>, latest: &[T]) {
    kept.truncate(latest.len());
    for (kept, latest) in kept.iter_mut().zip(latest) {
        if kept != latest {
            kept.clone_from(latest);
        }
    }
    kept.extend_from_slice(&latest[kept.len()..]);
}
