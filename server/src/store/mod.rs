//! The database. Ticks hand it changes and never wait for it.

pub(crate) mod accounts;
mod agendas;
mod batch;
pub(crate) mod books;
mod claim;
mod cues;
pub(crate) mod decisions;
mod dog_cache;
mod dogs;
mod draft;
mod erasing;
pub(crate) mod files;
mod graphs;
pub(crate) mod invitations;
pub(crate) mod log;
mod missed;
mod open;
mod open_files;
pub(crate) mod people;
pub(crate) mod rescue;
mod set_aside;
mod snapshot;
mod takes;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;
mod trials;
mod tricks;
mod tuples;
mod writer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use courtyard_institution::Books;
use courtyard_protocol::Id;
use courtyard_world::{Changes, SavedPerson, SavedWorld};
use sqlx::{Connection, SqliteConnection};
use tokio::sync::{MappedMutexGuard, MutexGuard, mpsc, oneshot, watch};

use crate::accounts::Account;
use crate::denial::Denial;
use crate::metrics::Metrics;
use crate::{ServerError, lock};
use accounts::AccountRow;
use claim::Claim;
use open_files::{Loss, OpenFiles};
pub(crate) use snapshot::Snapshot;

const NUDGES_WAITING: usize = 256;
/// A commit that takes longer counts as failing.
const STALL_TIME: Duration = Duration::from_secs(10);
/// How long a stopping server goes on trying to save.
const LAST_TRIES_TIME: Duration = Duration::from_secs(8);
const CLOSED: &str = "the server is stopping";

#[derive(Default)]
struct Health {
    /// Why the latest commit failed.
    fault: Option<String>,
    /// Why no commit could last: the database's files have been taken away.
    loss: Option<String>,
    busy_since: Option<Instant>,
}

struct Shared {
    folder: PathBuf,
    /// None once it is closed.
    database: tokio::sync::Mutex<Option<SqliteConnection>>,
    /// It keeps other servers out.
    claim: Mutex<Option<Claim>>,
    /// None while the database is closed.
    open_files: Mutex<Option<OpenFiles>>,
    /// Only the latest state of each row waits, so on a stalled disk nothing grows but the audit records.
    unsaved: Mutex<Changes>,
    /// Accounts to be cleared away, once the changes that came before are written.
    erasures: Mutex<Vec<Id>>,
    dog_cache: Mutex<dog_cache::DogWriteCache>,
    committed: watch::Sender<u64>,
    health: Mutex<Health>,
    is_hurried: AtomicBool,
    metrics: Arc<Metrics>,
}

impl Shared {
    fn loss(&self) -> Option<Loss> {
        lock(&self.open_files).as_mut()?.loss()
    }
}

/// All that a world starts from.
pub(crate) struct Stored {
    pub world: SavedWorld,
    pub books: Books,
    pub shutdown_checkpoint: Option<Vec<u8>>,
    pub missed: BTreeMap<String, Vec<String>>,
    /// Those who have an order open.
    pub busy: Vec<AccountRow>,
}

#[derive(Clone)]
pub(crate) struct Store {
    shared: Arc<Shared>,
    nudges: mpsc::Sender<writer::Nudge>,
}

/// Refuses a world that another server has open.
pub(crate) fn claim(folder: &Path) -> Result<Claim, ServerError> {
    let in_use = || anyhow!("another Courtyard has it open; close that one, or use another --data");
    files::claim(folder).and_then(|claim| claim.ok_or_else(in_use)).map_err(|error| failure(folder, &error))
}

impl Store {
    pub async fn open(folder: &Path, metrics: Arc<Metrics>) -> Result<Self, ServerError> {
        Self::open_claimed(folder, claim(folder)?, metrics).await
    }

    pub async fn open_claimed(folder: &Path, claim: Claim, metrics: Arc<Metrics>) -> Result<Self, ServerError> {
        files::clear_leftovers(folder);
        let (database, open_files) = open_watched(folder).await?;
        let open_files = Some(open_files).into();
        metrics.is_saving.set(1);
        let folder = folder.into();
        let database = Some(database).into();
        let claim = Some(claim).into();
        let shared = Arc::new(Shared {
            folder,
            database,
            claim,
            open_files,
            unsaved: Default::default(),
            erasures: Default::default(),
            dog_cache: Default::default(),
            committed: Default::default(),
            health: Default::default(),
            is_hurried: Default::default(),
            metrics,
        });
        let (nudges, inbox) = mpsc::channel(NUDGES_WAITING);
        tokio::spawn(writer::run(shared.clone(), inbox));
        Ok(Self { shared, nudges })
    }

