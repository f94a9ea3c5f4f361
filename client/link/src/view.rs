use std::collections::BTreeMap;

use courtyard_protocol::{DogMotion, Footing, Id, Map, Rig, ToClient, You};
use glam::Vec3;

/// What a person standing in the world would see.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct View {
    /// The tick that this view shows.
    pub tick: u64,
    /// Whether time passes only while every client waits.
    pub lockstep: bool,
    pub my_id: Id,
    pub my_name: String,
    pub me: You,
    pub map: Map,
    pub rig: Rig,
    /// Other people.
    pub avatars: BTreeMap<Id, Avatar>,
    pub dogs: BTreeMap<Id, Dog>,
    pub treats: BTreeMap<Id, Vec3>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Avatar {
    pub name: String,
    pub footing: Footing,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Dog {
    pub name: String,
    pub owner: String,
    pub motion: DogMotion,
    /// The action under way, and the tick at which it began.
    pub doing: String,
    pub since: u64,
}

impl View {
    /// The dog that this person's hands and voice address.
    pub fn my_dog(&self) -> Option<&Dog> {
        self.dogs.get(&self.me.dog?)
    }

    /// The name of this or another person in view.
    pub fn person(&self, id: Id) -> Option<&str> {
        if id == self.my_id { Some(&self.my_name) } else { self.avatars.get(&id).map(|avatar| avatar.name.as_str()) }
    }

    pub(crate) fn apply(&mut self, message: ToClient) {
        match message {
            ToClient::Welcome { you, name, lockstep } => {
                (self.my_id, self.my_name, self.lockstep) = (you, name, lockstep)
            }
            ToClient::Map(map) => self.map = map,
            ToClient::Rig(rig) => self.rig = rig,
            ToClient::Tick { tick, .. } => self.tick = tick,
            ToClient::You(you) => self.me = you,
            ToClient::AvatarEnters { id, name } => drop(self.avatars.insert(id, Avatar { name, ..Avatar::default() })),
            ToClient::AvatarsMove(moves) => {
                for (id, footing) in moves {
                    self.avatars.entry(id).and_modify(|avatar| avatar.footing = footing);
                }
            }
            ToClient::AvatarLeaves { id } => drop(self.avatars.remove(&id)),
            ToClient::DogEnters { id, name, owner } => {
                drop(self.dogs.insert(id, Dog { name, owner, ..Dog::default() }))
            }
            ToClient::DogsMove(moves) => {
                for (id, motion) in moves {
                    self.dogs.entry(id).and_modify(|dog| dog.motion = motion);
                }
            }
            ToClient::DogDoes { id, action, since } => {
                self.dogs.entry(id).and_modify(|dog| (dog.doing, dog.since) = (action, since));
            }
            ToClient::DogLeaves { id } => drop(self.dogs.remove(&id)),
            ToClient::TreatAt { id, centimetres } => {
                self.treats.insert(id, Vec3::from(centimetres.map(f32::from)) / 100.0);
            }
            ToClient::TreatGoes { id } => drop(self.treats.remove(&id)),
            _ => {}
        }
    }
}
