//! What the world tells the institutions that stand in it.

use courtyard_institution::Senses;

const FACTS: [&str; 3] = ["dog", "doing", "posture"];
const PERFORMED: &str = "Performed";

/// The facts and reports that a rule file can use in a Courtyard world.
pub fn senses() -> Senses {
    let mut senses = Senses::default();
    senses.facts = FACTS.map(String::from).into();
    senses.reports = vec![(PERFORMED.into(), vec!["trick".into()])];
    senses
}