    /// Takes any shutdown checkpoint out, since it will not fit the world for long.
    pub async fn load_world(&self, seed: Option<u64>) -> Result<Stored, ServerError> {
        let loading = async {
            let database = &mut *self.database().await?;
            let world = open::world_row(database, seed).await?;
            self.shared.committed.send_replace(log::last_record(database).await?);
            let books = books::load(database).await?;
            let busy = agendas::busy_accounts(database).await?;
            let shutdown_checkpoint =
                sqlx::query_scalar("DELETE FROM interlude RETURNING state").fetch_all(&mut *database).await?.pop();
            Ok(Stored { world, books, shutdown_checkpoint, missed: missed::load(database).await?, busy })
        };
        loading.await.map_err(|error| failure(&self.shared.folder, &error))
    }

    /// From now on no commit waits for the disk, so a power cut can lose the last sales too. It is for lockstep.
    pub fn hurry(&self) {
        self.shared.is_hurried.store(true, Ordering::Relaxed);
    }

    /// The number of the last audit record that is committed. It is up to date when a flush returns.
    pub fn committed(&self) -> watch::Receiver<u64> {
        self.shared.committed.subscribe()
    }

    /// Why nothing is being saved, if nothing is.
    pub fn trouble(&self) -> Option<String> {
        let health = lock(&self.shared.health);
        let stalled = health.busy_since.map(|since| since.elapsed()).filter(|time| *time > STALL_TIME);
        health
            .loss
            .clone()
            .or(health.fault.clone())
            .or(stalled.map(|time| format!("the disk has not answered for {} s", time.as_secs())))
    }

    /// Fails while the database's files have been taken away or written over.
    pub fn check_files(&self) -> Result<(), ServerError> {
        self.shared.loss().map_or(Ok(()), |loss| Err(failure(&self.shared.folder, &loss.into())))
    }

    /// Spares a request the wait for a failure that is known.
    pub fn check_saving(&self) -> Result<(), Denial> {
        self.trouble().map_or(Ok(()), |cause| Err(cannot_save(cause)))
    }

    /// Returns whether there was anything to save.
    pub fn save(&self, changes: Changes) -> bool {
        if changes.is_empty() {
            return false;
        }
        lock(&self.shared.unsaved).absorb(changes);
        // A full queue is as good, and while commits fail the writer keeps its own time.
        if lock(&self.shared.health).fault.is_none() {
            self.nudges.try_send(None).ok();
        }
        true
    }

    /// Clears away an account that is marked for it, and has left the world. Otherwise like a flush.
    pub async fn erase(&self, account: Id) -> Result<(), Denial> {
        lock(&self.shared.erasures).push(account);
        self.flush().await?;
        let deleted = erasing::deleted(&mut *self.database().await?).await?;
        files::clear_leftovers(&self.shared.folder);
        erasing::delete_damaged_backups(&self.shared.folder).await;
        erasing::clear_backups(&self.shared.folder, &deleted).await;
        Ok(())
    }

    /// Waits for one attempt to commit. After a failure the writer goes on trying.
    pub async fn flush(&self) -> Result<(), Denial> {
        self.attempt().await.map_err(cannot_save)
    }

    pub async fn flush_patiently(&self) -> Result<(), Denial> {
        let began = Instant::now();
        let may_pass = || matches!(self.shared.loss(), None | Some(Loss::CutShort));
        while self.attempt().await.is_err() && began.elapsed() < LAST_TRIES_TIME && may_pass() {
            tokio::time::sleep(writer::RETRY_TIME).await;
        }
        self.check_saving()
    }

    async fn attempt(&self) -> Result<(), String> {
        let (reply, answer) = oneshot::channel();
        self.nudges.send(Some(reply)).await.ok();
        answer.await.unwrap_or_else(|_| Err(CLOSED.into()))
    }

