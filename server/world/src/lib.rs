//! A Courtyard world: space, bodies and perception, wired to the brains, the institutions, the games and the agents.
//!
//! A [`World`] has no clock, socket or disk. Submit intents, call [`World::tick`], then take each
//! person's frame and the changes to save. The same seed and the same intents give the same run.
//!
//! This crate is a part of the server's insides, and all of it may change in any release.

#![doc(hidden)]

mod agents;
mod avatars;
mod clients;
mod creatures;
mod files;
mod games;
mod institutions;
mod replication;
mod roster;
mod saved;
mod space;
mod threads;
mod training;
mod world;

pub use clients::imports::{Import, Upload};
pub use courtyard_arena::Take;
pub use courtyard_brain::memory;
pub use creatures::rig::puppy_rig;
pub use files::text::decode as decode_text;
pub use institutions::{PasswordCheck, senses};
pub use saved::{Agenda, Changes, SavedAgent, SavedAvatar, SavedDog, SavedOrder, SavedPerson, SavedReport, SavedWorld};
pub use space::garden::{Garden, GardenError};
pub use world::World;
pub use world::presence::{Arrival, JoinError};
