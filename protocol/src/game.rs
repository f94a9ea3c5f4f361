//! Arenas, the games in them, and the takes from which agents learn to play.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Centimetres, Id, Surface, name_key};

/// A round piece of the garden in which one game is played.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arena {
    /// The game's name, such as `CaptureTheFlag`.
    pub name: String,
    pub about: String,
    pub sides: Vec<String>,
    pub centre: Vec2,
    pub radius: f32,
    /// The point just outside the arena's rim that people walk to in order to join the game.
    pub gate: Vec2,
    /// The kind of ground to draw in the arena: `water`, `meadow`, `paving`, `halves` or `sand`.
    pub surface: String,
}

impl Arena {
    /// Returns its surface, or None if it is one that this version does not know.
    pub fn surface(&self) -> Option<Surface> {
        self.surface.parse().ok()
    }

    /// Whether a typed name is this arena's. Case, spaces, punctuation and the word `and` are ignored.
    #[doc(hidden)]
    pub fn is_called(&self, typed: &str) -> bool {
        let letters = |name: &str| name_key(name).replace("and", "").replace(|it: char| !it.is_alphanumeric(), "");
        letters(&self.name) == letters(typed)
    }

    /// Whether a point is on this arena's water, where an avatar is in a submarine and does not walk.
    pub fn floats(&self, point: Vec2) -> bool {
        point.distance(self.centre) < self.radius + 0.25 && self.surface() == Some(Surface::Water)
    }
}

/// The state of the game in one arena. With no players, no round is on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    /// Whether a round is being played. If not, the next round is about to begin, and the scores are those of the last
    /// one.
    pub is_on: bool,
    /// The tick at which the round ends, or the next begins.
    pub until: u64,
    pub players: Vec<Player>,
}

/// One player in a round.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// The id of the player's avatar.
    pub id: Id,
    /// The player's side, as an index into the arena's sides.
    pub side: u8,
    pub score: i32,
    /// The score that completes the game, if it has one.
    pub par: Option<i32>,
    /// The point that the player must get to next, if the game sets one.
    pub goal: Option<Centimetres>,
    /// Whether the player has been caught or bumped, and cannot score for now.
    pub is_out: bool,
    /// If the player is recording a take: its length so far in whole seconds, and whether it is a correction, made
    /// after taking the controls from their agent.
    pub recording: Option<(u32, bool)>,
}

/// An object in an arena, such as a rock or a flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    pub kind: PieceKind,
    /// The piece's position, measured at the middle of its underside.
    pub place: Centimetres,
    pub radius_centimetres: u8,
    /// Its colour, as an index into [`Piece::COLOURS`].
    pub colour: u8,
    pub holder: Option<Id>,
}

/// The kind of an object in an arena, such as a rock or a flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PieceKind {
    #[default]
    Rock,
    Flag,
    /// The home spot of a flag.
    Base,
    Box,
    /// A spot where a box can be stacked now.
    Slot,
}

impl Piece {
    /// The colours of pieces. Sides have the same colours, in this order.
    pub const COLOURS: &[&str] = &["red", "blue", "yellow", "green"];
}

/// A move that an agent has considered: the path along which one segment of a take would lead it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Future {
    pub points: Vec<Centimetres>,
    /// The move's rating among those that the agent considered, from 0 for the worst to 255 for the one that it chose.
    pub merit: u8,
}

/// A summary of one take, which is a recorded demonstration of a game.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TakeLine {
    /// The take's number, or 0 for one that ships with the game.
    pub number: u32,
    pub game: String,
    /// The side that was played. It is empty where the sides play alike.
    pub side: String,
    /// Where the take came from: `played`, `correction`, `imported` or `scripted`.
    pub source: String,
    pub ticks: u32,
    /// Points along the take's path. Each has its tick in the take, its position, and whether it begins a new unbroken
    /// part of the path.
    pub trace: Vec<(u32, Centimetres, bool)>,
}

/// A person's request about a game or a take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GameOrder {
    /// Walks the person to the game's arena, unless they are there, and joins in. With no `side`, they get the one that
    /// has fewer people.
    Play {
        game: String,
        side: Option<String>,
        records: bool,
    },
    /// Leaves the game, and keeps any take that is being recorded.
    Leave,
    /// Lifts the nearest box, or stacks or drops the one in hand.
    Use,
    /// Ends the take that is being recorded, and keeps it or drops it.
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
    /// Makes a take of the crowd game from an uploaded file of pedestrians' tracks. The file is sent first, with
    /// [`crate::Intent::ImportPart`].
    Import,
}
