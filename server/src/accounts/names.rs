//! The rules for the names of accounts.

use courtyard_protocol::{clean_name, name_key};
use sqlx::SqliteConnection;

use crate::Settings;
use crate::denial::{Denial, Refusal};
use crate::store::accounts::{self, likeness};

/// Returns a typed name in its normal form, or fails if it is not a valid name.
pub(crate) fn validate_name(name: &str) -> Result<String, Denial> {
    clean_name(name).map_err(|error| Refusal::BadName(error.to_string()).into())
}

/// Fails if a new account's name is reserved, or looks like another account's or a host's. Hosts' own names are exempt.
pub(crate) async fn check_distinct(
    database: &mut SqliteConnection,
    settings: &Settings,
    name: &str,
) -> Result<(), Denial> {
    if settings.names_as_host(name) {
        return Ok(());
    } else if name_key(name) == "all" {
        return Err(Refusal::ReservedName(name.into()).into());
    }
    let host = settings.hosts.iter().find(|host| likeness(host) == likeness(name)).cloned();
    match accounts::look_alike(database, name).await?.or(host) {
        Some(other) => Err(Refusal::LookAlike { name: name.into(), other }.into()),
        None => Ok(()),
    }
}

/// Fails if a new account's name looks like that of one of the institutions' scripted staff.
pub(super) fn check_not_staff(staff: &[String], name: &str) -> Result<(), Denial> {
    match staff.iter().find(|script| likeness(script) == likeness(name) || name_key(script) == name_key(name)) {
        Some(script) => Err(Refusal::NameIsStaffs(script.clone()).into()),
        None => Ok(()),
    }
}
