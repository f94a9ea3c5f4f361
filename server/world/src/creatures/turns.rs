//! All the dogs' part in a tick: each one's turn, and what they then do about each other.

use std::collections::BTreeMap;

use courtyard_brain::internal::prefetch;
use courtyard_protocol::{Event, Id, Thing, walk};
use glam::Vec2;

use crate::avatars::ball::Ball;
use crate::creatures::attention::Attention;
use crate::creatures::dog::{self, Dog, Surroundings};
use crate::space::proximity::Sighting;
use crate::space::spatial_hash::SpatialHash;
use crate::world::person::Person;
use crate::{World, threads};

/// How far off a bark turns a dog's ears.
const EARSHOT: f32 = 8.0;
/// How fast a dog gives way to a body that overlaps it, in metres a tick.
const GIVING_WAY: f32 = 0.05;
/// How near it lets one come: as a rule, and while it repeats a path.
const ROOM: f32 = 2.2 * dog::RADIUS;
const ROOM_ON_COURSE: f32 = 1.3 * dog::RADIUS;

/// All that one dog's tick may touch. Its trainer's ball is lent to it.
struct Turn<'a> {
    id: Id,
    dog: &'a mut Dog,
    around: Surroundings<'a>,
    ball: Option<Box<Ball>>,
    events: Vec<Event>,
}

impl World {
    pub(crate) fn tick_dogs(&mut self) {
        let mut onlookers: BTreeMap<Id, usize> = BTreeMap::new();
        let map = self.garden.map();
        let now = self.state.tick;
        let butterfly = self.butterfly.position();
        let count = self.dogs.len();
        let mut dogs = self.dogs.iter_mut().enumerate().peekable();
        let mut turns = Vec::with_capacity(count);
        while let Some((index, (&id, dog))) = dogs.next() {
            let next_trainer = dogs.peek().map(|(_, (_, next))| next.attention.trainer);
            next_trainer.and_then(|id| self.people.get(&id)).into_iter().for_each(Person::prefetch_for_dog);
            self.dog_index.note(index, count, Sighting { id, position: dog.legs.position, spoke_until: 0 });
            if self.people.get(&dog.attention.trainer).is_none_or(|trainer| trainer.avatar.dog != Some(id)) {
                dog.attention = Attention::new(dog.owner);
            }
            let leader = |id: Id| self.people.get(&id).map(|person| person.as_leader(id));
            if let (Some(owner), Some(trainer)) = (leader(dog.owner), leader(dog.attention.trainer)) {
                dog.keep_to(map, owner, trainer);
            }
            let Some(trainer) = self.people.get_mut(&dog.attention.trainer) else { continue };
            let mut around = Surroundings::quiet(map, now, trainer.avatar, butterfly);
            let mut ball = None;
            if trainer.avatar.dog == Some(id) {
                around.signalling = trainer.voice.is_speaking(now) || trainer.hand.is_gesturing(now);
                around.lure = trainer.hand.holding(Thing::Lure);
                around.hand = trainer.hand.holding(Thing::Hand);
                ball = trainer.ball.take().map(Box::new);
            } else {
                around.rank = *onlookers.entry(dog.owner).and_modify(|count| *count += 1).or_insert(1);
            }
            turns.push(Turn { id, dog, around, ball, events: Vec::new() });
        }
        threads::share(&mut self.marks, &mut turns, |_, turns| {
            for turn in 0..turns.len() {
                if let Some(later) = turns.get(turn + 2) {
                    prefetch(&*later.dog);
                }
                if let Some(next) = turns.get(turn + 1) {
                    next.dog.brain.prefetch();
                }
                let Turn { id, dog, around, ball, events } = &mut turns[turn];
                *events = dog.tick(*id, Surroundings { ball: ball.as_deref_mut(), ..*around });
            }
        });
        let mut events = Vec::new();
        for Turn { dog, ball, events: happened, .. } in turns {
            if let Some(ball) = ball {
                self.people.edit(dog.attention.trainer, |trainer| trainer.ball = Some(*ball));
            }
            events.extend(happened.into_iter().map(|event| (dog.attention.trainer, dog.legs.position, event)));
        }
        let mut barks = Vec::new();
        for (trainer, position, event) in events {
            if let Event::Sound { dog, sound } = &event
                && sound == "bark"
            {
                barks.push((*dog, position));
            }
            if matches!(event, Event::Missed { .. }) {
                self.people.edit(trainer, |trainer| trainer.viewer.tell(event));
            } else {
                self.announce(trainer, position, event);
            }
        }
        for (&id, dog) in self.dogs.iter_mut().take_while(|_| !barks.is_empty()) {
            let here = dog.legs.position;
            let heard = barks.iter().filter(|(barker, position)| *barker != id && position.distance(here) < EARSHOT);
            for (_, position) in heard {
                dog.overhear(*position);
            }
        }
    }

    /// Dogs step out of the way of people and of each other.
    pub(crate) fn resolve_overlaps(&mut self) {
        if self.dogs.is_empty() {
            return;
        }
        let people = self.people.values().map(|person| person.avatar.position);
        let bodies = Vec::from_iter(self.dogs.values().map(|dog| dog.legs.position).chain(people));
        let neighbours = SpatialHash::new(&bodies, ROOM);
        for (index, (&id, dog)) in self.dogs.iter_mut().enumerate().filter(|(_, (_, dog))| !dog.is_led()) {
            let nearest = neighbours.nearest(dog.legs.position, index).map(|body| dog.legs.position - body);
            if let Some(offset) = nearest.filter(|offset| !dog.is_on_course() || offset.length() < ROOM_ON_COURSE) {
                // A dog on a course steps aside and goes on, or it would stand pushing at whoever is in its way.
                let aside = walk::facing(dog.legs.heading).perp();
                let away = if dog.is_on_course() { aside * aside.dot(offset).signum() } else { offset };
                let away = away.try_normalize().unwrap_or_else(|| Vec2::from_angle(id as f32));
                dog.legs.shift(self.garden.map(), away * GIVING_WAY);
            }
        }
    }
}
