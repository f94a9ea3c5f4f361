//! Each game is one file of rules.

pub(crate) mod crowd;
pub(crate) mod flag;
mod predator;
pub(crate) mod pyramid;
mod submarine;

use serde::{Deserialize, Serialize};

use crate::arena::{PAUSE_TICKS, SECOND};
use crate::rules::{About, Rules};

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

    pub(crate) fn rules(self) -> &'static dyn Rules {
        match self {
            Self::Submarine => &submarine::Submarine,
            Self::PredatorPrey => &predator::PredatorPrey,
            Self::Crowd => &crowd::Crowd,
            Self::CaptureTheFlag => &flag::CaptureTheFlag,
            Self::Pyramid => &pyramid::Pyramid,
        }
    }

    pub(crate) fn about(self) -> &'static About {
        self.rules().about()
    }

    pub fn name(self) -> &'static str {
        self.about().name
    }

    /// The most that one round takes, with the pause before it.
    pub fn round_ticks(self) -> u32 {
        self.about().round_seconds * SECOND + PAUSE_TICKS
    }

    /// As people type it.
    pub fn named(typed: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|game| game.arena().is_called(typed))
    }

    /// Its arena, at the origin.
    pub fn arena(self) -> courtyard_protocol::Arena {
        let About { name, text, surface, radius, sides, .. } = *self.about();
        let sides = sides.iter().map(|side| side.name.into()).collect();
        let name = name.into();
        let about = text.into();
        let surface = surface.into();
        courtyard_protocol::Arena { name, about, sides, radius, surface, ..Default::default() }
    }

    /// The side that somebody typed, or what to type instead.
    pub fn side(self, typed: &str) -> Result<u8, String> {
        let names = Vec::from_iter(self.about().sides.iter().map(|side| side.name));
        let side = names.iter().position(|name| name.eq_ignore_ascii_case(typed.trim()));
        side.map(|side| side as u8).ok_or_else(|| format!("in {} you can be: {}", self.name(), names.join(" or ")))
    }

    /// The side under which its takes are kept.
    pub fn part(self, side: u8) -> u8 {
        if self.about().has_like_sides { 0 } else { side }
    }

    /// Each that needs takes of its own, with its name. That is empty if there is only one.
    pub fn parts(self) -> Vec<(u8, &'static str)> {
        let About { sides, has_like_sides, .. } = *self.about();
        if has_like_sides { vec![(0, "")] } else { (0..).zip(sides.iter().map(|side| side.name)).collect() }
    }
}
