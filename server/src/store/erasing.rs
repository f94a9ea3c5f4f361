//! Clearing away all that was a deleted account's.

use std::path::Path;

use courtyard_protocol::{Id, name_key};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Row, SqliteConnection};

use super::{files, open};

/// `?1` is the account's id, and `?2` its name. A cue that only they had said goes with their voice.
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

/// The id and the name of each account that has been deleted.
pub(super) async fn deleted(database: &mut SqliteConnection) -> sqlx::Result<Vec<(Id, String)>> {
    sqlx::query_as("SELECT id, name FROM accounts WHERE standing = 'deleted'").fetch_all(database).await
}

/// Clears those accounts out of the copies that the server has made by itself. The next start tries again with any that fails.
pub(super) async fn clear_backups(folder: &Path, deleted: &[(Id, String)]) {
    for file in files::automatic_backups(folder).into_iter().filter(|_| !deleted.is_empty()) {
        if let Err(error) = clear_backup(&file, deleted).await {
            tracing::error!(file = %file.display(), %error, "a backup may still hold a deleted account's data");
        }
    }
}

/// Deletes the automatic backups that are damaged, since nobody's data can be cleared out of them.
pub(super) async fn delete_damaged_backups(folder: &Path) {
    for file in files::automatic_backups(folder) {
        if is_damaged(&file).await {
            tracing::warn!(file = %file.display(), "deleting a damaged copy, which may hold a deleted account's data");
            std::fs::remove_file(files::log_of(&file)).ok();
            std::fs::remove_file(file).ok();
        }
    }
}

async fn is_damaged(file: &Path) -> bool {
    /// SQLite's primary result codes CORRUPT and NOTADB. Any other failure may pass.
    const DAMAGE: [i32; 2] = [11, 26];
    let checking = async {
        let mut database = files::read_only(file).await?;
        let verdict = sqlx::query_scalar::<_, String>("PRAGMA quick_check(1)").fetch_one(&mut database).await;
        database.close().await.ok();
        verdict
    };
    match checking.await {
        Ok(verdict) => verdict != "ok",
        Err(error) => {
            let code = error.as_database_error().and_then(|it| it.code()?.parse::<i32>().ok());
            code.is_some_and(|code| DAMAGE.contains(&(code & 0xff)))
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

/// Freed pages are overwritten, but the log still holds their earlier states. Returns false if a reader is in the way.
pub(super) async fn empty_log(database: &mut SqliteConnection) -> sqlx::Result<bool> {
    // To wait for the reader would hold up every commit.
    let patience: i64 = sqlx::raw_sql("PRAGMA busy_timeout").fetch_one(&mut *database).await?.try_get(0)?;
    sqlx::raw_sql("PRAGMA busy_timeout = 0").execute(&mut *database).await?;
    let is_busy = sqlx::query_scalar::<_, bool>("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut *database).await;
    sqlx::raw_sql(AssertSqlSafe(format!("PRAGMA busy_timeout = {patience}"))).execute(database).await?;
    Ok(!is_busy?)
}
