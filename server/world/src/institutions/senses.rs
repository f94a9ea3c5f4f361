//! What the world tells the institutions that stand in it.

use courtyard_institution::Senses;
use courtyard_institution::internal::Cost;

use crate::World;

const FACTS: [&str; 3] = ["dog", "doing", "posture"];
const PERFORMED: &str = "Performed";

/// The facts and reports that a rule file can use in a Courtyard world.
pub fn senses() -> Senses {
    let mut senses = Senses::default();
    senses.facts = FACTS.map(String::from).into();
    senses.reports = vec![(PERFORMED.into(), vec!["trick".into()])];
    senses
}

impl World {
    /// Tells of the dog that each visitor addresses. What it does counts only in their room, while it attends to them.
    pub(super) fn report_dogs(&mut self) {
        let mut visitors: Vec<_> = self.people.iter().filter(|(_, person)| person.place != 0).collect();
        visitors.sort_by_key(|(_, person)| &person.name);
        let mut tricks = Vec::new();
        for (&id, person) in visitors {
            let dog = person.avatar.dog.and_then(|dog| self.dogs.get(&dog));
            let is_here = |position| self.garden.map().is_within(person.place, position);
            let working = dog.filter(|dog| dog.attention.trainer == id && is_here(dog.legs.position));
            let values = [
                dog.map(|dog| dog.name.as_str()),
                working.map(|dog| &*dog.legs.doing),
                working.and_then(|dog| crate::puppy_rig().posture(dog.legs.stance())),
            ];
            for (fact, value) in FACTS.into_iter().zip(values) {
                self.institutions.live.observe(&person.name, fact, value.unwrap_or_default());
            }
            if let Some(trick) = working.and_then(|dog| dog.trick_begun(self.state.tick)) {
                tricks.push((&person.name, trick));
            }
        }
        for (person, trick) in &tricks {
            Cost::of_one_in(tricks.len(), || self.institutions.live.report(PERFORMED, person, &[trick]));
        }
    }
}
