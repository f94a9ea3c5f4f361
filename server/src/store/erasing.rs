//! Clearing away all that was a deleted account's.

use courtyard_protocol::name_key;
use sqlx::{Connection, SqliteConnection};

/// `?1` is the account's id, and `?2` its name. A cue that only they had said goes with their voice.
const STEPS: [&str; 16] = [
    "DELETE FROM dogs WHERE owner_id = ?1",
    "DELETE FROM avatars WHERE account_id = ?1",
    "DELETE FROM agents WHERE account_id = ?1",
    "DELETE FROM graph_nodes WHERE account_id = ?1",
    "DELETE FROM graph_arcs WHERE account_id = ?1",
    "DELETE FROM graph_recordings WHERE account_id = ?1",
    "DELETE FROM orders WHERE account_id = ?1",
    "DELETE FROM order_reports WHERE account_id = ?1",
    "DELETE FROM takes WHERE account_id = ?1",
    "DELETE FROM set_aside WHERE account_id = ?1",
    "DELETE FROM tokens WHERE account_id = ?1",
    "DELETE FROM tuples WHERE (dog_id, cue_id) IN
     (SELECT dog_id, cue_id FROM examples GROUP BY dog_id, cue_id HAVING min(voice = ?2))",
    "DELETE FROM cues WHERE (dog_id, id) IN
     (SELECT dog_id, cue_id FROM examples GROUP BY dog_id, cue_id HAVING min(voice = ?2))",
    "DELETE FROM examples WHERE voice = ?2",
    "DELETE FROM interlude",
    "UPDATE accounts SET standing = 'deleted', password_hash = NULL, seen_at = NULL, is_muted = 0 WHERE id = ?1",
];

/// Finishes each deletion that has been begun.
pub(crate) async fn finish(database: &mut SqliteConnection) -> sqlx::Result<()> {
    let begun = sqlx::query_as("SELECT id, name FROM accounts WHERE standing = 'deleting'");
    let begun: Vec<(i64, String)> = begun.fetch_all(&mut *database).await?;
    for (id, name) in &begun {
        let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
        let trainers = sqlx::query_scalar::<_, String>("SELECT DISTINCT name FROM trainers");
        for spelling in trainers.fetch_all(&mut *transaction).await?.iter().filter(|it| name_key(it) == name_key(name))
        {
            sqlx::query("DELETE FROM trainers WHERE name = ?").bind(spelling).execute(&mut *transaction).await?;
        }
        for step in STEPS {
            sqlx::query(step).bind(id).bind(name).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
    }
    if !begun.is_empty() {
        // Freed pages are overwritten, but the log still holds their earlier states.
        sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(database).await?;
    }
    Ok(())
}
