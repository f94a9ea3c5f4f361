//! Arenas, the games in them, and the takes from which agents learn to play.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Centimetres, Id, name_key};

/// A round piece of the garden in which one game is played.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arena {
    /// The game's, such as `CaptureTheFlag`.
    pub name: String,
    pub about: String,
    pub sides: Vec<String>,
    pub centre: Vec2,
    pub radius: f32,
    /// Just outside its rim.
    pub gate: Vec2,
    /// What to draw: `water`, `meadow`, `paving`, `halves` or `sand`.
    pub surface: String,
}

impl Arena {
    /// Whatever the case, and with or without anything between the words.
    #[doc(hidden)]
    pub fn is_called(&self, typed: &str) -> bool {
        let letters = |name: &str| name_key(name).replace("and", "").replace(|it: char| !it.is_alphanumeric(), "");
        letters(&self.name) == letters(typed)
    }

    /// Whoever is here is in a submarine, and does not walk.
    pub fn floats(&self, point: Vec2) -> bool {
        self.surface == "water" && point.distance(self.centre) < self.radius + 0.25
    }
}

/// How the game in one arena stands. With no players, there is none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    /// Otherwise the next is about to begin, and the scores are those of the last.
    pub is_on: bool,
    /// The tick at which that changes.
    pub until: u64,
    pub players: Vec<Player>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// Of their avatar.
    pub id: Id,
    /// An index into the arena's sides.
    pub side: u8,
    pub score: i32,
    /// The score that completes the game, if it has one.
    pub par: Option<i32>,
    /// Where they must get to next.
    pub goal: Option<Centimetres>,
    /// Whether they have been caught or bumped, and cannot score for now.
    pub is_out: bool,
    /// The whole seconds of a take that is being recorded, and whether it is a correction.
    pub recording: Option<(u32, bool)>,
}

/// Something in an arena.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    pub kind: PieceKind,
    /// The middle of its underside.
    pub place: Centimetres,
    pub radius_centimetres: u8,
    /// An index into [`Piece::COLOURS`].
    pub colour: u8,
    pub holder: Option<Id>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PieceKind {
    #[default]
    Rock,
    Flag,
    /// Where a flag belongs.
    Base,
    Box,
    /// Where a box can be stacked now.
    Slot,
}

impl Piece {
    /// Sides have them too, in this order.
    pub const COLOURS: &[&str] = &["red", "blue", "yellow", "green"];
}

/// Where one segment that an agent has weighed would take it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Future {
    pub points: Vec<Centimetres>,
    /// From 0 for the least fit to 255 for the one that was chosen.
    pub merit: u8,
}

/// One demonstration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TakeLine {
    /// 0 for one that ships with the game.
    pub number: u32,
    pub game: String,
    /// Empty where the sides play alike.
    pub side: String,
    /// `played`, `correction`, `imported` or `scripted`.
    pub source: String,
    pub ticks: u32,
    /// Points along it, each with its tick in the take, and whether a new stretch begins there.
    pub trace: Vec<(u32, Centimetres, bool)>,
}

/// Something that a person does about a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GameOrder {
    /// Walks to the arena, unless they are there, and joins in. With no side, it is the one that has fewer people.
    Play {
        game: String,
        side: Option<String>,
        records: bool,
    },
    /// Leaves the game, and keeps any take under way.
    Leave,
    /// Lifts the nearest box, or stacks or drops the one in hand.
    Use,
    /// Ends the take under way.
    EndTake {
        keeps: bool,
    },
    /// Keeps only what lies between two ticks of a take.
    Trim {
        take: u32,
        from: u32,
        to: u32,
    },
    Delete {
        take: u32,
    },
    /// Makes a take for the crowd from a file of pedestrians, whose parts have been sent.
    Import,
}
