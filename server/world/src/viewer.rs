//! What one client has been told, and so what its next frame must hold.

use std::collections::BTreeMap;

use courtyard_protocol::{
    AVATARS, Bearing, Centimetres, DogMotion, Envelope, Event, Footing, Id, Thing, ToClient, You,
};

use crate::games::Shown;
use crate::institutions::Panel;
use crate::sight::{AvatarSight, DogSight, Sight};

/// Events that may wait for a client who is not reading.
const MOST_EVENTS: usize = 4096;

#[derive(Default)]
pub(crate) struct Viewer {
    /// None until the first frame.
    you: Option<You>,
    panel: Panel,
    games: Shown,
    /// With their place and role.
    avatars: BTreeMap<Id, (Footing, u32, Option<String>)>,
    /// Those who do not wear a newcomer's avatar.
    worn: BTreeMap<Id, &'static str>,
    bearings: BTreeMap<Id, Bearing>,
    agent_version: Option<u64>,
    dogs: BTreeMap<Id, (DogMotion, String, u64, Option<Id>)>,
    things: BTreeMap<(Thing, Id), Centimetres>,
    events: Vec<Envelope<ToClient>>,
    last_event: u64,
    lost_events: bool,
}

impl Viewer {
    /// For somebody who is away. It keeps nothing.
    pub fn deaf() -> Self {
        Self { lost_events: true, ..Self::default() }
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

    /// The differences from the last frame. None if events were lost, since they must be reliable.
    pub fn frame(&mut self, sight: Sight) -> Option<Vec<Envelope<ToClient>>> {
        if self.lost_events {
            return None;
        }
        let mut messages = Vec::new();
        if self.you.is_none() {
            messages.extend([ToClient::Map(sight.map.clone()), ToClient::Rig(crate::puppy_rig().clone())]);
            messages.push(ToClient::Goals(sight.goals.into()));
        }
        if self.agent_version.replace(sight.agent.version) != self.agent_version {
            messages.push(ToClient::Agent(sight.agent.shown(sight.you.position).into()));
        }
        self.games.catch_up(&sight, &mut messages);
        if self.you.replace(sight.you.clone()).as_ref() != Some(&sight.you) {
            messages.push(ToClient::You(sight.you));
        }
        self.panel.catch_up(sight.panel, &mut messages);
        self.show_avatars(&sight.avatars, &mut messages);
        self.show_dogs(&sight.dogs, &mut messages);
        let in_sight = |id: &Id| *id == sight.id || sight.avatars.contains_key(id);
        let changed_back = gone(&mut self.worn, &sight.worn).filter(in_sight);
        messages.extend(changed_back.map(|id| ToClient::AvatarWears { id, avatar: AVATARS[0].into() }));
        let changed = updated(&mut self.worn, &sight.worn);
        messages.extend(changed.map(|(id, avatar)| ToClient::AvatarWears { id, avatar: avatar.into() }));
        let mut bearings = Vec::from_iter(
            gone(&mut self.bearings, &sight.bearings).filter(in_sight).map(|id| (id, Bearing::default())),
        );
        bearings.extend(updated(&mut self.bearings, &sight.bearings));
        messages.extend((!bearings.is_empty()).then_some(ToClient::Bearings(bearings)));
        messages.extend(gone(&mut self.things, &sight.things).map(|(kind, id)| ToClient::ThingGoes { kind, id }));
        let moved = updated(&mut self.things, &sight.things);
        messages.extend(moved.map(|((kind, id), place)| ToClient::ThingAt { kind, id, place }));

        let mut frame: Vec<Envelope<ToClient>> = messages.into_iter().map(Envelope::from).collect();
        frame.append(&mut self.events);
        frame.push(ToClient::Tick { tick: sight.tick, applied: sight.applied }.into());
        Some(frame)
    }

    fn show_avatars(&mut self, avatars: &BTreeMap<Id, AvatarSight>, messages: &mut Vec<ToClient>) {
        messages.extend(gone(&mut self.avatars, avatars).map(|id| ToClient::AvatarLeaves { id }));
        let mut moves = Vec::new();
        for (&id, seen) in avatars {
            let is_new = !self.avatars.contains_key(&id);
            let (footing, place, role) = self.avatars.entry(id).or_default();
            if is_new {
                messages.push(ToClient::AvatarEnters { id, name: seen.name.into() });
            }
            if std::mem::replace(footing, seen.footing) != seen.footing || is_new {
                moves.push((id, seen.footing));
            }
            if (*place, role.as_deref()) != (seen.place, seen.role) {
                (*place, *role) = (seen.place, seen.role.map(String::from));
                messages.push(ToClient::AvatarStands {
                    id,
                    place: *place,
                    role: role.clone(),
                    scripted: seen.scripted,
                });
            }
        }
        messages.extend((!moves.is_empty()).then_some(ToClient::AvatarsMove(moves)));
    }

    fn show_dogs(&mut self, dogs: &BTreeMap<Id, DogSight>, messages: &mut Vec<ToClient>) {
        messages.extend(gone(&mut self.dogs, dogs).map(|id| ToClient::DogLeaves { id }));
        let mut moves = Vec::new();
        for (&id, dog) in dogs {
            let is_new = !self.dogs.contains_key(&id);
            let (motion, doing, since, attends) = self.dogs.entry(id).or_default();
            if is_new {
                messages.push(ToClient::DogEnters { id, name: dog.name.into(), owner: dog.owner.into() });
            }
            if std::mem::replace(motion, dog.motion) != dog.motion || is_new {
                moves.push((id, dog.motion));
            }
            if (doing.as_str(), *since) != (dog.doing, dog.since) {
                (*doing, *since) = (dog.doing.into(), dog.since);
                messages.push(ToClient::DogDoes { id, action: dog.doing.into(), since: dog.since });
            }
            if std::mem::replace(attends, dog.attends) != dog.attends {
                messages.push(ToClient::DogAttends { id, trainer: dog.attends });
            }
        }
        messages.extend((!moves.is_empty()).then_some(ToClient::DogsMove(moves)));
    }
}

/// Forgets, and yields, what was known but is no longer in sight.
fn gone<Key: Ord, Known, Seen>(
    known: &mut BTreeMap<Key, Known>,
    seen: &BTreeMap<Key, Seen>,
) -> impl Iterator<Item = Key> {
    known.extract_if(.., |key, _| !seen.contains_key(key)).map(|(key, _)| key)
}

/// Remembers, and yields, what is new or has changed.
fn updated<Key: Ord + Copy, Value: PartialEq + Copy>(
    known: &mut BTreeMap<Key, Value>,
    seen: &BTreeMap<Key, Value>,
) -> impl Iterator<Item = (Key, Value)> {
    seen.iter().map(|(key, value)| (*key, *value)).filter(|&(key, value)| known.insert(key, value) != Some(value))
}
