//! Telling the rules what visitors' dogs are doing, so that a rule file can judge a dog show.

use courtyard_institution::internal::Cost;

use super::Institutions;
use crate::avatars::Avatars;
use crate::context::Context;
use crate::creatures::{Dog, Dogs, puppy_rig};
use crate::ids::GARDEN;
use crate::senses::{DOG_FACTS, PERFORMED};

impl Institutions {
    /// Tells the rules the name, action and posture of each visitor's current dog, and any trick that it begins. All
    /// but the name count only while the dog is in the visitor's room and attends to them.
    pub(super) fn observe_dogs(&mut self, context: &Context, avatars: &Avatars, dogs: &Dogs) {
        let indoors = avatars.iter().filter(|(_, avatar)| avatar.place() != GARDEN);
        let mut visitors = Vec::from_iter(indoors.map(|(id, avatar)| (context.people.name(id), id, avatar.place())));
        visitors.sort();
        let mut tricks = Vec::new();
        for (name, person, place) in visitors {
            let dog = dogs.addressed(person);
            let working = dog.filter(|dog| dog.trainer() == person && context.map().is_within(place, dog.position()));
            let values = [
                dog.map(Dog::name),
                working.map(|dog| &*dog.body().action),
                working.and_then(|dog| puppy_rig().posture(dog.body().stance())),
            ];
            for (fact, value) in DOG_FACTS.into_iter().zip(values) {
                self.live.observe(name, fact, value.unwrap_or_default());
            }
            if let Some(trick) = working.and_then(|dog| dog.trick_begun(context.now)) {
                tricks.push((name, trick));
            }
        }
        for (name, trick) in &tricks {
            Cost::of_one_in(tricks.len(), || self.live.report(PERFORMED, name, &[trick]));
        }
    }
}
