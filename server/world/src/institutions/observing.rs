//! Telling the rules what visitors' dogs are doing, so that a rule file can judge a dog show.

use courtyard_institution::internal::Cost;
use courtyard_protocol::{Happening, seconds};

use super::{Institutions, MS_PER_TICK};
use crate::avatars::Avatars;
use crate::context::Context;
use crate::creatures::{Dog, Dogs, puppy_rig};
use crate::ids::{GARDEN, PersonId};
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
                let is_answer =
                    working.is_some_and(Dog::is_answering_cue) && self.has_cued_in_state(person, context, dogs);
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

    /// Whether a visitor's dog has recognised a cue since the visitor's scene entered its current state. A trick can
    /// begin seconds after its cue, as a chain's later links do, and is then no answer to what the scene now asks.
    fn has_cued_in_state(&self, person: PersonId, context: &Context, dogs: &Dogs) -> bool {
        let scene = self.live.visit(context.people.name(person)).and_then(|visit| visit.scene());
        let Some(began_ms) = scene.and_then(|scene| self.live.state_began(&scene)) else { return false };
        let Ok(mind) = dogs.mind(person, context.now) else { return false };
        let began = seconds(began_ms / MS_PER_TICK);
        mind.timeline.iter().any(|happening| is_cue(happening) && happening.ended > began)
    }
}

/// Whether an entry in a dog's timeline is a signal that the dog took for a cue.
fn is_cue(happening: &Happening) -> bool {
    matches!(happening.kind.as_str(), "word" | "gesture" | "throw") && !happening.label.is_empty()
}
