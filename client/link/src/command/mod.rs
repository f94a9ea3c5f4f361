//! Commands, which the window, its console and the bot all carry out by one path.
//!
//! [`Command::parse`] turns a line into a [`Command`] by [the table](COMMANDS), and the window's buttons make
//! commands directly. A [`Dispatcher`] runs each through [`Link::obey`](crate::Link::obey), and follows it until it
//! has a [`Response`] or a [`CommandError`].

mod dispatcher;
mod error;
mod execute;
mod gesture;
mod goal;
pub(crate) mod message;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod words;

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use courtyard_ear::Recording;
use courtyard_protocol::{
    AccountOrder, AgentOrder, Desk, GameOrder, Hand, HostOrder, Intent, Invitation, LearningGraph, Mind, Moderation,
    Question, Record, Roll, Sayable,
};
use glam::Vec3;

pub use dispatcher::{Dispatcher, FileJob, FileJobId, FileResult, Progress};
pub use error::{CommandError, UploadKind};
pub use execute::Outcome;
pub use gesture::Gesture;
pub use goal::{Goal, after_do};
pub use message::{Message, is_secret, message_name};
use message::{find_sayable, first_word, has_password};
pub use table::{COMMANDS, CommandSpec};
use words::split_word;

/// Something that a person asks their client to do, by a typed line, a key or a button.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Sends an intent that needs no check or other work on the client.
    Intent(Intent),
    /// Asks the server a question, and responds with its reply.
    Ask(Question),
    Look,
    Map,
    Takes,
    Wait {
        ticks: u64,
    },
    Adopt(String),
    /// Addresses a dog, given as `NAME` or as `NAME of OWNER`.
    Dog(String),
    /// Plays a recording as if into the microphone.
    Say(Arc<Recording>),
    /// Loops a recording as room noise, or with `None` stops the loop.
    Ambience(Option<Arc<Recording>>),
    /// Gives a typed word as a cue.
    Type(String),
    Hand(Hand),
    /// Tosses the dog the named good, or with `None` any good that it can eat.
    Feed(Option<String>),
    Lure(Vec3),
    /// Holds the empty hand at a point.
    Signal(Vec3),
    LowerHand,
    Gesture(Gesture),
    GoTo(String),
    Message(Message),
    Chat(String),
    Do(Goal),
    Agent(AgentOrder),
    Game(GameOrder),
    Host(HostOrder),
    Account(AccountOrder),
    Moderate(Moderation),
    /// Has the shell read a file, and continues as the command that carries its contents.
    Load(FileSource),
    /// Uploads the contents of a dog file, optionally under a new name.
    ImportDog {
        file: Vec<u8>,
        name: Option<String>,
    },
    /// Uploads the contents of a graph file.
    ImportGraph(Vec<u8>),
    /// Uploads a file of real pedestrians' paths, in the `obsmat` format, to make a take for the crowd game.
    ImportPedestrians(Vec<u8>),
    ExportDog(PathBuf),
    /// Saves the dog's record of performances as CSV.
    ExportRecord(PathBuf),
    ExportGraph(PathBuf),
    /// Saves everything that the world keeps about this account, as files in a folder.
    ExportAccount(PathBuf),
}

/// A file that a typed line names, and what its contents are for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileSource {
    Speech(PathBuf),
    Ambience(PathBuf),
    /// A dog file. `import a as b` is ambiguous, since `a as b` may be a file's name, so both readings are kept.
    Dog {
        /// The whole argument, which is used if such a file exists.
        path: PathBuf,
        /// The path before ` as `, and the unchecked name after it.
        renamed: Option<(PathBuf, String)>,
    },
    Graph(PathBuf),
    Pedestrians(PathBuf),
}

/// The result of a command that succeeded.
#[derive(Clone, Debug, PartialEq)]
pub enum Response {
    /// The command was carried out or sent, and has nothing to report.
    Ok,
    /// The person asked to see the view, which the caller takes from the link.
    View,
    /// The person asked for the map, which is in the view.
    Map,
    /// The person asked for their takes, which are in the view.
    Takes,
    Mind(Box<Mind>),
    Record(Record),
    Graph(LearningGraph),
    Desk(Desk),
    Roll(Roll),
    Invitation(Invitation),
    /// The server's sentence on what an account or moderation command did.
    Done(String),
    /// An export was written to this file.
    Saved(PathBuf),
}

/// How a command ended.
pub type CommandResult = Result<Response, CommandError>;

impl FromStr for Command {
    type Err = CommandError;

    fn from_str(line: &str) -> Result<Self, CommandError> {
        Self::parse(line, &[])
    }
}

impl Command {
    /// Parses a typed line. `sayables` are the messages that the person may send now, which need no brackets.
    pub fn parse(line: &str, sayables: &[Sayable]) -> Result<Self, CommandError> {
        let line = line.trim();
        if line.is_empty() {
            return Ok(Self::Look);
        }
        if line.contains('\r') {
            return Err(CommandError::CarriageReturn);
        }
        if let Some(goal) = after_do(line) {
            return table::GOAL.parse_text(goal);
        }
        if as_message(line, sayables).is_some() {
            return table::MESSAGE.parse_text(line);
        }
        if let Some(parsed) = table::parse(line) {
            return parsed;
        }
        let (verb, rest) = split_word(line);
        match find_sayable(&verb.to_lowercase(), sayables) {
            Some(sayable) if rest.is_empty() => Message::of(&sayable.message, []).map(Self::Message),
            Some(sayable) => Err(CommandError::Usage(message::usage(sayable))),
            None => Err(CommandError::UnknownCommand { first_word: first_word_only(line) }),
        }
    }

    /// Returns a form of the line that is safe to show or store: any value that could be a password is left out.
    pub fn redact(line: &str, sayables: &[Sayable]) -> String {
        let line = line.trim();
        if let Some(goal) = after_do(line) {
            return goal::redacted(goal);
        }
        if let Some(name) = as_message(line, sayables) {
            let is_harmless = find_sayable(name, sayables).is_some_and(|known| !has_password(known));
            return if is_harmless { line.into() } else { format!("{}(…)", first_word(line)) };
        }
        let (_, rest) = split_word(line);
        match table::find_verb(line) {
            Some("account") => match split_word(rest).0.to_lowercase().as_str() {
                "export" | "signout" => line.into(),
                known @ ("password" | "delete") => format!("account {known} …"),
                _ => "account …".into(),
            },
            Some(_) if !is_secret(rest, sayables) => line.into(),
            _ => first_word_only(line),
        }
    }
}

/// Returns the message's name if the line is an institutional message. `chat (quietly) hello` has a message's shape,
/// but is a command unless a message called `Chat` may be sent now.
fn as_message<'a>(line: &'a str, sayables: &[Sayable]) -> Option<&'a str> {
    let name = message_name(line)?;
    let is_command = table::find_verb(line).is_some() && find_sayable(name, sayables).is_none();
    if is_command { None } else { Some(name) }
}

/// Shortens a line to its first word, because a line that was not understood may be a mistyped password.
fn first_word_only(line: &str) -> String {
    let word = first_word(line);
    if word == line { word } else { format!("{word}…") }
}
