//! Requests that await a reply from the server, matched to their replies by ticket.

use std::collections::BTreeMap;

use courtyard_protocol::{Envelope, Question, Reply, ToServer};

use crate::Link;

/// The most requests that are remembered. Beyond that the oldest is dropped, in case nobody collects them.
const MAX_OPEN_REQUESTS: usize = 64;
/// The most files, and bytes in all, that one export of an account may bring.
const MAX_FILES: usize = 64;
const MAX_FILE_BYTES: usize = 256 * 1024 * 1024;

/// Identifies one question to the server, so that its reply can be collected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(u32);

/// Why a question got no usable reply. It displays as a sentence for the person.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AskError {
    /// The server refused to answer, for this reason.
    #[error("{0}")]
    Refused(String),
    /// The connection was lost before the reply came. Ask again after reconnecting.
    #[error("the connection was lost before the reply came")]
    Interrupted,
    /// The ticket is unknown: it was dropped to make room for later questions, or has been collected before.
    #[error("too many questions were open at once")]
    Forgotten,
    /// The reply came, but the client could not use it, for this reason.
    #[error("{0}")]
    Unusable(String),
}

impl AskError {
    pub(crate) fn unknown_reply() -> Self {
        Self::Unusable("the server's reply is of an unknown kind".into())
    }

    fn unsafe_files() -> Self {
        Self::Unusable("the server sent files that are too large, or that have unsafe names".into())
    }
}

/// The contents of files that the server has sent, by name.
type Files = BTreeMap<String, Vec<u8>>;

/// The final reply to a request, with any files that came before it under the same ticket.
pub(crate) struct Answered {
    pub reply: Reply,
    pub files: Files,
}

enum Request {
    Waiting(Files),
    Finished(Result<Answered, AskError>),
}

/// The requests that have been made and not yet collected.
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

    /// Fails every request that is still waiting. Call it on reconnecting, since replies never cross connections.
    pub fn interrupt(&mut self) {
        self.unsent.clear();
        for request in self.open.values_mut() {
            if matches!(request, Request::Waiting(_)) {
                *request = Request::Finished(Err(AskError::Interrupted));
            }
        }
    }

    /// Removes a finished request and returns its result. Returns `None` while it is still waiting.
    pub fn take(&mut self, Ticket(ticket): Ticket) -> Option<Result<Answered, AskError>> {
        if matches!(self.open.get(&ticket), Some(Request::Waiting(_))) {
            return None;
        }
        match self.open.remove(&ticket) {
            Some(Request::Finished(result)) => Some(result),
            _ => Some(Err(AskError::Forgotten)),
        }
    }
}

impl Link {
    /// Asks about the addressed dog, the agent's graph or the host's desk. A mind, a record, a graph or a desk arrives
    /// in the [`View`](crate::View), and [`Link::collect`] says when. An exported file is not kept in the view: take
    /// its [`Reply`] from the frame.
    pub fn ask(&mut self, question: Question) -> Ticket {
        self.request(|ticket| ToServer::Ask { ticket, question })
    }

    /// Returns whether a question succeeded, or `None` until its reply has come. Each ticket can be collected once.
    ///
    /// # Errors
    ///
    /// If the server refused, the connection was lost meanwhile, or too many questions were open.
    pub fn collect(&mut self, ticket: Ticket) -> Option<Result<(), AskError>> {
        Some(self.requests.take(ticket)?.map(drop))
    }

    /// Queues the request that `message` builds from a new ticket number.
    pub(crate) fn request(&mut self, message: impl FnOnce(u32) -> ToServer) -> Ticket {
        let requests = &mut self.requests;
        requests.last_ticket = requests.last_ticket.wrapping_add(1);
        if requests.open.len() == MAX_OPEN_REQUESTS {
            requests.open.pop_first();
        }
        requests.open.insert(requests.last_ticket, Request::Waiting(Files::new()));
        requests.unsent.push(message(requests.last_ticket).into());
        Ticket(requests.last_ticket)
    }

    /// Stores a reply with its request, and copies a mind, record, desk or graph into the view.
    pub(crate) fn receive_reply(&mut self, ticket: u32, reply: Reply) {
        let Some(request) = self.requests.open.get_mut(&ticket) else { return };
        let Request::Waiting(files) = request else { return };
        let mut error = None;
        match &reply {
            Reply::File { name, text } if has_room(files) && is_safe_name(name) => {
                files.entry(name.clone()).or_default().extend(text.bytes());
                return;
            }
            Reply::File { .. } => error = Some(AskError::unsafe_files()),
            Reply::Mind(mind) => self.view.mind = Some((**mind).clone()),
            Reply::Record(record) => self.view.record = Some(record.clone()),
            Reply::Desk(desk) => self.view.desk = Some(desk.clone()),
            Reply::Graph(graph) => self.view.graph = Some(graph.clone()),
            Reply::Done(_) | Reply::Roll(_) | Reply::Invitation(_) | Reply::Export(_) => {}
            Reply::Refusal(reason) => error = Some(AskError::Refused(reason.clone())),
            _ => error = Some(AskError::unknown_reply()),
        }
        *request = Request::Finished(match error {
            Some(error) => Err(error),
            None => Ok(Answered { reply, files: std::mem::take(files) }),
        });
    }
}

fn has_room(files: &Files) -> bool {
    files.len() < MAX_FILES && files.values().map(Vec::len).sum::<usize>() < MAX_FILE_BYTES
}

/// Returns whether a file name from the server is safe to write: it has a known extension, and cannot name a folder.
fn is_safe_name(name: &str) -> bool {
    let Some((stem, extension)) = name.split_once('.') else { return false };
    ["json", "dog", "graph"].contains(&extension) && stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}
