//! The one door by which people act: each intent is checked, and then carried out or refused.

use std::f32::consts::PI;
use std::sync::Arc;

use courtyard_brain::Stimulus;
use courtyard_protocol::limits::{BACKDATE_TICKS, DOGS_PER_PERSON};
use courtyard_protocol::walk::turn_between;
use courtyard_protocol::{Event, Hand, Id, Intent, clean_name, name_key, seconds};

use crate::crosstalk::Shared;
use crate::dog::{Dog, station};
use crate::voice::Speech;
use crate::{SavedDog, World, crosstalk};

/// How far a person can lean and step to pet a dog.
const ARM_REACH: f32 = 2.6;
const NO_DOG: &str = "you have no dog; get one with: adopt NAME";

/// The command that was refused, and why.
type Refusal = (&'static str, String);

impl World {
    pub(crate) fn apply_intents(&mut self, id: Id) {
        for intent in self.people.get_mut(&id).map(|person| person.take_intents()).unwrap_or_default() {
            if let (Err((command, reason)), Some(person)) = (self.apply(id, intent), self.people.get_mut(&id)) {
                person.refuse(command, reason);
            }
        }
    }

    fn apply(&mut self, id: Id, intent: Intent) -> Result<(), Refusal> {
        let (map, now) = (self.garden.map(), self.state.tick);
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let dated = |seen: u64| seen.clamp(now.saturating_sub(BACKDATE_TICKS), now);
        let of = |command: &'static str| move |reason: String| (command, reason);
        match intent {
            Intent::Step { direction, run } if person.steps.spend(now) => person.step(map, direction, run),
            Intent::WalkTo { point } => person.walk_to(point, false),
            Intent::GoTo { place } => {
                let place = map.places.iter().find(|each| name_key(&each.name) == name_key(&place));
                person.walk_to(place.ok_or(("goto", "the map has no such place".into()))?.centre, true);
            }
            Intent::Stop => person.stop(),
            Intent::Adopt { name } => self.adopt(id, &name).map_err(of("adopt"))?,
            Intent::Address { dog } => self.address(id, &dog).map_err(of("dog"))?,
            Intent::Click { seen } => self.use_hand(id, Hand::Click, dated(seen)).map_err(of("click"))?,
            Intent::Treat { seen } => self.use_hand(id, Hand::Treat, dated(seen)).map_err(of("treat"))?,
            Intent::Pet { seen } => self.use_hand(id, Hand::Pet, dated(seen)).map_err(of("pet"))?,
            Intent::Scold { seen } => self.use_hand(id, Hand::Scold, dated(seen)).map_err(of("scold"))?,
            Intent::TypeWord { word, seen } => {
                let word = clean_name(&word).map_err(|error| ("type", format!("that word cannot be used: {error}")))?;
                let word = Stimulus::TypedWord { word: name_key(&word), at: seconds(dated(seen)) };
                self.say(id, |_| Some(word)).map_err(of("type"))?;
            }
            Intent::WordBegins { noise, seen } => person.voice.begin(noise, dated(seen)),
            Intent::WordContinues { cepstra } => person.voice.extend(&cepstra),
            Intent::WordAbandoned => person.voice.abandon(),
            Intent::WordEnds => {
                // Somebody with no dog may talk all they like.
                if let Some(speech) = person.voice.end(now).filter(|_| person.avatar.dog.is_some()) {
                    self.say(id, |world| world.spoken_word(id, &speech)).map_err(of("say"))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn adopt(&mut self, owner: Id, name: &str) -> Result<(), String> {
        let name = clean_name(name).map_err(|error| format!("that name cannot be used: {error}"))?;
        let Some(person) = self.people.get_mut(&owner) else { return Ok(()) };
        let mine = || self.dogs.values().filter(|dog| dog.owner == owner);
        if mine().any(|dog| name_key(&dog.name) == name_key(&name)) {
            return Err(format!("you already have a dog called {name}"));
        }
        if mine().count() >= DOGS_PER_PERSON {
            return Err(format!("one person may have at most {DOGS_PER_PERSON} dogs"));
        }
        let id = self.state.next_dog_id;
        self.state.next_dog_id += 1;
        let position = station(self.garden.map(), person.avatar, 0);
        let row = SavedDog { owner, name, position, heading: turn_between(0.0, person.avatar.heading + PI) };
        self.dogs.insert(id, Dog::new(id, row, self.state));
        person.avatar.dog = Some(id);
        Ok(())
    }

    fn address(&mut self, id: Id, name: &str) -> Result<(), String> {
        let key = name_key(name.trim());
        let named = || self.dogs.iter().filter(|(_, dog)| name_key(&dog.name) == key);
        let Some((&dog, _)) = named().find(|(_, dog)| dog.owner == id) else {
            return Err(match named().find_map(|(_, dog)| Some((dog, self.people.get(&dog.owner)?))) {
                Some((dog, owner)) => format!("{} listens only to {}", dog.name, owner.name),
                None => "you have no dog of that name".into(),
            });
        };
        self.people.entry(id).and_modify(|person| person.avatar.dog = Some(dog));
        Ok(())
    }

    /// The word is made only once it is allowed, since that can be costly.
    fn say(&mut self, id: Id, word: impl FnOnce(&mut Self) -> Option<Stimulus>) -> Result<(), String> {
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let dog = person.avatar.dog.ok_or(NO_DOG)?;
        if !person.words.spend(self.state.tick) {
            return Err("too many words at once; slow down".into());
        }
        let word = word(self);
        self.dogs.entry(dog).and_modify(|dog| dog.stimuli.extend(word));
        Ok(())
    }

    /// None if the word was a neighbour's.
    fn spoken_word(&mut self, id: Id, speech: &Speech) -> Option<Stimulus> {
        let position = self.people.get(&id)?.avatar.position;
        let others = self.people.iter().filter(|(other, _)| **other != id).map(|(_, person)| person);
        let voices = others
            .filter_map(|person| Some((person.avatar.position.distance(position), person.voice.latest.as_ref()?)));
        let nearest =
            voices.filter(|(_, other)| crosstalk::overlap(speech, other).is_some()).min_by(|a, b| a.0.total_cmp(&b.0));
        let cleaned = match nearest.and_then(|(_, other)| crosstalk::compare(speech, other)) {
            Some(Shared::Voice { lead }) if self.people.get_mut(&id)?.voice.leads.is_overheard(lead) => return None,
            Some(Shared::Moment(cleaned)) => cleaned.utterance(),
            _ => None,
        };
        let (sound, second_guess) = (Arc::new(speech.utterance()?), cleaned.map(Arc::new));
        Some(Stimulus::Word { sound, second_guess, at: seconds(speech.began) })
    }

    fn use_hand(&mut self, id: Id, hand: Hand, seen: u64) -> Result<(), String> {
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let (trainer, now, at) = (person.avatar, self.state.tick, seconds(seen));
        if !person.gestures.spend(now) {
            return Err("your hands cannot go that fast".into());
        }
        match (hand, trainer.dog.and_then(|dog| self.dogs.get_mut(&dog))) {
            (Hand::Click, None) => {}
            (_, None) => return Err(NO_DOG.into()),
            (Hand::Click, Some(dog)) => dog.stimuli.push(Stimulus::Click { at }),
            (Hand::Scold, Some(dog)) => dog.stimuli.push(Stimulus::Scold { at }),
            (Hand::Pet, Some(dog)) if dog.legs.position.distance(trainer.position) > ARM_REACH => {
                return Err(format!("{} is out of reach; wait until it comes", dog.name));
            }
            (Hand::Pet, Some(dog)) => dog.stimuli.push(Stimulus::Pet { at }),
            (Hand::Treat, Some(dog)) if dog.is_sated() => {
                return Err(format!("{} has a heap of treats still to eat", dog.name));
            }
            (Hand::Treat, Some(dog)) => {
                dog.toss_treat(self.next_treat_id, self.garden.map(), trainer, now);
                dog.stimuli.push(Stimulus::Treat { at });
                self.next_treat_id += 1;
            }
        }
        self.announce(id, trainer.position, &Event::Hand { by: id, hand, dog: trainer.dog });
        Ok(())
    }
}
