//! The `accounts` table: names, password hashes, bans and mutes.

use anyhow::Context;
use courtyard_protocol::{Id, name_key};
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

/// Upper limit on the number of accounts that [`list`] returns.
const MAX_LISTED: u32 = 20_000;
/// SQL for the present time, in milliseconds since 1970.
const NOW_MS: &str = "CAST(unixepoch('subsec') * 1000 AS INTEGER)";

/// Builds an `UPDATE` that records a decision about one account, such as a ban: it applies `assignments`, and writes
/// the time to the column `date`. A restore compares those times to keep the later decision, so they increase even if
/// the clock goes back.
fn decision(assignments: &'static str, date: &'static str) -> AssertSqlSafe<String> {
    AssertSqlSafe(format!("UPDATE accounts SET {assignments}, {date} = max({date} + 1, {NOW_MS}) WHERE id = ?"))
}

/// Whether an account may sign in, and if not, why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub(crate) enum AccountStatus {
    Active,
    Banned,
    /// The owner has asked for deletion, and the account's data is still to be erased.
    Deleting,
    /// The account's data has been erased. Its row stays, so that nobody else can take the name.
    Deleted,
}

/// A row of the `accounts` table.
#[derive(sqlx::FromRow)]
pub(crate) struct AccountRow {
    pub id: Id,
    pub name: String,
    pub password_hash: Option<String>,
    pub standing: AccountStatus,
    pub is_muted: bool,
    /// A random number that changes whenever the account's sign-ins are revoked.
    pub stamp: i64,
    /// The date of the last sign-in. Only [`list`] fills it in.
    #[sqlx(default)]
    pub seen_on: Option<String>,
}

pub(crate) async fn find(database: &mut SqliteConnection, name: &str) -> sqlx::Result<Option<AccountRow>> {
    sqlx::query_as("SELECT * FROM accounts WHERE name_key = ?").bind(name_key(name)).fetch_optional(database).await
}

/// Returns a key that is the same for names that look alike, using the confusable letters of Unicode's UTS 39.
pub(crate) fn likeness(name: &str) -> String {
    name_key(&String::from_iter(unicode_security::skeleton(name)))
}

/// Returns the name of another account that could be mistaken for `name`, if there is one.
pub(crate) async fn look_alike(database: &mut SqliteConnection, name: &str) -> sqlx::Result<Option<String>> {
    let select = sqlx::query_scalar("SELECT name FROM accounts WHERE likeness = ? AND name_key != ? LIMIT 1");
    select.bind(likeness(name)).bind(name_key(name)).fetch_optional(database).await
}

/// Returns the accounts that have not been deleted, the most recently signed in first.
pub(crate) async fn list(database: &mut SqliteConnection) -> sqlx::Result<Vec<AccountRow>> {
    let select = "SELECT *, date(seen_at, 'unixepoch') AS seen_on FROM accounts WHERE standing IN ('active', 'banned')
                  ORDER BY seen_at DESC LIMIT ?";
    sqlx::query_as(select).bind(MAX_LISTED).fetch_all(database).await
}

/// Creates an account, unless the name is taken. Returns the account with that name, and whether it is new.
pub(crate) async fn add(
    database: &mut SqliteConnection,
    name: &str,
    password_hash: Option<String>,
) -> anyhow::Result<(AccountRow, bool)> {
    if let Some(taken) = find(database, name).await? {
        return Ok((taken, false));
    }
    let insert = sqlx::query(AssertSqlSafe(format!(
        "INSERT INTO accounts (name, name_key, likeness, password_hash, stamp, registered_at)
         VALUES (?, ?, ?, ?, random(), {NOW_MS})"
    )));
    insert.bind(name).bind(name_key(name)).bind(likeness(name)).bind(password_hash).execute(&mut *database).await?;
    Ok((find(database, name).await?.context("the new account is missing")?, true))
}

/// Records that an account has signed in just now.
pub(crate) async fn record_sign_in(database: &mut SqliteConnection, id: Id) -> sqlx::Result<()> {
    sqlx::query("UPDATE accounts SET seen_at = unixepoch() WHERE id = ?")
        .bind(id as i64)
        .execute(database)
        .await
        .map(drop)
}

pub(crate) async fn set_status(database: &mut SqliteConnection, id: Id, standing: AccountStatus) -> sqlx::Result<()> {
    let update = sqlx::query(decision("standing = ?", "standing_at"));
    update.bind(standing).bind(id as i64).execute(database).await.map(drop)
}

pub(crate) async fn set_muted(database: &mut SqliteConnection, id: Id, is_muted: bool) -> sqlx::Result<()> {
    let update = sqlx::query(decision("is_muted = ?", "mute_at"));
    update.bind(is_muted).bind(id as i64).execute(database).await.map(drop)
}

/// Signs an account out on every device, and sets a new password if one is given. Returns the account's new stamp, the
/// random number that tells later sign-ins from the revoked ones.
pub(crate) async fn revoke(
    database: &mut SqliteConnection,
    id: Id,
    password_hash: Option<String>,
) -> sqlx::Result<i64> {
    let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
    let stamp = rand::random();
    sqlx::query("DELETE FROM tokens WHERE account_id = ?").bind(id as i64).execute(&mut *transaction).await?;
    sqlx::query(decision("stamp = ?", "revoked_at")).bind(stamp).bind(id as i64).execute(&mut *transaction).await?;
    if let Some(hash) = password_hash {
        let update = sqlx::query(decision("password_hash = ?", "password_at"));
        update.bind(hash).bind(id as i64).execute(&mut *transaction).await?;
    }
    transaction.commit().await.map(|()| stamp)
}
