//! What a person's agent needs of the rules: goals, the ways to them, and errands. Nothing here changes the books.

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

/// One thing that a person does in an institution: passing a door, which sends two messages, or saying one.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Deed {
    pub institution: String,
    /// The role in which it is begun.
    pub role: String,
    /// A door's are whole, such as `EnterScene(Meeting)`. One that is said is only its name.
    pub messages: Vec<String>,
    /// The places on the two sides of the door, or twice the room. The garden is None.
    pub from: Option<String>,
    pub to: Option<String>,
}

impl Rules {
    /// The places that a door leads to from one.
    fn beside<'a>(&'a self, from: Option<&'a str>) -> impl Iterator<Item = Option<&'a str>> {
        let names = self.scenes.iter().map(|it| &it.name).chain(self.transitions.iter().map(|it| &it.name));
        names.map(|name| Some(name.as_str())).chain([None]).filter(move |to| self.leads(from, *to))
    }

    fn passing(&self, role: &str, from: Option<&str>, to: Option<&str>) -> Deed {
        let messages = vec![
            self.movement(from.map_or("Enter", |_| "Exit"), from),
            self.movement(to.map_or("Exit", |_| "Enter"), to),
        ];
        let [from, to] = [from, to].map(|place| place.map(String::from));
        Deed { institution: self.name.clone(), role: role.into(), messages, from, to }
    }
}

impl Visit {
    /// The deed of saying a message here.
    #[doc(hidden)]
    pub fn saying(&self, message: &str) -> Deed {
        let institution = self.institution.clone();
        let role = self.role.clone();
        let room = Some(self.place.clone());
        Deed { institution, role, messages: vec![message.into()], from: room.clone(), to: room }
    }
}

impl Society {
    /// All that a person could do now: the doors beside them that are open, and what they may say.
    #[doc(hidden)]
    pub fn deeds(&self, person: &str) -> Vec<Deed> {
        let visit = self.visit(person);
        let from = visit.map(|visit| visit.place.as_str());
        let mut deeds = Vec::new();
        for rules in self.institutions.iter().filter(|rules| visit.is_none_or(|it| it.institution == rules.name)) {
            let role = self.visit_to(rules, person).role;
            let open = rules.beside(from).filter(|to| self.door(person, &rules.name, from, *to) == Passage::Open);
            deeds.extend(open.map(|to| rules.passing(&role, from, to)));
        }
        deeds.extend(self.sayables(person).iter().filter_map(|it| Some(visit?.saying(&it.message))));
        deeds
    }

    /// The records that [`Society::take_changes`] has yet to hand over.
    #[doc(hidden)]
    pub fn new_records(&self) -> &[Record] {
        &self.unsaved.records
    }
}
