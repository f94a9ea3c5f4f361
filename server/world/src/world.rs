use std::collections::BTreeMap;
use std::f32::consts::PI;

use courtyard_brain::memory::MemoryError;
use courtyard_institution::{Books, Conflicts};
use courtyard_protocol::walk::{self, AVATAR_RADIUS};
use courtyard_protocol::{AVATARS, Envelope, Event, Id, Intent, Reply, TICKS_PER_SECOND, Thing, ToClient};
use glam::Vec2;

use crate::attention::Attention;
use crate::butterfly::Butterfly;
use crate::dog::{self, Dog, Surroundings};
use crate::institutions::Institutions;
use crate::person::Person;
use crate::sight::SIGHT;
use crate::{Changes, Garden, SavedAvatar, SavedPerson, SavedWorld, steering};

/// How far off a bark turns a dog's ears.
const EARSHOT: f32 = 8.0;
/// Newcomers stand in a row across the spawn point, this far apart.
const SPAWN_SPACING: f32 = 1.3;
const SPAWN_SPOTS: usize = 5;
/// How fast a dog gives way to a body that overlaps it, in metres a tick.
const GIVING_WAY: f32 = 0.05;

/// Why a person cannot be let in.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the dog {dog} cannot be woken, and is left as it is: {cause}")]
pub struct JoinError {
    dog: String,
    cause: MemoryError,
}

pub struct World {
    pub(crate) garden: Garden,
    pub(crate) state: SavedWorld,
    pub(crate) people: BTreeMap<Id, Person>,
    /// The dogs of those who are here. The others sleep in the store.
    pub(crate) dogs: BTreeMap<Id, Dog>,
    pub(crate) butterfly: Butterfly,
    pub(crate) institutions: Institutions,
    pub(crate) next_treat_id: Id,
    changes: Changes,
}

impl World {
    /// With institutions in which nothing has happened yet.
    pub fn new(garden: Garden, saved: SavedWorld) -> Self {
        Self::resume(garden, saved, Books::default()).expect("nothing conflicts with empty books")
    }

    /// Fails if the garden's rule files have been edited so that the books cannot go on.
    pub fn resume(garden: Garden, saved: SavedWorld, books: Books) -> Result<Self, Conflicts> {
        let institutions = Institutions::open(&garden, saved, books)?;
        // The pose graph is built now, and not in the middle of somebody's tick.
        crate::puppy_rig();
        let (people, dogs) = Default::default();
        // No dog has the id 0.
        let butterfly = Butterfly::new(garden.map(), saved.generator(0));
        Ok(Self {
            garden,
            state: saved,
            people,
            dogs,
            butterfly,
            institutions,
            next_treat_id: 1,
            changes: Changes::default(),
        })
    }

    /// The number of ticks that this world has ever run.
    pub fn now(&self) -> u64 {
        self.state.tick
    }

    /// Lets in a person who is not here, and wakes their dogs.
    pub fn join(&mut self, id: Id, name: &str, saved: SavedPerson) -> Result<(), JoinError> {
        let mut dogs = BTreeMap::new();
        for (dog_id, mut row, memory) in saved.dogs {
            (row.position, row.heading) = self.standing_room(row.position, row.heading, dog::RADIUS);
            let name = row.name.clone();
            let dog = Dog::new(dog_id, row, self.state).recalling(memory);
            dogs.insert(dog_id, dog.map_err(|cause| JoinError { dog: name, cause })?);
        }
        let mut avatar = saved.avatar.unwrap_or_else(|| self.newcomer(name));
        (avatar.position, avatar.heading) = self.standing_room(avatar.position, avatar.heading, AVATAR_RADIUS);
        self.dogs.append(&mut dogs);
        self.people.insert(id, Person::new(name, avatar, self.state.tick));
        self.enrol(id, saved.is_host, saved.has_password);
        if let Some(owner) = self.people.get(&id).map(|person| person.as_leader(id)) {
            let own = self.dogs.values_mut().filter(|dog| dog.owner == id);
            own.for_each(|dog| dog.keep_to(self.garden.map(), owner, owner));
        }
        self.release_guests();
        Ok(())
    }

