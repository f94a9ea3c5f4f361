//! Rescue: saving a world to another file when its own database fails at shutdown, and adopting that file at the next
//! start.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use courtyard_protocol::Id;
use courtyard_world::Changes;
use sqlx::{ConnectOptions, Connection, SqliteConnection};
use tempfile::TempPath;

use super::dog_cache::DogWriteCache;
use super::file_monitor::FileLoss;
use super::{SaveError, Shared, backups, copying, open, writer};
use crate::lock;

const OVERWRITTEN: &str = "world.db was written over while it ran, which destroyed the world that it held; the next \
    start opens the new file, and `restore` is the safe way to put a backup in place";
const TRUNCATED: &str = "world.db was cut short while it ran, which destroyed part of the world that it held; it is \
    left as it is, and the next start will refuse it or run a damaged world, so `restore` a backup first";

/// A copy of the world that includes its unsaved changes.
struct Rescued {
    file: PathBuf,
    /// The advice that tells the host how to get the world back from the rescued copy.
    next_step: &'static str,
}

/// Handles a failure of the final commit at shutdown: copies the world with its unsaved changes to another file, if the
/// database is still readable, and releases the connection. Returns the error to show the host.
pub(super) async fn save(store: &Shared, mut database: SqliteConnection, cause: &SaveError) -> anyhow::Error {
    match store.check_files() {
        Ok(()) => {
            let rescued = copy_somewhere(store, &mut database).await;
            database.close().await.ok();
            report(cause, rescued)
        }
        Err(FileLoss::Removed(_)) => {
            let rescued = copy_somewhere(store, &mut database).await;
            leak(database);
            // Without a copy, the log may be all that is left of the latest commits.
            if rescued.is_ok() {
                remove_own_wal(store);
            }
            report(cause, rescued)
        }
        Err(FileLoss::Overwritten) => {
            leak(database);
            remove_own_wal(store);
            anyhow!(OVERWRITTEN)
        }
        // In these two cases the log belongs with the file as it is now, so it stays.
        Err(FileLoss::RolledBack) => {
            leak(database);
            anyhow!(OVERWRITTEN)
        }
        Err(FileLoss::Truncated) => {
            leak(database);
            anyhow!(TRUNCATED)
        }
    }
}

/// Builds the error that tells the host why the commit failed, and where the world was saved instead.
fn report(cause: &SaveError, rescued: anyhow::Result<Rescued>) -> anyhow::Error {
    let failure = format!("its latest changes could not be saved in world.db ({cause})");
    match rescued {
        Ok(Rescued { file, next_step }) => {
            anyhow!("{failure}, so the whole world is saved in {}; {next_step}", file.display())
        }
        Err(error) => error.context(format!("{failure}, nor anywhere else")),
    }
}

/// Lets go of a database connection without closing it, for when its files have been removed or replaced. Closing would
/// write to, or delete, whatever files are at its paths now.
fn leak(database: SqliteConnection) {
    std::mem::forget(database);
}

/// Deletes this connection's write-ahead log from the folder, so that no later start applies it to another database.
pub(super) fn remove_own_wal(store: &Shared) {
    if lock(&store.file_monitor).as_ref().is_some_and(|monitor| monitor.has_own_wal()) {
        copying::remove_wal(&store.folder).ok();
    }
}

/// Copies the world into its own `backups` folder, or failing that into the system's temporary folder.
async fn copy_somewhere(store: &Shared, database: &mut SqliteConnection) -> anyhow::Result<Rescued> {
    let changes = std::mem::take(&mut *lock(&store.unsaved));
    let erasures = std::mem::take(&mut *lock(&store.erasures));
    if let Ok(file) = copy_into(&store.folder, database, &changes, &erasures).await {
        return Ok(Rescued { file, next_step: "the next start goes on from that file" });
    }
    let file = copy_into(&std::env::temp_dir(), database, &changes, &erasures).await?;
    Ok(Rescued { file, next_step: "`restore` that file, and then delete it" })
}

/// Copies the database into a folder's `backups`, and applies the unsaved changes to the copy. The database is read
/// through the connection, which still has its files open even if they have been deleted.
async fn copy_into(
    folder: &Path,
    database: &mut SqliteConnection,
    changes: &Changes,
    erasures: &[Id],
) -> anyhow::Result<PathBuf> {
    let file = backups::new_path(folder, backups::RESCUED)?;
    copying::copy(database, folder, &file).await?;
    let file = TempPath::try_from_path(file)?;
    let mut copy = open::writable(&file).connect().await?;
    writer::write(&mut copy, &mut DogWriteCache::default(), changes, erasures, 0).await?;
    copy.close().await?;
    Ok(file.keep()?)
}

/// Replaces the folder's database by any rescued copy, which a stopping server makes when it cannot save. The replaced
/// database is kept in `backups`. The caller must hold the folder's lock.
pub(crate) fn adopt(folder: &Path) -> anyhow::Result<()> {
    for rescued in backups::pending_rescues(folder).into_iter().rev() {
        let kept =
            copying::swap(folder, &rescued).with_context(|| format!("cannot go on from {}", rescued.display()))?;
        File::create(backups::adopted_marker(&rescued)).context("the folder for backups cannot be written to")?;
        let replaced = kept.exists().then(|| kept.display().to_string());
        tracing::warn!(rescued = %rescued.display(), replaced, "going on from the copy that the last stop saved");
    }
    Ok(())
}
