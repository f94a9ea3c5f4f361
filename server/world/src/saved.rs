//! The state that is saved to the store and read back from it.

use std::collections::BTreeMap;

use courtyard_arena::Take;
use courtyard_brain::memory::Memory;
use courtyard_imitation::{Recording, Revisions};
use courtyard_institution::internal::Tally;
use courtyard_protocol::{AVATARS, Id};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// The saved state of the world as a whole: its seed, its clock and the id that the next dog gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SavedWorld {
    pub seed: u64,
    pub tick: u64,
    pub next_dog_id: Id,
}

impl SavedWorld {
    /// Returns the state of a world in which nothing has happened yet.
    pub fn new(seed: u64) -> Self {
        Self { seed, tick: 0, next_dog_id: 1 }
    }
}

/// Everything that is saved of one person, as they bring it when they join. The default is a newcomer's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedPerson {
    pub avatar: Option<SavedAvatar>,
    pub dogs: Vec<(Id, SavedDog, Memory)>,
    pub agent: SavedAgent,
    /// The person's recorded demonstrations of the games, by take number.
    pub takes: BTreeMap<u32, Take>,
    pub is_host: bool,
    /// Whether the person's account has a password. Somebody whose own window started the world has none.
    pub has_password: bool,
    pub is_muted: bool,
    /// The name of each of the person's dogs that could not be read, and why.
    pub damaged_dogs: Vec<(String, String)>,
    /// Notices to show the person when they join.
    pub notices: Vec<String>,
}

/// A person's avatar as it is saved: where it stands, how it looks, and the dog that they address.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedAvatar {
    pub position: Vec2,
    pub heading: f32,
    pub dog: Option<Id>,
    /// The avatar's look, which is one of [`courtyard_protocol::AVATARS`].
    #[serde(deserialize_with = "avatar_name")]
    pub wears: AvatarName,
}

/// The name of an avatar's look. It is an alias so that serde does not try to borrow it from the input.
pub(crate) type AvatarName = &'static str;

impl SavedAvatar {
    /// Returns the entry of [`courtyard_protocol::AVATARS`] with this name, or a newcomer's look if there is none.
    pub fn called(name: &str) -> &'static str {
        AVATARS.into_iter().find(|known| *known == name).unwrap_or(AVATARS[0])
    }
}

pub(crate) fn avatar_name<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<AvatarName, D::Error> {
    String::deserialize(deserializer).map(|name| SavedAvatar::called(&name))
}

/// A dog's saved row. What it has learned is saved apart from this, as a [`Memory`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedDog {
    pub owner: Id,
    pub name: String,
    pub coat: u8,
    pub position: Vec2,
    pub heading: f32,
    /// The names of the people besides its owner who may train the dog, sorted.
    pub trainers: Vec<String>,
}

/// A person's agent as it is saved: its learning graph and its orders.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedAgent {
    pub graph: courtyard_imitation::Memory,
    pub agenda: Agenda,
}

/// An agent's open orders, and its reports on those that have ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Agenda {
    /// Whether the agent has been told to stop learning.
    pub is_paused: bool,
    /// The number that was given to the latest order.
    pub last_number: u32,
    /// The unfinished recording of the walk that the person was on when they left.
    pub leg: Option<Recording>,
    /// The agent's orders that have not ended yet, oldest first.
    pub orders: Vec<SavedOrder>,
    /// The agent's reports on orders that have ended, oldest first.
    pub reports: Vec<SavedReport>,
}

/// An open order to an agent, and its progress.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedOrder {
    pub number: u32,
    /// The order as it could be typed again, with any password left out.
    pub text: String,
    /// The tick at which the order fails. An order that has yet to begin may have none.
    pub expires: Option<u64>,
    /// Whether the institution has accepted the order's goal.
    pub is_achieved: bool,
    pub tally: Tally,
}

/// An agent's report on an order that has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedReport {
    pub number: u32,
    pub order: String,
    /// Why the order failed, or None if it was done.
    pub failure: Option<String>,
    pub lines: Vec<String>,
    /// Whether the report has been sent to the person.
    pub is_told: bool,
}

/// The changes that are waiting to be saved: the latest state of each thing that has changed, by id.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    pub world: Option<SavedWorld>,
    pub avatars: BTreeMap<Id, SavedAvatar>,
    pub dogs: BTreeMap<Id, SavedDog>,
    pub memories: BTreeMap<Id, Memory>,
    pub graphs: BTreeMap<Id, Revisions>,
    /// Changed takes, by person and take number. None stands for a take that has been deleted.
    pub takes: BTreeMap<(Id, u32), Option<Take>>,
    /// The changed orders and reports of agents, by person. They must be committed together with `institutions`, or a
    /// crash could repeat a purchase.
    pub agendas: BTreeMap<Id, Agenda>,
    /// The notices that wait for people who are away, by name. Each list replaces the one that was saved.
    pub missed: BTreeMap<String, Vec<String>>,
    /// New audit records, and the changes to the books. Nobody is shown them until [`crate::World::committed`] says
    /// that they are safe.
    pub institutions: courtyard_institution::Changes,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.world.is_none()
            && self.avatars.is_empty()
            && self.dogs.is_empty()
            && self.memories.is_empty()
            && self.graphs.is_empty()
            && self.takes.is_empty()
            && self.agendas.is_empty()
            && self.missed.is_empty()
            && self.institutions.is_empty()
    }

    /// Merges later changes into these, so that one commit saves both.
    pub fn absorb(&mut self, later: Self) {
        self.world = later.world.or(self.world);
        self.avatars.extend(later.avatars);
        self.dogs.extend(later.dogs);
        self.memories.extend(later.memories);
        for (id, revisions) in later.graphs {
            self.graphs.entry(id).or_default().absorb(revisions);
        }
        self.takes.extend(later.takes);
        self.agendas.extend(later.agendas);
        self.missed.extend(later.missed);
        self.institutions.absorb(later.institutions);
    }
}