    /// Carries out what the person last asked for, and puts them and their dogs away.
    pub fn leave(&mut self, id: Id) {
        self.apply_intents(id);
        let Some(person) = self.people.get(&id) else { return };
        for (&dog_id, dog) in self.dogs.iter_mut().filter(|(_, dog)| dog.owner == id) {
            if !dog.stimuli.is_empty() {
                let (map, now) = (self.garden.map(), self.state.tick + 1);
                dog.tick(dog_id, Surroundings::quiet(map, now, person.avatar, self.butterfly.position()));
            }
            dog.brain.settle();
        }
        self.institutions.drop_out(&person.name);
        self.note_changes(true);
        self.people.remove(&id);
        self.dogs.retain(|_, dog| dog.owner != id);
        self.release_guests();
    }

    /// Queues an intent for the next tick. A number no higher than an earlier one marks a repeat,
    /// which is dropped, and 0 means unnumbered.
    pub fn submit(&mut self, person: Id, number: u64, intent: Intent) {
        if let Some(person) = self.people.get_mut(&person) {
            person.receive(number, intent);
        }
    }

    /// Moves the world on by 50 ms.
    pub fn tick(&mut self) {
        let mut order: Vec<Id> = self.people.keys().copied().collect();
        order.sort_by_key(|id| &self.people[id].name);
        for &person in &order {
            self.apply_intents(person);
        }

        self.state.tick += 1;
        let (map, now) = (self.garden.map(), self.state.tick);
        // Those who reach a door in one tick try it by name, and not by the order in which they first signed in.
        for id in order {
            let Some(person) = self.people.get_mut(&id) else { continue };
            person.advance(map, &mut self.institutions.keeper(map, &person.name));
            person.ball.take_if(|ball| ball.is_put_away(map, person.place, person.avatar.position, now));
            person.hand.keep_lure_by(map, person.avatar.position);
        }
        self.butterfly.tick(map, self.dogs.values().filter(|dog| dog.place() == 0).map(|dog| dog.legs.position));
        self.tick_dogs();
        self.make_way();
        self.tick_institutions();
        self.note_changes(now.is_multiple_of(TICKS_PER_SECOND));
    }

    /// What has changed for this person since their last frame, however many ticks ago that was.
    /// None if they are not here, or have left so many events unread that some were lost.
    pub fn frame_for(&mut self, id: Id) -> Option<Vec<Envelope<ToClient>>> {
        self.refresh_panel(id);
        let mut viewer = std::mem::take(&mut self.people.get_mut(&id)?.viewer);
        let frame = viewer.frame(self.sight_of(id)?);
        let person = self.people.get_mut(&id)?;
        person.viewer = viewer;
        let asked = person.questions.pop_front();
        let reply = asked.map(|(ticket, question)| {
            ToClient::Reply { ticket, reply: self.reply(id, question).unwrap_or_else(Reply::Refusal) }.into()
        });
        Some(reply.into_iter().chain(frame?).collect())
    }

    /// What must be saved. Learning comes in the tick that it happens, and positions once a second.
    pub fn take_changes(&mut self) -> Changes {
        self.changes.institutions = self.institutions.take_changes();
        // The books hold times, so the clock is saved with them.
        if !self.changes.institutions.is_empty() {
            self.changes.world = Some(self.state);
        }
        std::mem::take(&mut self.changes)
    }

    /// Tells an event to the person whom it concerns, and to all in sight of it.
    pub(crate) fn announce(&mut self, concerns: Id, position: Vec2, event: &Event) {
        for (&id, person) in &mut self.people {
            if id == concerns || person.avatar.position.distance(position) <= SIGHT {
                person.viewer.tell(event.clone());
            }
        }
    }

