//! Which names an account may have.

use courtyard_protocol::{clean_name, name_key};
use sqlx::SqliteConnection;

use crate::Settings;
use crate::denial::Denial;
use crate::store::accounts::{self, likeness};

pub(crate) fn usable(name: &str) -> Result<String, Denial> {
    clean_name(name).map_err(|error| format!("that name cannot be used: {error}").into())
}

/// For a new account, which nobody must be able to mistake for another. A host's name is the host's own choice.
pub(crate) async fn check_distinct(
    database: &mut SqliteConnection,
    settings: &Settings,
    name: &str,
) -> Result<(), Denial> {
    if settings.names_as_host(name) {
        return Ok(());
    } else if name_key(name) == "all" {
        return Err(format!("{name} stands for everybody in a host's commands; choose another name").into());
    }
    let host = settings.hosts.iter().find(|host| likeness(host) == likeness(name)).cloned();
    match accounts::look_alike(database, name).await?.or(host) {
        Some(other) => Err(format!("{name} looks too much like {other}; choose another name").into()),
        None => Ok(()),
    }
}

/// For a new account, which must not pass for one of the scripted staff.
pub(super) fn check_not_staff(staff: &[String], name: &str) -> Result<(), Denial> {
    match staff.iter().find(|script| likeness(script) == likeness(name) || name_key(script) == name_key(name)) {
        Some(script) => Err(format!("{script} is one of this world's staff; choose another name").into()),
        None => Ok(()),
    }
}
