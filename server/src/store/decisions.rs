//! Carrying who may come in over to a backup, so that restoring it undoes no ban, deletion or change of password.

use std::path::{Path, PathBuf};

use anyhow::Context;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};

use super::files::{self, DATABASE};
use super::identity::Identity;
use super::open;

/// Merges the database `present` into the backup, `main`. It needs a view `known`, of the present accounts.
///
/// The backup can be the newer of the two, as when a world comes back from another machine. So for each account the
/// later decision stands, and a deletion always does. An invitation is open only if neither side has closed it.
///
/// A deleted account is marked to be cleared away again, which opening the database does. The owner of a window's world
/// has no password, and keeps any that the backup has.
const CARRY_OVER: &str = "
    BEGIN;
    CREATE TEMP TABLE newer AS
    SELECT known.* FROM known LEFT JOIN main.accounts AS backed_up USING (id)
    WHERE backed_up.id IS NULL OR known.standing IN ('deleting', 'deleted')
       OR (backed_up.standing NOT IN ('deleting', 'deleted') AND known.decided_at >= backed_up.decided_at);
    INSERT INTO main.accounts SELECT * FROM newer WHERE true
    ON CONFLICT (id) DO UPDATE SET
        password_hash = coalesce(excluded.password_hash, password_hash),
        standing = iif(excluded.standing = 'deleted', 'deleting', excluded.standing),
        is_muted = excluded.is_muted, seen_at = excluded.seen_at, stamp = excluded.stamp,
        decided_at = excluded.decided_at;
    DELETE FROM main.tokens WHERE account_id IN (SELECT id FROM newer);
    INSERT INTO main.tokens SELECT * FROM present.tokens WHERE account_id IN (SELECT id FROM newer);

    CREATE TEMP TABLE still_open AS
    SELECT it.number, it.hash, it.name, min(it.places_left, coalesce(backed_up.places_left, it.places_left)), it.expires_at
    FROM present.invitations AS it LEFT JOIN main.invitations AS backed_up USING (hash)
    WHERE backed_up.number IS NOT NULL
       OR it.number > (SELECT coalesce(max(seq), 0) FROM main.sqlite_sequence WHERE name = 'invitations');
    DELETE FROM main.invitations;
    INSERT INTO main.invitations SELECT * FROM still_open;
    COMMIT";

/// The first version of the schema whose accounts have `decided_at`.
const DATED_VERSION: i64 = 8;

/// A database that holds decisions about the accounts of a backup.
pub(crate) struct Source {
    file: PathBuf,
    version: i64,
}

/// Where the decisions for the backup in the folder `ready` are to come from. That is the database in `folder`, or if
/// that is damaged or is another world's, the newest of its automatic backups that is not.
pub(crate) async fn source(folder: &Path, ready: &Path) -> Option<Source> {
    let backup = Identity::of(&ready.join(DATABASE)).await?;
    for file in [folder.join(DATABASE)].into_iter().chain(files::automatic_backups(folder)) {
        if Identity::of(&file).await.is_some_and(|it| it.is_same_world(&backup))
            && let Ok(version) = read_through(&file).await
        {
            return Some(Source { file, version });
        }
    }
    None
}

/// Reads every row that is to be carried over, since a damaged world must not keep a backup out. Returns the version.
async fn read_through(file: &Path) -> sqlx::Result<i64> {
    let mut database = files::read_only(file).await?;
    let all = "SELECT * FROM accounts; SELECT * FROM tokens; SELECT * FROM invitations";
    let read = sqlx::raw_sql(all).execute(&mut database).await;
    let version = open::version(&mut database).await;
    database.close().await.ok();
    read.and(version)
}

/// Puts the database of the folder `ready` in the place of this one's, with the latest decisions. Neither may be open.
/// Returns where the replaced one is kept.
pub(crate) async fn swap_in(folder: &Path, ready: &Path) -> anyhow::Result<PathBuf> {
    if let Some(source) = source(folder, ready).await {
        carry_over(&source, ready).await.context("its accounts cannot be carried over, so it is left as it is")?;
    }
    files::swap(folder, &ready.join(DATABASE))
}

async fn carry_over(source: &Source, ready: &Path) -> anyhow::Result<()> {
    let mut database = open::writable(&ready.join(DATABASE)).connect().await?;
    let present = std::path::absolute(&source.file)?;
    let attach = sqlx::query("ATTACH ? AS present").bind(present.to_str().context("the path is not Unicode text")?);
    attach.execute(&mut database).await?;
    let columns = if source.version < DATED_VERSION { "*, 0 AS decided_at" } else { "*" };
    let known = format!("CREATE TEMP VIEW known AS SELECT {columns} FROM present.accounts");
    sqlx::raw_sql(AssertSqlSafe(known)).execute(&mut database).await?;
    sqlx::raw_sql(CARRY_OVER).execute(&mut database).await?;
    database.close().await?;
    files::check_holds_world(ready)?;
    Ok(open::open(ready).await?.close().await?)
}
