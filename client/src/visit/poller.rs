//! A question that is asked over and over.

use std::time::{Duration, Instant};

use courtyard_link::{Link, Ticket};
use courtyard_protocol::Question;

/// One question, asked again only once it has been answered.
#[derive(Default)]
pub(super) struct Poller {
    open: Option<Ticket>,
    asked: Option<Instant>,
}

impl Poller {
    /// Returns the answer when it has come.
    pub fn pursue(&mut self, link: &mut Link, question: Question, every: Duration) -> Option<Result<(), String>> {
        let answer = self.open.and_then(|ticket| link.collect(ticket));
        self.open.take_if(|_| answer.is_some());
        if self.open.is_none() && self.asked.is_none_or(|asked| asked.elapsed() >= every) {
            self.open = Some(link.ask(question));
            self.asked = Some(Instant::now());
        }
        answer.map(|answer| answer.map_err(|error| error.to_string()))
    }
}
