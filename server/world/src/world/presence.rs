//! Coming and going. Somebody who goes with an order open leaves their avatar to their agent until it ends.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use courtyard_brain::Brain;
use courtyard_protocol::walk::{self, AVATAR_RADIUS};
use courtyard_protocol::{AVATARS, Event, Id};
use glam::Vec2;

use crate::agents::Agent;
use crate::creatures::dog::{self, Dog, Surroundings};
use crate::games::{Seating, Takes};
use crate::space::steering;
use crate::world::intents::Urgency;
use crate::world::person::Person;
use crate::{SavedAvatar, SavedDog, SavedPerson, World};

/// Newcomers stand in a row across the spawn point, this far apart.
const SPAWN_SPACING: f32 = 1.3;
const SPAWN_SPOTS: usize = 5;

/// Why a person cannot be let in.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct JoinError(String);

/// A person who is ready to be let in. Making one wakes their dogs' brains, which is slow and needs no world.
pub struct Arrival {
    /// All that was saved of them, except the dogs that are awake.
    pub person: SavedPerson,
    dogs: Vec<(Id, SavedDog, Brain)>,
}

impl Arrival {
    /// With all their dogs still asleep.
    pub fn asleep(person: SavedPerson) -> Self {
        Self { person, dogs: Vec::new() }
    }

    pub fn is_ready(&self) -> bool {
        self.person.dogs.is_empty()
    }

    /// Wakes the next dog, if any is asleep.
    #[must_use]
    pub fn waking_one(mut self) -> Self {
        if !self.is_ready() {
            let (id, row, memory) = self.person.dogs.remove(0);
            match dog::puppy_brain().recalling(memory) {
                Ok(brain) => self.dogs.push((id, row, brain)),
                Err(cause) => self.person.damaged_dogs.push((row.name, cause.to_string())),
            }
        }
        self
    }
}

impl From<SavedPerson> for Arrival {
    fn from(person: SavedPerson) -> Self {
        (0..person.dogs.len()).fold(Self::asleep(person), |arrival, _| arrival.waking_one())
    }
}

impl World {
    /// Lets in a person who is not here, and wakes their dogs. If their agent has kept their avatar, they take it as it is.
    /// Returns what they were told of any damaged dog, for the log.
    pub fn join(&mut self, id: Id, name: &str, arrival: impl Into<Arrival>) -> Result<Vec<String>, JoinError> {
        self.admit(id, name, arrival.into(), false)
    }

    /// Brings back the avatar of somebody who is away and has orders open, as after a restart.
    pub fn resume_orders(&mut self, id: Id, name: &str, saved: SavedPerson) -> Result<(), JoinError> {
        self.admit(id, name, Arrival::asleep(saved), true).map(drop)
    }

    /// Says whether somebody is being read from the store. Meanwhile their agent does not take their avatar away,
    /// or they would join with orders that it has since carried out.
    pub fn expect(&mut self, id: Id, is_coming: bool) {
        if is_coming {
            self.expected.insert(id);
        } else {
            self.expected.remove(&id);
        }
    }

    /// Carries out what the person last asked for, and puts their dogs away. Their avatar goes once no order is open.
    /// Returns the events that no frame has carried yet.
    pub fn leave(&mut self, id: Id) -> Vec<Event> {
        self.on_budget(id, |world| world.apply_intents(id, Urgency::Now));
        self.record_demonstration(id);
        self.broadcast_events();
        self.broadcasts.clear();
        self.snapshot.expire();
        if self.people.get(&id).is_some_and(|person| person.agent.game().is_none()) {
            self.leave_game(id);
            self.games.show(self.state.tick);
        }
        let Some(person) = self.people.get_mut(&id) else { return Vec::new() };
        let untold = person.viewer.take_events();
        for (&dog_id, dog) in self.dogs.iter_mut().filter(|(_, dog)| dog.owner == id) {
            if !dog.stimuli.is_empty() {
                let map = self.garden.map();
                let now = self.state.tick + 1;
                dog.tick(dog_id, Surroundings::quiet(map, now, person.avatar, self.butterfly.position()));
            }
            dog.brain.settle();
        }
        person.go_away();
        let stays = person.agent.is_driving();
        self.note_departure(id);
        self.dogs.retain(|dog| dog.owner != id);
        if !stays {
            self.put_away(id);
        }
        self.release_guests();
        untold
    }

    /// Takes away the avatars of those who have gone, and whose agents have finished.
    pub(crate) fn remove_disconnected(&mut self) {
        let idle =
            self.people.iter().filter(|(id, it)| it.is_away && !it.agent.is_driving() && !self.expected.contains(id));
        let mut idle = Vec::from_iter(idle.map(|(&id, person)| (person.name.clone(), id)));
        idle.sort();
        for (_, id) in idle {
            self.leave_game(id);
            self.note_departure(id);
            self.put_away(id);
        }
    }

