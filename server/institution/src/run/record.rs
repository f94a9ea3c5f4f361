//! The audit log: records of all that was accepted, and the steps from which it can be replayed.

use serde::{Deserialize, Serialize};

use crate::{Instance, Order, Party, Value};

/// An entry in the audit log, for one thing that happened. It never contains a password. Fields that do not apply to
/// the event are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// The record's position in the log, counted from 1 with no gaps.
    pub number: u64,
    /// The time of the event, in milliseconds of world time.
    pub at: u64,
    /// The kind of event that is recorded.
    pub kind: RecordKind,
    /// The name of the institution in which the event happened, or empty if there is none.
    pub institution: String,
    /// The name of the scene or transition in which the event happened, or empty if there is none.
    pub place: String,
    /// Which copy of the scene the event happened in.
    pub instance: Option<u32>,
    /// The sender of the message, or the person whom the record concerns.
    pub by: String,
    /// Whether the sender is a scripted member of staff or the world, and not a person.
    pub is_scripted: bool,
    /// The role of the sender, or of the person whom the record concerns.
    pub role: String,
    /// The message's illocutionary particle, which is its kind of speech act, such as `request`.
    pub particle: String,
    /// Whom the message was addressed to: `all`, a role, or some people by name.
    pub receiver: String,
    /// The message as it is written, such as `Bid(40)`. For an obligation, the name of its norm.
    pub message: String,
    /// The event described in a sentence.
    pub text: String,
    /// The credit and goods that changed hands because of the event.
    pub transfers: Vec<Transfer>,
    /// The people who are to be shown this record, including the sender.
    pub addressees: Vec<String>,
    /// The step that caused the event, as JSON for replays. Only the first record of each step has it.
    #[doc(hidden)]
    pub step: Option<String>,
}

/// The kind of event that a [`Record`] describes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RecordKind {
    /// Somebody passed a door, which sent an Enter or Exit message.
    Move,
    /// A message was accepted.
    Message,
    /// A scene's state timed out.
    Timeout,
    /// The rules sent one person a notice, as the `tell` effect does.
    #[default]
    Notice,
    /// A norm put somebody under an obligation.
    Obligation,
    /// An obligation was met.
    Discharge,
    /// An obligation was not met, and was punished.
    Sanction,
    /// An obligation ended because its scene restarted.
    Lapse,
    /// Somebody was expelled from an institution.
    Expulsion,
    /// A scene went back to its first state because it could not go on.
    Restart,
    /// A host's order was carried out.
    Host,
    /// Somebody joined, dropped out or came back.
    Presence,
    /// A fact that the surrounding game supplies about a visitor changed its value.
    Fact,
    /// Somebody used up a good.
    Use,
    /// The society was opened, as at each start of the world.
    Opening,
}

impl RecordKind {
    /// Returns the kind's name in lower case, such as `move`.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A movement of credit or goods from one party to another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transfer {
    /// The party that gave the credit or goods.
    pub from: Party,
    /// The party that received the credit or goods.
    pub to: Party,
    /// The name of the good, or `None` for credit.
    pub good: Option<String>,
    /// How much credit, or how many of the good, changed hands. It is always above zero.
    pub amount: i64,
    /// Whether the amount was taken as a fine.
    pub is_fine: bool,
}

/// One atomic change to the books. The audit log stores these for replays, so a released variant must never change.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Step {
    /// Opens the society, with the seed for its random numbers. `files` has the texts of the rule files only if they
    /// differ from those that the books last ran with.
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
    /// Moves a person through a door. With no place, they go out to the garden.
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
    /// Delivers a message that the surrounding game sends, and not a person. The first argument is the person whom it
    /// is about.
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
    /// Punishes a missed deadline. `with_effects` is false only when the sanction's effects have already failed.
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
