//! Who is in the world: their names, whether they are connected, and the order in which they take turns.

use serde::{Deserialize, Serialize};

use crate::ids::PersonId;
use crate::table::Table;

/// Everybody whose avatar is in the world.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct People {
    table: Table<PersonId, Person>,
    /// The ids in order of name. People act in this order, so that who wins a race for a door or a bid does not depend
    /// on who signed in first.
    turn_order: Vec<PersonId>,
}

#[derive(Serialize, Deserialize)]
struct Person {
    name: String,
    /// Whether the person has disconnected, and left their avatar to their agent.
    is_away: bool,
}

impl People {
    /// Adds a person as connected, in place of any who had this id.
    pub fn add(&mut self, id: PersonId, name: &str) {
        self.remove(id);
        let turn = self.turn_order.partition_point(|&other| (self.name(other), other) < (name, id));
        self.turn_order.insert(turn, id);
        self.table.insert(id, Person { name: name.into(), is_away: false });
    }

    pub fn remove(&mut self, id: PersonId) {
        if self.table.remove(id).is_some() {
            self.turn_order.retain(|other| *other != id);
        }
    }

    pub fn mark_away(&mut self, id: PersonId) {
        self.table[id].is_away = true;
    }

    pub fn count(&self) -> usize {
        self.table.len()
    }

    pub fn contains(&self, id: PersonId) -> bool {
        self.table.contains(id)
    }

    pub fn name(&self, id: PersonId) -> &str {
        &self.table[id].name
    }

    pub fn is_away(&self, id: PersonId) -> bool {
        self.table[id].is_away
    }

    /// Returns everybody's id and name, in order of id.
    pub fn names(&self) -> impl Iterator<Item = (PersonId, &str)> {
        self.table.iter().map(|(id, person)| (id, person.name.as_str()))
    }

    /// Returns the people who are connected, in order of id.
    pub fn connected(&self) -> impl Iterator<Item = (PersonId, &str)> {
        self.table.iter().filter(|(_, person)| !person.is_away).map(|(id, person)| (id, person.name.as_str()))
    }

    /// Returns the people who have left their avatars to their agents, in order of id.
    pub fn away(&self) -> impl Iterator<Item = PersonId> {
        self.table.iter().filter(|(_, person)| person.is_away).map(|(id, _)| id)
    }

    /// Returns everybody's id, in order of name.
    pub fn turn_order(&self) -> &[PersonId] {
        &self.turn_order
    }
}
