//! What a person's agent needs from the rules: goals, the ways to reach them, and errands. Nothing here changes the
//! books.

mod errands;
mod formalities;
mod goals;
mod reachability;

pub use errands::Tally;
pub use goals::{Goal, GoalForm};
pub use reachability::{Opening, ReachabilityGraph};

use serde::{Deserialize, Serialize};

use super::{Passage, Record, Society, Visit};
use crate::Rules;
use crate::movement::Direction;

/// One action of a person in an institution: passing a door, which sends two messages, or saying one message.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Deed {
    pub institution: String,
    /// The role that the person has before the deed.
    pub role: String,
    /// The messages that the deed sends. For a door these are the full texts of two, such as `EnterScene(Meeting)`. For
    /// a spoken message there is just its name.
    pub messages: Vec<String>,
    /// The place that the deed starts in: the near side of the door, or the room in which the message is said. `None`
    /// is the garden.
    pub from: Option<String>,
    /// The place that the deed ends in: the far side of the door, or the room in which the message is said. `None` is
    /// the garden.
    pub to: Option<String>,
}

impl Rules {
    /// Returns the places that are one door away from `from`. `None` is the garden.
    fn neighbours<'a>(&'a self, from: Option<&'a str>) -> impl Iterator<Item = Option<&'a str>> {
        let names = self.scenes.iter().map(|it| &it.name).chain(self.transitions.iter().map(|it| &it.name));
        names.map(|name| Some(name.as_str())).chain([None]).filter(move |to| self.has_door(from, *to))
    }

    fn passing(&self, role: &str, from: Option<&str>, to: Option<&str>) -> Deed {
        let [first, second] = Direction::through_door(from, to);
        let messages = vec![self.movement(first, from), self.movement(second, to)];
        Deed {
            institution: self.name.clone(),
            role: role.into(),
            messages,
            from: from.map(String::from),
            to: to.map(String::from),
        }
    }
}

impl Visit {
    /// Returns the deed of saying a message in this visit's place and role.
    #[doc(hidden)]
    pub fn saying(&self, message: &str) -> Deed {
        let institution = self.institution.clone();
        let role = self.role.clone();
        let room = Some(self.place.clone());
        Deed { institution, role, messages: vec![message.into()], from: room.clone(), to: room }
    }
}

impl Society {
    /// Returns all that a person could do now: pass each open door beside them, or say each message that is offered.
    #[doc(hidden)]
    pub fn deeds(&self, person: &str) -> Vec<Deed> {
        let visit = self.visit(person);
        let from = visit.map(|visit| visit.place.as_str());
        let mut deeds = Vec::new();
        for rules in self.institutions.iter().filter(|rules| visit.is_none_or(|it| it.institution == rules.name)) {
            let role = self.visit_to(rules, person).role;
            let open = rules.neighbours(from).filter(|to| self.door(person, &rules.name, from, *to) == Passage::Open);
            deeds.extend(open.map(|to| rules.passing(&role, from, to)));
        }
        deeds.extend(self.sayables(person).iter().filter_map(|it| Some(visit?.saying(&it.message))));
        deeds
    }

    /// Returns the audit records that [`Society::take_changes`] has yet to hand over.
    #[doc(hidden)]
    pub fn new_records(&self) -> &[Record] {
        &self.unsaved.records
    }
}
