//! Five games, and the one mechanism by which people and agents play them together.
//!
//! An [`Arena`] has no clock. Seat players, pass on their controls, and tick it. What a person records is a [`Take`], and
//! takes make the [`Repertoire`] from which an agent plays. To add a game to another program, use
//! `courtyard-imitation` alone.
//!
//! This crate is a part of the server's insides, and all of it may change in any release.

#![doc(hidden)]

mod actions;
mod arena;
pub mod dice;
mod eyes;
mod field;
mod forecast;
mod games;
mod habit;
mod house;
mod notes;
mod pedestrians;
mod pilot;
mod repertoire;
mod rules;
mod script;
mod seat;
mod showing;
mod take;
#[cfg(test)]
mod tests;
pub mod trial;

pub use arena::{Arena, News};
pub use games::Game;
pub use pedestrians::read_tracks;
pub use repertoire::Repertoire;
pub use showing::Extra;
pub use take::{Runs, Source, Take};

type Random = rand::rngs::ChaCha8Rng;
