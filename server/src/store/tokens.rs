//! The `tokens` table. A token signs a device in without a password. Only its hash is stored.

use courtyard_protocol::Id;
use sqlx::SqliteConnection;

use super::accounts::AccountRow;

const TOKENS_PER_ACCOUNT: u32 = 16;
/// How many seconds a sign-in token may go unused before it expires.
const IDLE_SECONDS: i64 = 90 * 24 * 3600;

/// Stores the hash of a new sign-in token. If the account is at its limit of tokens, one that was never used is
/// deleted, or else the least recently used.
pub(crate) async fn add(database: &mut SqliteConnection, account: Id, hash: &[u8]) -> sqlx::Result<()> {
    let make_room = "DELETE FROM tokens WHERE rowid IN (SELECT rowid FROM tokens WHERE account_id = ?
                     ORDER BY has_served DESC, used_at DESC, rowid DESC LIMIT -1 OFFSET ?)";
    sqlx::query(make_room).bind(account as i64).bind(TOKENS_PER_ACCOUNT - 1).execute(&mut *database).await?;
    let insert = sqlx::query("INSERT INTO tokens (hash, account_id, used_at) VALUES (?, ?, unixepoch())");
    insert.bind(hash).bind(account as i64).execute(database).await.map(drop)
}

/// Returns the account of an unexpired token, and records that the token has been used.
pub(crate) async fn redeem(database: &mut SqliteConnection, hash: &[u8]) -> sqlx::Result<Option<AccountRow>> {
    let select = "SELECT accounts.* FROM tokens JOIN accounts ON id = account_id
                  WHERE hash = ? AND used_at > unixepoch() - ?";
    let account = sqlx::query_as(select).bind(hash).bind(IDLE_SECONDS).fetch_optional(&mut *database).await?;
    if account.is_some() {
        let update = sqlx::query("UPDATE tokens SET used_at = unixepoch(), has_served = 1 WHERE hash = ?");
        update.bind(hash).execute(database).await?;
    }
    Ok(account)
}
