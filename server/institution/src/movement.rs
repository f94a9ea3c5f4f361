//! The six built-in messages that are sent by walking through doors, such as `EnterScene`.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::name;

/// A built-in message that enters or leaves a place. Saved goals hold the names of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Movement {
    EnterInstitution,
    ExitInstitution,
    EnterScene,
    ExitScene,
    EnterTransition,
    ExitTransition,
}

/// Whether a [`Movement`] goes into its place or out of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    Enter,
    Exit,
}

/// The kind of place that a [`Movement`] enters or leaves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PlaceKind {
    Institution,
    Scene,
    Transition,
}

impl Movement {
    const ALL: [Self; 6] = [
        Self::EnterInstitution,
        Self::ExitInstitution,
        Self::EnterScene,
        Self::ExitScene,
        Self::EnterTransition,
        Self::ExitTransition,
    ];

    pub fn new(direction: Direction, kind: PlaceKind) -> Self {
        match (direction, kind) {
            (Direction::Enter, PlaceKind::Institution) => Self::EnterInstitution,
            (Direction::Exit, PlaceKind::Institution) => Self::ExitInstitution,
            (Direction::Enter, PlaceKind::Scene) => Self::EnterScene,
            (Direction::Exit, PlaceKind::Scene) => Self::ExitScene,
            (Direction::Enter, PlaceKind::Transition) => Self::EnterTransition,
            (Direction::Exit, PlaceKind::Transition) => Self::ExitTransition,
        }
    }

    /// Finds the built-in door message, such as `EnterScene`, whose name a person typed, in any case and with any
    /// spacing.
    pub fn named(typed: &str) -> Option<Self> {
        let name = name::find(typed, Self::names())?;
        Self::ALL.into_iter().find(|movement| movement.name() == name)
    }

    /// Returns the names of the built-in door messages, such as `EnterScene`. A rule file's own messages and errands
    /// may not have these names.
    pub fn names<'a>() -> impl Iterator<Item = &'a str> + Clone {
        Self::ALL.into_iter().map(|movement| -> &'a str { movement.name() })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::EnterInstitution => "EnterInstitution",
            Self::ExitInstitution => "ExitInstitution",
            Self::EnterScene => "EnterScene",
            Self::ExitScene => "ExitScene",
            Self::EnterTransition => "EnterTransition",
            Self::ExitTransition => "ExitTransition",
        }
    }

    pub fn direction(self) -> Direction {
        match self {
            Self::EnterInstitution | Self::EnterScene | Self::EnterTransition => Direction::Enter,
            Self::ExitInstitution | Self::ExitScene | Self::ExitTransition => Direction::Exit,
        }
    }

    pub fn place_kind(self) -> PlaceKind {
        match self {
            Self::EnterInstitution | Self::ExitInstitution => PlaceKind::Institution,
            Self::EnterScene | Self::ExitScene => PlaceKind::Scene,
            Self::EnterTransition | Self::ExitTransition => PlaceKind::Transition,
        }
    }
}

impl Display for Movement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl Direction {
    /// Returns the directions of the two messages that passing a door sends, normally `Exit` for `from` and `Enter` for
    /// `to`. A place of `None` is the garden, whose message is about the institution: `Enter` on leaving the garden,
    /// and `Exit` on reaching it.
    pub fn through_door(from: Option<&str>, to: Option<&str>) -> [Self; 2] {
        let first = if from.is_some() { Self::Exit } else { Self::Enter };
        let second = if to.is_some() { Self::Enter } else { Self::Exit };
        [first, second]
    }
}

impl Display for PlaceKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Institution => "institution",
            Self::Scene => "scene",
            Self::Transition => "transition",
        })
    }
}
