//! The vocabulary in which the world tells institutions about dogs. Rule files are checked against it.

use courtyard_institution::Senses;

/// The facts that a rule can ask about a visitor's dog: its name, what it is doing, and its posture.
pub(crate) const DOG_FACTS: [&str; 3] = ["dog", "doing", "posture"];
/// The report that the world sends when a visitor's dog begins a trick.
pub(crate) const PERFORMED: &str = "Performed";
/// The report that follows [`PERFORMED`] if the trick answers a cue that was given in the scene's current state.
pub(crate) const ANSWERED: &str = "Answered";

/// Returns the facts and reports that a rule file can use in a Courtyard world.
pub fn senses() -> Senses {
    let mut senses = Senses::default();
    senses.facts = DOG_FACTS.map(String::from).into();
    senses.reports = [PERFORMED, ANSWERED].map(|report| (report.into(), vec!["trick".into()])).into();
    senses
}
