//! The shutdown checkpoint: transient state, such as agents' plans, their games and the butterfly, saved at a clean stop.
//!
//! Everything that lasts is also saved through [`crate::Changes`]. So the layout may change with each version, and a
//! world that cannot use a checkpoint starts as it would after a crash.

use courtyard_arena::Arena;
use courtyard_institution::{Books, Society};
use courtyard_protocol::Id;
use serde::{Deserialize, Serialize};

use crate::creatures::butterfly::Butterfly;
use crate::games::Games;
use crate::institutions::Institutions;
use crate::roster::Roster;
use crate::world::person::Person;
use crate::{Garden, SavedWorld, World};

/// The checkpoint's contents. It is generic so that it can be written from references and read into values.
#[derive(Serialize, Deserialize)]
struct ShutdownCheckpoint<People, Arenas, Flier> {
    society: courtyard_institution::internal::TransientState,
    people: People,
    arenas: Arenas,
    butterfly: Flier,
    next_treat_id: Id,
}

type Read = ShutdownCheckpoint<Roster<Person>, Vec<Arena>, Butterfly>;

impl World {
    /// Encodes the transient state. Call it once everybody has left, and store it only if the last changes were committed.
    pub fn shutdown_checkpoint(&self) -> Vec<u8> {
        let mut bytes = cbor(&ShutdownCheckpoint {
            society: self.institutions.books().transient_state(),
            people: &self.people,
            arenas: self.games.arenas(),
            butterfly: &self.butterfly,
            next_treat_id: self.next_treat_id,
        });
        bytes.extend(seal(&self.garden, self.state, &bytes));
        bytes
    }

    /// Builds a world that goes on as if there had been no stop. None if the checkpoint is damaged, or the version, the
    /// garden, the rules, the seed or the books have changed since.
    pub fn resume_exactly(garden: Garden, saved: SavedWorld, books: Books, checkpoint: &[u8]) -> Option<Self> {
        let (bytes, _) = checkpoint.split_last_chunk().filter(|(bytes, it)| **it == seal(&garden, saved, bytes))?;
        let Read { society, people, arenas, butterfly, next_treat_id } = ciborium::from_reader(bytes).ok()?;
        let society = Society::resume_exactly(garden.institutions().to_vec(), books, society)?;
        let institutions = Institutions::of(&garden, society);
        let games = Games::of(arenas, saved.tick);
        Some(Self { people, butterfly, next_treat_id, ..Self::of(garden, saved, institutions, games) })
    }
}

/// The CRC-32 of a checkpoint and of all that it depends on, so that it fits only the world that wrote it.
fn seal(garden: &Garden, saved: SavedWorld, checkpoint: &[u8]) -> [u8; 4] {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&cbor(&(env!("CARGO_PKG_VERSION"), garden.map(), saved.seed, saved.tick)));
    sum.update(checkpoint);
    sum.finalize().to_le_bytes()
}

fn cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).expect("plain data can be written to memory");
    bytes
}
