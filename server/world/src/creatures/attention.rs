//! Which dog each person addresses, meaning the one that their hands and voice go to, and which one trainer each dog
//! attends to.

use courtyard_brain::Stimulus;
use courtyard_protocol::name_key;
use glam::Vec2;

use super::{Dog, Dogs};
use crate::context::Context;
use crate::ids::PersonId;
use crate::people::People;
use crate::refusal::Refusal;

/// How long after a trainer's last signal a dog ignores other people's words, gestures, lures and treats.
const EXCHANGE_TICKS: u64 = 30;
/// How long after a trainer's last signal a dog ignores other people's clicks and scoldings.
const LESSON_TICKS: u64 = 400;

/// The way in which somebody asks for a dog's attention. It decides how soon they can take the dog from another trainer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AttentionClaim {
    /// Calling the dog by choosing it, which always works.
    Call,
    /// A word, a gesture, a lure or a treat.
    Signal,
    /// A click or a scolding, which does not tell the dog whom it is from.
    Mark,
}

/// The trainer whom a dog attends to.
pub(super) struct Attention {
    pub trainer: PersonId,
    /// The tick at which the dog's present trainer last asked for its attention.
    last_claim: Option<u64>,
}

impl Attention {
    pub fn new(trainer: PersonId) -> Self {
        Self { trainer, last_claim: None }
    }

    /// Tries to turn the dog's attention to a trainer, and returns whether it now attends to them.
    fn claim(&mut self, trainer: PersonId, claim: AttentionClaim, now: u64) -> bool {
        let kept = match claim {
            AttentionClaim::Call => 0,
            AttentionClaim::Signal => EXCHANGE_TICKS,
            AttentionClaim::Mark => LESSON_TICKS,
        };
        let wins = trainer == self.trainer || self.last_claim.is_none_or(|last| now >= last + kept);
        if wins {
            *self = Self { trainer, last_claim: Some(now) };
        }
        wins
    }
}

impl Dogs {
    /// Calls the dog of this name, and makes it the one that the person is training. Of several dogs with the name,
    /// their own is preferred.
    pub fn address(
        &mut self,
        person: PersonId,
        name: &str,
        owner: Option<&str>,
        context: &Context,
    ) -> Result<(), Refusal> {
        let people = &context.people;
        let key = name_key(name.trim());
        let owner = owner.map(name_key);
        let has_owner = |dog: &Dog| owner.as_ref().is_none_or(|owner| name_key(people.name(dog.owner)) == *owner);
        let named = || self.dogs.iter().filter(|(_, dog)| name_key(&dog.name) == key && has_owner(dog));
        let allowed = named().filter(|(_, dog)| dog.may_be_trained_by(person, people.name(person)));
        let Some((id, _)) = allowed.min_by_key(|(_, dog)| dog.owner != person) else {
            let (_, dog) = named().next().ok_or(Refusal::NoSuchDog)?;
            return Err(Refusal::NotATrainer {
                dog: dog.name.clone(),
                owner: people.name(dog.owner).into(),
                person: people.name(person).into(),
            });
        };
        self.handlers[person].addressed = Some(id);
        self.claim_attention(person, AttentionClaim::Call, context)?.perceive(Stimulus::Call);
        Ok(())
    }

    /// Asks the dog that a person is training to attend to them, and returns the dog. Fails if they have no dog, or it
    /// is busy with another trainer.
    pub fn claim_attention(
        &mut self,
        person: PersonId,
        claim: AttentionClaim,
        context: &Context,
    ) -> Result<&mut Dog, Refusal> {
        let id = self.addressed_id(person).ok_or(Refusal::NoDog)?;
        let dog = self.dogs.get_mut(id).ok_or(Refusal::NoDog)?;
        let rival = dog.attention.trainer;
        if self.handlers.get(rival).is_none_or(|rival| rival.addressed != Some(id)) {
            dog.attention = Attention::new(person);
        }
        if !dog.attention.claim(person, claim, context.now) {
            return Err(Refusal::DogIsBusy { dog: dog.name.clone(), trainer: context.people.name(rival).into() });
        }
        dog.brain.attend_to(context.people.name(person));
        Ok(dog)
    }

    /// Turns the ears of a person's current dog toward a sound that they made and that was not a word, if the dog is
    /// attending to them.
    pub fn hear_noise(&mut self, person: PersonId, position: Vec2, noise: Stimulus) {
        if let Ok(dog) = self.addressed_mut(person)
            && dog.attention.trainer == person
        {
            dog.overhear(position, noise);
        }
    }

    /// Finds each person whose current dog has gone, or may no longer be trained by them, and switches them to their
    /// own newest dog.
    pub fn release_guests(&mut self, people: &People) {
        for (person, name) in people.connected() {
            let handler = &mut self.handlers[person];
            let may_stay = |id| self.dogs.get(id).is_some_and(|dog| dog.may_be_trained_by(person, name));
            if !handler.addressed.is_none_or(may_stay) {
                handler.addressed = self.dogs.iter().rfind(|(_, dog)| dog.owner == person).map(|(id, _)| id);
            }
        }
    }
}
