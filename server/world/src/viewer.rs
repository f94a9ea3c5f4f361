//! What one client has been told, and so what its next frame must hold.

use std::collections::BTreeMap;

use courtyard_protocol::{Centimetres, DogMotion, Envelope, Event, Footing, Id, Map, Thing, ToClient, You};

/// Events that may wait for a client who is not reading.
const MOST_EVENTS: usize = 4096;

/// All that one person can see at one tick.
pub(crate) struct Sight<'a> {
    pub map: &'a Map,
    pub tick: u64,
    pub applied: u64,
    pub you: You,
    pub avatars: BTreeMap<Id, (&'a str, Footing)>,
    pub dogs: BTreeMap<Id, DogSight<'a>>,
    pub treats: BTreeMap<Id, Centimetres>,
}

pub(crate) struct DogSight<'a> {
    pub name: &'a str,
    pub owner: &'a str,
    pub motion: DogMotion,
    pub doing: &'a str,
    pub since: u64,
}

#[derive(Default)]
pub(crate) struct Viewer {
    /// None until the first frame.
    you: Option<You>,
    avatars: BTreeMap<Id, Footing>,
    dogs: BTreeMap<Id, (DogMotion, String, u64)>,
    treats: BTreeMap<Id, Centimetres>,
    events: Vec<Envelope<ToClient>>,
    last_event: u64,
    lost_events: bool,
}

impl Viewer {
    pub fn tell(&mut self, event: Event) {
        if self.events.len() == MOST_EVENTS {
            self.lost_events = true;
        } else {
            self.last_event += 1;
            self.events.push(Envelope { number: self.last_event, message: ToClient::Event(event) });
        }
    }

    /// The differences from the last frame. None if events were lost, since they must be reliable.
    pub fn frame(&mut self, sight: Sight) -> Option<Vec<Envelope<ToClient>>> {
        if self.lost_events {
            return None;
        }
        let mut messages = Vec::new();
        if self.you.is_none() {
            messages.extend([ToClient::Map(sight.map.clone()), ToClient::Rig(crate::puppy_rig().clone())]);
        }
        if self.you.replace(sight.you.clone()).as_ref() != Some(&sight.you) {
            messages.push(ToClient::You(sight.you));
        }
        self.show_avatars(&sight.avatars, &mut messages);
        self.show_dogs(&sight.dogs, &mut messages);
        messages.extend(gone(&mut self.treats, &sight.treats).map(|id| ToClient::ThingGoes { kind: Thing::Treat, id }));
        for (id, centimetres) in sight.treats {
            if self.treats.insert(id, centimetres) != Some(centimetres) {
                messages.push(ToClient::ThingAt { kind: Thing::Treat, id, place: centimetres });
            }
        }

        let mut frame: Vec<Envelope<ToClient>> = messages.into_iter().map(Envelope::from).collect();
        frame.append(&mut self.events);
        frame.push(ToClient::Tick { tick: sight.tick, applied: sight.applied }.into());
        Some(frame)
    }

    fn show_avatars(&mut self, avatars: &BTreeMap<Id, (&str, Footing)>, messages: &mut Vec<ToClient>) {
        messages.extend(gone(&mut self.avatars, avatars).map(|id| ToClient::AvatarLeaves { id }));
        let mut moves = Vec::new();
        for (&id, &(name, footing)) in avatars {
            let before = self.avatars.insert(id, footing);
            if before.is_none() {
                messages.push(ToClient::AvatarEnters { id, name: name.into() });
            }
            if before != Some(footing) {
                moves.push((id, footing));
            }
        }
        messages.extend((!moves.is_empty()).then_some(ToClient::AvatarsMove(moves)));
    }

    fn show_dogs(&mut self, dogs: &BTreeMap<Id, DogSight>, messages: &mut Vec<ToClient>) {
        messages.extend(gone(&mut self.dogs, dogs).map(|id| ToClient::DogLeaves { id }));
        let mut moves = Vec::new();
        for (&id, dog) in dogs {
            let is_new = !self.dogs.contains_key(&id);
            let (motion, doing, since) = self.dogs.entry(id).or_default();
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
        }
        messages.extend((!moves.is_empty()).then_some(ToClient::DogsMove(moves)));
    }
}

/// Forgets, and yields, what was known but is no longer in sight.
fn gone<Known, Seen>(known: &mut BTreeMap<Id, Known>, seen: &BTreeMap<Id, Seen>) -> impl Iterator<Item = Id> {
    known.extract_if(.., |id, _| !seen.contains_key(id)).map(|(id, _)| id)
}
