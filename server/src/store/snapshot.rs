//! Reading a world's database from outside, whether or not a server has it open.

use std::cmp::Ordering;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use courtyard_institution::Books;
use futures_util::StreamExt;
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{ConnectOptions, Connection, FromRow, SqlSafeStr, SqliteConnection};
use tokio::runtime::Handle;

use super::{books, failure};
use crate::ServerError;

/// The database as it was at one moment. Its methods block.
pub(crate) struct Snapshot {
    database: SqliteConnection,
    runtime: Handle,
}

impl Snapshot {
    /// Does the work on a thread of its own, so that a long one cannot hold up a world in the same process.
    pub async fn read<T: Send + 'static>(
        folder: &Path,
        work: impl FnOnce(&mut Self) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, ServerError> {
        let (file, runtime) = (folder.join("world.db"), Handle::current());
        let reading = tokio::task::spawn_blocking(move || {
            let mut snapshot = Self { database: runtime.block_on(connect(&file))?, runtime };
            let outcome = work(&mut snapshot);
            snapshot.runtime.block_on(snapshot.database.close()).ok();
            outcome
        });
        reading.await.unwrap_or_else(|fault| Err(fault.into())).map_err(|error| failure(folder, &error))
    }

    pub fn books(&mut self) -> anyhow::Result<Books> {
        self.runtime.block_on(books::load(&mut self.database))
    }

    /// Rows are read as they are taken.
    pub fn rows<Row>(&mut self, select: impl SqlSafeStr) -> impl Iterator<Item = sqlx::Result<Row>>
    where
        Row: for<'row> FromRow<'row, SqliteRow> + Send + Unpin + 'static,
    {
        let (mut rows, runtime) = (sqlx::query_as(select).fetch(&mut self.database), &self.runtime);
        std::iter::from_fn(move || runtime.block_on(rows.next()))
    }
}

async fn connect(file: &Path) -> anyhow::Result<SqliteConnection> {
    ensure!(file.try_exists()?, "it holds no world.db; give the folder that the server's --data named");
    let options = SqliteConnectOptions::new().filename(file).read_only(true).disable_statement_logging();
    let (database, version) = match begin(&options).await {
        // In a folder that cannot be written to, SQLite reads only a file that is promised not to change.
        Err(_) if !file.with_extension("db-wal").exists() => begin(&options.immutable(true)).await,
        begun => begun,
    }
    .context("world.db cannot be read")?;
    match Some(version).cmp(&courtyard_migrations::MIGRATOR.iter().map(|migration| migration.version).max()) {
        Ordering::Less => bail!("world.db is from an older version of Courtyard; start the server on it once"),
        Ordering::Greater => bail!("world.db is from a newer version of Courtyard; update this one"),
        Ordering::Equal => Ok(database),
    }
}

/// The first read fixes the moment that all later ones see.
async fn begin(options: &SqliteConnectOptions) -> sqlx::Result<(SqliteConnection, i64)> {
    let mut database = options.connect().await?;
    sqlx::raw_sql("BEGIN").execute(&mut database).await?;
    let version = sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations");
    let version = version.fetch_one(&mut database).await?;
    Ok((database, version))
}
