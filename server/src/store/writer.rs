//! The one task that commits a world's changes. It is never cancelled, so it never loses what it has taken.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Context;
use courtyard_institution::RecordKind;
use courtyard_protocol::Id;
use courtyard_world::Changes;
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::dog_cache::DogWriteCache;
use super::open_files::{Loss, OpenFiles, latest_mark};
use super::{CLOSED, Shared, agendas, books, describe, erasing, graphs, log, missed, people, rescue, takes};
use crate::lock;

pub(super) const RETRY_TIME: Duration = Duration::from_millis(500);
/// A commit waits for the disk if none has for this long, so a power cut loses no more.
const LONGEST_UNSYNCED: Duration = Duration::from_secs(1);

/// Each asks for a commit, and may want to hear how it went.
pub(super) type Nudge = Option<oneshot::Sender<Result<(), String>>>;

pub(super) async fn run(store: Arc<Shared>, mut nudges: mpsc::Receiver<Nudge>) {
    // A crash may have come between an erasure and the emptying of the log.
    let mut waiting = Vec::new();
    let mut log_holds_erased = true;
    let mut synced = Instant::now();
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
    if let Some(database) = &mut *database {
        check_files(store, database).await?;
    }
    let mut changes = std::mem::take(&mut *lock(&store.unsaved));
    if changes.is_empty() && erasures.is_empty() {
        return Ok(());
    }
    let is_due = moves_property(&changes) || !erasures.is_empty() || synced.elapsed() >= LONGEST_UNSYNCED;
    let waits_for_disk = is_due && !store.is_hurried.load(Ordering::Relaxed);
    let began = Instant::now();
    *synced = if waits_for_disk { began } else { *synced };
    lock(&store.health).busy_since = Some(began);
    let mut dog_cache = std::mem::take(&mut *lock(&store.dog_cache));
    let written = async {
        let database = database.as_mut().context(CLOSED)?;
        let mark = lock(&store.open_files).as_mut().context(CLOSED)?.issue_mark();
        wait_for_disk(database, waits_for_disk).await?;
        write(database, &mut dog_cache, &changes, erasures, mark).await?;
        lock(&store.open_files).as_mut().context(CLOSED).map(OpenFiles::note_commit)
    };
    let written = written.await.map_err(|error| describe(&error));
    if written.is_ok() && erasures.is_empty() {
        *lock(&store.dog_cache) = dog_cache;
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
async fn check_files(store: &Shared, database: &mut SqliteConnection) -> Result<(), String> {
    if let Ok(mark) = latest_mark(database).await
        && let Some(files) = &mut *lock(&store.open_files)
    {
        files.note_latest_mark(mark);
    }
    let loss = store.loss();
    if loss == Some(Loss::Overwritten) {
        // A kill may come before the stop.
        rescue::remove_own_log(store);
    }
    let loss = loss.map(|loss| loss.to_string());
    if std::mem::replace(&mut lock(&store.health).loss, loss.clone()) != loss {
        store.metrics.is_saving.set(loss.is_none().into());
        if let Some(cause) = &loss {
            tracing::error!(cause, "cannot save; the changes are kept");
        }
    }
    loss.map_or(Ok(()), Err)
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

/// Commits the changes, and the mark by which [`super::open_files`] knows the file.
pub(super) async fn write(
    database: &mut SqliteConnection,
    dog_cache: &mut DogWriteCache,
    changes: &Changes,
    erasures: &[Id],
    mark: i32,
) -> anyhow::Result<()> {
    let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
    sqlx::raw_sql(AssertSqlSafe(format!("PRAGMA user_version = {mark}"))).execute(&mut *transaction).await?;
    if let Some(world) = &changes.world {
        sqlx::query("UPDATE world SET tick = ?, next_dog_id = ?")
            .bind(world.tick as i64)
            .bind(world.next_dog_id as i64)
            .execute(&mut *transaction)
            .await?;
    }
    people::save_avatars(&mut transaction, &changes.avatars).await?;
    dog_cache.save(&mut transaction, changes).await?;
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
