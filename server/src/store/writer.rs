//! The writer task, which commits a world's changes. It is never cancelled, so it never loses changes that it has
//! taken.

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
use super::file_monitor::{FileLoss, read_commit_id};
use super::{SaveError, Shared, agendas, audit_log, books, describe, erasing, graphs, missed, people, rescue, takes};
use crate::lock;

/// How long the writer task waits for a commit request before it tries to commit anyway, which retries any failed
/// commit.
pub(super) const RETRY_TIME: Duration = Duration::from_millis(500);
/// The time since the last `fsync` after which the next commit does one too. That bounds what a power cut can lose.
const MAX_UNSYNCED_TIME: Duration = Duration::from_secs(1);

/// A request for a commit, with a channel for the outcome if the sender wants it.
pub(super) type CommitRequest = Option<oneshot::Sender<Result<(), SaveError>>>;

/// Commits on request, and at least every [`RETRY_TIME`], until the store is dropped.
pub(super) async fn run(store: Arc<Shared>, mut commit_requests: mpsc::Receiver<CommitRequest>) {
    let mut waiting = Vec::new();
    // This starts true, because a crash may have come between an erasure and the truncation of the log.
    let mut wal_holds_erased_data = true;
    let mut last_sync = Instant::now();
    loop {
        if timeout(RETRY_TIME, commit_requests.recv_many(&mut waiting, usize::MAX)).await == Ok(0) {
            return;
        }
        let erasures = std::mem::take(&mut *lock(&store.erasures));
        let saved = commit(&store, &erasures, &mut last_sync).await;
        if saved.is_err() {
            lock(&store.erasures).extend(erasures);
        } else if wal_holds_erased_data || !erasures.is_empty() {
            let Some(database) = &mut *store.database.lock().await else { return };
            wal_holds_erased_data = !erasing::truncate_wal(database).await.unwrap_or(false);
        }
        for reply in waiting.drain(..).flatten() {
            reply.send(saved.clone()).ok();
        }
    }
}

/// Makes one attempt to commit the unsaved changes, and puts them back if it fails. `last_sync` is when a commit last
/// waited for the disk.
async fn commit(store: &Shared, erasures: &[Id], last_sync: &mut Instant) -> Result<(), SaveError> {
    let mut database = store.database.lock().await;
    if let Some(database) = &mut *database {
        record_visible_commit(store, database).await;
        let checked = store.check_files();
        react_to_loss(store, checked.err());
        checked?;
    }
    let mut changes = std::mem::take(&mut *lock(&store.unsaved));
    if changes.is_empty() && erasures.is_empty() {
        return Ok(());
    }
    let is_sync_due = moves_property(&changes) || !erasures.is_empty() || last_sync.elapsed() >= MAX_UNSYNCED_TIME;
    let waits_for_disk = is_sync_due && !store.skips_fsync.load(Ordering::Relaxed);
    let began = Instant::now();
    if waits_for_disk {
        *last_sync = began;
    }
    lock(&store.health).busy_since = Some(began);
    let mut dog_cache = std::mem::take(&mut *lock(&store.dog_cache));
    let writing = async {
        let database = database.as_mut().context(SaveError::Closed)?;
        let commit = lock(&store.file_monitor).as_mut().context(SaveError::Closed)?.begin_commit();
        wait_for_disk(database, waits_for_disk).await?;
        write(database, &mut dog_cache, &changes, erasures, commit.id).await?;
        lock(&store.file_monitor).as_mut().context(SaveError::Closed)?.record_success(commit);
        anyhow::Ok(())
    };
    let written = writing.await.map_err(|error| SaveError::Commit(describe(&error)));
    // After a failure or an erasure the cache no longer matches the database, so it stays empty.
    if written.is_ok() && erasures.is_empty() {
        *lock(&store.dog_cache) = dog_cache;
    }
    store.metrics.commit_seconds.observe(began.elapsed().as_secs_f64());
    store.metrics.is_saving.set(written.is_ok().into());
    let was_failing = {
        let health = &mut *lock(&store.health);
        health.busy_since = None;
        std::mem::replace(&mut health.commit_error, written.clone().err()).is_some()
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
        Err(error) => {
            store.metrics.failed_commits.inc();
            if !was_failing {
                tracing::error!(cause = error.to_string(), "cannot save; the changes are kept and will be tried again");
            }
            let newer = &mut *lock(&store.unsaved);
            changes.absorb(std::mem::take(newer));
            *newer = changes;
        }
    }
    written
}

/// Tells the file monitor which commit the connection sees as the latest, so that it can detect a rollback.
async fn record_visible_commit(store: &Shared, database: &mut SqliteConnection) {
    if let Ok(id) = read_commit_id(database).await
        && let Some(monitor) = &mut *lock(&store.file_monitor)
    {
        monitor.record_visible_id(id);
    }
}

/// Records whether the database's files have been removed or overwritten (`loss`) in the store's health and metrics,
/// and logs a new loss. If the database was overwritten, its stale write-ahead log is deleted too.
fn react_to_loss(store: &Shared, loss: Option<FileLoss>) {
    if loss == Some(FileLoss::Overwritten) {
        // Do not wait for the shutdown to remove the log, because the process may be killed first.
        rescue::remove_own_wal(store);
    }
    let previous = std::mem::replace(&mut lock(&store.health).loss, loss);
    if previous != loss {
        store.metrics.is_saving.set(loss.is_none().into());
        if let Some(loss) = loss {
            tracing::error!(cause = loss.to_string(), "cannot save; the changes are kept");
        }
    }
}

/// Sets whether later commits wait for their data to reach the disk. In WAL mode, even a commit that does not wait
/// survives the death of the process.
pub(super) async fn wait_for_disk(database: &mut SqliteConnection, waits: bool) -> sqlx::Result<()> {
    let safety = if waits { "PRAGMA synchronous = FULL" } else { "PRAGMA synchronous = NORMAL" };
    // Some pragmas act when they are prepared, so this one is not cached.
    sqlx::raw_sql(safety).execute(database).await.map(drop)
}

/// Whether the changes move credit or goods, or open or close an obligation. Not even a power cut may undo those.
fn moves_property(changes: &Changes) -> bool {
    let changes = &changes.institutions;
    let binds = |kind| matches!(kind, RecordKind::Obligation | RecordKind::Discharge | RecordKind::Sanction);
    changes.records.iter().any(|record| binds(record.kind) || !record.transfers.is_empty())
}

/// Writes the changes, the erasures and a commit id for [`super::file_monitor`], all in one transaction.
pub(super) async fn write(
    database: &mut SqliteConnection,
    dog_cache: &mut DogWriteCache,
    changes: &Changes,
    erasures: &[Id],
    commit_id: u32,
) -> anyhow::Result<()> {
    let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
    let set_id = format!("PRAGMA user_version = {}", commit_id.cast_signed());
    sqlx::raw_sql(AssertSqlSafe(set_id)).execute(&mut *transaction).await?;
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
    audit_log::append(&mut transaction, &changes.institutions.records).await?;
    books::save(&mut transaction, &changes.institutions).await?;
    for &account in erasures {
        erasing::finish(&mut transaction, account).await?;
    }
    Ok(transaction.commit().await?)
}
