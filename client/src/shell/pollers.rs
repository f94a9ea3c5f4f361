//! Pollers, which keep asking the server for what it does not send by itself, while a panel shows it.

use std::time::{Duration, Instant};

use courtyard::mind::Findings;
use courtyard_link::{Command, CommandError, CommandResult, Response};
use courtyard_protocol::{Desk, Id, Question};

use super::{ClientHandle, Request};

const MIND_EVERY: Duration = Duration::from_millis(250);
const RECORD_EVERY: Duration = Duration::from_secs(2);
const DESK_EVERY: Duration = Duration::from_millis(500);

/// Asks one question at intervals, but never again before it has been answered.
#[derive(Default)]
struct Poller {
    open: Option<Request>,
    asked: Option<Instant>,
}

impl Poller {
    /// Asks if that is due, and returns the result of an earlier question if it has just come.
    fn poll(&mut self, client: &ClientHandle, question: Question, every: Duration) -> Option<CommandResult> {
        let result = take_finished(&mut self.open);
        if self.open.is_none() && self.asked.is_none_or(|asked| asked.elapsed() >= every) {
            self.open = Some(client.request(Command::Ask(question)));
            self.asked = Some(Instant::now());
        }
        result
    }
}

/// Polls for the addressed dog's mind and its record of performances.
#[derive(Default)]
pub struct MindPoller {
    dog: Option<Id>,
    mind: Poller,
    record: Poller,
    pub findings: Findings,
}

impl MindPoller {
    pub fn poll(&mut self, client: &ClientHandle, wants_record: bool) {
        let dog = client.view().me.dog;
        if dog != self.dog {
            *self = Self { dog, ..Self::default() };
        }
        if let Some(result) = self.mind.poll(client, Question::Mind, MIND_EVERY) {
            self.findings.mind = match result {
                Ok(Response::Mind(mind)) if Some(mind.dog) == dog => Some(Ok(*mind)),
                Ok(_) => None,
                Err(error) => Some(Err(error)),
            };
        }
        if wants_record && let Some(result) = self.record.poll(client, Question::Record, RECORD_EVERY) {
            self.findings.curves = match result {
                Ok(Response::Record(record)) if Some(record.dog) == dog => Some(Ok((&record).into())),
                Ok(_) => None,
                Err(error) => Some(Err(error)),
            };
        }
    }
}

/// Polls for the host's desk: the scenes, settings and people that a host can change.
#[derive(Default)]
pub struct DeskPoller {
    poller: Poller,
    /// The latest desk, or why there is none. It is `None` until the first reply.
    pub desk: Option<Result<Desk, CommandError>>,
}

impl DeskPoller {
    pub fn poll(&mut self, client: &ClientHandle) {
        match self.poller.poll(client, Question::Desk, DESK_EVERY) {
            Some(Ok(Response::Desk(desk))) => self.desk = Some(Ok(desk)),
            Some(Err(error)) => self.desk = Some(Err(error)),
            _ => {}
        }
    }
}

/// Asks for the agent's learning graph whenever its revision has changed. The graph arrives in the view.
#[derive(Default)]
pub struct GraphPoller {
    asked_revision: Option<u32>,
    open: Option<Request>,
}

impl GraphPoller {
    pub fn poll(&mut self, client: &ClientHandle) {
        take_finished(&mut self.open);
        let revision = Some(client.view().agent.revision);
        if self.open.is_none() && self.asked_revision != revision {
            self.asked_revision = revision;
            self.open = Some(client.request(Command::Ask(Question::Graph)));
        }
    }
}

/// Returns an open request's result if it has come, and then closes the request.
fn take_finished(open: &mut Option<Request>) -> Option<CommandResult> {
    let result = open.as_mut()?.take_result()?;
    *open = None;
    Some(result)
}
