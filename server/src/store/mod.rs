//! The one task that owns the database. Ticks hand it changes and never wait for it.

mod accounts;
mod agendas;
mod books;
mod cues;
mod dogs;
mod graphs;
mod log;
mod open;
mod people;
mod snapshot;
mod takes;
#[cfg(test)]
mod tests;
mod trials;
mod tricks;
mod tuples;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use courtyard_institution::{Books, RecordKind};
use courtyard_protocol::Id;
use courtyard_world::{Changes, SavedPerson, SavedWorld};
use sqlx::{Connection, SqliteConnection};
use tokio::sync::{mpsc, oneshot, watch};

use crate::ServerError;
pub(crate) use accounts::AccountRow;
pub(crate) use snapshot::Snapshot;

const JOBS_WAITING: usize = 256;
const RETRY_TIME: Duration = Duration::from_millis(500);

type Reply<T> = oneshot::Sender<anyhow::Result<T>>;

/// Whatever is unsaved is committed before each job, so a read never sees stale rows.
enum Job {
    Save,
    Flush(Reply<()>),
    FindAccount(String, Reply<Option<AccountRow>>),
    AddAccount(String, Option<String>, Reply<AccountRow>),
    LoadPerson(Id, Reply<SavedPerson>),
    LoadBooks(Reply<Books>),
    BusyAccounts(Reply<Vec<AccountRow>>),
    Close(Reply<()>),
}

/// Only the latest state of each row waits, so on a stalled disk nothing grows but the audit records.
#[derive(Clone, Default)]
struct Unsaved(Arc<Mutex<Changes>>);

