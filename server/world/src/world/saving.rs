//! Noting what has changed, for the store.

use courtyard_protocol::Id;

use crate::creatures::dog::Dog;
use crate::world::person::Person;
use crate::{Changes, World};

impl World {
    /// What must be saved. Learning comes in the tick that it happens, and positions once a second.
    pub fn take_changes(&mut self) -> Changes {
        self.show_records_to_agents();
        for (&id, person) in self.people.iter_mut() {
            self.changes.note_agent(id, person);
        }
        self.changes.institutions = self.institutions.take_changes();
        self.changes.missed = self.institutions.missed.take_unsaved();
        // The books hold times, so the clock is saved with them.
        if !self.changes.institutions.is_empty() || !self.changes.agendas.is_empty() {
            self.changes.world = Some(self.state);
        }
        std::mem::take(&mut self.changes)
    }

    /// Makes the next changes hold the clock and every position, as they must before a clean stop.
    pub fn note_everything(&mut self) {
        self.note_changes(true);
    }

    pub(crate) fn note_changes(&mut self, with_positions: bool) {
        let mut has_changed = with_positions;
        for (&id, dog) in self.dogs.iter_mut() {
            has_changed |= self.changes.note_dog(id, dog, with_positions);
        }
        for (&id, person) in self.people.iter_mut() {
            has_changed |= self.changes.note_avatar(id, person, with_positions);
        }
        if has_changed {
            self.changes.world = Some(self.state);
        }
    }

    /// All that is one person's, before it leaves the world.
    pub(crate) fn note_departure(&mut self, id: Id) {
        let Some(person) = self.people.get_mut(&id) else { return };
        self.changes.note_agent(id, person);
        self.changes.note_avatar(id, person, true);
        for (&dog_id, dog) in self.dogs.iter_mut().filter(|(_, dog)| dog.owner == id) {
            self.changes.note_dog(dog_id, dog, true);
        }
        self.changes.world = Some(self.state);
    }
}

impl Changes {
    /// Returns whether there was anything to note.
    fn note_dog(&mut self, id: Id, dog: &mut Dog, with_position: bool) -> bool {
        let footing = (dog.legs.position, dog.legs.heading);
        let has_moved = dog.saved_footing.is_none_or(|saved| with_position && saved != footing);
        if has_moved {
            dog.saved_footing = Some(footing);
            self.dogs.insert(id, dog.row());
        }
        let has_learned = dog.saved_revision.replace(dog.brain.revision()) != dog.saved_revision;
        if has_learned {
            self.memories.insert(id, dog.brain.memory());
        }
        has_moved || has_learned
    }

    /// Likewise.
    fn note_avatar(&mut self, id: Id, person: &mut Person, with_position: bool) -> bool {
        // After a crash, a body that is not in the books' room would be put there.
        let has_changed_place = std::mem::replace(&mut person.saved_place, person.place) != person.place;
        let is_due = with_position
            || has_changed_place
            || person.saved.is_none_or(|saved| (saved.dog, saved.wears) != (person.avatar.dog, person.avatar.wears));
        let has_changed = is_due && person.saved.replace(person.avatar) != person.saved;
        if has_changed {
            self.avatars.insert(id, person.avatar);
        }
        has_changed
    }

    fn note_agent(&mut self, id: Id, person: &mut Person) {
        self.agendas.extend(person.agent.take_agenda().map(|agenda| (id, agenda)));
        self.takes.extend(person.takes.take_unsaved().map(|(number, take)| ((id, number), take)));
        let revisions = person.agent.graph.take_revisions();
        if !revisions.is_empty() {
            self.graphs.entry(id).or_default().absorb(revisions);
        }
    }
}
