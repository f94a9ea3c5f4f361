//! The audit log's tables: appending records, and deleting those that have been archived.
//!
//! Most records get a row in `audit_log`. Scripted staff and timeouts repeat themselves, so their records are
//! compressed: each distinct wording (a *form*) is stored once in `audit_forms`, and consecutive records share a row (a
//! *run*) in `audit_runs`.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use courtyard_institution::{Record, RecordKind};
use sqlx::query::Query;
use sqlx::sqlite::SqliteArguments;
use sqlx::{ConnectOptions, Connection, Sqlite, SqliteConnection};

use super::books::party_columns;
use super::{files, folder_lock, open};

/// The most audit records that are packed into one row of `audit_runs`. The row is rewritten for each new record, so it
/// must stay short.
const ENTRIES_IN_A_RUN: u32 = 100;
/// How many archived records are deleted in one batch.
const DELETED_AT_ONCE: usize = 5000;
/// The pause between two batches of deletions of archived audit records, which lets a running server commit.
const PAUSE: Duration = Duration::from_millis(20);

/// Returns the number of the audit log's last stored record, or 0 if the log is empty.
pub(super) async fn last_record(database: &mut SqliteConnection) -> anyhow::Result<u64> {
    let last = sqlx::query_scalar(
        "SELECT max(coalesce((SELECT max(number) FROM audit_log), 0),
                    coalesce((SELECT first + json_array_length(entries) - 1 FROM audit_runs ORDER BY first DESC), 0))",
    );
    last.fetch_one(database).await.context("the table audit_log cannot be read")
}

/// Appends records to the audit log, skipping any that are stored already. All the records that one action caused must
/// be passed in the same call.
pub(super) async fn append(database: &mut SqliteConnection, records: &[Record]) -> anyhow::Result<()> {
    if records.is_empty() {
        return Ok(());
    }
    // A commit that reported a failure may have reached the file all the same.
    let stored = last_record(database).await?;
    let now_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
    for step in records.chunk_by(|_, next| next.step.is_none()).filter(|step| step[0].number > stored) {
        match step {
            [record] if is_routine(record) => append_to_run(database, record, now_ms).await?,
            _ => {
                for record in step {
                    append_row(database, record, now_ms).await?;
                }
            }
        }
    }
    Ok(())
}

/// Whether an audit record can be stored in compressed form, in `audit_runs`: it is a message from scripted staff or a
/// timeout, and moves no credit or goods.
fn is_routine(record: &Record) -> bool {
    let is_staffs = record.kind == RecordKind::Message && record.is_scripted;
    (is_staffs || record.kind == RecordKind::Timeout) && record.transfers.is_empty() && record.step.is_some()
}

/// Starts the query `sql`, and binds an audit record's values for the twelve columns that `audit_log` and `audit_forms`
/// share.
fn with_content<'q>(sql: &'static str, record: &'q Record) -> Query<'q, Sqlite, SqliteArguments> {
    sqlx::query(sql)
        .bind(record.kind.name())
        .bind(&record.institution)
        .bind(&record.place)
        .bind(record.instance)
        .bind(&record.by)
        .bind(record.is_scripted)
        .bind(&record.role)
        .bind(&record.particle)
        .bind(&record.receiver)
        .bind(&record.message)
        .bind(&record.text)
        .bind(&record.step)
}

async fn append_row(database: &mut SqliteConnection, record: &Record, now_ms: i64) -> sqlx::Result<()> {
    let insert = "INSERT INTO audit_log (kind, institution, place, instance, person, is_scripted, role, particle, receiver,
                                         message, text, step, number, at_ms, saved_utc)
                  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%fZ', ? / 1000.0, 'unixepoch'))";
    let insert = with_content(insert, record).bind(record.number.cast_signed()).bind(record.at.cast_signed());
    insert.bind(now_ms).execute(&mut *database).await?;
    append_transfers(database, record).await
}

/// Adds an audit record to the last row of `audit_runs`, which packs consecutive routine records together. Starts a new
/// row if that one is full, or does not end just before this record.
async fn append_to_run(database: &mut SqliteConnection, record: &Record, now_ms: i64) -> sqlx::Result<()> {
    let form = form_of(database, record).await?;
    let with_entry =
        |sql| sqlx::query(sql).bind(record.number.cast_signed()).bind(form).bind(record.at.cast_signed()).bind(now_ms);
    let extend = with_entry(
        "UPDATE audit_runs
         SET entries = json_insert(entries, '$[#]', json_array(?2, ?3 - last_at_ms, ?4 - last_saved_ms)),
             last_at_ms = ?3, last_saved_ms = ?4
         WHERE first = (SELECT max(first) FROM audit_runs) AND first + json_array_length(entries) = ?1 AND ?1 - first < ?5",
    );
    if extend.bind(ENTRIES_IN_A_RUN).execute(&mut *database).await?.rows_affected() == 0 {
        let begin = with_entry(
            "INSERT INTO audit_runs (first, last_at_ms, last_saved_ms, entries)
             VALUES (?1, ?3, ?4, json_array(json_array(?2, ?3, ?4)))",
        );
        begin.execute(database).await?;
    }
    Ok(())
}

