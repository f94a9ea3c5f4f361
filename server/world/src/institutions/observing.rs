//! Telling the rules what visitors' dogs are doing, so that a rule file can judge a dog show.

use courtyard_institution::internal::Cost;
use courtyard_protocol::seconds;

use super::{Institutions, MS_PER_TICK};
use crate::avatars::Avatars;
use crate::context::Context;
use crate::creatures::{Dog, Dogs, puppy_rig};
use crate::ids::GARDEN;
use crate::senses::{ANSWERED, DOG_FACTS, PERFORMED};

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
                let is_answer = working.and_then(Dog::cued_at).is_some_and(|at| self.is_in_current_state(name, at));
                tricks.push((name, trick, is_answer));
            }
        }
        for &(name, trick, is_answer) in &tricks {
            Cost::of_one_in(tricks.len(), || {
                self.live.report(PERFORMED, name, &[trick]);
                if is_answer {
                    self.live.report(ANSWERED, name, &[trick]);
                }
            });
        }
    }

    /// Whether a cue that was noticed at the time `cued_at` came after a visitor's scene entered its current state. A trick
    /// can begin seconds after its cue, as a chain's later links do, and is then no answer to what the scene now asks.
    fn is_in_current_state(&self, visitor: &str, cued_at: f64) -> bool {
        let scene = self.live.visit(visitor).and_then(|visit| visit.scene());
        let began_ms = scene.and_then(|scene| self.live.state_began(&scene));
        began_ms.is_some_and(|began_ms| cued_at > seconds(began_ms / MS_PER_TICK))
    }
}
