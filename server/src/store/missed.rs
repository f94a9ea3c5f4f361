//! The `missed_notices` table: what the institutions have told people while they were offline.

use std::collections::BTreeMap;

use sqlx::SqliteConnection;

/// Loads the notices that institutions sent to people while they were offline, by name. A damaged row is skipped, since
/// the audit log has its notices too.
pub(super) async fn load(database: &mut SqliteConnection) -> sqlx::Result<BTreeMap<String, Vec<String>>> {
    let rows = sqlx::query_as("SELECT person, CAST(notices AS BLOB) FROM missed_notices").fetch_all(database).await?;
    let read = |(person, notices): (String, Vec<u8>)| Some((person, serde_json::from_slice(&notices).ok()?));
    Ok(rows.into_iter().filter_map(read).collect())
}

pub(super) async fn save(
    database: &mut SqliteConnection,
    missed: &BTreeMap<String, Vec<String>>,
) -> anyhow::Result<()> {
    for (person, notices) in missed {
        let change = if notices.is_empty() {
            sqlx::query("DELETE FROM missed_notices WHERE person = ?").bind(person)
        } else {
            sqlx::query("REPLACE INTO missed_notices (person, notices) VALUES (?, ?)")
                .bind(person)
                .bind(serde_json::to_string(notices)?)
        };
        change.execute(&mut *database).await?;
    }
    Ok(())
}