/// Returns the id of the row of `audit_forms` that holds an audit record's content apart from its number and times,
/// adding a row if there is none. Records that repeat share that row.
async fn form_of(database: &mut SqliteConnection, record: &Record) -> sqlx::Result<i64> {
    let digest = crc32fast::hash([record.step.as_deref().unwrap_or_default(), &record.text].concat().as_bytes());
    let find = "SELECT id FROM audit_forms
                WHERE (kind, institution, place, instance, person, is_scripted, role, particle, receiver, message, text, step)
                      IS (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) AND digest = ?";
    if let Some(found) = with_content(find, record).bind(digest).fetch_optional(&mut *database).await? {
        return sqlx::Row::try_get(&found, "id");
    }
    let add =
        "INSERT INTO audit_forms (kind, institution, place, instance, person, is_scripted, role, particle, receiver,
                                        message, text, step, digest)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    Ok(with_content(add, record).bind(digest).execute(database).await?.last_insert_rowid())
}

async fn append_transfers(database: &mut SqliteConnection, record: &Record) -> sqlx::Result<()> {
    for (rank, transfer) in (1..).zip(&record.transfers) {
        let (giver_kind, giver) = party_columns(&transfer.from);
        let (taker_kind, taker) = party_columns(&transfer.to);
        sqlx::query(
            "INSERT INTO transfers (record, rank, giver_kind, giver, taker_kind, taker, good, amount, is_fine)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(record.number.cast_signed())
        .bind(rank)
        .bind(giver_kind)
        .bind(giver)
        .bind(taker_kind)
        .bind(taker)
        .bind(&transfer.good)
        .bind(transfer.amount)
        .bind(transfer.is_fine)
        .execute(&mut *database)
        .await?;
    }
    Ok(())
}

/// The summary that replaces archived records in the database, so that audits and results still add up.
pub(crate) struct ArchiveSummary {
    /// The number of the last archived record.
    pub archived: u64,
    /// The institutions' state after the last archived record, as JSON, for the table `audit_start`.
    pub checkpoint: String,
    /// Each person's name, and their results summed over the archived records as JSON, for the table
    /// `archived_results`.
    pub totals: Vec<(String, String)>,
}

/// Stores the summary of archived records, and then deletes those records. The world may be running.
pub(crate) async fn replace_archived(folder: &Path, start: ArchiveSummary) -> anyhow::Result<()> {
    let mut database = open::writable(&folder.join(files::DATABASE)).connect().await?;
    let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
    let replace = sqlx::query("REPLACE INTO audit_start (id, archived, checkpoint) VALUES (1, ?, ?)")
        .bind(start.archived.cast_signed());
    replace.bind(start.checkpoint).execute(&mut *transaction).await?;
    for (person, totals) in start.totals {
        let replace =
            sqlx::query("REPLACE INTO archived_results (person, totals) VALUES (?, ?)").bind(person).bind(totals);
        replace.execute(&mut *transaction).await?;
    }
    transaction.commit().await?;
    // Readers now skip these rows, so a failure is harmless. The next archive deletes any that are left.
    if let Err(error) = delete_through(&mut database, start.archived.cast_signed()).await {
        tracing::warn!(%error, "some archived records are still taking up room");
    } else if let Ok(Some(_at_rest)) = folder_lock::try_lock(folder) {
        sqlx::raw_sql("VACUUM").execute(&mut database).await.ok();
    }
    Ok(database.close().await?)
}

/// Deletes the audit records up to and including number `last`, in batches. Then deletes the shared wordings in
/// `audit_forms` that no remaining record uses.
async fn delete_through(database: &mut SqliteConnection, last: i64) -> sqlx::Result<()> {
    let oldest = "SELECT min(number) FROM (SELECT min(number) AS number FROM audit_log
                                           UNION ALL SELECT min(first) FROM audit_runs)";
    let oldest: i64 = sqlx::query_scalar(oldest).fetch_one(&mut *database).await?;
    for first in (oldest..=last).step_by(DELETED_AT_ONCE) {
        let delete = "DELETE FROM transfers WHERE record <= ?1;
                      DELETE FROM audit_log WHERE number <= ?1;
                      DELETE FROM audit_runs WHERE first <= ?1 AND first + json_array_length(entries) - 1 <= ?1";
        sqlx::query(delete).bind(last.min(first + DELETED_AT_ONCE as i64 - 1)).execute(&mut *database).await?;
        tokio::time::sleep(PAUSE).await;
    }
    let unused = "DELETE FROM audit_forms WHERE id NOT IN (SELECT value ->> 0 FROM audit_runs, json_each(entries))";
    sqlx::query(unused).execute(database).await.map(drop)
}
