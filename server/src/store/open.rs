//! Opening a database: creating it, migrating it, and the options for connections.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use courtyard_migrations::MIGRATOR;
use courtyard_protocol::private;
use courtyard_world::SavedWorld;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, Row, SqliteConnection};
use tokio::runtime::Handle;

use super::atomic_file::AtomicFile;
use super::{backups, copying, erasing, files};

/// The size that the write-ahead log shrinks back to, in bytes, after a long read has made it grow.
const WAL_BYTES: &str = "16777216";
/// The capacity of the cache of prepared statements. It has room for all of them, with every size of every batch.
const STATEMENT_CACHE_SIZE: usize = 256;
/// The advice that ends an error about an unusable database.
const REMEDY: &str = "restore a backup, or to begin a new world delete";

/// Returns the schema version that this build migrates to.
pub(super) fn latest_version() -> i64 {
    MIGRATOR.iter().map(|migration| migration.version).max().unwrap_or_default()
}

/// Returns a database's schema version, or 0 if it is not a Courtyard database.
pub(super) async fn version(database: &mut SqliteConnection) -> sqlx::Result<i64> {
    let table = sqlx::query("SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations'");
    if table.fetch_optional(&mut *database).await?.is_none() {
        return Ok(0);
    }
    sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations").fetch_one(database).await
}

/// Opens a folder's database for writing, creating it if there is none. An old one is backed up and migrated, and
/// unfinished deletions of accounts are finished.
pub(super) async fn open(folder: &Path) -> anyhow::Result<SqliteConnection> {
    let file = folder.join(files::DATABASE);
    if !file.try_exists()? {
        ensure!(!files::wal_path(&file).exists(), "world.db is missing, though world.db-wal is there; {REMEDY} that");
        create(&file).await.context("world.db cannot be made")?;
    }
    // SQLite would treat an empty file as a new database, and discard its write-ahead log.
    ensure!(file.metadata()?.len() > 0, "world.db is empty; {REMEDY} it");
    let mut database = connect(&file).await.context("world.db cannot be opened")?;
    let found = version(&mut database).await.context("world.db cannot be read")?;
    for name in &files::WAL_FILES {
        private::disinherit(&folder.join(name));
    }
    ensure!(found > 0, "world.db holds no world; {REMEDY} it");
    ensure!(found <= latest_version(), "world.db is from a newer version of Courtyard; update this one");
    if (1..latest_version()).contains(&found) {
        let copying = async {
            let file = backups::new_path(folder, &format!("before-version-{}", latest_version()))?;
            copying::copy(&mut database, folder, &file).await.map(|()| file)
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

/// Creates a database atomically, so that an empty `world.db` always means damage. The file is private, because it
/// holds voices and password hashes. On Unix, SQLite gives its other files the same mode.
async fn create(file: &Path) -> anyhow::Result<()> {
    let pending = AtomicFile::create(file)?;
    let options = SqliteConnectOptions::new().filename(pending.path()).disable_statement_logging();
    let database =
        options.journal_mode(SqliteJournalMode::Memory).synchronous(SqliteSynchronous::Off).connect().await?;
    migrate(database).await?.close().await?;
    Ok(pending.commit()?)
}

/// Returns the options for a writable connection. Each commit waits for the disk, and deleted data is overwritten.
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
    let options = writable(file).journal_mode(SqliteJournalMode::Wal).pragma("journal_size_limit", WAL_BYTES);
    options.statement_cache_capacity(STATEMENT_CACHE_SIZE).connect().await
}

/// Opens a database for reading. A server may be writing to it, or its folder may be read-only.
pub(crate) async fn read_only(file: &Path) -> sqlx::Result<SqliteConnection> {
    async fn first_read(options: &SqliteConnectOptions) -> sqlx::Result<SqliteConnection> {
        let mut database = options.connect().await?;
        version(&mut database).await?;
        Ok(database)
    }
    let options = SqliteConnectOptions::new().filename(file).read_only(true).disable_statement_logging();
    match first_read(&options).await {
        // In a read-only folder, SQLite opens a file only if it is declared immutable.
        Err(_) if !files::wal_path(file).exists() => first_read(&options.immutable(true)).await,
        opened => opened,
    }
}

/// Returns the random number that a world shares with all its backups, or `None` if the database is unreadable.
pub(super) async fn world_identity(file: &Path) -> Option<i64> {
    let mut database = read_only(file).await.ok()?;
    let world = sqlx::query("SELECT * FROM world").fetch_one(&mut database).await;
    database.close().await.ok();
    // Older schemas have no such column. The migration that adds it copies the seed.
    world.and_then(|world| world.try_get("identity").or_else(|_| world.try_get("seed"))).ok()
}

/// Applies any missing migrations. They run on a thread of their own, because sqlx's future is not `Send`.
async fn migrate(mut database: SqliteConnection) -> anyhow::Result<SqliteConnection> {
    let migrating = move || Handle::current().block_on(MIGRATOR.run(&mut database)).map(|()| database);
    Ok(tokio::task::spawn_blocking(migrating).await??)
}

/// Reads the `world` table's only row, which holds the random seed, the tick and the next dog's id. The row is created
/// for a new world. A `seed` replaces the stored one.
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
