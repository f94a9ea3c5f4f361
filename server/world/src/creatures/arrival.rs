//! Waking a person's dogs when they join, and putting them to sleep when they leave.

use courtyard_brain::Brain;
use courtyard_protocol::Id;
use glam::Vec3;

use super::dog::{self, Dog, Leader, Surroundings};
use super::{Dogs, Handler, Props};
use crate::avatars::{Avatar, Placement};
use crate::context::Context;
use crate::ids::{DogId, PersonId};
use crate::saved::{Changes, SavedDog, SavedPerson};

/// A saved person who is being made ready to join. That wakes their dogs' brains, which is slow and needs no world, so it
/// can be done on another thread.
pub struct Arrival {
    /// All that was saved of the person, except the dogs that have been woken so far.
    pub person: SavedPerson,
    pub(crate) dogs: Vec<WokenDog>,
}

/// A saved dog whose brain has been rebuilt from its memory.
pub(crate) struct WokenDog {
    id: DogId,
    row: SavedDog,
    brain: Brain,
}

impl Arrival {
    /// Begins a person's arrival, with none of their dogs woken yet.
    pub fn asleep(person: SavedPerson) -> Self {
        Self { person, dogs: Vec::new() }
    }

    /// Whether every dog has been woken.
    pub fn is_ready(&self) -> bool {
        self.person.dogs.is_empty()
    }

    /// Wakes the next dog, if any is asleep.
    #[must_use]
    pub fn waking_one(mut self) -> Self {
        if !self.is_ready() {
            let (id, row, memory) = self.person.dogs.remove(0);
            match dog::puppy_brain().recalling(memory) {
                Ok(brain) => self.dogs.push(WokenDog { id: DogId(id), row, brain }),
                Err(cause) => self.person.damaged_dogs.push((row.name, cause.to_string())),
            }
        }
        self
    }
}

impl From<SavedPerson> for Arrival {
    fn from(person: SavedPerson) -> Self {
        let mut arrival = Self::asleep(person);
        while !arrival.is_ready() {
            arrival = arrival.waking_one();
        }
        arrival
    }
}

impl Dogs {
    /// Adds a person who is joining, and their woken dogs. `addressed` is the dog that they were last training. If
    /// there was none, their newest dog is chosen.
    pub fn add_person(
        &mut self,
        person: PersonId,
        addressed: Option<Id>,
        woken: Vec<WokenDog>,
        set_aside: Vec<String>,
        context: &Context,
    ) {
        let addressed = addressed.map(DogId).or(woken.iter().map(|dog| dog.id).max());
        self.handlers.insert(person, Handler { addressed, set_aside, props: Props::default() });
        for WokenDog { id, row, brain } in woken {
            let saved = Placement { position: row.position, heading: row.heading };
            let Placement { position, heading } = saved.on_clear_ground(context.map(), dog::RADIUS);
            let mut dog = Dog::new(SavedDog { position, heading, ..row }, brain, context.generator(id.0), context.now);
            for name in &self.deleted_accounts {
                dog.forget_account(name);
            }
            self.dogs.insert(id, dog);
        }
    }

    /// Brings a person's dogs to the place that they have joined in.
    pub fn bring_to_owner(&mut self, owner: PersonId, avatar: &Avatar, context: &Context) {
        let leader = Leader::new(owner, avatar);
        for dog in self.dogs.values_mut().filter(|dog| dog.owner == owner) {
            dog.keep_to(context.map(), leader, leader);
        }
    }

    /// Lets the dogs of a person who is leaving finish learning, adds them to `changes`, and takes them out of the world.
    pub fn put_to_sleep(
        &mut self,
        owner: PersonId,
        avatar: &Avatar,
        butterfly: Vec3,
        context: &Context,
        changes: &mut Changes,
    ) {
        for (id, dog) in self.dogs.iter_mut().filter(|(_, dog)| dog.owner == owner) {
            if !dog.stimuli.is_empty() {
                dog.tick(id, Surroundings::quiet(context.map(), context.now + 1, avatar.placement(), butterfly));
            }
            dog.brain.settle();
            dog.collect_changes(id, true, changes);
        }
        self.dogs.retain(|dog| dog.owner != owner);
        self.handlers[owner].props = Props::default();
    }

    pub fn remove_person(&mut self, person: PersonId) {
        self.handlers.remove(person);
    }
}
