//! Five games, and the arena in which people and agents play them together.
//!
//! An [`Arena`] has no clock: seat players, pass on their controls, and tick it. A recorded demonstration is a
//! [`Take`], and takes make the [`Repertoire`] from which an agent plays. The *house* is the arena itself, which
//! provides opponents, helpers and passers-by. `games/mod.rs` says how to add a game. For a game in another program,
//! use `courtyard-imitation` alone.
//!
//! This crate is internal to the server, and all of it may change in any release.

#![doc(hidden)]

mod actions;
mod arena;
mod errors;
mod events;
mod field;
mod forward_model;
mod games;
mod house;
mod pedestrians;
mod perception;
mod pilot;
mod presentation;
mod recorder;
mod repertoire;
mod rules;
mod script;
mod seat;
pub mod serde_rng;
mod stride_histogram;
mod take;
#[cfg(test)]
mod tests;
pub mod trial;

pub use arena::Arena;
pub use errors::{ArenaFull, TakeError, UnknownSide, UseError};
pub use events::{ArenaEvent, RoundSummary};
pub use games::Game;
pub use pedestrians::read_tracks;
pub use presentation::Npc;
pub use repertoire::Repertoire;
pub use take::{Runs, Source, Take};

type Random = rand::rngs::ChaCha8Rng;
