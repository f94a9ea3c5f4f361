//! All that a brain has learned, as plain data to store. Short-term state is not part of it.
//!
//! Tricks are named by key: an inborn trick's name, `trick-N` for a lured one, and `chain-N` for a chain. A
//! trick with a learned target has a key such as `fetch rope` or `sit at mat`.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use crate::Target;
pub use crate::chain::Gap;
pub use crate::condition::Condition;
pub use crate::duration::Duration;
pub use crate::hearing::Utterance;
pub use crate::journal::{Outcome, Prompting, Trial};
pub use crate::kernel::Temper;
pub use crate::marker::Association;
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
    /// How surely a click foretells a treat, from 0 to 1.
    #[doc(hidden)]
    pub clicker_charge: f32,
    /// How wholly the creature's recent rewards have been for cued tricks, from 0 to 1.
    #[doc(hidden)]
    #[serde(default)]
    pub cue_reliance: f32,
    /// The id of the next cue or example. Ids start at 1 and are never used twice.
    #[doc(hidden)]
    pub next_id: u32,
    /// The total seconds that the creature has been awake.
    #[doc(hidden)]
    pub age: f64,
    #[doc(hidden)]
    pub temper: Temper,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Temperament::is_steady")]
    pub temperament: Temperament,
    /// The number of lured tricks ever learned, which gives the next one the N of its key `trick-N`.
    #[doc(hidden)]
    pub lured_ever: u32,
    /// The number of chains ever learned, which gives the next one the N of its key `chain-N`.
    #[doc(hidden)]
    pub chains_ever: u32,
    /// The tricks, with each chain after its links. An inborn trick that is left out is as it was at birth.
    #[doc(hidden)]
    pub tricks: Vec<TrickMemory>,
    #[doc(hidden)]
    pub watched_paths: Vec<PathMemory>,
    #[doc(hidden)]
    pub cues: Vec<CueMemory>,
    #[doc(hidden)]
    pub tuples: Vec<TupleMemory>,
    /// The creature's latest performances, oldest first.
    #[doc(hidden)]
    pub trials: Trials,
}

/// The stored form of one trick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrickMemory {
    pub key: Arc<str>,
    /// The name that the owner gave the trick, if any.
    pub name: Option<String>,
    /// The path of a lured trick. A chain has `links` instead, and an inborn trick has neither.
    pub path: Option<Path>,
    pub links: Vec<String>,
    /// For a trick with a learned target: the key of the trick that the body performs, and the target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aimed: Option<(Arc<str>, Target)>,
    pub shaping: Shaping,
    /// The trick's latest performances, in which a chain may yet be found.
    pub history: Vec<InstanceMemory>,
}

/// The stored form of one past performance, for finding chains.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InstanceMemory {
    /// The key of the trick that was performed before this one, and whether a pause or a reward came between them.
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

/// The stored form of one cue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CueMemory {
    pub id: u32,
    /// The key of the trick whose reward created the cue. It is empty for a marker.
    pub trick: Arc<str>,
    /// Whether the cue is two words that ask for its trick only together.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_pair: bool,
    /// What the signal foretells, if it is a marker or a release cue.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marker: Option<Association>,
    pub signal: Signal,
    /// The owner's label for a spoken cue or a gesture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

/// The stored form of a cue's model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// A spoken word's examples and counterexamples, in order of id.
    Spoken(Arc<[Example]>),
    Typed(String),
    Gesture(Vec<GestureExample>),
    Throw,
    /// The examples of a sound that is too short to be a word. They have no voice.
    Bang(Arc<[Example]>),
}

/// One stored recording of a spoken cue, or of a word that was mistaken for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ExampleText", into = "ExampleText")]
pub struct Example {
    pub id: u32,
    /// The name of the trainer who spoke.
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

/// Whether a stored sound is an example of its cue, or an unsure or a sure counterexample.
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
    /// Twenty positions of the hand, centred and scaled to a mean square of 1.
    pub points: Vec<Vec3>,
}

/// The stored form of an action tuple: one trick, done on one cue or unasked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TupleMemory {
    pub trick: Arc<str>,
    pub cue: Option<u32>,
    /// Whether the cue sets the trick off. It is false while the creature is only gathering statistics on the cue.
    pub specialised: bool,
    /// What else must hold for the tuple to apply.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    pub record: Record,
}

/// The reward statistics of an action tuple.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub rewards: Rate,
    pub scolds: Rate,
    /// What a reward has lately been worth, from 0 to 1.
    pub worth: f32,
    /// The value that this trick earns by leading to another, cued trick: a running average of that trick's discounted
    /// reward.
    pub propagated: f32,
    /// The total number of rewards that the tuple has had.
    pub practice: u32,
    #[serde(default, skip_serializing_if = "Duration::is_untrained")]
    pub duration: Duration,
}

/// The reason why a [`Memory`] cannot be restored into a brain.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MemoryError {
    /// The memory names this trick, which the brain was not born with.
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
    /// The memory holds more of the named things than a brain can.
    #[error("it holds more {0} than a brain can")]
    TooMany(&'static str),
}
