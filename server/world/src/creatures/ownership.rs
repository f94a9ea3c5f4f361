//! Adopting a dog, and the changes that only its owner may make to it.

use std::f32::consts::PI;

use courtyard_brain::EditError;
use courtyard_brain::memory::Temperament;
use courtyard_protocol::limits::{DOGS_PER_PERSON, NAME_CHARS, TRAINERS_PER_DOG};
use courtyard_protocol::walk::turn_between;
use courtyard_protocol::{COATS, name_key};

use super::Dogs;
use super::dog::{Dog, is_inborn, puppy_brain, station};
use super::dog_file::{self, ImportedDog};
use crate::avatars::Placement;
use crate::context::Context;
use crate::ids::{DogId, PersonId};
use crate::people::People;
use crate::refusal::{Refusal, clean_name};
use crate::saved::SavedDog;

impl Dogs {
    /// Gives a person a new dog, which stands before them and becomes the one that they address. With no imported dog, it
    /// is an untrained puppy.
    pub fn adopt(
        &mut self,
        owner: PersonId,
        owner_at: Placement,
        name: &str,
        imported: Option<ImportedDog>,
        context: &Context,
    ) -> Result<(), Refusal> {
        let name = clean_name("name", name)?;
        if self.has_set_aside(owner, &name) {
            return Err(Refusal::DogNameSetAside(name));
        } else if self.is_name_taken(owner, &name) {
            return Err(Refusal::DogNameTaken(name));
        } else if self.dogs.values().filter(|dog| dog.owner == owner).count() >= DOGS_PER_PERSON {
            return Err(Refusal::TooManyDogs);
        }
        let id = DogId(self.next_dog_id);
        self.next_dog_id += 1;
        let (coat, temperament) = coat_and_temperament(context.seed, id);
        let row = SavedDog {
            owner: owner.0,
            name,
            coat: imported.as_ref().and_then(|imported| imported.coat).unwrap_or(coat),
            position: station(context.map(), owner_at, 0),
            heading: turn_between(0.0, owner_at.heading + PI),
            trainers: Vec::new(),
        };
        let brain = imported.map_or_else(|| puppy_brain().with_temperament(temperament), |imported| imported.brain);
        self.dogs.insert(id, Dog::new(row, brain, context.generator(id.0), context.now));
        self.handlers[owner].addressed = Some(id);
        Ok(())
    }

    /// Chooses a name for an imported dog: the one in its file, with a number added if the owner already has a dog of
    /// that name.
    pub fn free_name(&self, owner: PersonId, imported: &ImportedDog) -> String {
        let stem: String = imported.name.chars().take(NAME_CHARS - 2).collect();
        let numbered = (2..=DOGS_PER_PERSON + 1).map(|number| format!("{stem} {number}"));
        let mut names = [imported.name.clone()].into_iter().chain(numbered);
        names.find(|name| !self.is_name_taken(owner, name)).unwrap_or_default()
    }

    /// Lets another person train the owner's addressed dog, or withdraws that permission.
    pub fn allow(&mut self, owner: PersonId, guest: &str, is_allowed: bool, people: &People) -> Result<(), Refusal> {
        let guest = clean_name("name", guest)?;
        let is_guest = |name: &str| name_key(name) == name_key(&guest);
        let dog = self.own_dog(owner)?;
        if is_guest(people.name(owner)) {
            return Err(Refusal::OwnerIsAlwaysAllowed);
        }
        match (dog.trainers.iter().position(|trainer| is_guest(trainer)), is_allowed) {
            (None, true) if dog.trainers.len() >= TRAINERS_PER_DOG => return Err(Refusal::TooManyTrainers),
            (None, true) => dog.trainers.push(guest),
            (None, false) => return Err(Refusal::WasNotAllowed { person: guest, dog: dog.name.clone() }),
            (Some(index), false) => _ = dog.trainers.remove(index),
            (Some(_), true) => {}
        }
        dog.trainers.sort();
        dog.mark_row_unsaved();
        self.release_guests(people);
        Ok(())
    }

