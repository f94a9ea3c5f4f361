//! Saving a world that cannot be saved in its own database, and going on from that copy at the next start.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use courtyard_protocol::Id;
use courtyard_world::Changes;
use sqlx::{ConnectOptions, Connection, SqliteConnection};
use tempfile::TempPath;

use super::dog_cache::DogWriteCache;
use super::open_files::Loss;
use super::{Shared, files, open, writer};
use crate::lock;

/// Ends a connection whose last commit failed for this `cause`, and saves what it can. Returns what to tell the host.
pub(super) async fn save(store: &Shared, mut database: SqliteConnection, cause: &str) -> anyhow::Error {
    let loss = store.loss();
    if matches!(loss, Some(Loss::Overwritten | Loss::CutShort | Loss::RolledBack)) {
        if loss == Some(Loss::Overwritten) {
            abandon(store, database);
        } else {
            // The log belongs with the file as it is now.
            std::mem::forget(database);
        }
        return anyhow!(
            "world.db was written over while it ran, which destroyed the world that it held; the next start opens the \
             new file, and `restore` is the safe way to put a backup in place"
        );
    }
    let failure = format!("its latest changes could not be saved in world.db ({cause})");
    let changes = std::mem::take(&mut *lock(&store.unsaved));
    let erasures = std::mem::take(&mut *lock(&store.erasures));
    let rescued = match copy_into(&store.folder, &mut database, &changes, &erasures).await {
        Ok(file) => Ok((file, "the next start goes on from that file")),
        Err(_) => {
            let copied = copy_into(&std::env::temp_dir(), &mut database, &changes, &erasures).await;
            copied.map(|file| (file, "`restore` that file, and then delete it"))
        }
    };
    match loss {
        None => drop(database.close().await),
        Some(_) if rescued.is_ok() => abandon(store, database),
        Some(_) => std::mem::forget(database),
    }
    match rescued {
        Ok((file, next_step)) => anyhow!("{failure}, so the whole world is saved in {}; {next_step}", file.display()),
        Err(error) => error.context(format!("{failure}, nor anywhere else")),
    }
}

/// Lets go of a connection whose database is no longer the folder's. Closing it would write to, or delete, the files of
/// whatever is there now. So would the next start, if it found this connection's log.
fn abandon(store: &Shared, database: SqliteConnection) {
    std::mem::forget(database);
    remove_own_log(store);
}

/// Takes this connection's log out of the folder, so that no later start applies it to another database.
pub(super) fn remove_own_log(store: &Shared) {
    if lock(&store.open_files).as_ref().is_some_and(|files| files.has_own_log()) {
        files::remove_log(&store.folder).ok();
    }
}

/// Makes a copy with the last changes, in a folder's `backups`. It is read through the connection, which has the files
/// open even if they have been taken away.
async fn copy_into(
    folder: &Path,
    database: &mut SqliteConnection,
    changes: &Changes,
    erasures: &[Id],
) -> anyhow::Result<PathBuf> {
    let file = files::new_backup_path(folder, files::RESCUED)?;
    files::copy(database, folder, &file).await?;
    let file = TempPath::try_from_path(file)?;
    let mut copy = open::writable(&file).connect().await?;
    writer::write(&mut copy, &mut DogWriteCache::default(), changes, erasures, 0).await?;
    copy.close().await?;
    Ok(file.keep()?)
}

/// Makes a rescued copy the folder's database, and keeps the one that it replaces. The caller must have the claim.
pub(crate) fn adopt(folder: &Path) -> anyhow::Result<()> {
    for rescued in files::rescued_copies(folder).into_iter().rev() {
        let kept = files::swap(folder, &rescued).with_context(|| format!("cannot go on from {}", rescued.display()))?;
        File::create(files::receipt_of(&rescued)).context("the folder for backups cannot be written to")?;
        let replaced = kept.exists().then(|| kept.display().to_string());
        tracing::warn!(rescued = %rescued.display(), replaced, "going on from the copy that the last stop saved");
    }
    Ok(())
}