    fn put_away(&mut self, id: Id) {
        if let Some(person) = self.people.remove(&id) {
            self.institutions.drop_out(&person.name);
            self.order.clear();
        }
    }

    fn admit(&mut self, id: Id, name: &str, arrival: Arrival, is_away: bool) -> Result<Vec<String>, JoinError> {
        // In lockstep somebody can leave and come back within one tick, and their bodies must be seen anew.
        if !self.limits_bandwidth {
            self.refresh_snapshot();
        }
        let saved = arrival.person;
        let mut dogs = BTreeMap::new();
        let damaged = saved.damaged_dogs;
        for (dog_id, mut row, brain) in arrival.dogs {
            (row.position, row.heading) = self.standing_room(row.position, row.heading, dog::RADIUS);
            let mut dog = Dog::new(dog_id, row, brain, self.state);
            for person in &self.forgotten {
                dog.forget(person);
            }
            dogs.insert(dog_id, dog);
        }
        let (avatar, agent, takes, seating) = match self.people.remove(&id) {
            Some(kept) => (Some(kept.avatar), Ok(kept.agent), kept.takes, kept.seating),
            None => {
                let agent = Agent::restore(saved.agent, self.institutions.books(), self.garden.map(), name);
                (saved.avatar, agent, Takes::restore(saved.takes), Seating::default())
            }
        };
        let agent = agent.map_err(|cause| {
            JoinError(format!("the learning graph of {name} is damaged, and is left as it is: {cause}"))
        })?;
        let mut avatar = avatar.unwrap_or_else(|| self.newcomer(name));
        (avatar.position, avatar.heading) = self.standing_room(avatar.position, avatar.heading, AVATAR_RADIUS);
        avatar.dog = avatar.dog.or(dogs.keys().last().copied());
        for (id, dog) in dogs {
            self.dogs.insert(id, dog);
        }
        let mut person = Person::new(name, avatar, self.state.tick);
        person.agent = agent;
        person.takes = takes;
        person.seating = seating;
        let set_aside = |(dog, cause): &(String, String)| {
            format!(
                "The dog {dog} is damaged, and is set aside just as it is. A host's backup may hold it whole. The cause: {cause}"
            )
        };
        let notices = Vec::from_iter(damaged.iter().map(set_aside));
        notices.iter().chain(&saved.notices).for_each(|text| person.viewer.tell(Event::Notice { text: text.clone() }));
        person.is_muted = saved.is_muted;
        person.set_aside = damaged.into_iter().map(|(dog, _)| dog).collect();
        if is_away {
            person.go_away();
        } else {
            person.agent.take_up();
        }
        self.people.insert(id, person);
        self.order.clear();
        self.snapshot.expire();
        self.enrol(id, saved.is_host, saved.has_password);
        if let Some(owner) = self.people.get(&id).map(|person| person.as_leader(id)) {
            let own = self.dogs.values_mut().filter(|dog| dog.owner == id);
            for dog in own {
                dog.keep_to(self.garden.map(), owner, owner);
            }
        }
        self.release_guests();
        Ok(notices)
    }

    /// The name picks the first spot to try, and those who joined within this tick are not counted.
    /// So the order in which clients connect cannot change a run.
    fn newcomer(&self, name: &str) -> SavedAvatar {
        let first = name.bytes().fold(0, |hash, byte| (hash * 37 + usize::from(byte)) % 1009) % SPAWN_SPOTS;
        let spot = |index: usize| self.garden.map().spawn + Vec2::X * SPAWN_SPACING * steering::fanned(index);
        let settled = || self.people.values().filter(|person| person.joined < self.state.tick);
        let is_free = |spot: &Vec2| {
            walk::is_clear(self.garden.map(), *spot, AVATAR_RADIUS)
                && settled().all(|person| person.avatar.position.distance(*spot) > 0.9 * SPAWN_SPACING)
        };
        let position = [first].into_iter().chain(0..8 * SPAWN_SPOTS).map(spot).find(is_free);
        SavedAvatar { position: position.unwrap_or(spot(0)), heading: PI, dog: None, wears: AVATARS[0] }
    }

    /// A saved position may be inside something, if the garden has been edited since. One on a pond comes ashore.
    fn standing_room(&self, position: Vec2, heading: f32, radius: f32) -> (Vec2, f32) {
        let map = self.garden.map();
        let position = if map.floats(position) { walk::pushed_clear(map, position, radius) } else { position };
        let is_sound = heading.is_finite() && walk::is_clear(map, position, radius);
        if is_sound { (position, heading) } else { (walk::pushed_clear(map, map.spawn, radius), PI) }
    }
}
