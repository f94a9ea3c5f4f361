//! Getting a dog, and what only its owner may do to it.

use std::f32::consts::PI;

use courtyard_brain::EditError;
use courtyard_protocol::limits::{DOGS_PER_PERSON, NAME_CHARS, TRAINERS_PER_DOG};
use courtyard_protocol::walk::turn_between;
use courtyard_protocol::{Id, clean_name, name_key};

use crate::creatures::dog::{Dog, is_inborn, puppy_brain, station};
use crate::files::dog_file::ImportedDog;
use crate::training::NO_DOG;
use crate::{SavedDog, World};

fn named(name: &str) -> Result<String, String> {
    clean_name(name).map_err(|error| format!("that name cannot be used: {error}"))
}

impl World {
    /// With no incomer, an untrained puppy.
    pub(crate) fn adopt(&mut self, owner: Id, name: &str, imported: Option<ImportedDog>) -> Result<(), String> {
        let name = named(name)?;
        if self.has_set_aside(owner, &name) {
            return Err(format!("your dog {name} is set aside as damaged, and keeps its name; choose another"));
        } else if self.owns(owner, &name) {
            return Err(format!("you already have a dog called {name}"));
        }
        if self.dogs.values().filter(|dog| dog.owner == owner).count() >= DOGS_PER_PERSON {
            return Err(format!("one person may have at most {DOGS_PER_PERSON} dogs"));
        }
        let Some(person) = self.people.get_mut(&owner) else { return Ok(()) };
        let position = station(self.garden.map(), person.avatar, 0);
        let heading = person.avatar.heading + PI;
        let (coat, temperament) = self.state.next_coat_and_temperament();
        let coat = imported.as_ref().and_then(|imported| imported.coat).unwrap_or(coat);
        let row = SavedDog { owner, name, coat, position, heading: turn_between(0.0, heading), trainers: Vec::new() };
        let brain = imported.map_or_else(|| puppy_brain().with_temperament(temperament), |imported| imported.brain);
        let id = self.state.next_dog_id;
        self.dogs.insert(id, Dog::new(id, row, brain, self.state));
        self.state.next_dog_id += 1;
        person.avatar.dog = Some(id);
        Ok(())
    }

    /// Unless it is given a name, the dog keeps the file's, with a number if that is taken.
    pub(crate) fn import_dog(&mut self, owner: Id, name: Option<String>, imported: ImportedDog) -> Result<(), String> {
        let stem: String = imported.name.chars().take(NAME_CHARS - 2).collect();
        let mut names = [imported.name.clone()]
            .into_iter()
            .chain((2..=DOGS_PER_PERSON + 1).map(|number| format!("{stem} {number}")));
        let name = name.or_else(|| names.find(|name| !self.owns(owner, name))).unwrap_or_default();
        self.adopt(owner, &name, Some(imported))
    }

    pub(crate) fn allow(&mut self, owner: Id, person: &str, allowed: bool) -> Result<(), String> {
        let name = named(person)?;
        let is_them = |other: &str| name_key(other) == name_key(&name);
        let is_oneself = self.people.get(&owner).is_some_and(|owner| is_them(&owner.name));
        let dog = self.own_dog(owner)?;
        if is_oneself {
            return Err("you can always train your own dog".into());
        }
        match (dog.trainers.iter().position(|trainer| is_them(trainer)), allowed) {
            (None, true) if dog.trainers.len() >= TRAINERS_PER_DOG => {
                return Err(format!("a dog may have at most {TRAINERS_PER_DOG} other trainers"));
            }
            (None, true) => dog.trainers.push(name),
            (None, false) => return Err(format!("{name} was not allowed to train {}", dog.name)),
            (Some(index), false) => drop(dog.trainers.remove(index)),
            (Some(_), true) => {}
        }
        dog.trainers.sort();
        dog.saved_footing = None;
        self.release_guests();
        Ok(())
    }

    pub(crate) fn name_trick(&mut self, owner: Id, trick: &str, name: &str) -> Result<(), String> {
        let dog = self.own_dog(owner)?;
        let name = named(name)?;
        let trick = spelled(dog, trick)?;
        if is_inborn(&name_key(&name)) || spelled(dog, &name).is_ok_and(|other| other != trick) {
            return Err(format!("{name} already means something that {} does", dog.name));
        }
        dog.brain.name_trick(&trick, &name).map_err(|cause| format!("{}: {cause}", dog.name))
    }

    /// Gives a cue a label, or removes its label. Labels that differ only in case or form count as the same.
    pub(crate) fn label_cue(&mut self, owner: Id, cue: u32, label: Option<&str>) -> Result<(), String> {
        let dog = self.own_dog(owner)?;
        let label = label.map(clean_name).transpose().map_err(|error| format!("that label cannot be used: {error}"))?;
        let key = label.as_deref().map(name_key);
        let namesake = dog.brain.cue_labels().find(|&(other, taken)| other != cue && Some(name_key(taken)) == key);
        let outcome = match namesake {
            Some((other, _)) => Err(EditError::LabelTaken(other)),
            None => dog.brain.label_cue(cue, label.as_deref()),
        };
        outcome.map_err(|cause| match cause {
            EditError::NoSuchCue(_) => no_such_cue(dog, cue),
            _ => format!("{}: {cause}", dog.name),
        })
    }

    pub(crate) fn forget_trick(&mut self, owner: Id, trick: &str) -> Result<(), String> {
        let dog = self.own_dog(owner)?;
        dog.brain.forget_trick(&spelled(dog, trick)?).map_err(|cause| format!("{}: {cause}", dog.name))
    }

    pub(crate) fn forget_cue(&mut self, owner: Id, cue: u32) -> Result<(), String> {
        let dog = self.own_dog(owner)?;
        dog.brain.forget_cue(cue).map_err(|_| no_such_cue(dog, cue))
    }

    /// The addressed dog, if it is this person's.
    pub(crate) fn own_dog(&mut self, id: Id) -> Result<&mut Dog, String> {
        let addressed = self.people.get(&id).and_then(|person| person.avatar.dog);
        let dog = addressed.and_then(|dog| self.dogs.get_mut(&dog)).ok_or(NO_DOG)?;
        if dog.owner == id { Ok(dog) } else { Err(format!("only the owner of {} may do that", dog.name)) }
    }

    fn owns(&self, owner: Id, name: &str) -> bool {
        self.dogs.values().any(|dog| dog.owner == owner && name_key(&dog.name) == name_key(name))
            || self.has_set_aside(owner, name)
    }

    fn has_set_aside(&self, owner: Id, name: &str) -> bool {
        self.people.get(&owner).is_some_and(|owner| owner.set_aside.iter().any(|dog| name_key(dog) == name_key(name)))
    }
}

fn no_such_cue(dog: &Dog, cue: u32) -> String {
    format!("{} has no cue {cue}; `mind` shows their numbers", dog.name)
}

/// A trick's name as the dog has it, from one typed in any case.
fn spelled(dog: &Dog, typed: &str) -> Result<String, String> {
    let typed = named(typed)?;
    let found = dog.brain.trick_names().find(|name| name_key(name) == name_key(&typed));
    found.map(String::from).ok_or_else(|| {
        format!(
            "{} has no trick called {typed}; it has: {}",
            dog.name,
            Vec::from_iter(dog.brain.trick_names()).join(", ")
        )
    })
}
