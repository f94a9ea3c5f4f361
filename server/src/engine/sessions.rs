//! Sessions, which outlive connections. They let a client reconnect with no intent applied twice and no event missed.

use std::collections::VecDeque;

use courtyard_protocol::{Envelope, Event, Id, TICKS_PER_SECOND, ToClient};
use rustc_hash::FxHashMap;

use crate::accounts::secrets;

/// How many ticks a session is kept after its connection ends, so that the client can resume it.
const KEPT_TICKS: u64 = 10 * 60 * TICKS_PER_SECOND;
/// How many of the latest events a session keeps, to send again after a reconnection.
const KEPT_EVENTS: usize = 128;
/// The number of ticks between sweeps that remove expired sessions.
const SWEEP_TICKS: u64 = 10 * TICKS_PER_SECOND;

/// A reconnecting client's request to continue a session.
pub(crate) struct Resumption {
    pub session: String,
    /// The number of the last event that the client received.
    pub last_event: u64,
}

struct Session {
    id: String,
    /// The number of the last intent received, or `None` if the session began before the server last started.
    received: Option<u64>,
    last_event: u64,
    recent: VecDeque<(u64, Event)>,
    /// The tick at which the session's connection ended, or `None` while it is connected.
    disconnected_at: Option<u64>,
}

impl Session {
    /// Numbers an event, and keeps it for resending unless it is momentary, like a bark or a click. Returns its number.
    fn record_event(&mut self, event: &Event) -> u64 {
        self.last_event = self.last_event.saturating_add(1);
        if !event.is_momentary() {
            if self.recent.len() == KEPT_EVENTS {
                self.recent.pop_front();
            }
            self.recent.push_back((self.last_event, event.clone()));
        }
        self.last_event
    }
}

/// The sessions, by account. An account has at most one.
#[derive(Default)]
pub(super) struct Sessions(FxHashMap<Id, Session>);

impl Sessions {
    /// Whether the account is connected in a session other than the one that `resumption` asks for. A client that
    /// reconnects automatically must not displace that other session.
    pub fn is_superseded(&self, person: Id, resumption: &Resumption) -> bool {
        self.0.get(&person).is_some_and(|session| session.id != resumption.session && session.disconnected_at.is_none())
    }

    /// Resumes a session or starts a new one. Returns the messages for the client: the session's id, and any events
    /// that it missed.
    pub fn begin(&mut self, person: Id, resumption: Option<Resumption>) -> Vec<Envelope<ToClient>> {
        let new = |id, received, last_event| Session {
            id,
            received,
            last_event,
            recent: VecDeque::new(),
            disconnected_at: None,
        };
        let seen = resumption.as_ref().map_or(0, |it| it.last_event);
        let session = match (self.0.remove(&person), resumption) {
            (Some(kept), Some(asked)) if kept.id == asked.session => Session { disconnected_at: None, ..kept },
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

    /// Records the sequence number of a person's intent, and returns whether it is higher than any received before in
    /// their session, so that a resent intent is not applied twice. The number 0 always counts as new.
    pub fn is_new(&mut self, person: Id, number: u64) -> bool {
        if number == 0 {
            return true;
        }
        let Some(session) = self.0.get_mut(&person) else { return true };
        let is_new = Some(number) > session.received;
        session.received = session.received.max(Some(number));
        is_new
    }

    /// Gives each event in an outgoing frame its number, and remembers it for resending.
    pub fn number_events(&mut self, person: Id, frame: &mut [Envelope<ToClient>]) {
        for Envelope { number, message } in frame {
            if let ToClient::Event(event) = message
                && let Some(session) = self.0.get_mut(&person)
            {
                *number = session.record_event(event);
            }
        }
    }

    /// Marks a session as disconnected, and keeps the events that had not been sent yet.
    pub fn disconnect(&mut self, person: Id, untold: &[Event], now: u64) {
        let Some(session) = self.0.get_mut(&person) else { return };
        session.disconnected_at = Some(now);
        for event in untold {
            session.record_event(event);
        }
    }

    pub fn end(&mut self, person: Id) {
        self.0.remove(&person);
    }

    pub fn forget_old(&mut self, now: u64) {
        if now.is_multiple_of(SWEEP_TICKS) {
            self.0.retain(|_, session| {
                session.disconnected_at.is_none_or(|disconnected_at| now < disconnected_at + KEPT_TICKS)
            });
        }
    }
}
