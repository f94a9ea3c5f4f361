//! What one client has been sent, and so what its next frame must hold.

use courtyard_protocol::{AVATARS, Bearing, Envelope, Event, Hand, ToClient, You};
use glam::Vec2;

use super::arenas::SentGames;
use super::interest::Viewpoint;
use super::panels::SentPanel;
use super::visible::VisibleBodies;
use super::{Frame, FrameSource, WorkerScratch, replace_if_changed};
use crate::creatures::puppy_rig;
use crate::ids::PersonId;
use crate::outbox::Broadcast;
use crate::space::VIEW_METRES;

/// The most events that may wait for a client that is not reading.
const MAX_EVENTS: usize = 4096;

/// The server's copy of what one client knows, and the events that wait for it.
#[derive(Default)]
pub(super) struct Viewer {
    /// The state of the person's own avatar, as their client was last sent it. It is `None` until the first frame.
    you: Option<You>,
    look: Option<&'static str>,
    bearing: Bearing,
    is_alone: bool,
    agent_version: Option<u64>,
    pub panel: SentPanel,
    games: SentGames,
    bodies: VisibleBodies,
    /// The events that wait for this client's next frame.
    events: Vec<Envelope<ToClient>>,
    /// How many of the waiting events concern other people.
    overheard: usize,
    /// The sequence number of the latest event.
    last_event: u64,
    /// Whether an event has been dropped. Events must be reliable, so the client then gets no more frames.
    has_lost_events: bool,
    /// Whether the person's own clicker sound is among the waiting events. It is sent at once, even in a tick when they
    /// are due no full frame.
    has_click: bool,
    /// The [`ToClient::Tick`] message that ended the client's last full frame.
    last_tick: Option<ToClient>,
}

impl Viewer {
    /// Queues an event that concerns this person.
    pub fn queue_own(&mut self, event: Event) {
        if matches!(event, Event::Hand { hand: Hand::Click, .. }) {
            self.has_click = true;
        }
        self.queue(event);
    }

    /// Queues other people's events that can be heard from a position. It does nothing for a viewer in a crowd, whose
    /// events are picked as each frame is built.
    pub fn overhear(&mut self, person: PersonId, position: Vec2, broadcasts: &[Broadcast]) {
        if !self.bodies.is_in_crowd() {
            let in_earshot = broadcasts.iter().filter(|broadcast| broadcast.position.distance(position) <= VIEW_METRES);
            self.queue_overheard(person, in_earshot);
        }
    }

    /// Returns the events that are still queued.
    pub fn into_events(self) -> Vec<Event> {
        let event = |queued: Envelope<ToClient>| match queued.message {
            ToClient::Event(event) => Some(event),
            _ => None,
        };
        self.events.into_iter().filter_map(event).collect()
    }

    /// Builds a frame of all that has changed since the last. Returns None if events were lost.
    pub fn full_frame(&mut self, person: PersonId, source: &FrameSource, scratch: &mut WorkerScratch) -> Option<Frame> {
        self.bodies.prefetch();
        self.queue_overheard(person, self.bodies.heard_in_crowd(source.snapshot));
        if self.has_lost_events {
            return None;
        }
        let messages = self.own_changes(person, source);
        let mut frame = Vec::with_capacity(messages.len() + self.events.len() + 2);
        frame.extend(messages.into_iter().map(Envelope::from));
        let viewpoint = Viewpoint::of(person, source.world);
        self.bodies.update(viewpoint, source, scratch, std::mem::take(&mut self.overheard), &mut frame);
        frame.append(&mut self.events);
        let tick = ToClient::Tick { tick: source.world.context.now, applied: source.world.clients.applied(person) };
        frame.push(tick.clone().into());
        self.last_tick = Some(tick);
        self.has_click = false;
        Some(frame)
    }

    /// Builds a frame for a tick in which this client is due no full one. It is empty unless the person has used their
    /// clicker, and then holds the waiting events. It ends with the last frame's tick, since the client's state is
    /// still that tick's.
    pub fn off_shift_frame(&mut self) -> Option<Frame> {
        let Some(tick) = &self.last_tick else { return Some(Vec::new()) };
        if !self.has_click {
            return Some(Vec::new());
        }
        self.has_click = false;
        if self.has_lost_events {
            return None;
        }
        Some(self.events.drain(..).chain([tick.clone().into()]).collect())
    }

    fn queue(&mut self, event: Event) {
        if self.has_lost_events || self.events.len() == MAX_EVENTS {
            self.has_lost_events = true;
        } else {
            self.last_event += 1;
            self.events.push(Envelope { number: self.last_event, message: ToClient::Event(event) });
        }
    }

    fn queue_overheard<'a>(&mut self, person: PersonId, broadcasts: impl IntoIterator<Item = &'a Broadcast>) {
        for broadcast in broadcasts.into_iter().filter(|broadcast| broadcast.concerns != person) {
            self.queue(broadcast.event.clone());
            self.overheard += 1;
        }
    }

    /// Returns the messages about what has changed in the person's own state. For the first frame, they include the
    /// map, the dogs' rig and the orders that an agent can take.
    fn own_changes(&mut self, person: PersonId, source: &FrameSource) -> Vec<ToClient> {
        let world = source.world;
        let avatar = &world.avatars[person];
        let agent = world.agents.of(person);
        let mut messages = Vec::new();
        if self.you.is_none() {
            messages.push(ToClient::Map(world.context.map().clone()));
            messages.push(ToClient::Rig(puppy_rig().clone()));
            messages.push(ToClient::Goals(world.agents.goal_forms().into()));
        }
        if replace_if_changed(&mut self.agent_version, Some(agent.version())) {
            messages.push(ToClient::Agent(agent.panel(avatar.position()).into()));
        }
        self.games.update(person, world, &mut messages);
        let you = world.you(person);
        if replace_if_changed(&mut self.you, Some(you.clone())) {
            messages.push(ToClient::You(you));
        }
        self.panel.update(person, source, &mut messages);
        // A client assumes the first look until it is told otherwise.
        if replace_if_changed(self.look.get_or_insert(AVATARS[0]), avatar.look()) {
            messages.push(ToClient::AvatarWears { id: person.0, avatar: avatar.look().into() });
        }
        if replace_if_changed(&mut self.bearing, world.bearing(person)) {
            messages.push(ToClient::Bearings(vec![(person.0, self.bearing)]));
        }
        if replace_if_changed(&mut self.is_alone, source.is_alone) {
            messages.push(ToClient::Alone(self.is_alone));
        }
        messages
    }
}
