//! The dogs' part in a tick: each one's turn, and then what they do about each other.

use std::collections::BTreeMap;

use courtyard_brain::Stimulus;
use courtyard_protocol::{Event, Map, Thing, walk};
use glam::{Vec2, Vec3};

use super::attention::Attention;
use super::dog::{self, Dog, Leader, Surroundings};
use super::{Dogs, Props};
use crate::avatars::Avatars;
use crate::context::Context;
use crate::ids::{DogId, PersonId};
use crate::outbox::Outbox;
use crate::space::proximity::Sighting;
use crate::space::spatial_hash::SpatialHash;
use crate::threads;

/// The distance within which a bark turns another dog's ears.
const BARK_METRES: f32 = 8.0;
/// How fast a dog gives way to a body that overlaps it, in metres a tick.
const GIVING_WAY_METRES: f32 = 0.05;
/// The metres between centres within which a dog steps away from a person or another dog.
const PERSONAL_SPACE: f32 = 2.2 * dog::RADIUS;
/// The metres between centres within which a dog steps away from another body while it performs a learned path.
const PERSONAL_SPACE_ON_PATH: f32 = 1.3 * dog::RADIUS;

/// Everything that one dog's tick may touch, so that dogs can tick on several threads.
struct DogTurn<'a> {
    id: DogId,
    dog: &'a mut Dog,
    around: Surroundings<'a>,
    /// The props of the dog's trainer, which are lent to the dog for this tick.
    props: Option<Props>,
    events: Vec<Event>,
}

impl Dogs {
    /// Ticks every dog's brain and body. `is_speaking` says whether a person is in the middle of a word.
    pub fn tick(
        &mut self,
        context: &Context,
        avatars: &Avatars,
        butterfly: Vec3,
        is_speaking: impl Fn(PersonId) -> bool,
        outbox: &mut Outbox,
    ) {
        let map = context.map();
        let count = self.dogs.len();
        // For each owner, how many of their dogs are only looking on.
        let mut onlookers: BTreeMap<PersonId, usize> = BTreeMap::new();
        let mut turns = Vec::with_capacity(count);
        for (index, (id, dog)) in self.dogs.iter_mut().enumerate() {
            self.proximity.note(index, count, Sighting { id, position: dog.position(), detail: () });
            if self.handlers.get(dog.attention.trainer).is_none_or(|trainer| trainer.addressed != Some(id)) {
                dog.attention = Attention::new(dog.owner);
            }
            let leader = |person: PersonId| Leader::new(person, &avatars[person]);
            dog.keep_to(map, leader(dog.owner), leader(dog.attention.trainer));

            let trainer = dog.attention.trainer;
            let avatar = &avatars[trainer];
            let handler = &mut self.handlers[trainer];
            let mut around = Surroundings::quiet(map, context.now, avatar.placement(), butterfly);
            let mut props = None;
            if handler.addressed == Some(id) {
                around.signalling = is_speaking(trainer) || avatar.hand().is_gesturing(context.now);
                around.lure = avatar.hand().holding(Thing::Lure);
                around.hand = avatar.hand().holding(Thing::Hand);
                props = Some(std::mem::take(&mut handler.props));
            } else {
                let rank = onlookers.entry(dog.owner).or_default();
                *rank += 1;
                around.rank = *rank;
            }
            turns.push(DogTurn { id, dog, around, props, events: Vec::new() });
        }

        threads::share(&mut vec![(); context.threads], &mut turns, |(), turns| {
            for DogTurn { id, dog, around, props, events } in turns {
                *events = dog.tick(*id, Surroundings { props: props.as_mut(), ..*around });
            }
        });

        let mut barks = Vec::new();
        for DogTurn { id, dog, props, events, .. } in turns {
            let trainer = dog.attention.trainer;
            if let Some(props) = props {
                self.handlers[trainer].props = props;
            }
            for event in events {
                if matches!(&event, Event::Sound { sound, .. } if sound == dog::BARK) {
                    barks.push((id, dog.position()));
                }
                if matches!(event, Event::Missed { .. }) {
                    outbox.tell(trainer, event);
                } else {
                    outbox.announce(trainer, dog.position(), event);
                }
            }
        }
        if !barks.is_empty() {
            self.hear_barks(&barks);
        }
    }

    fn hear_barks(&mut self, barks: &[(DogId, Vec2)]) {
        for (id, dog) in self.dogs.iter_mut() {
            for &(barker, position) in barks {
                if barker != id && position.distance(dog.position()) < BARK_METRES {
                    dog.overhear(position, Stimulus::Noise);
                }
            }
        }
    }

    /// Makes dogs step out of the way of people and of each other.
    pub fn resolve_overlaps(&mut self, map: &Map, avatars: &Avatars) {
        if self.count() == 0 {
            return;
        }
        let people = avatars.iter().map(|(_, avatar)| avatar.position());
        let bodies = Vec::from_iter(self.dogs.values().map(Dog::position).chain(people));
        let neighbours = SpatialHash::new(&bodies, PERSONAL_SPACE);
        for (index, (id, dog)) in self.dogs.iter_mut().enumerate() {
            if dog.is_following_lure() {
                continue;
            }
            let Some(nearest) = neighbours.nearest(dog.position(), index) else { continue };
            let mut away = dog.position() - nearest;
            if dog.is_repeating_path() {
                if away.length() >= PERSONAL_SPACE_ON_PATH {
                    continue;
                }
                // It steps aside and goes on, or it would stand pushing at whoever is in its way.
                let aside = walk::facing(dog.body.heading).perp();
                away = aside * aside.dot(away).signum();
            }
            let away = away.try_normalize().unwrap_or_else(|| Vec2::from_angle(id.0 as f32));
            dog.body.shift(map, away * GIVING_WAY_METRES);
        }
    }
}
