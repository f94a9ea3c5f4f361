//! The world's SQLite database. The tick hands its changes to a [`Store`], and a writer task commits them, so the tick
//! never waits for the disk.
//!
//! Most submodules load and save one table or a few. [`writer`] ties the saves into one transaction.

pub(crate) mod accounts;
mod agendas;
pub(crate) mod atomic_file;
pub(crate) mod audit_log;
pub(crate) mod backups;
mod batch;
pub(crate) mod books;
pub(crate) mod copying;
mod cues;
pub(crate) mod decisions;
mod dog_cache;
mod dogs;
mod erasing;
mod file_monitor;
pub(crate) mod files;
pub(crate) mod folder_lock;
mod graphs;
pub(crate) mod invitations;
mod missed;
pub(crate) mod open;
pub(crate) mod people;
pub(crate) mod rescue;
mod set_aside;
mod shutdown_checkpoint;
mod snapshot;
pub(crate) mod staging;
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
use crate::denial::{Denial, Refusal};
use crate::metrics::Metrics;
use crate::{ServerError, lock};
use accounts::AccountRow;
use decisions::Swapped;
use file_monitor::{FileLoss, FileMonitor};
use folder_lock::FolderLock;
pub(crate) use snapshot::Snapshot;

/// The capacity of the writer's queue of commit requests.
const QUEUE_CAPACITY: usize = 256;
/// How long a commit may take before the store reports that it cannot save.
const STALL_TIME: Duration = Duration::from_secs(10);
/// How long a stopping server goes on trying to save.
const SHUTDOWN_RETRY_TIME: Duration = Duration::from_secs(8);

/// Why the store is not saving.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum SaveError {
    /// The database's files have been removed or overwritten, so no commit would last.
    #[error(transparent)]
    FileLoss(#[from] FileLoss),
    /// A commit failed, for the given cause.
    #[error("{0}")]
    Commit(String),
    /// A commit has been running for this long.
    #[error("the disk has not answered for {} s", .0.as_secs())]
    Stalled(Duration),
    /// The database has been closed.
    #[error("{}", Refusal::Stopping)]
    Closed,
}

/// Whether saving works, as the task that commits changes last found it.
#[derive(Default)]
struct Health {
    /// Why the latest commit failed, if it did.
    commit_error: Option<SaveError>,
    /// How the database's files have been removed or overwritten, or `None` if they are intact.
    loss: Option<FileLoss>,
    /// When the commit that is in progress began.
    busy_since: Option<Instant>,
}

/// The state that every [`Store`] handle shares with the writer task.
struct Shared {
    folder: PathBuf,
    /// The store's connection to the database, or `None` once the store is closed.
    database: tokio::sync::Mutex<Option<SqliteConnection>>,
    /// The lock that keeps other servers out of the folder until the store is closed.
    folder_lock: Mutex<Option<FolderLock>>,
    /// The monitor that detects tampering with the database's files, or `None` while the database is closed.
    file_monitor: Mutex<Option<FileMonitor>>,
    /// Changes that await a commit. Newer states of a row replace older ones, so on a stalled disk only the audit
    /// records pile up.
    unsaved: Mutex<Changes>,
    /// Accounts to erase in the next commit, after their last changes are written.
    erasures: Mutex<Vec<Id>>,
    dog_cache: Mutex<dog_cache::DogWriteCache>,
    /// The number of the last audit record that has been committed.
    committed: watch::Sender<u64>,
    health: Mutex<Health>,
    /// Whether commits skip `fsync`, trading safety in a power cut for speed. See [`Store::skip_fsync`].
    skips_fsync: AtomicBool,
    metrics: Arc<Metrics>,
}

impl Shared {
    /// Fails if the database's files have been removed or overwritten. A commit would then succeed, and be lost.
    fn check_files(&self) -> Result<(), FileLoss> {
        match &mut *lock(&self.file_monitor) {
            Some(monitor) => monitor.check(),
            None => Ok(()),
        }
    }
}

