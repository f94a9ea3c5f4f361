//! What one client has been told, and so what its next frame must hold.

use courtyard_protocol::{AVATARS, Bearing, Envelope, Event, Id, ToClient, You};
use glam::Vec2;

use super::bodies::Bodies;
use super::{BroadcastEvent, FrameSource, VIEW_METRES, WorkerScratch, WorldSnapshot};
use crate::games::Shown;
use crate::institutions::Panel;

/// Events that may wait for a client who is not reading.
const MOST_EVENTS: usize = 4096;

#[derive(Default)]
pub(crate) struct Viewer {
    /// None until the first frame.
    you: Option<You>,
    panel: Panel,
    games: Shown,
    wears: Option<&'static str>,
    bearing: Bearing,
    is_alone: bool,
    agent_version: Option<u64>,
    bodies: Bodies,
    events: Vec<Envelope<ToClient>>,
    /// How many of those are other people's.
    overheard: usize,
    last_event: u64,
    lost_events: bool,
    /// The end of the last whole frame.
    last_tick: Option<(u64, u64)>,
    /// Whether their own click is among the events, which must not wait for their shift.
    pub has_click: bool,
}

impl Viewer {
    /// For somebody who is away. It keeps nothing.
    pub fn deaf() -> Self {
        Self { lost_events: true, ..Self::default() }
    }

    pub fn prefetch(&self) {
        self.games.prefetch();
        self.bodies.prefetch();
        courtyard_brain::internal::prefetch(self.events.as_slice());
    }

    pub fn tell(&mut self, event: Event) {
        if self.lost_events || self.events.len() == MOST_EVENTS {
            self.lost_events = true;
        } else {
            self.last_event += 1;
            self.events.push(Envelope { number: self.last_event, message: ToClient::Event(event) });
        }
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        let event = |it: Envelope<ToClient>| if let ToClient::Event(event) = it.message { Some(event) } else { None };
        self.events.drain(..).filter_map(event).collect()
    }

    /// The events that the next frame will carry.
    #[cfg(test)]
    pub fn waiting(&self) -> impl Iterator<Item = &ToClient> {
        self.events.iter().map(|envelope| &envelope.message)
    }

    /// Takes the events of others that can be heard from here, unless this is a crowd.
    pub fn overhear(&mut self, me: Id, position: Vec2, broadcasts: &[BroadcastEvent]) {
        if !self.bodies.is_crowded {
            self.hear(me, broadcasts.iter().filter(|it| it.position.distance(position) <= VIEW_METRES));
        }
    }

    fn hear<'a>(&mut self, me: Id, broadcasts: impl Iterator<Item = &'a BroadcastEvent>) {
        for broadcast in broadcasts.filter(|it| it.concerns != me) {
            self.tell(broadcast.event.clone());
            self.overheard += 1;
        }
    }

    /// The differences from the last frame. None if events were lost, since they must be reliable.
    pub fn frame(
        &mut self,
        source: &FrameSource,
        snapshot: &WorldSnapshot,
        marks: &mut WorkerScratch,
    ) -> Option<Vec<Envelope<ToClient>>> {
        self.hear(source.id, self.bodies.heard_in_crowd(snapshot).into_iter());
        if self.lost_events {
            return None;
        }
        let messages = self.own_news(source);
        let mut frame = Vec::with_capacity(messages.len() + self.events.len() + 2);
        frame.extend(messages.into_iter().map(Envelope::from));
        self.bodies.catch_up(snapshot, marks, source, std::mem::take(&mut self.overheard), &mut frame);
        frame.append(&mut self.events);
        frame.push(ToClient::Tick { tick: source.tick, applied: source.applied }.into());
        self.last_tick = Some((source.tick, source.applied));
        self.has_click = false;
        Some(frame)
    }

    /// For a tick of the other shift. It ends as the last frame did, since the state is still that tick's.
    pub fn frame_of_events(&mut self) -> Option<Vec<Envelope<ToClient>>> {
        let Some((tick, applied)) = self.last_tick.filter(|_| std::mem::take(&mut self.has_click)) else {
            return Some(Vec::new());
        };
        let frame = self.events.drain(..).chain([ToClient::Tick { tick, applied }.into()]);
        (!self.lost_events).then(|| frame.collect())
    }

    fn own_news(&mut self, source: &FrameSource) -> Vec<ToClient> {
        let mut messages = Vec::new();
        let id = source.id;
        if self.you.is_none() {
            messages.extend([ToClient::Map(source.map.clone()), ToClient::Rig(crate::puppy_rig().clone())]);
            messages.push(ToClient::Goals(source.goals.into()));
        }
        if self.agent_version.replace(source.agent.version) != self.agent_version {
            messages.push(ToClient::Agent(source.agent.shown(source.you.position).into()));
        }
        self.games.catch_up(source, &mut messages);
        if self.you.replace(source.you.clone()).as_ref() != Some(&source.you) {
            messages.push(ToClient::You(source.you.clone()));
        }
        self.panel.catch_up(source.panel, &mut messages);
        if self.wears.replace(source.wears).unwrap_or(AVATARS[0]) != source.wears {
            messages.push(ToClient::AvatarWears { id, avatar: source.wears.into() });
        }
        if std::mem::replace(&mut self.bearing, source.bearing) != source.bearing {
            messages.push(ToClient::Bearings(vec![(id, source.bearing)]));
        }
        if self.is_alone != source.is_alone {
            self.is_alone = source.is_alone;
            messages.push(ToClient::Alone(source.is_alone));
        }
        messages
    }
}
