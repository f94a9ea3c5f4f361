//! Carrying who may come in over to a backup, so that restoring it undoes no ban, deletion or change of password.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Context;
use sqlx::{ConnectOptions, Connection};

use super::files::{self, DATABASE};
use super::open;

/// A deleted account is marked to be cleared away again, which opening the database does. The owner of a window's world
/// has no password, and keeps any that the backup has.
const CARRY_OVER: &str = "
    BEGIN;
    INSERT INTO main.accounts SELECT * FROM present.accounts WHERE true
    ON CONFLICT (id) DO UPDATE SET
        password_hash = coalesce(excluded.password_hash, password_hash),
        standing = iif(excluded.standing = 'deleted', 'deleting', excluded.standing),
        is_muted = excluded.is_muted, seen_at = excluded.seen_at, stamp = excluded.stamp;
    DELETE FROM main.tokens WHERE account_id IN (SELECT id FROM present.accounts);
    INSERT INTO main.tokens SELECT * FROM present.tokens;
    DELETE FROM main.invitations;
    INSERT INTO main.invitations SELECT * FROM present.invitations;
    COMMIT";

/// The id and the name's key of each account of the world in a folder. None if they cannot all be read.
async fn accounts(folder: &Path) -> Option<Vec<(i64, String)>> {
    let mut database = files::read_only(&folder.join(DATABASE)).await.ok()?;
    let all = "SELECT * FROM accounts; SELECT * FROM tokens; SELECT * FROM invitations";
    let read = sqlx::raw_sql(all).execute(&mut database).await;
    let accounts = sqlx::query_as("SELECT id, name_key FROM accounts").fetch_all(&mut database).await;
    database.close().await.ok();
    read.and(accounts).ok()
}

/// Whether the backup in the folder `ready` is of the world in `folder`. In another world, the same ids are other
/// people's. A damaged world has nothing to carry over, and must not keep a backup out.
pub(crate) async fn can_carry_over(folder: &Path, ready: &Path) -> bool {
    let Some((present, backed_up)) = accounts(folder).await.zip(accounts(ready).await) else { return false };
    let names = HashMap::<_, _>::from_iter(present.iter().map(|(id, name)| (id, name)));
    let ids = HashMap::<_, _>::from_iter(present.iter().map(|(id, name)| (name, id)));
    backed_up
        .iter()
        .all(|(id, name)| names.get(id).is_none_or(|it| *it == name) && ids.get(name).is_none_or(|it| *it == id))
}

/// Puts the database of the folder `ready` in the place of this one's, with this one's accounts. Neither may be open.
/// Returns where the replaced one is kept.
pub(crate) async fn swap_in(folder: &Path, ready: &Path) -> anyhow::Result<PathBuf> {
    if can_carry_over(folder, ready).await {
        carry_over(folder, ready).await.context("its accounts cannot be carried over, so it is left as it is")?;
    }
    files::swap(folder, ready)
}

async fn carry_over(folder: &Path, ready: &Path) -> anyhow::Result<()> {
    let mut database = open::writable(&ready.join(DATABASE)).connect().await?;
    let present = std::path::absolute(folder.join(DATABASE))?;
    let attach = sqlx::query("ATTACH ? AS present").bind(present.to_str().context("the path is not Unicode text")?);
    attach.execute(&mut database).await?;
    sqlx::raw_sql(CARRY_OVER).execute(&mut database).await?;
    database.close().await?;
    Ok(open::open(ready).await?.close().await?)
}
