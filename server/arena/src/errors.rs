//! The reasons for which an arena refuses something, and their wording.

use crate::Game;
use crate::arena::MAX_PEOPLE;
use crate::pedestrians::MIN_TRACK_METRES;
use crate::take::{MIN_BOXES, MIN_SECONDS};

/// A person cannot join this game, because its arena has no free seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{MAX_PEOPLE} are playing {} already", .0.name())]
pub struct ArenaFull(pub Game);

/// The error for a typed name that is not a side of this game. Its message lists the game's sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in {} you can be: {}", .0.name(), .0.side_names().join(" or "))]
pub struct UnknownSide(pub Game);

/// Why pressing the use key did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UseError {
    #[error("there is nothing to pick up by hand in this game")]
    NothingToUse,
    #[error("there is no room for the box here; stand before a mark to stack it")]
    NoRoom,
    #[error("no box that can be lifted is within reach")]
    NothingInReach,
}

/// Why a take that was recorded, trimmed, imported or stored cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TakeError {
    #[error("it is too short: it has {seconds} s of play on the move, and needs {MIN_SECONDS}")]
    TooShort { seconds: u32 },
    #[error("it shows nothing but standing still")]
    NoMovement,
    #[error("it is too short: stack at least {MIN_BOXES} of the boxes")]
    TooFewBoxes,
    #[error("it stacks no box; to leave one out, trim the take or record another")]
    EmptyCorrection,
    #[error("a box would have nothing to stand on")]
    UnsupportedBox,
    #[error("the round ended first")]
    RoundEnded,

    // A stored take.
    #[error("{0:?} is no game")]
    UnknownGame(String),
    #[error("{0:?} is no side")]
    UnknownSide(String),
    #[error("{0:?} is no source")]
    UnknownSource(String),
    #[error("it holds an action that {} does not have", .0.name())]
    InvalidAction(Game),

    // A file of pedestrians.
    #[error("line {line}: it must begin with five numbers between spaces: frame, person, x, any, y")]
    MalformedLine { line: usize },
    #[error("line {line}: the position is not in metres")]
    PositionOutOfRange { line: usize },
    #[error("it has no lines of numbers")]
    NoTracks,
    #[error("too few in it go {MIN_TRACK_METRES} m on foot; it must be in metres, with a sample every 0.4 s")]
    TooFewWalkers,
}
