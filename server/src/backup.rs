//! Copying a whole world to one file, and back.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use courtyard_protocol::Reply;
use sqlx::Connection;
use tokio::sync::oneshot;

use crate::ServerError;
use crate::control::{self, Command, Found};
use crate::metrics::Metrics;
use crate::store::files::{Draft, Workplace, ready_folder};
use crate::store::{Store, decisions, describe, failure, files, rescue};

const STANDARD_INPUT: &str = "-";

/// Writes one moment of the world in the folder `data`, which may be running. An earlier `file` survives any failure.
#[doc(hidden)]
pub async fn backup(data: &Path, file: &Path) -> Result<(), ServerError> {
    files::check_holds_world(data).map_err(|error| failure(data, &error))?;
    let copying = async {
        files::check_replaceable(file, data).await?;
        copy(&data.join(files::DATABASE), data, file).await
    };
    copying.await.map_err(|error| backup_failure(data, &error))
}

/// The same, to a stream.
#[doc(hidden)]
pub async fn backup_to(data: &Path, mut output: impl Write + Send + 'static) -> Result<(), ServerError> {
    files::check_holds_world(data).map_err(|error| failure(data, &error))?;
    let copying = async {
        let copied = files::passing_path(data)?;
        copy(&data.join(files::DATABASE), data, &copied).await?;
        let mut file = File::open(&copied)?;
        drop(copied);
        on_thread(move || io::copy(&mut file, &mut output).and_then(|_| output.flush())).await
    };
    copying.await.map_err(|error| backup_failure(data, &error))
}

fn backup_failure(data: &Path, error: &anyhow::Error) -> ServerError {
    ServerError::Refused(format!("cannot back up {}: {}", data.display(), describe(error)))
}

/// Does work that may wait on a pipe for ever. The runtime's own threads would keep a signal from ending the program.
async fn on_thread(work: impl FnOnce() -> io::Result<()> + Send + 'static) -> anyhow::Result<()> {
    let (sender, outcome) = oneshot::channel();
    std::thread::spawn(move || sender.send(work()));
    Ok(outcome.await??)
}

/// What came of a restore.
#[doc(hidden)]
pub struct Restored {
    /// The file that keeps the world as it was, if there was one.
    pub replaced: Option<PathBuf>,
    /// Whether later decisions about its accounts were found, and carried over.
    pub kept_accounts: bool,
}

/// Replaces the world in the folder `data`, which may be running or empty, by a backup. `-` is standard input.
#[doc(hidden)]
pub async fn restore(data: &Path, file: &Path) -> Result<Restored, ServerError> {
    let ready = ready_folder(data);
    let is_new_folder = !data.exists();
    let unusable = |cause: String| ServerError::Refused(format!("cannot restore {}: {cause}", file.display()));
    let claiming = || {
        ensure!(file == STANDARD_INPUT || std::fs::metadata(file)?.is_file(), "it is not a file");
        Workplace::claim(data)
    };
    let mut workplace = claiming().map_err(|error| unusable(describe(&error)))?;
    let restoring = async move {
        make_ready(data, file, &mut workplace).await.map_err(|error| unusable(describe(&error)))?;
        // A rescued copy is the world that is replaced, and has its latest decisions.
        if let Some(_at_rest) = files::claim(data).map_err(|error| failure(data, &error))? {
            rescue::adopt(data).map_err(|error| failure(data, &error))?;
        }
        let kept_accounts = decisions::source(data, &ready).await.is_some();
        files::hand_back(data);
        let kept = match control::find(data).await? {
            Found::AtRest(_claim) => decisions::swap_in(data, &ready).await.map_err(|error| failure(data, &error))?,
            Found::Running(caller) => match caller.ask(Command::Restore).await? {
                Reply::Done(name) => files::backups(data).join(name),
                _ => PathBuf::new(),
            },
        };
        Ok(Restored { replaced: kept.exists().then_some(kept), kept_accounts })
    };
    let restored = restoring.await;
    if is_new_folder && restored.is_err() {
        std::fs::remove_dir(data).ok();
    }
    restored
}

async fn make_ready(data: &Path, file: &Path, workplace: &mut Workplace) -> anyhow::Result<()> {
    let ready = ready_folder(data);
    files::remove_log(&ready)?;
    let received = ready.join("received.db");
    if file == STANDARD_INPUT {
        let mut draft = Draft::of(&received)?;
        on_thread(move || io::copy(&mut io::stdin(), &mut draft.file).and_then(|_| draft.finish())).await?;
    }
    copy(if file == STANDARD_INPUT { &received } else { file }, data, &ready.join(files::DATABASE)).await?;
    let claim = workplace.claim.take().context("it is ready already")?;
    let store = Store::open_claimed(&ready, claim, Arc::new(Metrics::new())).await?;
    let loaded = store.load_world(None).await;
    Ok(store.close(None).await.and(loaded.map(drop))?)
}

async fn copy(from: &Path, data: &Path, to: &Path) -> anyhow::Result<()> {
    let mut database = files::read_only(from).await.context("it cannot be read")?;
    let copied = files::copy(&mut database, data, to).await;
    database.close().await.ok();
    copied
}
