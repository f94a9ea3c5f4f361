//! The audit log, which only ever grows.

use anyhow::Context;
use courtyard_institution::Record;
use sqlx::SqliteConnection;

use super::books::party_columns;

pub(super) async fn last_record(database: &mut SqliteConnection) -> anyhow::Result<u64> {
    let last = sqlx::query_scalar("SELECT coalesce(max(number), 0) FROM audit_log").fetch_one(database).await;
    last.context("the table audit_log cannot be read")
}

pub(super) async fn append(database: &mut SqliteConnection, records: &[Record]) -> anyhow::Result<()> {
    if records.is_empty() {
        return Ok(());
    }
    // A commit that reported a failure may have reached the file all the same.
    let stored = last_record(database).await?;
    let now = sqlx::query_scalar("SELECT strftime('%Y-%m-%dT%H:%M:%fZ', 'now')");
    let now: String = now.fetch_one(&mut *database).await?;
    for record in records.iter().filter(|record| record.number > stored) {
        sqlx::query(
            "INSERT INTO audit_log (number, at_ms, saved_utc, kind, institution, place, instance, person, is_scripted,
                                    role, particle, receiver, message, text, step)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(record.number.cast_signed())
        .bind(record.at.cast_signed())
        .bind(&now)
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
        .execute(&mut *database)
        .await?;
        append_transfers(database, record).await?;
    }
    Ok(())
}

async fn append_transfers(database: &mut SqliteConnection, record: &Record) -> sqlx::Result<()> {
    for (rank, transfer) in (1..).zip(&record.transfers) {
        let ((giver_kind, giver), (taker_kind, taker)) = (party_columns(&transfer.from), party_columns(&transfer.to));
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
