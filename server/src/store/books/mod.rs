//! What running institutions remember: a table for each table of their books.

mod load;
mod save;

use anyhow::bail;
use courtyard_institution::Party;

pub(super) use load::load;
pub(super) use save::save;

/// A party as its two columns: a kind and a name.
pub(super) fn party_columns(party: &Party) -> (&'static str, &str) {
    match party {
        Party::Person(name) => ("person", name),
        Party::House(name) => ("house", name),
        Party::World => ("world", ""),
    }
}

pub(crate) fn party(kind: &str, name: String) -> anyhow::Result<Party> {
    Ok(match kind {
        "person" => Party::Person(name),
        "house" => Party::House(name),
        "world" if name.is_empty() => Party::World,
        _ => bail!("there is no such holder"),
    })
}
