//! Read-only access to a world's database for exports and audits, whether or not a server has it open.

use std::cmp::Ordering;
use std::path::Path;

use anyhow::{Context, bail};
use courtyard_institution::Books;
use futures_util::StreamExt;
use sqlx::sqlite::SqliteRow;
use sqlx::{Connection, FromRow, SqlSafeStr, SqliteConnection};
use tokio::runtime::Handle;

use super::{books, failure, files, open};
use crate::ServerError;

/// A read transaction that sees the database as it was at one moment. Its methods block.
pub(crate) struct Snapshot {
    database: SqliteConnection,
    runtime: Handle,
}

impl Snapshot {
    /// Opens a snapshot and runs `work` on a blocking thread, so that a long read cannot hold up a world in the same
    /// process.
    pub async fn read<T: Send + 'static>(
        folder: &Path,
        work: impl FnOnce(&mut Self) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, ServerError> {
        let data = folder.to_owned();
        let runtime = Handle::current();
        let reading = tokio::task::spawn_blocking(move || {
            let mut snapshot = Self { database: runtime.block_on(connect(&data))?, runtime };
            let outcome = work(&mut snapshot);
            snapshot.runtime.block_on(snapshot.database.close()).ok();
            outcome
        });
        reading.await.unwrap_or_else(|fault| Err(fault.into())).map_err(|error| failure(folder, &error))
    }

    pub fn books(&mut self) -> anyhow::Result<Books> {
        self.runtime.block_on(books::load(&mut self.database))
    }

    /// Runs a query, and streams its rows as the iterator is advanced.
    pub fn rows<Row>(&mut self, select: impl SqlSafeStr) -> impl Iterator<Item = sqlx::Result<Row>>
    where
        Row: for<'row> FromRow<'row, SqliteRow> + Send + Unpin + 'static,
    {
        let mut rows = sqlx::query_as(select).fetch(&mut self.database);
        let runtime = &self.runtime;
        std::iter::from_fn(move || runtime.block_on(rows.next()))
    }
}

async fn connect(folder: &Path) -> anyhow::Result<SqliteConnection> {
    files::check_holds_world(folder)?;
    let beginning = async {
        let mut database = open::read_only(&folder.join(files::DATABASE)).await?;
        // The first read fixes the moment that all later ones see.
        sqlx::raw_sql("BEGIN").execute(&mut database).await?;
        open::version(&mut database).await.map(|version| (database, version))
    };
    let (database, version) = beginning.await.context("world.db cannot be read")?;
    match version.cmp(&open::latest_version()) {
        Ordering::Less => bail!("world.db is from an older version of Courtyard; start the server on it once"),
        Ordering::Greater => bail!("world.db is from a newer version of Courtyard; update this one"),
        Ordering::Equal => Ok(database),
    }
}
