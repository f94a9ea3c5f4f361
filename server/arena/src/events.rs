//! The events that an arena reports to the people in it.

use std::fmt::{self, Display};

use crate::{Source, Take, TakeError, UseError};

/// Something that has happened in an arena, and that one person must be told.
#[derive(Clone, Debug, PartialEq)]
pub enum ArenaEvent {
    /// The person's round is over.
    RoundEnded {
        score: i32,
        summary: RoundSummary,
        /// Whether the person's agent played most of the round, and was playing at its end.
        was_piloted: bool,
    },
    /// The recording of a take has ended. An error says why the take cannot be kept.
    TakeEnded(Source, Result<Take, TakeError>),
    /// The person pressed the use key, and it did nothing.
    Refused(UseError),
}

/// How a player did in a round. It displays as the rest of a sentence that begins with `You` or `Your agent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoundSummary {
    /// The result of a game that has a target score.
    Scored { score: i32, par: i32 },
    /// The number of stacked boxes at the end of a Pyramid round that the person played themselves.
    Stacked(i32),
    /// How many of the demonstrated boxes an agent has stacked correctly.
    Copied { correct: usize, shown: usize },
}

impl Display for RoundSummary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scored { score, par } => write!(out, "scored {score}, where {par} completes the game"),
            Self::Stacked(boxes) => write!(out, "stacked {boxes} of the boxes"),
            Self::Copied { correct, shown } => write!(out, "built {correct} of the {shown} boxes that you showed"),
        }
    }
}
