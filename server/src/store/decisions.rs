//! Swaps a backup in for a world's database, and carries later decisions about accounts over to it. A restore therefore
//! undoes no ban, deletion or change of password.

use std::path::{Path, PathBuf};

use anyhow::Context;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};

use super::files::{self, DATABASE};
use super::{backups, copying, open};

/// SQL that copies decisions about accounts, such as bans, deletions and new passwords, from the database being
/// replaced (attached as `present`) into the backup being restored (`main`). It needs a view `known` of the accounts in
/// `present`.
///
/// The backup can be the newer of the two, or both can have been used, as when a world comes back from another machine.
/// So accounts are matched by name and time of registration, and the later decision of each kind wins. A deletion
/// always wins. If two people took one name, the backup's account keeps it. An invitation stays open only if neither
/// side has closed it.
///
/// A deleted account is marked for erasure again, which happens when the database is next opened. An owner whose
/// graphical client started the server has no password, and keeps any that the backup has.
const CARRY_OVER: &str = "
    BEGIN;
    INSERT INTO main.accounts SELECT * FROM known
    WHERE name_key NOT IN (SELECT name_key FROM main.accounts) AND id NOT IN (SELECT id FROM main.accounts);
    INSERT INTO main.accounts (name, name_key, likeness, registered_at)
    SELECT name, name_key, likeness, registered_at FROM known WHERE name_key NOT IN (SELECT name_key FROM main.accounts);

    CREATE TEMP TABLE pairs AS
    SELECT backed_up.id AS own_id, known.*, known.revoked_at >= backed_up.revoked_at AS has_later_tokens
    FROM main.accounts AS backed_up JOIN known USING (name_key, registered_at)
    WHERE backed_up.standing NOT IN ('deleting', 'deleted');
    UPDATE main.accounts AS it SET
        password_hash = coalesce(pairs.password_hash, it.password_hash), password_at = pairs.password_at
    FROM pairs WHERE it.id = own_id AND pairs.password_at >= it.password_at;
    UPDATE main.accounts AS it SET stamp = pairs.stamp, revoked_at = pairs.revoked_at, seen_at = pairs.seen_at
    FROM pairs WHERE it.id = own_id AND has_later_tokens;
    UPDATE main.accounts AS it SET
        standing = iif(pairs.standing = 'deleted', 'deleting', pairs.standing), standing_at = pairs.standing_at
    FROM pairs WHERE it.id = own_id AND (pairs.standing_at >= it.standing_at OR pairs.standing IN ('deleting', 'deleted'));
    UPDATE main.accounts AS it SET is_muted = pairs.is_muted, mute_at = pairs.mute_at
    FROM pairs WHERE it.id = own_id AND pairs.mute_at >= it.mute_at;

    DELETE FROM main.tokens WHERE account_id IN (SELECT own_id FROM pairs WHERE has_later_tokens);
    INSERT INTO main.tokens (hash, account_id, used_at, has_served)
    SELECT hash, own_id, used_at, has_served
    FROM present.tokens JOIN pairs ON pairs.id = account_id WHERE has_later_tokens;

    CREATE TEMP TABLE still_open AS
    SELECT it.number, it.hash, it.name, min(it.places_left, coalesce(backed_up.places_left, it.places_left)), it.expires_at
    FROM present.invitations AS it LEFT JOIN main.invitations AS backed_up USING (hash)
    WHERE backed_up.number IS NOT NULL
       OR it.number > (SELECT coalesce(max(seq), 0) FROM main.sqlite_sequence WHERE name = 'invitations');
    DELETE FROM main.invitations;
    INSERT INTO main.invitations (number, hash, name, places_left, expires_at) SELECT * FROM still_open;
    COMMIT";

/// The first schema version in which accounts record the time of each decision about them, such as a ban or a new
/// password.
const DATED_VERSION: i64 = 8;

/// The database from which a restore copies decisions about accounts, such as bans, into the backup.
struct Source {
    file: PathBuf,
    schema_version: i64,
}

/// The outcome of replacing a world's database by a backup.
pub(crate) struct Swapped {
    /// Where the replaced database is kept. No such file exists if the folder had no database.
    pub kept: PathBuf,
    /// Whether the replaced world's decisions about accounts, such as bans, were found and copied into the backup.
    pub kept_accounts: bool,
}

/// Finds the database whose decisions about accounts, such as bans, are to be copied into the backup in the folder
/// `staged`. That is the database in `folder`. If that one is damaged or is another world's, it is the newest automatic
/// backup that is neither.
async fn find_source(folder: &Path, staged: &Path) -> Option<Source> {
    let backup = open::world_identity(&staged.join(DATABASE)).await?;
    for file in [folder.join(DATABASE)].into_iter().chain(backups::automatic(folder)) {
        if open::world_identity(&file).await == Some(backup)
            && let Ok(version) = check_readable(&file).await
        {
            return Some(Source { file, schema_version: version });
        }
    }
    None
}

/// Checks that a database's accounts, tokens and invitations are all readable, and returns its schema version. A
/// restore copies them only from a database that passes, since a damaged world must not block it.
async fn check_readable(file: &Path) -> sqlx::Result<i64> {
    let mut database = open::read_only(file).await?;
    let all = "SELECT * FROM accounts; SELECT * FROM tokens; SELECT * FROM invitations";
    let read = sqlx::raw_sql(all).execute(&mut database).await;
    let version = open::version(&mut database).await;
    database.close().await.ok();
    read.and(version)
}

/// Replaces the database in `folder` by the backup in `staged`, after copying later decisions about accounts, such as
/// bans, into the backup. Neither may be open.
pub(crate) async fn swap_in(folder: &Path, staged: &Path) -> anyhow::Result<Swapped> {
    let source = find_source(folder, staged).await;
    if let Some(source) = &source {
        carry_over(source, staged).await.context("its accounts cannot be carried over, so it is left as it is")?;
    }
    let kept = copying::swap(folder, &staged.join(DATABASE))?;
    Ok(Swapped { kept, kept_accounts: source.is_some() })
}

async fn carry_over(source: &Source, staged: &Path) -> anyhow::Result<()> {
    let mut database = open::writable(&staged.join(DATABASE)).connect().await?;
    let present = std::path::absolute(&source.file)?;
    let attach = sqlx::query("ATTACH ? AS present").bind(present.to_str().context("the path is not Unicode text")?);
    attach.execute(&mut database).await?;
    let undated = "*, 0 AS registered_at, 0 AS revoked_at, 0 AS password_at, 0 AS standing_at, 0 AS mute_at";
    let columns = if source.schema_version < DATED_VERSION { undated } else { "*" };
    let known = format!("CREATE TEMP VIEW known AS SELECT {columns} FROM present.accounts");
    sqlx::raw_sql(AssertSqlSafe(known)).execute(&mut database).await?;
    sqlx::raw_sql(CARRY_OVER).execute(&mut database).await?;
    database.close().await?;
    files::check_holds_world(staged)?;
    // Opening the database erases the accounts that have just been marked for it.
    Ok(open::open(staged).await?.close().await?)
}
