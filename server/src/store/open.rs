//! Making a database, or bringing one up to date.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use courtyard_migrations::MIGRATOR;
use courtyard_protocol::private;
use courtyard_world::SavedWorld;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqliteConnection};
use tokio::runtime::Handle;

use super::{erasing, files};

/// What the write-ahead log shrinks back to, after a long reader has made it grow.
const LOG_BYTES: &str = "16777216";
/// More than there are, with each size of each batch.
const STATEMENTS_KEPT: usize = 256;
const REMEDY: &str = "restore a backup, or to begin a new world delete";

pub(super) fn latest_version() -> i64 {
    MIGRATOR.iter().map(|migration| migration.version).max().unwrap_or_default()
}

/// It is 0 for a database that is not a world's.
pub(super) async fn version(database: &mut SqliteConnection) -> sqlx::Result<i64> {
    let table = sqlx::query("SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations'");
    if table.fetch_optional(&mut *database).await?.is_none() {
        return Ok(0);
    }
    sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations").fetch_one(database).await
}

pub(super) async fn open(folder: &Path) -> anyhow::Result<SqliteConnection> {
    let file = folder.join(files::DATABASE);
    if !file.try_exists()? {
        ensure!(!files::log_of(&file).exists(), "world.db is missing, though world.db-wal is there; {REMEDY} that");
        create(&file).await.context("world.db cannot be made")?;
    }
    // SQLite would take it for a new database, and drop its log.
    ensure!(file.metadata()?.len() > 0, "world.db is empty; {REMEDY} it");
    let mut database = connect(&file).await.context("world.db cannot be opened")?;
    let found = version(&mut database).await.context("world.db cannot be read")?;
    for name in &files::COMPANIONS {
        private::disinherit(&folder.join(name));
    }
    ensure!(found > 0, "world.db holds no world; {REMEDY} it");
    ensure!(found <= latest_version(), "world.db is from a newer version of Courtyard; update this one");
    if (1..latest_version()).contains(&found) {
        let copying = async {
            let file = files::new_backup_path(folder, &format!("before-version-{}", latest_version()))?;
            files::copy(&mut database, folder, &file).await.map(|()| file)
        };
        let file =
            copying.await.context("world.db cannot be backed up before it is upgraded, so it is left as it is")?;
        tracing::info!(backup = %file.display(), from = found, to = latest_version(), "upgrading the database");
    }
    let mut database = migrate(database).await.context("world.db cannot be brought up to date")?;
    erasing::finish_all(&mut database).await.context("world.db cannot be written")?;
    erasing::clear_backups(folder, &erasing::deleted(&mut database).await?).await;
    Ok(database)
}

/// It gets its name only when it is whole, so that an empty one is always a fault. It holds voices and password hashes,
/// and so is private. On Unix, SQLite gives its other files the same mode.
async fn create(file: &Path) -> anyhow::Result<()> {
    let draft = files::Draft::of(file)?;
    let options = SqliteConnectOptions::new().filename(draft.path()).disable_statement_logging();
    let database =
        options.journal_mode(SqliteJournalMode::Memory).synchronous(SqliteSynchronous::Off).connect().await?;
    migrate(database).await?.close().await?;
    Ok(draft.finish()?)
}

/// For a database that may be changed. Each commit waits for the disk, and what is deleted is overwritten.
pub(super) fn writable(file: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(file)
        .synchronous(SqliteSynchronous::Full)
        .pragma("secure_delete", "ON")
        // Without these, macOS leaves a commit in the drive's cache.
        .pragma("fullfsync", "ON")
        .pragma("checkpoint_fullfsync", "ON")
        .busy_timeout(Duration::from_secs(2))
        .disable_statement_logging()
}

async fn connect(file: &Path) -> sqlx::Result<SqliteConnection> {
    let options = writable(file).journal_mode(SqliteJournalMode::Wal).pragma("journal_size_limit", LOG_BYTES);
    options.statement_cache_capacity(STATEMENTS_KEPT).connect().await
}

/// sqlx's migrations are not `Send`, so they get a thread of their own.
async fn migrate(mut database: SqliteConnection) -> anyhow::Result<SqliteConnection> {
    let migrating = move || Handle::current().block_on(MIGRATOR.run(&mut database)).map(|()| database);
    Ok(tokio::task::spawn_blocking(migrating).await??)
}

pub(super) async fn world_row(database: &mut SqliteConnection, seed: Option<u64>) -> anyhow::Result<SavedWorld> {
    let (seed, tick, next_dog_id): (i64, u64, u64) = sqlx::query_as(
        "INSERT INTO world (id, seed, tick, next_dog_id, identity) VALUES (1, coalesce(?1, ?2), 0, 1, random())
         ON CONFLICT DO UPDATE SET seed = coalesce(?1, seed)
         RETURNING seed, tick, next_dog_id",
    )
    .bind(seed.map(u64::cast_signed))
    .bind(rand::random::<i64>())
    .fetch_one(database)
    .await
    .context("world.db cannot be written")?;
    Ok(SavedWorld { seed: seed.cast_unsigned(), tick, next_dog_id })
}
