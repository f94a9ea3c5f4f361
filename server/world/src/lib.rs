//! A Courtyard world: space, bodies and perception, wired to the brains, the institutions, the games and the agents.
//!
//! A [`World`] has no clock, socket or disk. Submit intents, call [`World::tick`], then take each
//! person's frame and the changes to save. The same seed and the same intents give the same run.
//!
//! This crate is a part of the server's insides, and all of it may change in any release.

#![doc(hidden)]

mod agent;
mod allowance;
mod attention;
mod ball;
mod building;
mod butterfly;
mod checksum;
mod crosstalk;
mod dog;
mod dog_file;
mod doorkeeper;
mod games;
mod garden;
mod hand;
mod imports;
mod institutions;
mod intents;
mod interlude;
mod json_file;
mod moderation;
mod navigation;
mod neighbours;
mod ownership;
mod pack;
mod person;
mod presence;
mod questions;
mod reach;
mod rig;
mod roster;
mod saved;
mod saving;
mod sight;
mod steering;
mod text;
mod threads;
mod training;
mod treat;
mod voice;
mod walking;
mod whereabouts;
mod world;

pub use courtyard_arena::Take;
pub use courtyard_brain::memory;
pub use garden::{Garden, GardenError};
pub use imports::{Import, Upload};
pub use institutions::{PasswordCheck, senses};
pub use presence::{Arrival, JoinError};
pub use rig::puppy_rig;
pub use saved::{Agenda, Changes, SavedAgent, SavedAvatar, SavedDog, SavedOrder, SavedPerson, SavedReport, SavedWorld};
pub use text::decode as decode_text;
pub use world::World;
