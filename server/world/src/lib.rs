//! A Courtyard world: space, bodies and perception, wired to the brains, the institutions, the games and the agents.
//!
//! A [`World`] has no clock, socket or disk. Submit intents, call [`World::tick`], then take each
//! person's frame and the changes to save. The same seed and the same intents give the same run.
//!
//! Each folder is a subsystem that owns its state. The modules below are listed from the bottom layer up, and each
//! uses only those before it. Only `world` knows them all.
//!
//! This crate is a part of the server's insides, and all of it may change in any release.

#![doc(hidden)]

// Small types that any subsystem may use.
mod ids;
mod outbox;
mod people;
mod rate_limit;
mod refusal;
mod saved;
mod senses;
mod table;
mod threads;

mod files;

mod space;

mod context;

mod avatars;

mod creatures;

mod training;

mod institutions;

mod games;

mod agents;

mod clients;

mod replication;

mod world;

pub use clients::{Import, Upload};
pub use courtyard_arena::Take;
pub use courtyard_brain::memory;
pub use creatures::{Arrival, puppy_rig};
pub use files::text::decode as decode_text;
pub use institutions::PasswordCheck;
pub use saved::{Agenda, Changes, SavedAgent, SavedAvatar, SavedDog, SavedOrder, SavedPerson, SavedReport, SavedWorld};
pub use senses::senses;
pub use space::garden::{Garden, GardenError};
pub use world::{JoinError, World};
