//! The one task that commits a world's changes. It is never cancelled, so it never loses what it has taken.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Context;
use courtyard_institution::RecordKind;
use courtyard_protocol::Id;
use courtyard_world::Changes;
use sqlx::{ConnectOptions, Connection, SqliteConnection};
use tempfile::TempPath;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::kennel::Kennel;
use super::{CLOSED, Shared, agendas, books, describe, erasing, files, graphs, log, missed, open, people, takes};
use crate::lock;

pub(super) const RETRY_TIME: Duration = Duration::from_millis(500);
/// A commit waits for the disk if none has for this long, so a power cut loses no more.
const LONGEST_UNSYNCED: Duration = Duration::from_secs(1);

/// Each asks for a commit, and may want to hear how it went.
pub(super) type Nudge = Option<oneshot::Sender<Result<(), String>>>;

pub(super) async fn run(store: Arc<Shared>, mut nudges: mpsc::Receiver<Nudge>) {
    // A crash may have come between an erasure and the emptying of the log.
    let (mut waiting, mut log_holds_erased, mut synced) = (Vec::new(), true, Instant::now());
    loop {
        if timeout(RETRY_TIME, nudges.recv_many(&mut waiting, usize::MAX)).await == Ok(0) {
            return;
        }
        let erasures = std::mem::take(&mut *lock(&store.erasures));
        let saved = commit(&store, &erasures, &mut synced).await;
        if saved.is_err() {
            lock(&store.erasures).extend(erasures);
        } else if log_holds_erased || !erasures.is_empty() {
            let Some(database) = &mut *store.database.lock().await else { return };
            log_holds_erased = !erasing::empty_log(database).await.unwrap_or(false);
        }
        waiting.drain(..).flatten().for_each(|reply| drop(reply.send(saved.clone())));
    }
}

/// `synced` is when a commit last waited for the disk.
async fn commit(store: &Shared, erasures: &[Id], synced: &mut Instant) -> Result<(), String> {
    let mut database = store.database.lock().await;
    if database.is_some() {
        check_files(store)?;
    }
    let mut changes = std::mem::take(&mut *lock(&store.unsaved));
    if changes.is_empty() && erasures.is_empty() {
        return Ok(());
    }
    let is_due = moves_property(&changes) || !erasures.is_empty() || synced.elapsed() >= LONGEST_UNSYNCED;
    let (waits_for_disk, began) = (is_due && !store.is_hurried.load(Ordering::Relaxed), Instant::now());
    *synced = if waits_for_disk { began } else { *synced };
    lock(&store.health).busy_since = Some(began);
    let mut kennel = std::mem::take(&mut *lock(&store.kennel));
    let written =
        async { write(database.as_mut().context(CLOSED)?, &mut kennel, &changes, erasures, waits_for_disk).await };
    let written = written.await.map_err(|error| describe(&error));
    if written.is_ok() && erasures.is_empty() {
        *lock(&store.kennel) = kennel;
    }
    store.metrics.commit_seconds.observe(began.elapsed().as_secs_f64());
    store.metrics.is_saving.set(written.is_ok().into());
    let was_failing = {
        let health = &mut *lock(&store.health);
        health.busy_since = None;
        std::mem::replace(&mut health.fault, written.clone().err()).is_some()
    };
    match &written {
        Ok(()) => {
            if let Some(last) = changes.institutions.records.last() {
                store.committed.send_replace(last.number);
            }
            if was_failing {
                tracing::info!("saving works again");
            }
        }
        Err(cause) => {
            store.metrics.failed_commits.inc();
            if !was_failing {
                tracing::error!(cause, "cannot save; the changes are kept and will be tried again");
            }
            let newer = &mut *lock(&store.unsaved);
            changes.absorb(std::mem::take(newer));
            *newer = changes;
        }
    }
    written
}

/// Fails while the database's files are not where they were. A commit would succeed, and be lost.
fn check_files(store: &Shared) -> Result<(), String> {
    let loss = lock(&store.open_files).loss();
    if std::mem::replace(&mut lock(&store.health).loss, loss.clone()) != loss {
        store.metrics.is_saving.set(loss.is_none().into());
        loss.iter().for_each(|cause| tracing::error!(cause, "cannot save; the changes are kept"));
    }
    loss.map_or(Ok(()), Err)
}

/// Saves a world that cannot be saved in its own database, as a copy with the last changes. The copy is made through
/// the connection, which has the files open even if they have been taken away. Returns the copy.
pub(super) async fn rescue(store: &Shared, database: &mut SqliteConnection) -> anyhow::Result<PathBuf> {
    let (changes, erasures) = (std::mem::take(&mut *lock(&store.unsaved)), std::mem::take(&mut *lock(&store.erasures)));
    match rescue_into(&store.folder, database, &changes, &erasures).await {
        Err(_) => rescue_into(&std::env::temp_dir(), database, &changes, &erasures).await,
        rescued => rescued,
    }
}

async fn rescue_into(
    folder: &Path,
    database: &mut SqliteConnection,
    changes: &Changes,
    erasures: &[Id],
) -> anyhow::Result<PathBuf> {
    let file = files::new_backup_path(folder, "rescued")?;
    files::copy(database, folder, &file).await?;
    let file = TempPath::try_from_path(file)?;
    let mut copy = open::writable(&file).connect().await?;
    write(&mut copy, &mut Kennel::default(), changes, erasures, true).await?;
    copy.close().await?;
    Ok(file.keep()?)
}

/// Sets whether the next commits wait. In WAL mode, even one that does not survives the death of the process.
pub(super) async fn wait_for_disk(database: &mut SqliteConnection, waits: bool) -> sqlx::Result<()> {
    let safety = if waits { "PRAGMA synchronous = FULL" } else { "PRAGMA synchronous = NORMAL" };
    // Some pragmas act when they are prepared, so this one is not cached.
    sqlx::raw_sql(safety).execute(database).await.map(drop)
}

/// Whether credit, goods or an obligation changed, which not even a power cut may undo.
fn moves_property(changes: &Changes) -> bool {
    let changes = &changes.institutions;
    let binds = |kind| matches!(kind, RecordKind::Obligation | RecordKind::Discharge | RecordKind::Sanction);
    changes.records.iter().any(|record| binds(record.kind) || !record.transfers.is_empty())
}

async fn write(
    database: &mut SqliteConnection,
    kennel: &mut Kennel,
    changes: &Changes,
    erasures: &[Id],
    waits_for_disk: bool,
) -> anyhow::Result<()> {
    wait_for_disk(database, waits_for_disk).await?;
    let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
    if let Some(world) = &changes.world {
        sqlx::query("UPDATE world SET tick = ?, next_dog_id = ?")
            .bind(world.tick as i64)
            .bind(world.next_dog_id as i64)
            .execute(&mut *transaction)
            .await?;
    }
    people::save_avatars(&mut transaction, &changes.avatars).await?;
    kennel.save(&mut transaction, changes).await?;
    for (&person, revisions) in &changes.graphs {
        graphs::save(&mut transaction, person as i64, revisions).await?;
    }
    for (&(person, number), take) in &changes.takes {
        takes::save(&mut transaction, person as i64, number, take.as_ref()).await?;
    }
    for (&person, agenda) in &changes.agendas {
        agendas::save(&mut transaction, person as i64, agenda).await?;
    }
    missed::save(&mut transaction, &changes.missed).await?;
    log::append(&mut transaction, &changes.institutions.records).await?;
    books::save(&mut transaction, &changes.institutions).await?;
    for &account in erasures {
        erasing::finish(&mut transaction, account).await?;
    }
    Ok(transaction.commit().await?)
}
