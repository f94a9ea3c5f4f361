//! What a world's host, or the end of an account, does to the people in it.

use courtyard_protocol::{Event, Id, name_key};

use crate::agents;
use crate::files::dog_file;
use crate::world::intents::Urgency;
use crate::{SavedPerson, World};

impl World {
    /// Tells everybody who is here.
    pub fn tell_everybody(&mut self, text: &str) {
        for person in self.people.values_mut() {
            person.viewer.tell(Event::Notice { text: text.into() });
        }
    }

    /// Whoever is muted cannot chat. Their dog still hears them, and so do the institutions.
    pub fn mute(&mut self, id: Id, is_muted: bool) {
        let Some(person) = self.people.get_mut(&id).filter(|person| person.is_muted != is_muted) else { return };
        person.is_muted = is_muted;
        let text = if is_muted { "A host has muted your chat" } else { "You may chat again" };
        person.viewer.tell(Event::Notice { text: text.into() });
    }

    /// Like [`World::leave`], but their agent goes too, and its orders fail for this reason. Returns whether either was here.
    pub fn turn_out(&mut self, id: Id, reason: &str) -> bool {
        let was_here = self.people.contains_key(&id);
        self.on_budget(id, |world| world.apply_intents(id, Urgency::Now));
        self.end_orders(id, reason);
        self.leave(id);
        was_here
    }

    /// Every dog that is awake, or wakes from now on, forgets this person's voice and that they may train it.
    pub fn forget(&mut self, name: &str) {
        self.institutions.missed.take(name);
        self.forgotten.push(name.into());
        for dog in self.dogs.values_mut() {
            dog.forget(name);
        }
        self.note_changes(true);
    }
}

impl crate::creatures::dog::Dog {
    pub(crate) fn forget(&mut self, person: &str) {
        if self.trainers.extract_if(.., |trainer| name_key(trainer) == name_key(person)).count() > 0 {
            self.saved_footing = None;
        }
        self.brain.forget_voice(person);
    }
}

impl SavedPerson {
    /// The name and the text of a dog file for each dog, and of their graph file.
    pub fn files(&self) -> Vec<(String, String)> {
        let dogs =
            self.dogs.iter().map(|(id, dog, it)| (format!("dog-{id}.dog"), dog_file::write(&dog.name, dog.coat, it)));
        dogs.chain([("agent.graph".into(), agents::graph_file::write(&self.agent.graph))]).collect()
    }
}
