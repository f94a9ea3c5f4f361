//! What outlives a process.

use std::collections::BTreeMap;

use courtyard_arena::Take;
use courtyard_brain::memory::{Memory, Temperament};
use courtyard_imitation::{Recording, Revisions};
use courtyard_institution::internal::Tally;
use courtyard_protocol::{AVATARS, COATS, Id};
use glam::Vec2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SavedWorld {
    pub seed: u64,
    pub tick: u64,
    pub next_dog_id: Id,
}

impl SavedWorld {
    /// A world in which nothing has happened yet.
    pub fn new(seed: u64) -> Self {
        Self { seed, tick: 0, next_dog_id: 1 }
    }

    /// The next puppy's. Both go round in turn, so that dogs that are adopted together differ.
    /// A world's first is steady, which suits a first lesson.
    pub(crate) fn next_coat_and_temperament(self) -> (u8, Temperament) {
        let coat = self.seed.wrapping_add(self.next_dog_id) % u64::from(COATS);
        let turn = self.next_dog_id.wrapping_sub(1) % Temperament::ALL.len() as u64;
        (coat as u8, Temperament::ALL[turn as usize])
    }

    /// A creature's own generator. The tick is part of its seed, or every visit would go alike.
    pub(crate) fn generator(self, creature: Id) -> ChaCha8Rng {
        let mut seed = [0; 32];
        for (part, number) in seed.chunks_mut(8).zip([self.seed, creature, self.tick]) {
            part.copy_from_slice(&number.to_le_bytes());
        }
        ChaCha8Rng::from_seed(seed)
    }
}

/// All that a person brings when they join. The default is a newcomer's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedPerson {
    pub avatar: Option<SavedAvatar>,
    pub dogs: Vec<(Id, SavedDog, Memory)>,
    pub agent: SavedAgent,
    /// By number.
    pub takes: BTreeMap<u32, Take>,
    pub is_host: bool,
    /// The owner of a window's own world has none.
    pub has_password: bool,
    pub is_muted: bool,
    /// The name of each dog that could not be read, and why.
    pub damaged_dogs: Vec<(String, String)>,
    /// What they are told as they come in.
    pub notices: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedAvatar {
    pub position: Vec2,
    pub heading: f32,
    pub dog: Option<Id>,
    /// One of [`courtyard_protocol::AVATARS`].
    #[serde(deserialize_with = "avatar")]
    pub wears: AvatarName,
}

/// An alias keeps serde from borrowing it.
type AvatarName = &'static str;

impl SavedAvatar {
    /// The avatar of this name, or else a newcomer's.
    pub fn called(name: &str) -> &'static str {
        AVATARS.into_iter().find(|known| *known == name).unwrap_or(AVATARS[0])
    }
}

fn avatar<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<AvatarName, D::Error> {
    String::deserialize(deserializer).map(|name| SavedAvatar::called(&name))
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedDog {
    pub owner: Id,
    pub name: String,
    pub coat: u8,
    pub position: Vec2,
    pub heading: f32,
    /// The names of the others who may train it, in order.
    pub trainers: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedAgent {
    pub graph: courtyard_imitation::Memory,
    pub agenda: Agenda,
}

/// What an agent has been told to do, and has to tell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Agenda {
    /// Whether it has been told not to learn.
    pub is_paused: bool,
    /// Of the latest order.
    pub last_number: u32,
    /// The one that the person was on when they left.
    pub leg: Option<Recording>,
    /// Each oldest first.
    pub orders: Vec<SavedOrder>,
    pub reports: Vec<SavedReport>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedOrder {
    pub number: u32,
    /// It holds no password.
    pub text: String,
    /// The tick at which it fails. One that has yet to begin may have none.
    pub expires: Option<u64>,
    /// Whether the institution has accepted its goal.
    pub is_achieved: bool,
    pub tally: Tally,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedReport {
    pub number: u32,
    pub order: String,
    /// None if it was done.
    pub failure: Option<String>,
    pub lines: Vec<String>,
    pub is_told: bool,
}

/// The latest state of whatever has changed, by id.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    pub world: Option<SavedWorld>,
    pub avatars: BTreeMap<Id, SavedAvatar>,
    pub dogs: BTreeMap<Id, SavedDog>,
    pub memories: BTreeMap<Id, Memory>,
    pub graphs: BTreeMap<Id, Revisions>,
    /// By person and number. One that is None has been deleted.
    pub takes: BTreeMap<(Id, u32), Option<Take>>,
    /// They must be committed with the institutions' changes, or a crash could repeat a purchase.
    pub agendas: BTreeMap<Id, Agenda>,
    /// By name, all the notices that wait for somebody who is away.
    pub missed: BTreeMap<String, Vec<String>>,
    /// Nobody is shown these until [`crate::World::committed`] says that they are safe.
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

    /// Lays later changes over these.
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
