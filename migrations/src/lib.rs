//! The SQL that makes and upgrades a world's database. Add files to `sql/`; never edit a released one.
//!
//! This crate is a part of the server's insides, and all of it may change in any release.

#![doc(hidden)]

/// The embedded SQL migrations, which bring a world's database up to the schema that this version of the server needs.
pub static MIGRATOR: sqlx::migrate::Migrator = sqlx::migrate!("./sql");
