//! Storage for the institutions' books, which are their running state: scenes, visits, credit, goods and obligations.
//! Each map in `Books` has a table of its own.

mod load;
mod save;

use anyhow::bail;
use courtyard_institution::Party;

pub(super) use load::load;
pub(super) use save::save;

/// Returns the two columns that store a holder of credit or goods: its kind and its name.
pub(super) fn party_columns(party: &Party) -> (&'static str, &str) {
    match party {
        Party::Person(name) => ("person", name),
        Party::House(name) => ("house", name),
        Party::World => ("world", ""),
    }
}

/// Rebuilds a holder of credit or goods from its two columns. This is the inverse of [`party_columns`].
pub(crate) fn party(kind: &str, name: String) -> anyhow::Result<Party> {
    Ok(match kind {
        "person" => Party::Person(name),
        "house" => Party::House(name),
        "world" if name.is_empty() => Party::World,
        _ => bail!("there is no such holder"),
    })
}
