//! The `invitations` table. Only the hash of an invitation's code is stored.

use courtyard_protocol::InvitationLine;
use sqlx::SqliteConnection;

/// Returns the open invitations: those that can still admit somebody and have not expired.
pub(crate) async fn list(database: &mut SqliteConnection) -> sqlx::Result<Vec<InvitationLine>> {
    let select = "SELECT number, name, places_left, strftime('%Y-%m-%d %H:%M UTC', expires_at, 'unixepoch')
                  FROM invitations WHERE places_left > 0 AND expires_at > unixepoch() ORDER BY number";
    let line = |(number, name, places_left, expires)| InvitationLine { number, name, places_left, expires };
    Ok(sqlx::query_as(select).fetch_all(database).await?.into_iter().map(line).collect())
}

/// Adds an invitation, and deletes any that are used up or expired. Returns the new one's number.
pub(crate) async fn add(
    database: &mut SqliteConnection,
    hash: &[u8],
    name: Option<&str>,
    places: u32,
    days: u32,
) -> sqlx::Result<u32> {
    let clear = "DELETE FROM invitations WHERE places_left = 0 OR expires_at <= unixepoch()";
    sqlx::query(clear).execute(&mut *database).await?;
    let insert =
        "INSERT INTO invitations (hash, name, places_left, expires_at) VALUES (?, ?, ?, unixepoch() + 86400 * ?)";
    let inserted = sqlx::query(insert).bind(hash).bind(name).bind(places).bind(days).execute(database).await?;
    Ok(inserted.last_insert_rowid() as u32)
}

/// Looks up an open invitation by the hash of its code. Returns its number, and the name that it is limited to, if any.
pub(crate) async fn find(database: &mut SqliteConnection, hash: &[u8]) -> sqlx::Result<Option<(u32, Option<String>)>> {
    let select = "SELECT number, name FROM invitations WHERE hash = ? AND places_left > 0 AND expires_at > unixepoch()";
    sqlx::query_as(select).bind(hash).fetch_optional(database).await
}

/// Counts one new account against the number that an invitation may admit. Returns false if the invitation was used up.
pub(crate) async fn take_place(database: &mut SqliteConnection, number: u32) -> sqlx::Result<bool> {
    let update =
        sqlx::query("UPDATE invitations SET places_left = places_left - 1 WHERE number = ? AND places_left > 0");
    Ok(update.bind(number).execute(database).await?.rows_affected() > 0)
}

/// Withdraws one invitation, or all of them if `number` is `None`. Returns how many of those were open.
pub(crate) async fn withdraw(database: &mut SqliteConnection, number: Option<u32>) -> sqlx::Result<u64> {
    let delete =
        "DELETE FROM invitations WHERE number = coalesce(?, number) AND places_left > 0 AND expires_at > unixepoch()";
    Ok(sqlx::query(delete).bind(number).execute(database).await?.rows_affected())
}
