use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use courtyard_world::SavedWorld;
use sqlx::migrate::MigrateError;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, SqliteConnection};

/// Makes or migrates the database. The returned file keeps other servers out while it is open.
pub(super) async fn open(folder: &Path, seed: Option<u64>) -> anyhow::Result<(SqliteConnection, File, SavedWorld)> {
    std::fs::create_dir_all(folder).context("the folder cannot be made")?;
    let lock = File::create(folder.join("world.lock")).context("the folder cannot be written to")?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => bail!("another Courtyard has it open; close that one, or use another --data"),
        Err(TryLockError::Error(error)) => return Err(error).context("world.lock cannot be locked"),
    }

    let mut database = SqliteConnectOptions::new()
        .filename(folder.join("world.db"))
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Normal)
        .busy_timeout(Duration::from_secs(2))
        .disable_statement_logging()
        .connect()
        .await
        .context("world.db cannot be opened")?;
    match courtyard_migrations::MIGRATOR.run(&mut database).await {
        Err(MigrateError::VersionMissing(_)) => bail!("world.db is from a newer version of Courtyard; update this one"),
        migrated => migrated.context("world.db cannot be brought up to date")?,
    }

    let (seed, tick, next_dog_id): (i64, u64, u64) = sqlx::query_as(
        "INSERT INTO world (id, seed, tick, next_dog_id) VALUES (1, coalesce(?1, ?2), 0, 1)
         ON CONFLICT DO UPDATE SET seed = coalesce(?1, seed)
         RETURNING seed, tick, next_dog_id",
    )
    .bind(seed.map(u64::cast_signed))
    .bind(rand::random::<i64>())
    .fetch_one(&mut database)
    .await
    .context("world.db cannot be written")?;
    Ok((database, lock, SavedWorld { seed: seed.cast_unsigned(), tick, next_dog_id }))
}