impl Unsaved {
    fn with<T>(&self, work: impl FnOnce(&mut Changes) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[derive(Clone)]
pub(crate) struct Store {
    folder: PathBuf,
    jobs: mpsc::Sender<Job>,
    unsaved: Unsaved,
    committed: watch::Receiver<u64>,
    is_hurried: Arc<AtomicBool>,
}

impl Store {
    pub async fn open(folder: &Path, seed: Option<u64>) -> Result<(Self, SavedWorld), ServerError> {
        let fail = |error| failure(folder, &error);
        let (mut database, lock, world) = open::open(folder, seed).await.map_err(fail)?;
        let (announce, committed) = watch::channel(log::last_record(&mut database).await.map_err(fail)?);
        let (jobs, inbox) = mpsc::channel(JOBS_WAITING);
        let store =
            Self { folder: folder.into(), jobs, unsaved: Unsaved::default(), committed, is_hurried: Arc::default() };
        let (unsaved, is_hurried) = (store.unsaved.clone(), store.is_hurried.clone());
        tokio::spawn(Writer { database, lock, unsaved, committed: announce, is_hurried, failing: false }.run(inbox));
        Ok((store, world))
    }

    /// From now on no commit waits for the disk, so a power cut can lose the last sales too. It is for lockstep.
    pub fn hurry(&self) {
        self.is_hurried.store(true, Ordering::Relaxed);
    }

    /// The number of the last audit record that is committed. It is up to date when a flush returns.
    pub fn committed(&self) -> watch::Receiver<u64> {
        self.committed.clone()
    }

    /// Returns whether there was anything to save.
    pub fn save(&self, changes: Changes) -> bool {
        if changes.is_empty() {
            return false;
        }
        self.unsaved.with(|unsaved| unsaved.absorb(changes));
        // A full queue is as good: any job commits first.
        self.jobs.try_send(Job::Save).ok();
        true
    }

    /// Waits for one attempt to commit. The writer reports a failure, and goes on trying.
    pub async fn flush(&self) {
        self.ask(Job::Flush).await.ok();
    }

    pub async fn find_account(&self, name: &str) -> Result<Option<AccountRow>, String> {
        self.ask(|reply| Job::FindAccount(name.into(), reply)).await.map_err(for_client)
    }

    /// Returns the account that has the name, which is an older one if the name was taken.
    pub async fn add_account(&self, name: String, password_hash: Option<String>) -> Result<AccountRow, String> {
        self.ask(|reply| Job::AddAccount(name, password_hash, reply)).await.map_err(for_client)
    }

    pub async fn load_person(&self, person: Id) -> Result<SavedPerson, String> {
        self.ask(|reply| Job::LoadPerson(person, reply)).await.map_err(for_client)
    }

    pub async fn load_books(&self) -> Result<Books, ServerError> {
        self.ask(Job::LoadBooks).await.map_err(|error| failure(&self.folder, &error))
    }

    /// Those who have an order open.
    pub async fn busy_accounts(&self) -> Result<Vec<AccountRow>, ServerError> {
        self.ask(Job::BusyAccounts).await.map_err(|error| failure(&self.folder, &error))
    }

    pub async fn close(&self) -> Result<(), ServerError> {
        self.ask(Job::Close).await.map_err(|error| failure(&self.folder, &error))
    }

    async fn ask<T>(&self, job: impl FnOnce(Reply<T>) -> Job) -> anyhow::Result<T> {
        let (reply, answer) = oneshot::channel();
        self.jobs.send(job(reply)).await.ok();
        answer.await.unwrap_or_else(|_| Err(anyhow::anyhow!("the server is stopping")))
    }
}

/// sqlx repeats a cause in its own message, so the rest of the chain would only say it again.
fn describe(error: &anyhow::Error) -> String {
    error.chain().map(|cause| cause.to_string()).fold(String::new(), |text, cause| match text.as_str() {
        "" => cause,
        _ if text.contains(&cause) => text,
        _ => format!("{text}: {cause}"),
    })
}

fn failure(folder: &Path, error: &anyhow::Error) -> ServerError {
    ServerError::Store { folder: folder.into(), cause: describe(error) }
}

fn for_client(error: anyhow::Error) -> String {
    let cause = describe(&error);
    tracing::error!(cause, "the database failed a sign-in");
    format!("the server's database failed: {cause}")
}

struct Writer {
    database: SqliteConnection,
    lock: std::fs::File,
    unsaved: Unsaved,
    committed: watch::Sender<u64>,
    is_hurried: Arc<AtomicBool>,
    failing: bool,
}

impl Writer {
    async fn run(mut self, mut inbox: mpsc::Receiver<Job>) {
        loop {
            let job = tokio::select! {
                job = inbox.recv() => job,
                () = tokio::time::sleep(RETRY_TIME), if self.failing => Some(Job::Save),
            };
            // While commits fail, each tick's nudge would otherwise wait out the database's lock in turn.
            if matches!(job, Some(Job::Save)) && !inbox.is_empty() {
                continue;
            }
            let saved = self.commit().await;
            let database = &mut self.database;
            match job {
                Some(Job::Save) => {}
                Some(Job::Flush(reply)) => drop(reply.send(saved)),
                Some(Job::FindAccount(name, reply)) => drop(reply.send(accounts::find(database, &name).await)),
                Some(Job::AddAccount(name, hash, reply)) => {
                    drop(reply.send(accounts::add(database, &name, hash).await))
                }
                Some(Job::LoadPerson(person, reply)) => match saved {
                    Ok(()) => drop(reply.send(people::load(database, person).await)),
                    Err(error) => drop(reply.send(Err(error))),
                },
                Some(Job::LoadBooks(reply)) => match saved {
                    Ok(()) => drop(reply.send(books::load(database).await)),
                    Err(error) => drop(reply.send(Err(error))),
                },
                Some(Job::BusyAccounts(reply)) => drop(reply.send(agendas::busy_accounts(database).await)),
                Some(Job::Close(reply)) => {
                    let closed = self.database.close().await;
                    drop(self.lock);
                    return drop(reply.send(saved.and(closed.map_err(Into::into))));
                }
                None => return,
            }
        }
    }

    async fn commit(&mut self) -> anyhow::Result<()> {
        let mut changes = self.unsaved.with(std::mem::take);
        if changes.is_empty() {
            return Ok(());
        }
        let waits_for_disk = moves_property(&changes) && !self.is_hurried.load(Ordering::Relaxed);
        let written = write(&mut self.database, &changes, waits_for_disk).await;
        if let (Ok(()), Some(last)) = (&written, changes.institutions.records.last()) {
            self.committed.send_replace(last.number);
        }
        match &written {
            Ok(()) if self.failing => tracing::info!("saving works again"),
            Ok(()) => {}
            Err(error) => {
                if !self.failing {
                    tracing::error!(
                        cause = describe(error),
                        "cannot save; the changes are kept and will be tried again"
                    );
                }
                self.unsaved.with(|newer| {
                    changes.absorb(std::mem::take(newer));
                    *newer = changes;
                });
            }
        }
        self.failing = written.is_err();
        written
    }
}

/// Whether credit, goods or an obligation changed, which not even a power cut may undo.
fn moves_property(changes: &Changes) -> bool {
    let changes = &changes.institutions;
    let binds = |kind| matches!(kind, RecordKind::Obligation | RecordKind::Discharge | RecordKind::Sanction);
    changes.records.iter().any(|record| binds(record.kind) || !record.transfers.is_empty())
}

async fn write(database: &mut SqliteConnection, changes: &Changes, waits_for_disk: bool) -> anyhow::Result<()> {
    // In WAL mode even a NORMAL commit survives the death of the process.
    let safety = if waits_for_disk { "PRAGMA synchronous = FULL" } else { "PRAGMA synchronous = NORMAL" };
    // Some pragmas act when they are prepared, so this one is not cached.
    sqlx::raw_sql(safety).execute(&mut *database).await?;
    let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
    if let Some(world) = &changes.world {
        sqlx::query("UPDATE world SET tick = ?, next_dog_id = ?")
            .bind(world.tick as i64)
            .bind(world.next_dog_id as i64)
            .execute(&mut *transaction)
            .await?;
    }
    for (&person, avatar) in &changes.avatars {
        people::save_avatar(&mut transaction, person, avatar).await?;
    }
    for (&id, dog) in &changes.dogs {
        dogs::save(&mut transaction, id, dog).await?;
    }
    for (&id, memory) in &changes.memories {
        dogs::save_memory(&mut transaction, id, memory).await?;
    }
    for (&person, revisions) in &changes.graphs {
        graphs::save(&mut transaction, person as i64, revisions).await?;
    }
    for (&(person, number), take) in &changes.takes {
        takes::save(&mut transaction, person as i64, number, take.as_ref()).await?;
    }
    for (&person, agenda) in &changes.agendas {
        agendas::save(&mut transaction, person as i64, agenda).await?;
    }
    log::append(&mut transaction, &changes.institutions.records).await?;
    books::save(&mut transaction, &changes.institutions).await?;
    Ok(transaction.commit().await?)
}