/// Everything that is loaded from the database to start a world.
pub(crate) struct StoredWorld {
    pub world: SavedWorld,
    pub books: Books,
    /// Transient state, such as agents' plans, if the last shutdown was clean.
    pub shutdown_checkpoint: Option<Vec<u8>>,
    /// Notices that wait for people who are offline, by name.
    pub missed: BTreeMap<String, Vec<String>>,
    /// The accounts whose agents have an open order, and so must be put back into the world.
    pub busy: Vec<AccountRow>,
}

/// A cloneable handle to an open database and its writer task.
#[derive(Clone)]
pub(crate) struct Store {
    shared: Arc<Shared>,
    commit_requests: mpsc::Sender<writer::CommitRequest>,
}

/// Locks a world's folder, or fails if another server has it open.
pub(crate) fn lock_folder(folder: &Path) -> Result<FolderLock, ServerError> {
    let in_use = || anyhow!("another Courtyard has it open; close that one, or use another --data");
    folder_lock::try_lock(folder).and_then(|lock| lock.ok_or_else(in_use)).map_err(|error| failure(folder, &error))
}

impl Store {
    /// Locks a world's folder, opens or creates its database, and starts the writer task.
    pub async fn open(folder: &Path, metrics: Arc<Metrics>) -> Result<Self, ServerError> {
        Self::open_locked(folder, lock_folder(folder)?, metrics).await
    }

    /// Like [`Store::open`], for a caller that has locked the folder already.
    pub async fn open_locked(
        folder: &Path,
        folder_lock: FolderLock,
        metrics: Arc<Metrics>,
    ) -> Result<Self, ServerError> {
        clear_leftovers(folder);
        let (database, monitor) = open_monitored(folder).await?;
        metrics.is_saving.set(1);
        let shared = Arc::new(Shared {
            folder: folder.into(),
            database: Some(database).into(),
            folder_lock: Some(folder_lock).into(),
            file_monitor: Some(monitor).into(),
            unsaved: Default::default(),
            erasures: Default::default(),
            dog_cache: Default::default(),
            committed: Default::default(),
            health: Default::default(),
            skips_fsync: Default::default(),
            metrics,
        });
        let (commit_requests, inbox) = mpsc::channel(QUEUE_CAPACITY);
        tokio::spawn(writer::run(shared.clone(), inbox));
        Ok(Self { shared, commit_requests })
    }

    /// Loads the state that a world starts from. Any transient state saved at the last clean shutdown is returned and
    /// deleted. A `seed` replaces the world's stored random seed.
    pub async fn load_world(&self, seed: Option<u64>) -> Result<StoredWorld, ServerError> {
        let loading = async {
            let database = &mut *self.database().await?;
            let world = open::world_row(database, seed).await?;
            self.shared.committed.send_replace(audit_log::last_record(database).await?);
            let books = books::load(database).await?;
            let busy = agendas::accounts_with_orders(database).await?;
            let shutdown_checkpoint = shutdown_checkpoint::take(database).await?;
            Ok(StoredWorld { world, books, shutdown_checkpoint, missed: missed::load(database).await?, busy })
        };
        loading.await.map_err(|error| failure(&self.shared.folder, &error))
    }

    /// Stops commits from waiting for the disk, so that lockstep runs are fast. A power cut can then lose even a
    /// confirmed transfer of credit or goods.
    pub fn skip_fsync(&self) {
        self.shared.skips_fsync.store(true, Ordering::Relaxed);
    }

    /// Subscribes to the number of the last committed audit record. It is up to date by the time that a flush returns.
    pub fn committed(&self) -> watch::Receiver<u64> {
        self.shared.committed.subscribe()
    }

