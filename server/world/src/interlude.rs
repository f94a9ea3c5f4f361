//! What is in mid-air when a world stops cleanly: agents in their stride, their games, and the butterfly.
//!
//! Everything that lasts is saved by [`crate::Changes`] as well. So the layout may change with each version, and a
//! world that cannot use an interlude starts as it would after a crash.

use courtyard_arena::Arena;
use courtyard_institution::{Books, Society};
use courtyard_protocol::Id;
use serde::{Deserialize, Serialize};

use crate::butterfly::Butterfly;
use crate::games::Games;
use crate::institutions::Institutions;
use crate::person::Person;
use crate::roster::Roster;
use crate::{Garden, SavedWorld, World};

/// It is written from references, and read into values.
#[derive(Serialize, Deserialize)]
struct Interlude<People, Arenas, Flier> {
    society: courtyard_institution::internal::Interlude,
    people: People,
    arenas: Arenas,
    butterfly: Flier,
    next_treat_id: Id,
}

type Read = Interlude<Roster<Person>, Vec<Arena>, Butterfly>;

impl World {
    /// Call it once everybody has left, and store it only if the last changes were committed.
    pub fn interlude(&self) -> Vec<u8> {
        let mut bytes = cbor(&Interlude {
            society: self.institutions.books().interlude(),
            people: &self.people,
            arenas: self.games.arenas(),
            butterfly: &self.butterfly,
            next_treat_id: self.next_treat_id,
        });
        bytes.extend(seal(&self.garden, self.state, &bytes));
        bytes
    }

    /// Goes on as if there had been no stop. None if the interlude is damaged, or the version, the garden, the rules,
    /// the seed or the books have changed since.
    pub fn go_on(garden: Garden, saved: SavedWorld, books: Books, interlude: &[u8]) -> Option<Self> {
        let (bytes, _) = interlude.split_last_chunk().filter(|(bytes, it)| **it == seal(&garden, saved, bytes))?;
        let Read { society, people, arenas, butterfly, next_treat_id } = ciborium::from_reader(bytes).ok()?;
        let society = Society::go_on(garden.institutions().to_vec(), books, society)?;
        let institutions = Institutions::of(&garden, society);
        let games = Games::of(arenas, saved.tick);
        Some(Self { people, butterfly, next_treat_id, ..Self::of(garden, saved, institutions, games) })
    }
}

fn seal(garden: &Garden, saved: SavedWorld, interlude: &[u8]) -> [u8; 4] {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&cbor(&(env!("CARGO_PKG_VERSION"), garden.map(), saved.seed, saved.tick)));
    sum.update(interlude);
    sum.finalize().to_le_bytes()
}

fn cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).expect("plain data can be written to memory");
    bytes
}
