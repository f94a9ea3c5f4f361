//! The list of games. Each has a file in this folder that implements [`GameRules`].
//!
//! To add a game, write such a file, and add a variant at the end of [`Game`], to [`Game::ALL`] and to `Game::rules`.

pub(crate) mod crowd;
pub(crate) mod flag;
mod predator;
pub(crate) mod pyramid;
mod submarine;

use serde::{Deserialize, Serialize};

use crate::UnknownSide;
use crate::arena::{PAUSE_TICKS, SECOND};
use crate::rules::{GameRules, GameSpec};

/// One of the games that an arena can run. Keep the order: a variant's index sets its arena's random seed and the ids
/// of its non-player characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Game {
    Submarine,
    PredatorPrey,
    Crowd,
    CaptureTheFlag,
    Pyramid,
}

impl Game {
    pub const ALL: [Self; 5] = [Self::Submarine, Self::PredatorPrey, Self::Crowd, Self::CaptureTheFlag, Self::Pyramid];

    pub(crate) fn rules(self) -> &'static dyn GameRules {
        match self {
            Self::Submarine => &submarine::Submarine,
            Self::PredatorPrey => &predator::PredatorPrey,
            Self::Crowd => &crowd::Crowd,
            Self::CaptureTheFlag => &flag::CaptureTheFlag,
            Self::Pyramid => &pyramid::Pyramid,
        }
    }

    pub(crate) fn spec(self) -> &'static GameSpec {
        self.rules().spec()
    }

    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// Returns the maximum duration of one round, including the pause before it.
    pub fn round_ticks(self) -> u32 {
        self.spec().round_seconds * SECOND + PAUSE_TICKS
    }

    /// Finds a game by its name, as people type it.
    pub fn named(typed: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|game| game.arena().is_called(typed))
    }

    /// Returns the map's description of the game's arena, centred at the origin.
    pub fn arena(self) -> courtyard_protocol::Arena {
        let spec = self.spec();
        courtyard_protocol::Arena {
            name: spec.name.into(),
            about: spec.text.into(),
            sides: spec.sides.iter().map(|side| side.name.into()).collect(),
            radius: spec.radius,
            surface: spec.surface.to_string(),
            ..Default::default()
        }
    }

    pub(crate) fn side_names(self) -> Vec<&'static str> {
        self.spec().sides.iter().map(|side| side.name).collect()
    }

    /// Finds the index of a side by its name, as people type it.
    pub fn side(self, typed: &str) -> Result<u8, UnknownSide> {
        let side = self.spec().sides.iter().position(|side| side.name.eq_ignore_ascii_case(typed.trim()));
        side.map(|side| side as u8).ok_or(UnknownSide(self))
    }

    /// Returns the *part* that a side plays, under which its takes are stored. Sides that play alike share part 0.
    pub fn part(self, side: u8) -> u8 {
        if self.spec().is_symmetric { 0 } else { side }
    }

    /// Returns the index and name of each side that needs takes of its own. If all sides play alike, there is one
    /// entry, with an empty name.
    pub fn parts(self) -> Vec<(u8, &'static str)> {
        let GameSpec { sides, is_symmetric, .. } = *self.spec();
        if is_symmetric { vec![(0, "")] } else { (0..).zip(sides.iter().map(|side| side.name)).collect() }
    }
}
