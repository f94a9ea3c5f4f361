//! From a trainer's voice and hands to the dog that they address.

pub(crate) mod crosstalk;
pub(crate) mod voice;

use std::sync::Arc;

use courtyard_brain::Stimulus;
use courtyard_protocol::walk::facing;
use courtyard_protocol::{Event, Hand, Id, Thing, name_key, seconds};
use glam::Vec2;

use crate::World;
use crate::avatars::ball::Ball;
use crate::creatures::attention::{Attention, AttentionClaim};
use crate::creatures::dog::Dog;
use crate::training::crosstalk::Shared;
use crate::training::voice::Speech;

/// How far a person can lean and step to pet a dog.
const ARM_REACH: f32 = 2.6;
/// Where a ball goes when it is thrown at nothing: this far, and to one side of the dog.
const USUAL_THROW: (f32, f32) = (5.5, 0.7);
const NEAREST_SPEAKERS: usize = 4;
pub(crate) const NO_DOG: &str = "you have no dog; get one with: adopt NAME";
const TOO_FAST: &str = "your hands cannot go that fast";

impl World {
    /// A person's own dog comes first, of several with one name.
    pub(crate) fn address(&mut self, id: Id, name: &str, owner: Option<&str>) -> Result<(), String> {
        let (key, Some(person)) = (name_key(name.trim()), self.people.get(&id)) else { return Ok(()) };
        let owner = owner.map(name_key);
        let is_owner = |it: Id| owner.is_none() || self.people.get(&it).map(|it| name_key(&it.name)) == owner;
        let named = || self.dogs.iter().filter(|(_, dog)| name_key(&dog.name) == key && is_owner(dog.owner));
        let allowed = named().filter(|(_, dog)| dog.may_be_trained_by(id, &person.name));
        let Some((&dog, _)) = allowed.min_by_key(|(_, dog)| dog.owner != id) else {
            return Err(match named().find_map(|(_, dog)| Some((dog, self.people.get(&dog.owner)?))) {
                Some((dog, owner)) => {
                    format!(
                        "{} listens only to {}, who can let you in with: allow {}",
                        dog.name, owner.name, person.name
                    )
                }
                None => "no dog here has that name".into(),
            });
        };
        self.people.edit(id, |person| person.avatar.dog = Some(dog));
        self.attentive_dog(id, AttentionClaim::Call)?.stimuli.push(Stimulus::Call);
        Ok(())
    }

    /// Whoever addresses a dog that has gone, or that they may no longer train, goes back to their own newest.
    pub(crate) fn release_guests(&mut self) {
        for (&id, person) in self.people.iter_mut().filter(|(_, person)| !person.is_away) {
            let may_stay = |dog: Id| self.dogs.get(&dog).is_some_and(|dog| dog.may_be_trained_by(id, &person.name));
            if !person.avatar.dog.is_none_or(may_stay) {
                person.avatar.dog = self.dogs.iter().rfind(|(_, dog)| dog.owner == id).map(|(id, _)| *id);
            }
        }
    }

    /// The addressed dog, once it attends to this person.
    pub(crate) fn attentive_dog(&mut self, id: Id, claim: AttentionClaim) -> Result<&mut Dog, String> {
        let person = self.people.get(&id).ok_or(NO_DOG)?;
        let dog_id = person.avatar.dog.ok_or(NO_DOG)?;
        let dog = self.dogs.get_mut(&dog_id).ok_or(NO_DOG)?;
        let rival = self.people.get(&dog.attention.trainer).filter(|rival| rival.avatar.dog == Some(dog_id));
        if rival.is_none() {
            dog.attention = Attention::new(id);
        }
        if !dog.attention.claim(id, claim, self.state.tick) {
            let rival = rival.map_or("", |rival| &rival.name);
            return Err(format!("{0} is attending to {rival}; wait for a pause, or call it with: dog {0}", dog.name));
        }
        dog.brain.attend_to(&person.name);
        Ok(dog)
    }

    /// The word is made only once it is allowed, since that can be costly.
    pub(crate) fn say(&mut self, id: Id, word: impl FnOnce(&mut Self) -> Option<Stimulus>) -> Result<(), String> {
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        person.avatar.dog.ok_or(NO_DOG)?;
        if !person.words.spend(self.state.tick) {
            return Err("too many words at once; slow down".into());
        }
        if let Some(word) = word(self) {
            self.attentive_dog(id, AttentionClaim::Signal)?.stimuli.push(word);
        }
        Ok(())
    }

