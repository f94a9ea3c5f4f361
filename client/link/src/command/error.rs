//! The client's own reasons for refusing a command, with their English.

use std::path::PathBuf;

use courtyard_protocol::Thing;
use courtyard_protocol::limits::{CHAT_CHARS, MESSAGE_BYTES, UPLOAD_BYTES};
use courtyard_protocol::{Hand, NameError};

use super::execute::MAX_SETTING_BYTES;
use super::table::{self, MAX_WAIT_SECONDS};
use crate::AskError;
use crate::playback::MAX_RECORDINGS;

/// Why a command could not be parsed or carried out. No variant holds a value that could be a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CommandError {
    // Errors in the text of a line.
    #[error("the line is longer than {0} bytes")]
    LineTooLong(u64),
    #[error("the line is not UTF-8 text; save the commands as UTF-8")]
    NotText,
    #[error("the line holds a carriage return; end each command with a line feed")]
    CarriageReturn,
    #[error("{first_word:?} is not a command; use one of: {}", table::verbs().join(", "))]
    UnknownCommand { first_word: String },
    #[error("write it as: {0}")]
    Usage(String),
    #[error("write it as one of: {}", table::usages_in(.group).join(", "))]
    GroupUsage { group: &'static str },
    #[error("after agent, write: pause, resume, cancel NUMBER, forget NUMBER|all, export FILE or import FILE")]
    AgentUsage,
    #[error("after take, write: trim NUMBER FROM TO, delete NUMBER or import FILE")]
    TakeUsage,
    #[error("write it as: account password OLD NEW, with quotes round one that has a space")]
    PasswordUsage,
    #[error("write it as: name cue NUMBER LABEL; to remove a label: forget label NUMBER")]
    LabelUsage,
    /// `what` is the noun for the argument, such as "trick" or "place".
    #[error("that {what} cannot be used: {error}")]
    BadName { what: &'static str, error: NameError },
    #[error("{word:?} is not a finite number such as 1.5; write it as: {usage}")]
    BadNumber { word: String, usage: String },
    #[error("the amount must be a whole number; write it as: {usage}")]
    BadAmount { usage: String },
    #[error("wait from 0 to {MAX_WAIT_SECONDS} seconds")]
    BadWait,
    #[error("you have no {0:?} to put down; you have: {things}", things = Thing::PROPS.map(|(_, name)| name).join(", "))]
    UnknownThing(String),
    #[error("give the cue's number, which `mind` shows")]
    BadCueNumber,
    #[error("give the number of the order, which `agent` shows")]
    BadOrderNumber,
    #[error("give the number of the recording, which `agent` shows")]
    BadRecordingNumber,
    #[error("give the number of the take, which `takes` shows")]
    BadTakeNumber,
    #[error("give the seconds at which the part to keep begins and ends, in that order")]
    BadTrim,
    #[error("the shapes are up, down, left, right, circle and wave; draw others with `hand`")]
    UnknownGesture,
    #[error("give the goal, as in Do:EnterScene(Meeting)")]
    MissingGoal,
    #[error("an order is at most {MESSAGE_BYTES} bytes long")]
    GoalTooLong,
    #[error("a message is at most {MESSAGE_BYTES} bytes long")]
    MessageTooLong,
    #[error("close the bracket: {name}(…)")]
    UnclosedBracket { name: String },

    // Refusals that the client can make without asking the server.
    #[error("you already have a dog called {0}; address it with: dog {0}")]
    DuplicateDog(String),
    #[error("no dog here is called {0}; to get one: adopt {0}")]
    UnknownDog(String),
    #[error("you have no dog to {}; get one with: adopt NAME", .0.name())]
    NoDog(Hand),
    #[error("no place is called {name}; the map has: {}", .known.join(", "))]
    UnknownPlace { name: String, known: Vec<String> },
    #[error("that message holds a password, which others would read; send it without `chat`")]
    PasswordInChat,
    #[error("a line of chat is at most {CHAT_CHARS} characters long")]
    ChatTooLong,
    #[error("a setting is at most {MAX_SETTING_BYTES} bytes long")]
    SettingTooLong,
    #[error("{MAX_RECORDINGS} recordings are playing already; wait for one to end")]
    TooManyRecordings,
    #[error("{0} commands are waiting already")]
    ConsoleFull(usize),

    // Failures of the shell's file I/O. A `cause` is the text of the system's or the decoder's error.
    #[error("cannot read {}: {cause}", .path.display())]
    CannotRead { path: PathBuf, cause: String },
    #[error("{cause}")]
    BadSoundFile { cause: String },
    #[error("{} is too large: a {kind} is at most {UPLOAD_BYTES} bytes", .path.display())]
    FileTooLarge { path: PathBuf, kind: UploadKind },
    #[error("cannot write {}: {cause}", .path.display())]
    CannotWrite { path: PathBuf, cause: String },
    #[error("cannot write to the folder {}: {cause}", .folder.display())]
    CannotWriteFolder { folder: PathBuf, cause: String },
    #[error("that line could not be read: {cause}")]
    FileJobCrashed { cause: String },

    // Failures after the command was sent.
    #[error(transparent)]
    Request(#[from] AskError),
    #[error("the connection has ended")]
    Disconnected,
}

/// The kinds of file that a person can upload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UploadKind {
    Dog,
    Graph,
    Pedestrians,
}

impl std::fmt::Display for UploadKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Dog => "dog file",
            Self::Graph => "graph file",
            Self::Pedestrians => "file of pedestrians",
        })
    }
}