    /// For rows that no tick changes. Commits wait while it is held.
    pub async fn database(&self) -> anyhow::Result<MappedMutexGuard<'_, SqliteConnection>> {
        MutexGuard::try_map(self.shared.database.lock().await, Option::as_mut).ok().context(CLOSED)
    }

    /// The same, for a change that is to be confirmed to somebody. Not even a power cut undoes it.
    pub async fn durable_database(&self) -> anyhow::Result<MappedMutexGuard<'_, SqliteConnection>> {
        let mut database = self.database().await?;
        if let Some(loss) = self.shared.loss() {
            return Err(loss.into());
        }
        writer::wait_for_disk(&mut database, !self.shared.is_hurried.load(Ordering::Relaxed)).await?;
        Ok(database)
    }

    /// Whatever is unsaved is committed first, so that no row is stale.
    pub async fn load_person(&self, account: &Account) -> Result<(AccountRow, SavedPerson), Denial> {
        self.flush().await?;
        let database = &mut *self.database().await?;
        Ok((account.confirm(database).await?, people::load(database, account.id).await?))
    }

    /// The same for somebody who is coming in, with what they are to be told.
    pub async fn load_arrival(&self, account: &Account) -> Result<(AccountRow, SavedPerson), Denial> {
        let (row, saved) = self.load_person(account).await?;
        let notices = set_aside::take_notices(&mut *self.database().await?, account.id as i64).await?;
        Ok((row, SavedPerson { notices, ..saved }))
    }

    /// Swaps in the database of another folder, and returns where the present one is kept.
    /// After the inner error nothing has changed. After the outer there is no database.
    pub async fn replace_by(&self, other: &Path) -> Result<Result<PathBuf, ServerError>, ServerError> {
        let Shared { folder, database, unsaved, dog_cache, health, open_files, .. } = &*self.shared;
        let mut database = database.lock().await;
        if let Err(loss) = self.check_files() {
            return Ok(Err(loss));
        }
        if let Some(open) = database.take() {
            open.close().await.ok();
        }
        *lock(open_files) = None;
        *lock(dog_cache) = Default::default();
        let kept = decisions::swap_in(folder, other).await.map_err(|error| failure(folder, &error));
        if kept.is_ok() {
            (*lock(unsaved), *lock(health)) = Default::default();
        }
        let (reopened, files) = open_watched(folder).await?;
        *database = Some(reopened);
        *lock(open_files) = Some(files);
        Ok(kept)
    }

    pub async fn close(&self, shutdown_checkpoint: Option<Vec<u8>>) -> Result<(), ServerError> {
        let closing = async {
            let saved = self.attempt().await;
            let mut database = self.shared.database.lock().await.take().context(CLOSED)?;
            if let Err(cause) = saved {
                return Err(rescue::save(&self.shared, database, &cause).await);
            }
            if let Some(state) = shutdown_checkpoint {
                let insert = sqlx::query("REPLACE INTO interlude VALUES (1, ?)").bind(state);
                if let Err(error) = insert.execute(&mut database).await {
                    tracing::warn!(%error, "all is saved, but agents will have to find their stride again");
                }
            }
            Ok(database.close().await?)
        };
        let closed = closing.await.map_err(|error| failure(&self.shared.folder, &error));
        lock(&self.shared.open_files).take();
        lock(&self.shared.claim).take();
        closed
    }
}

async fn open_watched(folder: &Path) -> Result<(SqliteConnection, OpenFiles), ServerError> {
    let opening = async {
        let mut database = open::open(folder).await?;
        let files = OpenFiles::of(folder, &mut database).await?;
        Ok((database, files))
    };
    opening.await.map_err(|error| failure(folder, &error))
}

fn cannot_save(cause: String) -> Denial {
    Denial::Passing(format!("the server cannot save just now: {cause}"))
}

/// sqlx repeats a cause in its own message, so the rest of the chain would only say it again.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    error.chain().map(|cause| cause.to_string()).fold(String::new(), |text, cause| match text.as_str() {
        "" => cause,
        _ if text.contains(&cause) => text,
        _ => format!("{text}: {cause}"),
    })
}

pub(crate) fn failure(folder: &Path, error: &anyhow::Error) -> ServerError {
    ServerError::Store { folder: folder.into(), cause: describe(error) }
}
