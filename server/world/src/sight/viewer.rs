//! What one client has been told, and so what its next frame must hold.

use courtyard_protocol::{AVATARS, Bearing, Envelope, Event, Id, ToClient, You};
use glam::Vec2;

use super::bodies::Bodies;
use super::{Commotion, Marks, SIGHT, Sight, Tableau};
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
    pub fn overhear(&mut self, me: Id, position: Vec2, commotions: &[Commotion]) {
        if !self.bodies.is_crowded {
            self.hear(me, commotions.iter().filter(|it| it.position.distance(position) <= SIGHT));
        }
    }

    fn hear<'a>(&mut self, me: Id, commotions: impl Iterator<Item = &'a Commotion>) {
        for commotion in commotions.filter(|it| it.concerns != me) {
            self.tell(commotion.event.clone());
            self.overheard += 1;
        }
    }

    /// The differences from the last frame. None if events were lost, since they must be reliable.
    pub fn frame(&mut self, sight: &Sight, tableau: &Tableau, marks: &mut Marks) -> Option<Vec<Envelope<ToClient>>> {
        self.hear(sight.id, self.bodies.heard_in_crowd(tableau).into_iter());
        if self.lost_events {
            return None;
        }
        let messages = self.own_news(sight);
        let mut frame = Vec::with_capacity(messages.len() + self.events.len() + 2);
        frame.extend(messages.into_iter().map(Envelope::from));
        self.bodies.catch_up(tableau, marks, sight, std::mem::take(&mut self.overheard), &mut frame);
        frame.append(&mut self.events);
        frame.push(ToClient::Tick { tick: sight.tick, applied: sight.applied }.into());
        (self.last_tick, self.has_click) = (Some((sight.tick, sight.applied)), false);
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

    fn own_news(&mut self, sight: &Sight) -> Vec<ToClient> {
        let (mut messages, id) = (Vec::new(), sight.id);
        if self.you.is_none() {
            messages.extend([ToClient::Map(sight.map.clone()), ToClient::Rig(crate::puppy_rig().clone())]);
            messages.push(ToClient::Goals(sight.goals.into()));
        }
        if self.agent_version.replace(sight.agent.version) != self.agent_version {
            messages.push(ToClient::Agent(sight.agent.shown(sight.you.position).into()));
        }
        self.games.catch_up(sight, &mut messages);
        if self.you.replace(sight.you.clone()).as_ref() != Some(&sight.you) {
            messages.push(ToClient::You(sight.you.clone()));
        }
        self.panel.catch_up(sight.panel, &mut messages);
        if self.wears.replace(sight.wears).unwrap_or(AVATARS[0]) != sight.wears {
            messages.push(ToClient::AvatarWears { id, avatar: sight.wears.into() });
        }
        if std::mem::replace(&mut self.bearing, sight.bearing) != sight.bearing {
            messages.push(ToClient::Bearings(vec![(id, sight.bearing)]));
        }
        if self.is_alone != sight.is_alone {
            self.is_alone = sight.is_alone;
            messages.push(ToClient::Alone(sight.is_alone));
        }
        messages
    }
}
