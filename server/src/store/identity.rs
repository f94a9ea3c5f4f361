//! Telling whether two databases are of one world.

use std::collections::HashMap;
use std::path::Path;

use sqlx::Connection;

use super::files;

/// What a world keeps all through its life.
pub(super) struct Identity {
    seed: Option<i64>,
    /// The key of each account's name, by its id.
    accounts: HashMap<i64, String>,
}

impl Identity {
    /// None if the database cannot be read.
    pub async fn of(file: &Path) -> Option<Self> {
        let mut database = files::read_only(file).await.ok()?;
        let seed = sqlx::query_scalar("SELECT seed FROM world").fetch_optional(&mut database).await;
        let accounts = sqlx::query_as("SELECT id, name_key FROM accounts").fetch_all(&mut database).await;
        database.close().await.ok();
        Some(Self { seed: seed.ok()?, accounts: accounts.ok()?.into_iter().collect() })
    }

    /// In another world, the same ids are other people's. The seed alone does not decide, since a host can set it.
    pub fn is_same_world(&self, other: &Self) -> bool {
        let ids = HashMap::<_, _>::from_iter(self.accounts.iter().map(|(id, name)| (name, id)));
        let agrees = other.accounts.iter().all(|(id, name)| {
            self.accounts.get(id).is_none_or(|it| it == name) && ids.get(name).is_none_or(|it| *it == id)
        });
        let shares_account = other.accounts.keys().any(|id| self.accounts.contains_key(id));
        agrees && (shares_account || self.seed == other.seed)
    }
}