    /// Gives one of the addressed dog's learned tricks a name.
    pub fn name_trick(&mut self, owner: PersonId, trick: &str, name: &str) -> Result<(), Refusal> {
        let dog = self.own_dog(owner)?;
        let name = clean_name("name", name)?;
        let trick = find_trick(dog, trick)?;
        if is_inborn(&name_key(&name)) || find_trick(dog, &name).is_ok_and(|other| other != trick) {
            return Err(Refusal::TrickNameTaken { name, dog: dog.name.clone() });
        }
        dog.brain.name_trick(&trick, &name).map_err(|cause| edit_refusal(dog, cause))
    }

    /// Gives a cue a label, or removes its label. Labels that differ only in case or form count as the same.
    pub fn label_cue(&mut self, owner: PersonId, cue: u32, label: Option<&str>) -> Result<(), Refusal> {
        let dog = self.own_dog(owner)?;
        let label = label.map(|label| clean_name("label", label)).transpose()?;
        let key = label.as_deref().map(name_key);
        let namesake = dog.brain.cue_labels().find(|&(other, taken)| other != cue && Some(name_key(taken)) == key);
        let outcome = match namesake {
            Some((other, _)) => Err(EditError::LabelTaken(other)),
            None => dog.brain.label_cue(cue, label.as_deref()),
        };
        outcome.map_err(|cause| edit_refusal(dog, cause))
    }

    pub fn forget_trick(&mut self, owner: PersonId, trick: &str) -> Result<(), Refusal> {
        let dog = self.own_dog(owner)?;
        dog.brain.forget_trick(&find_trick(dog, trick)?).map_err(|cause| edit_refusal(dog, cause))
    }

    pub fn forget_cue(&mut self, owner: PersonId, cue: u32) -> Result<(), Refusal> {
        let dog = self.own_dog(owner)?;
        dog.brain.forget_cue(cue).map_err(|_| Refusal::NoSuchCue { dog: dog.name.clone(), cue })
    }

    /// Returns the text of a dog file for the addressed dog.
    pub fn export(&mut self, owner: PersonId) -> Result<String, Refusal> {
        let dog = self.own_dog(owner)?;
        Ok(dog_file::write(&dog.name, dog.coat, &dog.brain.memory()))
    }

    /// Returns the dog that a person addresses, if they own it.
    fn own_dog(&mut self, person: PersonId) -> Result<&mut Dog, Refusal> {
        let dog = self.addressed_mut(person)?;
        if dog.owner == person { Ok(dog) } else { Err(Refusal::NotTheOwner { dog: dog.name.clone() }) }
    }

    fn is_name_taken(&self, owner: PersonId, name: &str) -> bool {
        self.dogs.values().any(|dog| dog.owner == owner && name_key(&dog.name) == name_key(name))
            || self.has_set_aside(owner, name)
    }

    fn has_set_aside(&self, owner: PersonId, name: &str) -> bool {
        self.handlers[owner].set_aside.iter().any(|dog| name_key(dog) == name_key(name))
    }
}

/// Returns a new puppy's coat and temperament. Both cycle with the dog's id, so that dogs that are adopted together
/// differ. A world's first puppy has the steady temperament, which suits a first lesson.
fn coat_and_temperament(seed: u64, DogId(id): DogId) -> (u8, Temperament) {
    let coat = seed.wrapping_add(id) % u64::from(COATS);
    let turn = id.wrapping_sub(1) % Temperament::ALL.len() as u64;
    (coat as u8, Temperament::ALL[turn as usize])
}

fn edit_refusal(dog: &Dog, cause: EditError) -> Refusal {
    match cause {
        EditError::NoSuchCue(cue) => Refusal::NoSuchCue { dog: dog.name.clone(), cue },
        cause => Refusal::BrainRefused { dog: dog.name.clone(), cause },
    }
}

/// Returns a trick's name as the dog has it, from one that was typed in any case.
fn find_trick(dog: &Dog, typed: &str) -> Result<String, Refusal> {
    let typed = clean_name("name", typed)?;
    match dog.brain.trick_names().find(|name| name_key(name) == name_key(&typed)) {
        Some(name) => Ok(name.into()),
        None => {
            let tricks = dog.brain.trick_names().map(String::from).collect();
            Err(Refusal::NoSuchTrick { dog: dog.name.clone(), typed, tricks })
        }
    }
}
