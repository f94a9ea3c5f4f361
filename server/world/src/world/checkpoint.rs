//! The shutdown checkpoint: transient state, such as agents' plans, their games and the butterfly, saved at a clean stop.
//!
//! Everything that lasts is also saved through [`crate::Changes`]. So the layout may change with each version, and a
//! world that cannot use a checkpoint starts as it would after a crash.

use courtyard_institution::internal::TransientState;
use serde::{Deserialize, Serialize};

use crate::agents::Agents;
use crate::avatars::Avatars;
use crate::creatures::{Butterfly, Dogs};
use crate::games::Games;
use crate::institutions::Members;
use crate::people::People;
use crate::saved::SavedWorld;
use crate::space::garden::Garden;

/// A checkpoint that has been read. Everybody in it is away, so it has nothing that needs a connection.
#[derive(Deserialize)]
pub(super) struct ShutdownCheckpoint {
    pub society: TransientState,
    pub members: Members,
    pub people: People,
    pub avatars: Avatars,
    pub dogs: Dogs,
    pub butterfly: Butterfly,
    pub games: Games,
    pub agents: Agents,
}

/// The fields of a [`ShutdownCheckpoint`], borrowed from a world in order to be written.
#[derive(Serialize)]
pub(super) struct Borrowed<'a> {
    pub society: TransientState,
    pub members: &'a Members,
    pub people: &'a People,
    pub avatars: &'a Avatars,
    pub dogs: &'a Dogs,
    pub butterfly: &'a Butterfly,
    pub games: &'a Games,
    pub agents: &'a Agents,
}

/// Returns the checkpoint as CBOR, followed by its checksum.
pub(super) fn encode(checkpoint: &Borrowed, garden: &Garden, saved: SavedWorld) -> Vec<u8> {
    let mut bytes = cbor(checkpoint);
    bytes.extend(checksum(&bytes, garden, saved));
    bytes
}

/// Reads a checkpoint. Returns None if it is damaged, or was not written by this version of this world at this tick.
pub(super) fn decode(bytes: &[u8], garden: &Garden, saved: SavedWorld) -> Option<ShutdownCheckpoint> {
    let (body, sum) = bytes.split_last_chunk()?;
    if *sum != checksum(body, garden, saved) {
        return None;
    }
    ciborium::from_reader(body).ok()
}

/// Returns the CRC-32 of a checkpoint and of all that it depends on, so that it fits only the world that wrote it.
fn checksum(body: &[u8], garden: &Garden, saved: SavedWorld) -> [u8; 4] {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&cbor(&(env!("CARGO_PKG_VERSION"), garden.map(), saved.seed, saved.tick)));
    sum.update(body);
    sum.finalize().to_le_bytes()
}

fn cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).expect("plain data can be written to memory");
    bytes
}
