//! All that a brain has learned, as plain data to store. Short-term state is not part of it.

use std::sync::Arc;

pub use crate::hearing::Utterance;
pub use crate::rate::Rate;

#[derive(Clone, Debug, PartialEq)]
pub struct Memory {
    /// From 0 to 1: how surely a click foretells a treat.
    pub clicker_charge: f32,
    /// The id of the next cue or example. Ids start at 1 and are never used twice.
    pub next_id: u32,
    pub cues: Vec<CueMemory>,
    pub tuples: Vec<TupleMemory>,
}

/// The model of one word.
#[derive(Clone, Debug, PartialEq)]
pub struct CueMemory {
    pub id: u32,
    /// The trick whose reward made it.
    pub trick: String,
    /// None for a spoken cue, which has examples instead.
    pub typed_word: Option<String>,
    pub examples: Vec<Example>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub id: u32,
    pub sound: Arc<Utterance>,
}

/// One trick, done on one cue or unasked.
#[derive(Clone, Debug, PartialEq)]
pub struct TupleMemory {
    pub trick: String,
    pub cue: Option<u32>,
    /// False while the cue is only being watched for reliability, and sets nothing off.
    pub specialised: bool,
    pub record: Record,
}

/// What has come of an action tuple.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub rewards: Rate,
    pub scolds: Rate,
    /// What a reward has lately been worth, from 0 to 1.
    pub worth: f32,
    /// Value handed back by cued tricks that followed this one.
    pub propagated: f32,
}

/// Why a [`Memory`] cannot be a brain's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MemoryError {
    #[error("it remembers the trick {0:?}, which this creature does not have")]
    UnknownTrick(String),
    #[error("its cue {0} is missing, empty or listed twice")]
    BadCue(u32),
    #[error("it holds a number that is out of range")]
    OutOfRange,
}
