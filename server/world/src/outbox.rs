//! The outbox, in which subsystems leave events for people's clients.

use courtyard_protocol::Event;
use glam::Vec2;

use crate::ids::PersonId;
use crate::refusal::Refused;

/// Events that have happened, and that replication has yet to collect.
#[derive(Default)]
pub(crate) struct Outbox {
    /// Events for one person each, in the order in which they happened.
    direct: Vec<(PersonId, Event)>,
    broadcasts: Vec<Broadcast>,
}

/// An event for everybody within earshot of a point.
pub(crate) struct Broadcast {
    /// The person whom the event is about. They are sent it directly, and so are left out of the broadcast.
    pub concerns: PersonId,
    pub position: Vec2,
    pub event: Event,
}

impl Outbox {
    /// Sends an event to one person. It is dropped if they are not connected.
    pub fn tell(&mut self, person: PersonId, event: Event) {
        self.direct.push((person, event));
    }

    /// Sends one person a notice.
    pub fn notify(&mut self, person: PersonId, text: impl Into<String>) {
        self.tell(person, Event::Notice { text: text.into() });
    }

    /// Tells a person why their command was not carried out.
    pub fn refuse(&mut self, person: PersonId, refused: Refused) {
        self.tell(person, Event::Refused { message: refused.command, reason: refused.reason.to_string() });
    }

    /// Sends an event to the person whom it concerns, and at the end of the tick to everybody within earshot.
    pub fn announce(&mut self, concerns: PersonId, position: Vec2, event: Event) {
        self.tell(concerns, event.clone());
        self.broadcasts.push(Broadcast { concerns, position, event });
    }

    pub fn take_direct(&mut self) -> impl Iterator<Item = (PersonId, Event)> {
        self.direct.drain(..)
    }

    pub fn take_broadcasts(&mut self) -> Vec<Broadcast> {
        std::mem::take(&mut self.broadcasts)
    }
}
