//! Reads the institutions' books from the database.

use std::collections::BTreeMap;

use anyhow::Context;
use courtyard_institution::internal::{Obligation, Override, Progress};
use courtyard_institution::{Books, Instance, Party, Visit};
use serde::de::DeserializeOwned;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::store::audit_log;

pub(in crate::store) async fn load(database: &mut SqliteConnection) -> anyhow::Result<Books> {
    let mut books = Books::default();
    books.last_record = audit_log::last_record(database).await?;
    books.rule_files =
        table(database, "rule_files", "institution", |row| Ok((row.try_get("institution")?, row.try_get("source")?)))
            .await?;
    books.scenes = table(database, "scenes", "institution, scene, instance", scene).await?;
    books.visits = table(database, "visits", "person", visit).await?;
    books.credit =
        table(database, "credit", "holder_kind, holder", |row| Ok((holder(row)?, row.try_get("amount")?))).await?;
    books.goods = table(database, "goods", "holder_kind, holder, good", |row| {
        Ok(((holder(row)?, row.try_get("good")?), row.try_get("amount")?))
    })
    .await?;
    books.obligations = table(database, "obligations", "record", obligation).await?;
    books.appointments = table(database, "appointments", "person, institution", |row| {
        Ok(((row.try_get("person")?, row.try_get("institution")?), row.try_get("role")?))
    })
    .await?;
    books.settings = table(database, "settings", "institution, setting", |row| {
        let setting = Override { value: json(row, "value")?, in_file: json(row, "in_file")? };
        Ok(((row.try_get("institution")?, row.try_get("setting")?), setting))
    })
    .await?;
    Ok(books)
}

/// Reads a whole table into a map. If a row is unreadable, the error identifies it by the columns listed in `key`.
async fn table<Key: Ord, Value>(
    database: &mut SqliteConnection,
    name: &'static str,
    key: &'static str,
    read: fn(&SqliteRow) -> anyhow::Result<(Key, Value)>,
) -> anyhow::Result<BTreeMap<Key, Value>> {
    let select = sqlx::AssertSqlSafe(format!("SELECT CAST(concat_ws(', ', {key}) AS BLOB) AS label, * FROM {name}"));
    let rows = sqlx::query(select).fetch_all(database).await;
    let damaged = |row: &SqliteRow| {
        let label = String::from_utf8_lossy(row.try_get("label").unwrap_or_default());
        format!("the row ({label}) of the table {name} cannot be read, and is left as it is")
    };
    let rows = rows.with_context(|| format!("the table {name} cannot be read"))?;
    rows.iter().map(|row| read(row).with_context(|| damaged(row))).collect()
}

/// Parses a column that holds JSON.
fn json<T: DeserializeOwned>(row: &SqliteRow, column: &str) -> anyhow::Result<T> {
    serde_json::from_str(row.try_get(column)?).with_context(|| format!("its column {column}"))
}

fn holder(row: &SqliteRow) -> anyhow::Result<Party> {
    super::party(row.try_get("holder_kind")?, row.try_get("holder")?)
}

fn scene(row: &SqliteRow) -> anyhow::Result<(Instance, Progress)> {
    let instance = Instance {
        institution: row.try_get("institution")?,
        scene: row.try_get("scene")?,
        number: row.try_get("instance")?,
    };
    let progress = Progress {
        state: row.try_get("state")?,
        is_under_way: row.try_get("is_under_way")?,
        since: row.try_get("since_ms")?,
        is_running: row.try_get("is_running")?,
        paused_since: row.try_get("paused_since_ms")?,
        variables: json(row, "variables")?,
        said: json(row, "said")?,
        stalls_at: row.try_get("stalls_at_ms")?,
    };
    Ok((instance, progress))
}

fn visit(row: &SqliteRow) -> anyhow::Result<(String, Visit)> {
    let visit = Visit {
        institution: row.try_get("institution")?,
        place: row.try_get("place")?,
        instance: row.try_get("instance")?,
        role: row.try_get("role")?,
        played: json(row, "played")?,
        came_from: row.try_get("came_from")?,
        group: row.try_get("group_number")?,
        arrived: row.try_get("arrived_record")?,
        away_since: row.try_get("away_since_ms")?,
        variables: json(row, "variables")?,
        facts: json(row, "facts")?,
    };
    Ok((row.try_get("person")?, visit))
}

fn obligation(row: &SqliteRow) -> anyhow::Result<(u64, Obligation)> {
    let obligation = Obligation {
        institution: row.try_get("institution")?,
        norm: row.try_get("norm")?,
        debtor: row.try_get("debtor")?,
        terms: json(row, "terms")?,
        scene: row.try_get("scene")?,
        due: row.try_get("due_ms")?,
    };
    Ok((row.try_get("record")?, obligation))
}
