//! Files that people import. Reading one can take a second, so that step needs no world and can run on any thread.

use courtyard_arena::{Game, Take, read_tracks};
use courtyard_imitation::Graph;
use courtyard_protocol::limits::UPLOAD_BYTES;
use courtyard_protocol::{AgentOrder, GameOrder, Id, Intent};

use crate::World;
use crate::agents::graph_file;
use crate::files::dog_file::{self, ImportedDog};
use crate::world::intents::Refusal;
use crate::world::person::Input;

/// What a file is imported as.
enum Kind {
    /// A dog, with any name to give it in place of its own.
    Dog(Option<String>),
    Graph,
    Pedestrians,
}

/// A whole file that a person has sent, and that has yet to be read.
pub struct Upload {
    person: Id,
    /// The number of the intent that asked for the import.
    number: u64,
    kind: Kind,
    /// The file, or why it is refused unread.
    bytes: Result<Vec<u8>, String>,
}

/// A file that has been read and checked, for [`World::submit_import`].
pub struct Import {
    person: Id,
    number: u64,
    /// The command that a refusal names.
    command: &'static str,
    contents: Result<Contents, String>,
}

enum Contents {
    Dog(Option<String>, Box<ImportedDog>),
    Graph(Box<Graph>),
    Pedestrians(Take),
}

impl Kind {
    fn of(intent: &Intent) -> Option<Self> {
        match intent {
            Intent::Import { name } => Some(Self::Dog(name.clone())),
            Intent::Agent(AgentOrder::Import) => Some(Self::Graph),
            Intent::Game(GameOrder::Import) => Some(Self::Pedestrians),
            _ => None,
        }
    }

    fn noun(&self) -> &'static str {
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
    pub fn read(self) -> Import {
        let Self { person, number, kind, bytes } = self;
        let command = kind.command();
        let read = |bytes: Vec<u8>| kind.read(&bytes).map_err(|cause| format!("that file cannot be imported: {cause}"));
        Import { person, number, command, contents: bytes.and_then(read) }
    }
}

impl World {
    /// As [`World::submit`], but an intent that asks for an import returns its file unread. Read that, and hand it to
    /// [`World::submit_import`] before anything later from the same person.
    #[must_use]
    pub fn submit_or_take_upload(&mut self, id: Id, number: u64, intent: Intent) -> Option<Upload> {
        let person = self.people.get_mut(&id)?;
        if person.is_repeat(number) {
            return None;
        }
        if let Some(kind) = Kind::of(&intent) {
            let bytes = std::mem::take(&mut person.upload);
            let allowed = if bytes.len() > UPLOAD_BYTES {
                Err(format!("that file is too large: a {} is at most {UPLOAD_BYTES} bytes", kind.noun()))
            } else {
                person.spend_file(self.state.tick)
            };
            return Some(Upload { person: id, number, kind, bytes: allowed.map(|()| bytes) });
        }
        match intent {
            Intent::ImportPart { first, bytes } => person.receive_part(number, first, bytes),
            intent => person.receive(number, Input::Intent(intent)),
        }
        None
    }

    /// Queues a file that has been read, for the next tick.
    pub fn submit_import(&mut self, import: Import) {
        if let Some(person) = self.people.get_mut(&import.person) {
            person.receive(import.number, Input::Import(Box::new(import)));
        }
    }

    /// Gives the person what their file held.
    pub(crate) fn apply_import(&mut self, import: Import) -> Result<(), Refusal> {
        let Import { person, command, contents, .. } = import;
        let outcome = contents.and_then(|contents| match contents {
            Contents::Dog(name, imported) => self.import_dog(person, name, *imported),
            Contents::Graph(graph) => {
                self.import_graph(person, &graph);
                Ok(())
            }
            Contents::Pedestrians(take) => self.import_pedestrians(person, take),
        });
        outcome.map_err(|reason| (command, reason))
    }

    fn import_pedestrians(&mut self, id: Id, take: Take) -> Result<(), String> {
        if let Some(person) = self.people.get(&id) {
            person.takes.check_room(Game::Crowd, 0)?;
            self.keep_take(id, take);
        }
        Ok(())
    }
}
