//! What each person's client has sent, and the world has yet to act on: intents, files and questions.

mod imports;

use std::collections::VecDeque;

use courtyard_protocol::limits::{INTENTS_PER_TICK, UPLOAD_BYTES};
use courtyard_protocol::{GameOrder, Intent, Question};

use crate::ids::PersonId;
use crate::outbox::Outbox;
use crate::rate_limit::TokenBucket;
use crate::refusal::Refusal;
use crate::table::Table;
pub(crate) use imports::Contents;
use imports::FileKind;
pub use imports::{Import, Upload};

/// The capacity that a client's empty queue of intents keeps, since allocating it again in every tick is slow.
const USUAL_INTENTS: usize = 4;
/// The most questions from one person that may wait for a reply. Any more are refused.
const MAX_QUESTIONS: usize = 64;
/// The most refusals of questions that may wait. It is more than the rate limit on messages lets a client cause.
const MAX_REFUSED_QUESTIONS: usize = 16_384;

/// The queues of everybody's client. None of this outlasts a connection.
#[derive(Default)]
pub(crate) struct Clients {
    table: Table<PersonId, Client>,
}

struct Client {
    /// The inputs that wait for the next tick, oldest first.
    inbox: VecDeque<Input>,
    /// Whether the person has been told that the inbox is full, since it was last empty.
    has_overflowed: bool,
    /// The sequence number of the last intent that was received from this client.
    received: u64,
    /// The sequence number of the last intent from this client that the world has applied.
    applied: u64,
    /// The parts of a file that have come so far.
    upload: Vec<u8>,
    /// The questions that wait for a reply, each with the ticket number that the reply must carry.
    questions: VecDeque<(u32, Question)>,
    /// The ticket numbers of the questions that were refused because too many were waiting.
    refused_tickets: Vec<u32>,
    /// The rate limit on imports, exports and edits of takes, which are all costly.
    file_limit: TokenBucket,
}

/// Something from a client that waits for the next tick.
pub(crate) enum Input {
    Intent(Intent),
    Import(Box<Import>),
}

impl Input {
    /// Whether applying this input may take a good part of a tick. That is true of an import, an edit of a take, and
    /// the end of a spoken word, which is compared with all of a dog's cues.
    pub fn is_heavy(&self) -> bool {
        matches!(
            self,
            Self::Import(_)
                | Self::Intent(Intent::WordEnds | Intent::Game(GameOrder::Trim { .. } | GameOrder::Delete { .. }))
        )
    }
}

impl Clients {
    /// Gives a person empty queues, in place of any that they had.
    pub fn reset_person(&mut self, person: PersonId) {
        let client = Client {
            inbox: VecDeque::new(),
            has_overflowed: false,
            received: 0,
            applied: 0,
            upload: Vec::new(),
            questions: VecDeque::new(),
            refused_tickets: Vec::new(),
            file_limit: TokenBucket::new(1.0, 32.0),
        };
        self.table.insert(person, client);
    }

    pub fn remove_person(&mut self, person: PersonId) {
        self.table.remove(person);
    }

    /// Queues an intent, unless its sequence number shows that it has come before. Number 0 means unnumbered. An intent
    /// that asks for an import is not queued: its file is returned, to be read.
    pub fn receive(
        &mut self,
        person: PersonId,
        number: u64,
        intent: Intent,
        now: u64,
        outbox: &mut Outbox,
    ) -> Option<Upload> {
        let client = self.table.get_mut(person)?;
        if number != 0 && number <= client.received {
            return None;
        }
        if let Some(kind) = FileKind::imported_by(&intent) {
            let bytes = client.take_upload(&kind, now);
            return Some(Upload { person, number, kind, bytes });
        }
        client.received = client.received.max(number);
        match intent {
            Intent::ImportPart { first: true, bytes } => client.upload = bytes,
            Intent::ImportPart { first: false, bytes } => {
                // A file that is already too large grows no more.
                if client.upload.len() <= UPLOAD_BYTES {
                    client.upload.extend(bytes);
                }
            }
            intent => client.queue(person, Input::Intent(intent), outbox),
        }
        None
    }

    /// Queues a file that has been read.
    pub fn receive_import(&mut self, import: Import, outbox: &mut Outbox) {
        let person = import.person;
        if let Some(client) = self.table.get_mut(person) {
            client.received = client.received.max(import.number);
            client.queue(person, Input::Import(Box::new(import)), outbox);
        }
    }

    /// Returns a person's oldest input, and leaves it in the inbox.
    pub fn peek_input(&self, person: PersonId) -> Option<&Input> {
        self.table[person].inbox.front()
    }

    /// Takes a person's oldest input. Once there is none, all that was received counts as applied.
    pub fn take_input(&mut self, person: PersonId) -> Option<Input> {
        let client = &mut self.table[person];
        let input = client.inbox.pop_front();
        if input.is_none() {
            client.applied = client.received;
            client.has_overflowed = false;
            client.inbox.shrink_to(USUAL_INTENTS);
        }
        input
    }

    /// Returns the sequence number of a person's last applied intent. Their client's prediction starts from there.
    pub fn applied(&self, person: PersonId) -> u64 {
        self.table[person].applied
    }

    /// Counts an export or an edit of a take against the rate limit, and returns whether it may go ahead.
    pub fn allow_file(&mut self, person: PersonId, now: u64) -> bool {
        self.table[person].file_limit.spend(now)
    }

    pub fn ask(&mut self, person: PersonId, ticket: u32, question: Question) {
        let Some(client) = self.table.get_mut(person) else { return };
        if client.questions.len() < MAX_QUESTIONS {
            client.questions.push_back((ticket, question));
        } else if client.refused_tickets.len() < MAX_REFUSED_QUESTIONS {
            client.refused_tickets.push(ticket);
        }
    }

    pub fn has_question(&self, person: PersonId) -> bool {
        self.table.get(person).is_some_and(|client| !client.questions.is_empty())
    }

    /// Takes a person's oldest question, with its ticket.
    pub fn take_question(&mut self, person: PersonId) -> Option<(u32, Question)> {
        self.table[person].questions.pop_front()
    }

    /// Removes and returns the ticket numbers of a person's questions that were refused because too many were waiting.
    pub fn take_refused_tickets(&mut self, person: PersonId) -> Vec<u32> {
        std::mem::take(&mut self.table[person].refused_tickets)
    }
}

impl Client {
    fn queue(&mut self, person: PersonId, input: Input, outbox: &mut Outbox) {
        if self.inbox.len() < INTENTS_PER_TICK {
            self.inbox.push_back(input);
        } else if !self.has_overflowed {
            self.has_overflowed = true;
            outbox.refuse(person, Refusal::TooManyCommands.of("..."));
        }
    }

    /// Takes the file that has been sent, if it is within the limits.
    fn take_upload(&mut self, kind: &FileKind, now: u64) -> Result<Vec<u8>, Refusal> {
        let bytes = std::mem::take(&mut self.upload);
        if bytes.len() > UPLOAD_BYTES {
            Err(Refusal::FileTooLarge { kind: kind.noun() })
        } else if !self.file_limit.spend(now) {
            Err(Refusal::TooManyFiles)
        } else {
            Ok(bytes)
        }
    }
}
