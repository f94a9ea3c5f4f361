use anyhow::Context;
use courtyard_protocol::{Id, name_key};
use sqlx::SqliteConnection;

#[derive(sqlx::FromRow)]
pub(crate) struct AccountRow {
    pub id: Id,
    pub name: String,
    pub password_hash: Option<String>,
}

pub(super) async fn find(database: &mut SqliteConnection, name: &str) -> anyhow::Result<Option<AccountRow>> {
    let query = sqlx::query_as("SELECT id, name, password_hash FROM accounts WHERE name_key = ?");
    Ok(query.bind(name_key(name)).fetch_optional(database).await?)
}

pub(super) async fn add(
    database: &mut SqliteConnection,
    name: &str,
    password_hash: Option<String>,
) -> anyhow::Result<AccountRow> {
    if let Some(taken) = find(database, name).await? {
        return Ok(taken);
    }
    sqlx::query("INSERT INTO accounts (name, name_key, password_hash) VALUES (?, ?, ?)")
        .bind(name)
        .bind(name_key(name))
        .bind(password_hash)
        .execute(&mut *database)
        .await?;
    find(database, name).await?.context("the new account is missing")
}
