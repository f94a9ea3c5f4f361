//! Questions that are on their way to the server, and what to do with each reply.

use std::collections::BTreeMap;
use std::path::PathBuf;

use courtyard_protocol::{Envelope, Question, Reply, ToServer};

use crate::Link;
use crate::files::{spreadsheet, write_account, write_export};

/// Results kept for an asker who never collects them. The oldest go first.
const MOST_ERRANDS: usize = 64;
/// Of one export of an account.
const MOST_FILES: usize = 64;
const MOST_FILE_BYTES: usize = 256 * 1024 * 1024;

/// Names one question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(u32);

/// Why a question came to nothing. It displays as a sentence for the person.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AskError {
    /// The server would not answer, for this reason.
    #[error("{0}")]
    Refused(String),
    /// Ask again, once the connection is mended.
    #[error("the connection was lost before the reply came")]
    Interrupted,
    /// It was dropped for later questions, or has been collected before.
    #[error("too many questions were open at once")]
    Forgotten,
    /// The reply came, and could not be understood or kept.
    #[error("{0}")]
    Unusable(String),
}

enum Request {
    /// `save_to` is a file, or the folder for the files that have begun to come.
    Waiting {
        save_to: Option<PathBuf>,
        files: BTreeMap<String, Vec<u8>>,
    },
    Answered {
        save: Option<(PathBuf, Vec<u8>)>,
    },
    Gathered {
        folder: PathBuf,
        files: BTreeMap<String, Vec<u8>>,
    },
    Failed(AskError),
}

#[derive(Default)]
pub(crate) struct PendingRequests {
    last_ticket: u32,
    open: BTreeMap<u32, Request>,
    unsent: Vec<Envelope<ToServer>>,
}

impl PendingRequests {
    pub fn take_unsent(&mut self) -> Vec<Envelope<ToServer>> {
        std::mem::take(&mut self.unsent)
    }

    /// No reply comes by a later connection.
    pub fn break_off(&mut self) {
        self.unsent.clear();
        for request in self.open.values_mut().filter(|request| matches!(request, Request::Waiting { .. })) {
            *request = Request::Failed(AskError::Interrupted);
        }
    }

    pub fn start(&mut self, message: impl FnOnce(u32) -> ToServer, save_to: Option<PathBuf>) -> Ticket {
        self.last_ticket = self.last_ticket.wrapping_add(1);
        if self.open.len() == MOST_ERRANDS {
            self.open.pop_first();
        }
        self.open.insert(self.last_ticket, Request::Waiting { save_to, files: BTreeMap::new() });
        self.unsent.push(message(self.last_ticket).into());
        Ticket(self.last_ticket)
    }
}

impl Link {
    /// Asks about the addressed dog, the agent's graph or the host's desk. A mind, a record, a graph or a desk arrives
    /// in the [`View`](crate::View), and [`Link::collect`] says when. An exported file is not kept here: take its
    /// [`Reply`] from the frame.
    pub fn ask(&mut self, question: Question) -> Ticket {
        self.pending.start(|ticket| ToServer::Ask { ticket, question }, None)
    }

    pub(crate) fn ask_for(&mut self, question: Question, file: PathBuf) -> Ticket {
        self.pending.start(|ticket| ToServer::Ask { ticket, question }, Some(file))
    }

    /// None until the reply has come, and then what came of the question. Each ticket is answered once.
    ///
    /// # Errors
    ///
    /// If the server refused, the connection was lost meanwhile, or too many questions were
    /// open.
    pub fn collect(&mut self, Ticket(ticket): Ticket) -> Option<Result<(), AskError>> {
        if matches!(self.pending.open.get(&ticket), Some(Request::Waiting { .. })) {
            return None;
        }
        Some(match self.pending.open.remove(&ticket) {
            Some(Request::Answered { save: None }) => Ok(()),
            Some(Request::Answered { save: Some((path, bytes)) }) => write_export(&path, &bytes)
                .map_err(|error| AskError::Unusable(format!("cannot write {}: {error}", path.display()))),
            Some(Request::Gathered { folder, files }) => write_account(&folder, &files).map_err(|error| {
                AskError::Unusable(format!("cannot write to the folder {}: {error}", folder.display()))
            }),
            Some(Request::Failed(error)) => Err(error),
            _ => Err(AskError::Forgotten),
        })
    }

    pub(crate) fn take_reply(&mut self, ticket: u32, reply: Reply) {
        let Some(request) = self.pending.open.get_mut(&ticket) else { return };
        let Request::Waiting { save_to, files } = request else { return };
        if let Reply::File { name, text } = reply {
            let is_plain = name.split_once('.').is_some_and(|(stem, extension)| {
                ["json", "dog", "graph"].contains(&extension)
                    && stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
            });
            if is_plain && files.len() < MOST_FILES && files.values().map(Vec::len).sum::<usize>() < MOST_FILE_BYTES {
                files.entry(name).or_default().extend(text.bytes());
            } else {
                let cause = "the server sent files that are too large, or that have unsafe names";
                *request = Request::Failed(AskError::Unusable(cause.into()));
            }
            return;
        }
        let save_to = save_to.take();
        let files = std::mem::take(files);
        *request = match reply {
            Reply::Done(sentence) => {
                self.view.done = Some(sentence);
                save_to.map_or(Request::Answered { save: None }, |folder| Request::Gathered { folder, files })
            }
            Reply::Roll(roll) => {
                self.view.invitation.take_if(|made| roll.invitations.iter().all(|open| open.number != made.number));
                self.view.roll = Some(roll);
                Request::Answered { save: None }
            }
            Reply::Invitation(invitation) => {
                self.view.invitation = Some(invitation);
                Request::Answered { save: None }
            }
            Reply::Mind(mind) => {
                self.view.mind = Some(*mind);
                Request::Answered { save: None }
            }
            Reply::Record(record) => {
                let save = save_to.map(|path| (path, spreadsheet(&record)));
                self.view.record = Some(record);
                Request::Answered { save }
            }
            Reply::Desk(desk) => {
                self.view.desk = Some(desk);
                Request::Answered { save: None }
            }
            Reply::Graph(graph) => {
                self.view.graph = Some(graph);
                Request::Answered { save: None }
            }
            Reply::Export(text) => Request::Answered { save: save_to.map(|path| (path, text.into_bytes())) },
            Reply::Refusal(reason) => Request::Failed(AskError::Refused(reason)),
            _ => Request::Failed(AskError::Unusable("the server's reply is of an unknown kind".into())),
        };
    }
}

#[cfg(test)]
mod tests {
    use courtyard_protocol::{Invitation, InvitationLine, Roll};

    use super::*;

    #[test]
    fn an_invitation_is_kept_only_while_it_is_open() {
        let mut link = Link::new(Vec::new());
        let roll = |number| {
            Reply::Roll(Roll { invitations: vec![InvitationLine { number, ..Default::default() }], ..Roll::default() })
        };
        let made = Reply::Invitation(Invitation { number: 2, ..Invitation::default() });
        let kept = [made, roll(2), roll(3)].map(|reply| {
            let Ticket(ticket) = link.ask(Question::Desk);
            link.take_reply(ticket, reply);
            link.view().invitation.is_some()
        });
        assert_eq!(kept, [true, true, false]);
    }
}
