//! The `backup` and `restore` commands, which copy a whole world to one file and back.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use sqlx::Connection;
use tokio::sync::oneshot;

use crate::ServerError;
use crate::control::{self, WorldAccess};
use crate::metrics::Metrics;
use crate::store::atomic_file::AtomicFile;
use crate::store::decisions::{self, Swapped};
use crate::store::staging::{self, StagingGuard};
use crate::store::{Store, backups, copying, describe, failure, files, folder_lock, open, rescue};

const STANDARD_INPUT: &str = "-";

/// Writes a consistent copy of the world in the folder `data`, which may be running. An existing `file` survives any
/// failure.
#[doc(hidden)]
pub async fn backup(data: &Path, file: &Path) -> Result<(), ServerError> {
    files::check_holds_world(data).map_err(|error| failure(data, &error))?;
    let copying = async {
        copying::check_replaceable(file, data).await?;
        copy(&data.join(files::DATABASE), data, file).await
    };
    copying.await.map_err(|error| backup_failure(data, &error))
}

/// Like [`backup`], but writes the copy to a stream.
#[doc(hidden)]
pub async fn backup_to(data: &Path, mut output: impl Write + Send + 'static) -> Result<(), ServerError> {
    files::check_holds_world(data).map_err(|error| failure(data, &error))?;
    let copying = async {
        let copied = backups::temporary_path(data)?;
        copy(&data.join(files::DATABASE), data, &copied).await?;
        let mut file = File::open(&copied)?;
        // Delete the temporary copy's name at once. The open handle can still read it.
        drop(copied);
        on_thread(move || io::copy(&mut file, &mut output).and_then(|_| output.flush())).await
    };
    copying.await.map_err(|error| backup_failure(data, &error))
}

fn backup_failure(data: &Path, error: &anyhow::Error) -> ServerError {
    ServerError::Refused(format!("cannot back up {}: {}", data.display(), describe(error)))
}

/// Runs `work` on a detached thread, and waits for it. It is for I/O on a pipe, which may block for ever: on one of the
/// runtime's own threads, that would keep a signal from ending the program.
async fn on_thread(work: impl FnOnce() -> io::Result<()> + Send + 'static) -> anyhow::Result<()> {
    let (sender, outcome) = oneshot::channel();
    std::thread::spawn(move || sender.send(work()));
    Ok(outcome.await??)
}

/// The outcome of a restore.
#[doc(hidden)]
pub struct Restored {
    /// The file that holds a copy of the world from before the restore, or `None` if the folder held no world.
    pub replaced: Option<PathBuf>,
    /// Whether the replaced world's decisions about accounts, such as bans, were found and carried over.
    pub kept_accounts: bool,
}

/// Replaces the world in the folder `data`, which may be running or empty, by the backup in `file`. If `file` is `-`,
/// the backup is read from standard input.
#[doc(hidden)]
pub async fn restore(data: &Path, file: &Path) -> Result<Restored, ServerError> {
    let staged = staging::folder(data);
    let is_new_folder = !data.exists();
    let unusable = |cause: String| ServerError::Refused(format!("cannot restore {}: {cause}", file.display()));
    let locking = || {
        ensure!(file == STANDARD_INPUT || std::fs::metadata(file)?.is_file(), "it is not a file");
        StagingGuard::acquire(data)
    };
    let mut guard = locking().map_err(|error| unusable(describe(&error)))?;
    let restoring = async move {
        stage(data, file, &mut guard).await.map_err(|error| unusable(describe(&error)))?;
        // Adopt any rescued copy first. It is the world that is being replaced, and has the latest decisions.
        if let Some(_lock) = folder_lock::try_lock(data).map_err(|error| failure(data, &error))? {
            rescue::adopt(data).map_err(|error| failure(data, &error))?;
        }
        files::hand_back(data);
        let Swapped { kept, kept_accounts } = match control::find(data).await? {
            WorldAccess::Stopped(_lock) => {
                decisions::swap_in(data, &staged).await.map_err(|error| failure(data, &error))?
            }
            WorldAccess::Running(client) => client.restore(data).await?,
        };
        Ok(Restored { replaced: kept.exists().then_some(kept), kept_accounts })
    };
    let restored = restoring.await;
    if is_new_folder && restored.is_err() {
        std::fs::remove_dir(data).ok();
    }
    restored
}

/// Copies a backup into the staging folder, and opens it once to migrate it and to check that it loads.
async fn stage(data: &Path, file: &Path, guard: &mut StagingGuard) -> anyhow::Result<()> {
    let staged = staging::folder(data);
    copying::remove_wal(&staged)?;
    let received = staged.join("received.db");
    if file == STANDARD_INPUT {
        let mut pending = AtomicFile::create(&received)?;
        on_thread(move || io::copy(&mut io::stdin(), &mut pending.file).and_then(|_| pending.commit())).await?;
    }
    copy(if file == STANDARD_INPUT { &received } else { file }, data, &staged.join(files::DATABASE)).await?;
    let lock = guard.lock.take().context("it is ready already")?;
    let store = Store::open_locked(&staged, lock, Arc::new(Metrics::new())).await?;
    let loaded = store.load_world(None).await;
    store.close(None).await?;
    loaded?;
    Ok(())
}

async fn copy(from: &Path, data: &Path, to: &Path) -> anyhow::Result<()> {
    let mut database = open::read_only(from).await.context("it cannot be read")?;
    let copied = copying::copy(&mut database, data, to).await;
    database.close().await.ok();
    copied
}