    fn tick_dogs(&mut self) {
        let mut events = Vec::new();
        let mut onlookers: BTreeMap<Id, usize> = BTreeMap::new();
        let (map, now, butterfly) = (self.garden.map(), self.state.tick, self.butterfly.position());
        for (&id, dog) in &mut self.dogs {
            if self.people.get(&dog.attention.trainer).is_none_or(|trainer| trainer.avatar.dog != Some(id)) {
                dog.attention = Attention::new(dog.owner);
            }
            let leader = |id: Id| self.people.get(&id).map(|person| person.as_leader(id));
            if let (Some(owner), Some(trainer)) = (leader(dog.owner), leader(dog.attention.trainer)) {
                dog.keep_to(map, owner, trainer);
            }
            let Some(trainer) = self.people.get_mut(&dog.attention.trainer) else { continue };
            let mut around = Surroundings::quiet(map, now, trainer.avatar, butterfly);
            if trainer.avatar.dog == Some(id) {
                around.signalling = trainer.voice.is_speaking(now) || trainer.hand.is_gesturing(now);
                (around.lure, around.hand) = (trainer.hand.holding(Thing::Lure), trainer.hand.holding(Thing::Hand));
                around.ball = trainer.ball.as_mut();
            } else {
                around.rank = *onlookers.entry(dog.owner).and_modify(|count| *count += 1).or_insert(1);
            }
            let happened = dog.tick(id, around);
            events.extend(happened.into_iter().map(|event| (dog.attention.trainer, dog.legs.position, event)));
        }
        for (trainer, position, event) in events {
            self.announce(trainer, position, &event);
            if let Event::Sound { dog: barker, sound } = event
                && sound == "bark"
            {
                let near = self.dogs.iter_mut().filter(|(_, dog)| dog.legs.position.distance(position) < EARSHOT);
                near.filter(|(id, _)| **id != barker).for_each(|(_, dog)| dog.overhear(position));
            }
        }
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

    /// A saved position may be inside something, if the garden has been edited since.
    fn standing_room(&self, position: Vec2, heading: f32, radius: f32) -> (Vec2, f32) {
        let map = self.garden.map();
        let is_sound = heading.is_finite() && walk::is_clear(map, position, radius);
        if is_sound { (position, heading) } else { (walk::pushed_clear(map, map.spawn, radius), PI) }
    }

    /// Dogs step out of the way of people and of each other.
    fn make_way(&mut self) {
        let people = self.people.values().map(|person| (None, person.avatar.position));
        let dogs = self.dogs.iter().map(|(&id, dog)| (Some(id), dog.legs.position));
        let bodies: Vec<(Option<Id>, Vec2)> = dogs.chain(people).collect();
        for (&id, dog) in self.dogs.iter_mut().filter(|(_, dog)| !dog.is_led()) {
            let offsets = bodies.iter().filter(|(other, _)| *other != Some(id)).map(|(_, at)| dog.legs.position - *at);
            let nearest = offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
            let room = dog::RADIUS * if dog.is_on_course() { 1.3 } else { 2.2 };
            if let Some(offset) = nearest.filter(|offset| offset.length() < room) {
                // A dog on a course steps aside and goes on, or it would stand pushing at whoever is in its way.
                let aside = walk::facing(dog.legs.heading).perp();
                let away = if dog.is_on_course() { aside * aside.dot(offset).signum() } else { offset };
                dog.legs.shift(self.garden.map(), away.normalize_or(Vec2::from_angle(id as f32)) * GIVING_WAY);
            }
        }
    }

    fn note_changes(&mut self, with_positions: bool) {
        let mut changes = Changes::default();
        for (&id, dog) in &mut self.dogs {
            if (with_positions || dog.saved.is_none()) && dog.saved.replace(dog.row()) != dog.saved {
                changes.dogs.insert(id, dog.row());
            }
            if dog.saved_revision.replace(dog.brain.revision()) != dog.saved_revision {
                changes.memories.insert(id, dog.brain.memory());
            }
        }
        for (&id, person) in &mut self.people {
            let is_due = with_positions
                || person
                    .saved
                    .is_none_or(|saved| (saved.dog, saved.wears) != (person.avatar.dog, person.avatar.wears));
            if is_due && person.saved.replace(person.avatar) != person.saved {
                changes.avatars.insert(id, person.avatar);
            }
        }
        if with_positions || !changes.is_empty() {
            changes.world = Some(self.state);
        }
        self.changes.absorb(changes);
    }
}
