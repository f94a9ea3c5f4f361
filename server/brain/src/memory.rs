//! All that a brain has learned, as plain data to store. Short-term state is not part of it.
//!
//! Tricks are named by key: an inborn trick's name, `trick-N` for a lured one, and `chain-N` for a chain.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use crate::chain::Gap;
pub use crate::hearing::Utterance;
pub use crate::journal::{Outcome, Prompting, Trial};
pub use crate::kernel::Temper;
pub use crate::motion::Path;
pub use crate::rate::Rate;
pub use crate::shaping::{Shaping, Spread};
pub use crate::temperament::Temperament;
pub use crate::trials::Trials;

/// All that a brain has learned, from [`Brain::memory`](crate::Brain::memory). Store it with serde, and give it to
/// [`Brain::recalling`](crate::Brain::recalling).
///
/// What the creature was in the middle of is no part of it. Later versions read what this one writes in a
/// self-describing format, such as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    /// From 0 to 1: how surely a click foretells a treat.
    #[doc(hidden)]
    pub clicker_charge: f32,
    /// The id of the next cue or example. Ids start at 1 and are never used twice.
    #[doc(hidden)]
    pub next_id: u32,
    /// The seconds that it has been awake.
    #[doc(hidden)]
    pub age: f64,
    #[doc(hidden)]
    pub temper: Temper,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Temperament::is_steady")]
    pub temperament: Temperament,
    /// How many of each it has ever had, which numbers the next.
    #[doc(hidden)]
    pub lured_ever: u32,
    #[doc(hidden)]
    pub chains_ever: u32,
    /// A chain comes after its links. An inborn trick that is left out is as it was at birth.
    #[doc(hidden)]
    pub tricks: Vec<TrickMemory>,
    #[doc(hidden)]
    pub watched_paths: Vec<PathMemory>,
    #[doc(hidden)]
    pub cues: Vec<CueMemory>,
    #[doc(hidden)]
    pub tuples: Vec<TupleMemory>,
    /// Its latest performances, oldest first.
    #[doc(hidden)]
    pub trials: Trials,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrickMemory {
    pub key: Arc<str>,
    /// What its owner calls it.
    pub name: Option<String>,
    /// A lured trick has a path, a chain has links, and an inborn trick has neither.
    pub path: Option<Path>,
    pub links: Vec<String>,
    pub shaping: Shaping,
    /// Its latest performances, in which a chain may yet be found.
    pub history: Vec<InstanceMemory>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InstanceMemory {
    /// The trick before, and what lay between.
    pub after: Option<(Arc<str>, Gap)>,
    pub cued: bool,
    pub rewarded: bool,
}

/// A lured path that is not yet a trick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathMemory {
    pub path: Path,
    pub rewards: Rate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CueMemory {
    pub id: u32,
    /// The trick whose reward made it.
    pub trick: Arc<str>,
    pub signal: Signal,
    /// What its owner calls a spoken cue or a gesture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// Examples, in order of id.
    Spoken(Arc<[Example]>),
    Typed(String),
    Gesture(Vec<GestureExample>),
    Throw,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ExampleText", into = "ExampleText")]
pub struct Example {
    pub id: u32,
    /// The trainer who said it.
    pub voice: Arc<str>,
    pub verdict: Verdict,
    pub sound: Arc<Utterance>,
}

/// An [`Example`] as it is written, with its bytes in base64.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ExampleText {
    id: u32,
    voice: Arc<str>,
    verdict: Verdict,
    sound: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    intonation: String,
}

impl From<Example> for ExampleText {
    fn from(Example { id, voice, verdict, sound }: Example) -> Self {
        let intonation = BASE64_STANDARD.encode(sound.intonation_bytes());
        Self { id, voice, verdict, sound: BASE64_STANDARD.encode(sound.as_bytes()), intonation }
    }
}

impl TryFrom<ExampleText> for Example {
    type Error = &'static str;

    fn try_from(ExampleText { id, voice, verdict, sound, intonation }: ExampleText) -> Result<Self, Self::Error> {
        let sound = BASE64_STANDARD.decode(sound).ok().and_then(|bytes| Utterance::from_bytes(&bytes));
        let sound = sound.ok_or("a sound is not whole rows of 26 bytes in base64")?;
        let intonation = BASE64_STANDARD.decode(intonation).map_err(|_| "an intonation is not in base64")?;
        Ok(Self { id, voice, verdict, sound: Arc::new(sound.with_intonation_bytes(&intonation)) })
    }
}

/// Whether an example is the cue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Is,
    MayNotBe,
    IsNot,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Is, Self::MayNotBe, Self::IsNot];

    pub fn name(self) -> &'static str {
        ["is", "may_not_be", "is_not"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GestureExample {
    pub id: u32,
    /// Twenty places of the hand, centred and scaled to a mean square of 1.
    pub points: Vec<Vec3>,
}

/// One trick, done on one cue or unasked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TupleMemory {
    pub trick: Arc<str>,
    pub cue: Option<u32>,
    /// False while the cue is only being watched for reliability, and sets nothing off.
    pub specialised: bool,
    pub record: Record,
}

/// What has come of an action tuple.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub rewards: Rate,
    pub scolds: Rate,
    /// What a reward has lately been worth, from 0 to 1.
    pub worth: f32,
    /// Value handed back by cued tricks that followed this one.
    pub propagated: f32,
    /// The rewards that it has ever had.
    pub practice: u32,
}

/// Why a [`Memory`] cannot be a brain's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MemoryError {
    /// It names this trick, which the brain was not born with.
    #[error("it remembers the trick {0:?}, which this creature does not have")]
    UnknownTrick(String),
    /// This trick is listed twice, or is neither inborn, a path nor a chain.
    #[error("its trick {0:?} is listed twice, or is neither inborn, a path nor a chain")]
    BadTrick(String),
    /// The cue with this number is missing, empty or listed twice.
    #[error("its cue {0} is missing, empty or listed twice")]
    BadCue(u32),
    /// A number is out of its range.
    #[error("it holds a number that is out of range")]
    OutOfRange,
    /// It holds more of these than a brain can.
    #[error("it holds more {0} than a brain can")]
    TooMany(&'static str),
}
