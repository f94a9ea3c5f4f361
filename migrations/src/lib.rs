//! The SQL that makes and upgrades a world's database. Add files to `sql/`; never edit a released one.

/// Brings a database up to this version.
pub static MIGRATOR: sqlx::migrate::Migrator = sqlx::migrate!("./sql");
