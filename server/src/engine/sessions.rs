//! What is kept of a lost connection, so that its client can go on with nothing done twice and nothing unsaid.

use std::collections::VecDeque;

use courtyard_protocol::{Envelope, Event, Id, TICKS_PER_SECOND, ToClient};
use rustc_hash::FxHashMap;

use crate::accounts::secrets;

const KEPT_TICKS: u64 = 10 * 60 * TICKS_PER_SECOND;
const KEPT_EVENTS: usize = 128;
const SWEEP_TICKS: u64 = 10 * TICKS_PER_SECOND;

pub(crate) struct Resumption {
    pub session: String,
    pub last_event: u64,
}

struct Session {
    id: String,
    /// The number of the last intent. None if the session began under a server that has since stopped.
    received: Option<u64>,
    last_event: u64,
    recent: VecDeque<(u64, Event)>,
    /// The tick at which its connection ended.
    parted: Option<u64>,
}

impl Session {
    /// Returns its number. A bark or a click is not worth hearing late.
    fn note(&mut self, event: &Event) -> u64 {
        use Event::*;
        self.last_event = self.last_event.saturating_add(1);
        if !matches!(
            event,
            Heard { .. } | Hand { .. } | Sound { .. } | Shows { .. } | Saw { .. } | Thrown { .. } | Jumped { .. }
        ) {
            if self.recent.len() == KEPT_EVENTS {
                self.recent.pop_front();
            }
            self.recent.push_back((self.last_event, event.clone()));
        }
        self.last_event
    }
}

/// Each account has one at most.
#[derive(Default)]
pub(super) struct Sessions(FxHashMap<Id, Session>);

impl Sessions {
    /// Whether somebody who has signed in since is there now. A client that comes back by itself must not oust them.
    pub fn is_superseded(&self, person: Id, resumption: &Resumption) -> bool {
        self.0.get(&person).is_some_and(|session| session.id != resumption.session && session.parted.is_none())
    }

    /// Returns what to tell the client: its session, and any events that it has missed.
    pub fn begin(&mut self, person: Id, resumption: Option<Resumption>) -> Vec<Envelope<ToClient>> {
        let new =
            |id, received, last_event| Session { id, received, last_event, recent: VecDeque::new(), parted: None };
        let seen = resumption.as_ref().map_or(0, |it| it.last_event);
        let session = match (self.0.remove(&person), resumption) {
            (Some(kept), Some(asked)) if kept.id == asked.session => Session { parted: None, ..kept },
            (_, Some(asked)) => new(asked.session, None, seen),
            (_, None) => new(secrets::key(), Some(0), 0),
        };
        let missed = session.recent.iter().filter(|(number, _)| *number > seen);
        let missed =
            missed.map(|(number, event)| Envelope { number: *number, message: ToClient::Event(event.clone()) });
        let told = ToClient::Session { id: session.id.clone(), received: session.received };
        let told = [told.into()].into_iter().chain(missed).collect();
        self.0.insert(person, session);
        told
    }

    /// Whether an intent is no repeat. One numbered 0 never is.
    pub fn is_new(&mut self, person: Id, number: u64) -> bool {
        let Some(session) = self.0.get_mut(&person).filter(|_| number > 0) else { return true };
        let is_new = Some(number) > session.received;
        session.received = session.received.max(Some(number));
        is_new
    }

    pub fn number_events(&mut self, person: Id, frame: &mut [Envelope<ToClient>]) {
        for Envelope { number, message } in frame {
            if let ToClient::Event(event) = message
                && let Some(session) = self.0.get_mut(&person)
            {
                *number = session.note(event);
            }
        }
    }

    pub fn part(&mut self, person: Id, untold: &[Event], now: u64) {
        let Some(session) = self.0.get_mut(&person) else { return };
        session.parted = Some(now);
        for event in untold {
            session.note(event);
        }
    }

    pub fn end(&mut self, person: Id) {
        self.0.remove(&person);
    }

    pub fn forget_old(&mut self, now: u64) {
        if now.is_multiple_of(SWEEP_TICKS) {
            self.0.retain(|_, session| session.parted.is_none_or(|parted| now < parted + KEPT_TICKS));
        }
    }
}
