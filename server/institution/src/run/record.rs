//! The audit log: what was accepted, and the steps from which all of it can be made again.

use serde::{Deserialize, Serialize};

use crate::{Instance, Order, Party, Value};

/// One thing that happened. It holds no secret.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// From 1, with no gaps.
    pub number: u64,
    /// Milliseconds of world time.
    pub at: u64,
    /// What sort of thing it was.
    pub kind: RecordKind,
    /// Where it happened. This and the fields below are empty where they do not apply.
    pub institution: String,
    /// A scene or a transition.
    pub place: String,
    /// Which copy of the scene.
    pub instance: Option<u32>,
    /// The sender, or the person whom it concerns.
    pub by: String,
    /// Whether `by` is a scripted member of staff, or the world.
    pub is_scripted: bool,
    /// That of `by`.
    pub role: String,
    /// A message's illocutionary particle, such as `request`.
    pub particle: String,
    /// `all`, a role, or names.
    pub receiver: String,
    /// Such as `Bid(40)`. For an obligation, its norm.
    pub message: String,
    /// The same as a sentence.
    pub text: String,
    /// The credit and goods that it moved.
    pub transfers: Vec<Transfer>,
    /// The people who are to be told, the sender among them.
    pub addressees: Vec<String>,
    /// On the first record of each step: JSON for a replay.
    #[doc(hidden)]
    pub step: Option<String>,
}

/// What a [`Record`] tells of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RecordKind {
    /// An Enter or Exit message.
    Move,
    /// A message was accepted.
    Message,
    /// A state's time ran out.
    Timeout,
    /// Something that the rules told somebody.
    #[default]
    Notice,
    /// A norm put somebody under an obligation.
    Obligation,
    /// An obligation was met.
    Discharge,
    /// An obligation was not met, and was punished.
    Sanction,
    /// An obligation ended because its scene started again.
    Lapse,
    /// A visit ended by force.
    Expulsion,
    /// A scene started again.
    Restart,
    /// A host's order was carried out.
    Host,
    /// Somebody joined, dropped out or came back.
    Presence,
    /// A fact about a visitor changed.
    Fact,
    /// Somebody used up a good.
    Use,
    /// The world started.
    Opening,
}

impl RecordKind {
    /// In lower case, such as `move`.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// Credit or goods that changed hands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transfer {
    /// Who gave.
    pub from: Party,
    /// Who got.
    pub to: Party,
    /// None for credit.
    pub good: Option<String>,
    /// Above zero.
    pub amount: i64,
    /// Whether it was taken as a fine.
    pub is_fine: bool,
}

/// Everything that can change the books. The audit log keeps these, so a released one never changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Step {
    /// The files are given only when they differ from the last ones.
    Open {
        seed: u64,
        files: Option<Vec<String>>,
    },
    Join {
        person: String,
        credit: i64,
    },
    DropOut {
        person: String,
    },
    Lapse {
        person: String,
    },
    /// With no place, out to the garden.
    Move {
        person: String,
        institution: String,
        place: Option<String>,
    },
    Say {
        person: String,
        message: String,
        arguments: Vec<Value>,
    },
    Script {
        scene: Instance,
        script: String,
        cue: usize,
        message: String,
        arguments: Vec<Value>,
    },
    /// The first argument is the person.
    Report {
        message: String,
        arguments: Vec<Value>,
    },
    Fact {
        person: String,
        fact: String,
        value: String,
    },
    Timeout {
        scene: Instance,
        arc: usize,
    },
    Restart {
        scene: Instance,
        reason: String,
    },
    /// Pauses a scene whose rules have failed.
    Halt {
        scene: Instance,
    },
    /// Without effects only when they have failed.
    Sanction {
        obligation: u64,
        with_effects: bool,
    },
    Use {
        person: String,
        good: String,
    },
    Host {
        by: String,
        order: Order,
    },
}