    /// Returns why the store is not saving, or `None` if all is well.
    pub fn save_error(&self) -> Option<SaveError> {
        let health = lock(&self.shared.health);
        if let Some(loss) = health.loss {
            return Some(loss.into());
        }
        if let Some(error) = &health.commit_error {
            return Some(error.clone());
        }
        let busy_for = health.busy_since?.elapsed();
        (busy_for > STALL_TIME).then_some(SaveError::Stalled(busy_for))
    }

    /// Fails if the database's files have been removed or overwritten.
    pub fn check_files(&self) -> Result<(), ServerError> {
        self.shared.check_files().map_err(|loss| failure(&self.shared.folder, &loss.into()))
    }

    /// Fails at once if saving is known to be broken, so that a request need not wait to find that out.
    pub fn check_saving(&self) -> Result<(), Denial> {
        match self.save_error() {
            Some(error) => Err(Refusal::CannotSave(error).into()),
            None => Ok(()),
        }
    }

    /// Queues changes for the writer, without waiting. Returns whether there were any.
    pub fn save(&self, changes: Changes) -> bool {
        if changes.is_empty() {
            return false;
        }
        lock(&self.shared.unsaved).absorb(changes);
        // While commits fail, the writer retries on its own timer. If the queue is full, a commit is due anyway.
        if lock(&self.shared.health).commit_error.is_none() {
            self.commit_requests.try_send(None).ok();
        }
        true
    }

    /// Commits all changes, and erases an account from the database and the automatic backups. The account must be
    /// marked for deletion, and have left the world.
    pub async fn erase(&self, account: Id) -> Result<(), Denial> {
        lock(&self.shared.erasures).push(account);
        self.flush().await?;
        let deleted = erasing::deleted(&mut *self.database().await?).await?;
        clear_leftovers(&self.shared.folder);
        erasing::delete_damaged_backups(&self.shared.folder).await;
        erasing::clear_backups(&self.shared.folder, &deleted).await;
        Ok(())
    }

    /// Asks the writer task to commit the unsaved changes, and waits for the outcome of one attempt. After a failure
    /// the writer goes on trying.
    pub async fn flush(&self) -> Result<(), Denial> {
        Ok(self.try_commit().await.map_err(Refusal::CannotSave)?)
    }

    /// Like [`Store::flush`], but retries for a few seconds unless the failure is permanent. It is used at shutdown.
    pub async fn flush_with_retries(&self) -> Result<(), Denial> {
        let began = Instant::now();
        let may_recover = || matches!(self.shared.check_files(), Ok(()) | Err(FileLoss::Truncated));
        while self.try_commit().await.is_err() && began.elapsed() < SHUTDOWN_RETRY_TIME && may_recover() {
            tokio::time::sleep(writer::RETRY_TIME).await;
        }
        self.check_saving()
    }

    /// Asks the writer for a commit, and waits for the outcome.
    async fn try_commit(&self) -> Result<(), SaveError> {
        let (reply, answer) = oneshot::channel();
        self.commit_requests.send(Some(reply)).await.ok();
        answer.await.unwrap_or(Err(SaveError::Closed))
    }

