//! Erases a deleted account's data from the database, its write-ahead log and the automatic backups.

use std::path::Path;

use courtyard_protocol::{Id, name_key};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Row, SqliteConnection};

use super::{backups, copying, files, open};

/// The statements that erase one account. `?1` is its id, and `?2` its name. A cue is erased too if all its examples
/// are in that person's voice.
const STEPS: [&str; 18] = [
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
    "DELETE FROM set_aside WHERE source = 'examples' AND instr(row, ', ' || quote(?2) || ', ')",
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

/// Erases every account that is marked for deletion. Call it only when the world has no unsaved changes.
pub(super) async fn finish_all(database: &mut SqliteConnection) -> sqlx::Result<()> {
    let begun = sqlx::query_scalar("SELECT id FROM accounts WHERE standing = 'deleting'");
    for id in begun.fetch_all(&mut *database).await? {
        let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
        finish(&mut transaction, id).await?;
        transaction.commit().await?;
    }
    Ok(())
}

/// Erases one account, if it is marked for deletion. Write the account's last changes first, since they cannot be
/// written afterwards.
pub(super) async fn finish(database: &mut SqliteConnection, id: Id) -> sqlx::Result<()> {
    let begun = sqlx::query_scalar::<_, String>("SELECT name FROM accounts WHERE id = ? AND standing = 'deleting'");
    let Some(name) = begun.bind(id as i64).fetch_optional(&mut *database).await? else { return Ok(()) };
    erase(database, id, &name).await
}

async fn erase(database: &mut SqliteConnection, id: Id, name: &str) -> sqlx::Result<()> {
    let trainers = sqlx::query_scalar::<_, String>("SELECT DISTINCT name FROM trainers");
    for spelling in trainers.fetch_all(&mut *database).await?.iter().filter(|it| name_key(it) == name_key(name)) {
        sqlx::query("DELETE FROM trainers WHERE name = ?").bind(spelling).execute(&mut *database).await?;
    }
    for step in STEPS {
        sqlx::query(step).bind(id as i64).bind(name).execute(&mut *database).await?;
    }
    Ok(())
}

/// Returns the id and the name of each deleted account whose data has been erased.
pub(super) async fn deleted(database: &mut SqliteConnection) -> sqlx::Result<Vec<(Id, String)>> {
    sqlx::query_as("SELECT id, name FROM accounts WHERE standing = 'deleted'").fetch_all(database).await
}

/// Erases deleted accounts from the automatic backups. A failure is logged, and the next start tries again.
pub(super) async fn clear_backups(folder: &Path, deleted: &[(Id, String)]) {
    if deleted.is_empty() {
        return;
    }
    for file in backups::automatic(folder) {
        if let Err(error) = clear_backup(&file, deleted).await {
            tracing::error!(file = %file.display(), %error, "a backup may still hold a deleted account's data");
        }
    }
}

/// Deletes the automatic backups that are damaged, since a deleted account's data cannot be erased from them.
pub(super) async fn delete_damaged_backups(folder: &Path) {
    for file in backups::automatic(folder) {
        if copying::is_damaged(&file).await {
            tracing::warn!(file = %file.display(), "deleting a damaged copy, which may hold a deleted account's data");
            std::fs::remove_file(files::wal_path(&file)).ok();
            std::fs::remove_file(file).ok();
        }
    }
}

async fn clear_backup(file: &Path, deleted: &[(Id, String)]) -> sqlx::Result<()> {
    let mut database = open::writable(file).connect().await?;
    let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
    for (id, name) in deleted {
        let select = sqlx::query("SELECT 1 FROM accounts WHERE id = ? AND name = ? AND standing != 'deleted'");
        if select.bind(*id as i64).bind(name).fetch_optional(&mut *transaction).await?.is_some() {
            erase(&mut transaction, *id, name).await?;
        }
    }
    transaction.commit().await?;
    database.close().await
}

/// Checkpoints and truncates the write-ahead log, which still holds earlier versions of erased pages. Returns false if
/// a reader prevented that.
pub(super) async fn truncate_wal(database: &mut SqliteConnection) -> sqlx::Result<bool> {
    // Turn the busy timeout off meanwhile, because waiting for a reader would hold up every commit.
    let busy_timeout: i64 = sqlx::raw_sql("PRAGMA busy_timeout").fetch_one(&mut *database).await?.try_get(0)?;
    sqlx::raw_sql("PRAGMA busy_timeout = 0").execute(&mut *database).await?;
    let is_busy = sqlx::query_scalar::<_, bool>("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut *database).await;
    sqlx::raw_sql(AssertSqlSafe(format!("PRAGMA busy_timeout = {busy_timeout}"))).execute(database).await?;
    Ok(!is_busy?)
}
