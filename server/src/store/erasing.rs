//! Clearing away all that was a deleted account's.

use courtyard_protocol::{Id, name_key};
use sqlx::{AssertSqlSafe, Connection, Row, SqliteConnection};

/// `?1` is the account's id, and `?2` its name. A cue that only they had said goes with their voice.
const STEPS: [&str; 17] = [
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
    "DELETE FROM notices WHERE account_id = ?1",
    "DELETE FROM tokens WHERE account_id = ?1",
    "DELETE FROM tuples WHERE (dog_id, cue_id) IN
     (SELECT dog_id, cue_id FROM examples GROUP BY dog_id, cue_id HAVING min(voice = ?2))",
    "DELETE FROM cues WHERE (dog_id, id) IN
     (SELECT dog_id, cue_id FROM examples GROUP BY dog_id, cue_id HAVING min(voice = ?2))",
    "DELETE FROM examples WHERE voice = ?2",
    "DELETE FROM interlude",
    "UPDATE accounts SET standing = 'deleted', password_hash = NULL, seen_at = NULL, is_muted = 0 WHERE id = ?1",
];

/// Finishes each deletion that has been begun. Only for a world with no unsaved change.
pub(super) async fn finish_all(database: &mut SqliteConnection) -> sqlx::Result<()> {
    let begun = sqlx::query_scalar("SELECT id FROM accounts WHERE standing = 'deleting'");
    for id in begun.fetch_all(&mut *database).await? {
        let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
        finish(&mut transaction, id).await?;
        transaction.commit().await?;
    }
    Ok(())
}

/// It must follow the account's last change, which could not be written after it.
pub(super) async fn finish(database: &mut SqliteConnection, id: Id) -> sqlx::Result<()> {
    let begun = sqlx::query_scalar::<_, String>("SELECT name FROM accounts WHERE id = ? AND standing = 'deleting'");
    let Some(name) = begun.bind(id as i64).fetch_optional(&mut *database).await? else { return Ok(()) };
    let trainers = sqlx::query_scalar::<_, String>("SELECT DISTINCT name FROM trainers");
    for spelling in trainers.fetch_all(&mut *database).await?.iter().filter(|it| name_key(it) == name_key(&name)) {
        sqlx::query("DELETE FROM trainers WHERE name = ?").bind(spelling).execute(&mut *database).await?;
    }
    for step in STEPS {
        sqlx::query(step).bind(id as i64).bind(&name).execute(&mut *database).await?;
    }
    Ok(())
}

/// Freed pages are overwritten, but the log still holds their earlier states. Returns false if a reader is in the way.
pub(super) async fn empty_log(database: &mut SqliteConnection) -> sqlx::Result<bool> {
    // To wait for the reader would hold up every commit.
    let patience: i64 = sqlx::raw_sql("PRAGMA busy_timeout").fetch_one(&mut *database).await?.try_get(0)?;
    sqlx::raw_sql("PRAGMA busy_timeout = 0").execute(&mut *database).await?;
    let is_busy = sqlx::query_scalar::<_, bool>("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut *database).await;
    sqlx::raw_sql(AssertSqlSafe(format!("PRAGMA busy_timeout = {patience}"))).execute(database).await?;
    Ok(!is_busy?)
}
