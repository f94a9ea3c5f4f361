//! The transcript of what has been said, in institutional messages and in chat.

use std::collections::VecDeque;

use courtyard_protocol::Event;

use super::text::clipped;
use crate::message_name;

/// The most remarks that are kept of each kind. Kinds count apart, so that an auctioneer does not push out the chat.
const MAX_REMARKS: usize = 80;

/// The kinds of entry in a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    /// A message that the institution accepted.
    Accepted,
    /// An accepted message that is private, and so is kept off the projector.
    Confided,
    Chat,
    Notice,
    /// One of this person's messages that the institution refused.
    Refusal,
}

/// One entry in a transcript.
#[derive(Clone)]
pub struct Remark {
    /// Its position among all the remarks that there have been, from 1.
    pub number: u64,
    pub kind: RemarkKind,
    /// The label before the text, which is usually the speaker. It is empty if the text itself names them.
    pub by: String,
    pub text: String,
}

/// The latest remarks that this person has heard.
#[derive(Clone, Default)]
pub struct Transcript {
    remarks: VecDeque<Remark>,
}

impl Transcript {
    /// Adds a remark for an event, if the event is something said.
    pub fn note(&mut self, event: &Event) {
        match event {
            Event::Accepted { by, message, text } => self.add_message(RemarkKind::Accepted, by, message, text),
            Event::Confided { by, message, text } => self.add_message(RemarkKind::Confided, by, message, text),
            Event::Chat { by, text } => self.add(RemarkKind::Chat, by, text),
            Event::Notice { text } => self.add(RemarkKind::Notice, "", text),
            Event::Refused { message, reason } if message_name(message).is_some() => {
                self.add(RemarkKind::Refusal, message, reason);
            }
            _ => {}
        }
    }

    /// Returns the remarks that are kept, oldest first.
    pub fn remarks(&self) -> impl DoubleEndedIterator<Item = &Remark> {
        self.remarks.iter()
    }

    /// Returns how many remarks there have ever been.
    pub fn count(&self) -> u64 {
        self.remarks.back().map_or(0, |remark| remark.number)
    }

    fn add_message(&mut self, kind: RemarkKind, by: &str, message: &str, text: &str) {
        let by = if text.starts_with(by) { "" } else { by };
        self.add(kind, by, if text.is_empty() { message } else { text });
    }

    fn add(&mut self, kind: RemarkKind, by: &str, text: &str) {
        let number = self.count() + 1;
        if self.remarks.iter().filter(|remark| remark.kind == kind).count() == MAX_REMARKS {
            let oldest = self.remarks.iter().position(|remark| remark.kind == kind);
            self.remarks.remove(oldest.unwrap_or_default());
        }
        self.remarks.push_back(Remark { number, kind, by: clipped(by), text: clipped(text) });
    }
}