    /// Borrows the database connection, for rows that no tick changes, such as accounts. The world's changes cannot be
    /// committed while it is held.
    pub async fn database(&self) -> anyhow::Result<MappedMutexGuard<'_, SqliteConnection>> {
        MutexGuard::try_map(self.shared.database.lock().await, Option::as_mut).ok().context(SaveError::Closed)
    }

    /// Like [`Store::database`], but writes wait for the disk. Use it for a change that will be confirmed to somebody.
    pub async fn durable_database(&self) -> anyhow::Result<MappedMutexGuard<'_, SqliteConnection>> {
        let mut database = self.database().await?;
        self.shared.check_files()?;
        writer::wait_for_disk(&mut database, !self.shared.skips_fsync.load(Ordering::Relaxed)).await?;
        Ok(database)
    }

    /// Loads a person's account, avatar, dogs and agent. Unsaved changes are committed first, so that no row is stale.
    pub async fn load_person(&self, account: &Account) -> Result<(AccountRow, SavedPerson), Denial> {
        self.flush().await?;
        let database = &mut *self.database().await?;
        Ok((account.confirm(database).await?, people::load(database, account.id).await?))
    }

    /// Like [`Store::load_person`], for somebody who is joining. It also takes the notices that wait for them.
    pub async fn load_arrival(&self, account: &Account) -> Result<(AccountRow, SavedPerson), Denial> {
        let (row, saved) = self.load_person(account).await?;
        let notices = set_aside::take_notices(&mut *self.database().await?, account.id as i64).await?;
        Ok((row, SavedPerson { notices, ..saved }))
    }

    /// Replaces the database by the one in the folder `other`.
    ///
    /// After an inner error, nothing has changed. After an outer error, the store has no database.
    pub async fn replace_by(&self, other: &Path) -> Result<Result<Swapped, ServerError>, ServerError> {
        let Shared { folder, database, unsaved, dog_cache, health, file_monitor, .. } = &*self.shared;
        let mut database = database.lock().await;
        if let Err(loss) = self.check_files() {
            return Ok(Err(loss));
        }
        if let Some(open) = database.take() {
            open.close().await.ok();
        }
        *lock(file_monitor) = None;
        *lock(dog_cache) = Default::default();
        let swapped = decisions::swap_in(folder, other).await.map_err(|error| failure(folder, &error));
        if swapped.is_ok() {
            *lock(unsaved) = Changes::default();
            *lock(health) = Health::default();
        }
        let (reopened, monitor) = open_monitored(folder).await?;
        *database = Some(reopened);
        *lock(file_monitor) = Some(monitor);
        Ok(swapped)
    }

    /// Commits the last changes, stores the world's transient state if `shutdown_checkpoint` gives it, closes the
    /// database and unlocks the folder. If the commit fails, the world is saved to another file where possible, and the
    /// error says where.
    pub async fn close(&self, shutdown_checkpoint: Option<Vec<u8>>) -> Result<(), ServerError> {
        let closing = async {
            let saved = self.try_commit().await;
            let mut database = self.shared.database.lock().await.take().context(SaveError::Closed)?;
            if let Err(cause) = saved {
                return Err(rescue::save(&self.shared, database, &cause).await);
            }
            if let Some(state) = shutdown_checkpoint
                && let Err(error) = shutdown_checkpoint::save(&mut database, state).await
            {
                tracing::warn!(%error, "all is saved, but agents will have to find their stride again");
            }
            Ok(database.close().await?)
        };
        let closed = closing.await.map_err(|error| failure(&self.shared.folder, &error));
        lock(&self.shared.file_monitor).take();
        lock(&self.shared.folder_lock).take();
        closed
    }
}

/// Opens a folder's database, with a monitor for its files.
async fn open_monitored(folder: &Path) -> Result<(SqliteConnection, FileMonitor), ServerError> {
    let opening = async {
        let mut database = open::open(folder).await?;
        let monitor = FileMonitor::new(folder, &mut database).await?;
        Ok((database, monitor))
    };
    opening.await.map_err(|error| failure(folder, &error))
}

/// Deletes the files that an interrupted backup, restore or upgrade has left in a world's folder.
fn clear_leftovers(folder: &Path) {
    backups::remove_partial_files(folder);
    staging::remove_if_abandoned(folder);
}

/// Formats an error and its causes on one line. Causes that sqlx has already put in its own message are left out.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    let mut text = String::new();
    for cause in error.chain().map(|cause| cause.to_string()) {
        if text.is_empty() {
            text = cause;
        } else if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}

/// Wraps an error as a failure to use the world in `folder`.
pub(crate) fn failure(folder: &Path, error: &anyhow::Error) -> ServerError {
    ServerError::Store { folder: folder.into(), cause: describe(error) }
}
