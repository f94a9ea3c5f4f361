//! Files that people import. Reading one can take a second, so that step needs no world and can run on any thread.

use courtyard_arena::{Take, read_tracks};
use courtyard_imitation::Graph;
use courtyard_protocol::{AgentOrder, GameOrder, Intent};

use crate::agents::graph_file;
use crate::creatures::dog_file::{self, ImportedDog};
use crate::ids::PersonId;
use crate::refusal::Refusal;

/// What a file is imported as.
pub(super) enum FileKind {
    /// A dog, with any name to give it in place of its own.
    Dog(Option<String>),
    Graph,
    Pedestrians,
}

/// A whole file that a person has sent, and that has yet to be read.
pub struct Upload {
    pub(super) person: PersonId,
    /// The sequence number of the intent that asked for the import.
    pub(super) number: u64,
    pub(super) kind: FileKind,
    /// The file, or why it is refused unread.
    pub(super) bytes: Result<Vec<u8>, Refusal>,
}

/// A file that has been read and checked, for [`crate::World::submit_import`].
pub struct Import {
    pub(super) person: PersonId,
    pub(super) number: u64,
    /// The command that a refusal names.
    pub(crate) command: &'static str,
    pub(crate) contents: Result<Contents, Refusal>,
}

/// What an imported file held.
pub(crate) enum Contents {
    /// A dog, with any name to give it in place of its own.
    Dog(Option<String>, Box<ImportedDog>),
    Graph(Box<Graph>),
    /// Pedestrians' tracks, as a take of the crowd game.
    Pedestrians(Take),
}

impl FileKind {
    /// Returns the kind of file that an intent imports, if it imports one.
    pub fn imported_by(intent: &Intent) -> Option<Self> {
        match intent {
            Intent::Import { name } => Some(Self::Dog(name.clone())),
            Intent::Agent(AgentOrder::Import) => Some(Self::Graph),
            Intent::Game(GameOrder::Import) => Some(Self::Pedestrians),
            _ => None,
        }
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Dog(_) => "dog file",
            Self::Graph => "graph file",
            Self::Pedestrians => "file of pedestrians",
        }
    }

    fn command(&self) -> &'static str {
        match self {
            Self::Dog(_) => "import",
            Self::Graph => "agent",
            Self::Pedestrians => "take",
        }
    }

    fn read(self, bytes: &[u8]) -> Result<Contents, String> {
        Ok(match self {
            Self::Dog(name) => Contents::Dog(name, Box::new(dog_file::read(bytes)?)),
            Self::Graph => Contents::Graph(Box::new(graph_file::read(bytes)?)),
            Self::Pedestrians => Contents::Pedestrians(read_pedestrians(bytes)?),
        })
    }
}

fn read_pedestrians(bytes: &[u8]) -> Result<Take, String> {
    let text = crate::files::text::decode(bytes).ok_or("it is not Unicode text; save it as UTF-8")?;
    read_tracks(&text).and_then(|tracks| Take::of_pedestrians(&tracks)).map_err(|error| error.to_string())
}

impl Upload {
    /// Reads and checks the file. A fault in it is reported when the world applies the import.
    pub fn read(self) -> Import {
        let Self { person, number, kind, bytes } = self;
        let command = kind.command();
        let contents = bytes.and_then(|bytes| kind.read(&bytes).map_err(Refusal::BadFile));
        Import { person, number, command, contents }
    }
}