    /// None if the word was a neighbour's.
    pub(crate) fn spoken_word(&mut self, id: Id, speech: &Speech) -> Option<Stimulus> {
        let position = self.people.get(&id)?.avatar.position;
        let speakers =
            self.people_index.near(&self.people, position, NEAREST_SPEAKERS, |it| it.spoke_until >= speech.began);
        let others = speakers.filter(|(other, _)| **other != id).map(|(_, person)| person);
        let voices = others
            .filter_map(|person| Some((person.avatar.position.distance(position), person.voice.latest.as_ref()?)));
        let nearest =
            voices.filter(|(_, other)| crosstalk::overlap(speech, other).is_some()).min_by(|a, b| a.0.total_cmp(&b.0));
        let cleaned = match nearest.and_then(|(_, other)| crosstalk::compare(speech, other)) {
            Some(Shared::Voice { lead }) if self.people.get_mut(&id)?.voice.leads.is_overheard(lead) => return None,
            Some(Shared::Moment(cleaned)) => cleaned.utterance(),
            _ => None,
        };
        let sound = Arc::new(speech.utterance()?);
        let second_guess = cleaned.map(Arc::new);
        Some(Stimulus::Word { sound, second_guess, pitch: speech.pitch, at: seconds(speech.began) })
    }

    pub(crate) fn use_hand(&mut self, id: Id, hand: Hand, seen: u64) -> Result<(), String> {
        self.use_hand_with(id, hand, seen, None)
    }

    /// A treat with a worth is one of the person's goods.
    pub(crate) fn use_hand_with(&mut self, id: Id, hand: Hand, seen: u64, worth: Option<u32>) -> Result<(), String> {
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let trainer = person.avatar;
        let now = self.state.tick;
        let at = seconds(seen);
        if !person.gestures.spend(now) {
            return Err(TOO_FAST.into());
        }
        if hand != Hand::Click || trainer.dog.is_some() {
            let claim =
                if matches!(hand, Hand::Click | Hand::Scold) { AttentionClaim::Mark } else { AttentionClaim::Signal };
            // A treat that follows an unheeded click must not take the dog from its lesson.
            let follows_refusal = person.unheeded.is_some_and(|click| now < click + 60);
            let dog = self.attentive_dog(id, if follows_refusal { AttentionClaim::Mark } else { claim });
            let stimulus = dog.and_then(|dog| match hand {
                Hand::Click => Ok(Stimulus::Click { at }),
                Hand::Scold => Ok(Stimulus::Scold { at }),
                Hand::Pet if dog.legs.position.distance(trainer.position) > ARM_REACH => {
                    dog.stimuli.push(Stimulus::Call);
                    Err(format!("{} is out of reach; wait until it comes", dog.name))
                }
                Hand::Pet => Ok(Stimulus::Pet { at }),
                Hand::Treat if dog.is_sated() => Err(format!("{} has a heap of treats still to eat", dog.name)),
                Hand::Treat => Ok(worth.map_or(Stimulus::Treat { at }, |worth| Stimulus::Delicacy { at, worth })),
            });
            if let Some(person) = self.people.get_mut(&id).filter(|_| hand == Hand::Click) {
                person.unheeded = stimulus.is_err().then_some(now);
            }
            let stimulus = stimulus?;
            let dog = trainer.dog.and_then(|dog| self.dogs.get_mut(&dog)).ok_or(NO_DOG)?;
            if hand == Hand::Treat {
                let kind = if worth.is_some() { Thing::Delicacy } else { Thing::Treat };
                dog.toss_treat((kind, self.next_treat_id), self.garden.map(), trainer, now);
                self.next_treat_id += 1;
            }
            dog.stimuli.push(stimulus);
        }
        self.announce(id, trainer.position, Event::Hand { by: id, hand, dog: trainer.dog });
        Ok(())
    }

    /// The ball leaves the hand again, wherever it was.
    pub(crate) fn throw(&mut self, id: Id, toward: Option<Vec2>) -> Result<(), String> {
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let thrower = person.avatar;
        let now = self.state.tick;
        if !person.gestures.spend(now) {
            return Err(TOO_FAST.into());
        }
        let toward = toward.unwrap_or(thrower.position + facing(thrower.heading - USUAL_THROW.1) * USUAL_THROW.0);
        person.ball = Some(Ball::thrown(self.garden.map(), thrower.position, toward, now));
        self.announce(id, thrower.position, Event::Thrown { by: id });
        if thrower.dog.is_some() {
            self.attentive_dog(id, AttentionClaim::Signal)?.stimuli.push(Stimulus::Throw { at: seconds(now) });
        }
        Ok(())
    }
}
