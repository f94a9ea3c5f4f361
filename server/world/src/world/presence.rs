//! Joining and leaving. Somebody who leaves with an order open leaves their avatar to their agent until it ends.

use courtyard_protocol::{Event, Id};

use super::World;
use super::intents::Urgency;
use crate::agents::{Agent, Failure};
use crate::avatars::RaisedHand;
use crate::creatures::Arrival;
use crate::ids::PersonId;
use crate::saved::SavedPerson;

/// Why a person cannot be let in: their saved learning graph is damaged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the learning graph of {name} is damaged, and is left as it is: {cause}")]
pub struct JoinError {
    name: String,
    cause: String,
}

/// Whether a person who is being added to the world is connected, or is away and has left their avatar to their agent.
#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Connected,
    Away,
}

impl World {
    /// Adds a person who is not connected to the world, and wakes their dogs. If their agent has kept their avatar in
    /// the world, they resume that avatar as it is. Returns the notices that they were sent about any damaged dogs, for
    /// the log.
    pub fn join(&mut self, id: Id, name: &str, arrival: impl Into<Arrival>) -> Result<Vec<String>, JoinError> {
        self.add_person(PersonId(id), name, arrival.into(), Presence::Connected)
    }

    /// Brings back the avatar of somebody who is away and has orders open, as after a restart. It does nothing if their
    /// avatar is here.
    pub fn resume_orders(&mut self, id: Id, name: &str, saved: SavedPerson) -> Result<(), JoinError> {
        if !self.context.people.contains(PersonId(id)) {
            self.add_person(PersonId(id), name, Arrival::asleep(saved), Presence::Away)?;
        }
        Ok(())
    }

    /// Marks whether a person's saved state is being read from the store so that they can join. While it is, their
    /// avatar is not removed, or they would join with orders that their agent has since carried out.
    pub fn set_joining(&mut self, id: Id, is_joining: bool) {
        if is_joining {
            self.joining.insert(PersonId(id));
        } else {
            self.joining.remove(&PersonId(id));
        }
    }

    /// Disconnects a person: applies their queued inputs, and puts their dogs to sleep. Their avatar is removed once
    /// their agent has no open order. Returns the events that no frame has carried to them yet.
    pub fn leave(&mut self, id: Id) -> Vec<Event> {
        let person = PersonId(id);
        if !self.context.people.contains(person) {
            return Vec::new();
        }
        self.on_budget(person, |world| world.apply_inputs_of(person, Urgency::Now));
        self.record_demonstration(person);
        self.replication.broadcast_events(&mut self.outbox, &self.avatars, self.context.now);
        self.replication.invalidate_snapshot();
        if self.agents.of(person).game().is_none() {
            self.games.leave(person, &mut self.outbox);
            self.games.refresh_snapshots(self.context.now);
        }
        self.replication.collect_events(&mut self.outbox);
        let unsent = self.replication.disconnect(person);

        self.dogs.put_to_sleep(
            person,
            &self.avatars[person],
            self.butterfly.position(),
            &self.context,
            &mut self.changes,
        );
        self.context.people.mark_away(person);
        *self.avatars[person].hand_mut() = RaisedHand::default();
        self.training.reset_person(person);
        self.clients.reset_person(person);
        self.institutions.stop_watching(person);
        self.agents.of_mut(person).suspend_recording();
        self.collect_changes_of(person);
        if !self.agents.of(person).is_driving() {
            self.remove_person(person);
        }
        self.dogs.release_guests(&self.context.people);
        unsent
    }

    /// Disconnects a person as [`World::leave`] does, but also fails their agent's orders for this reason, so that
    /// their avatar goes at once. Returns whether their avatar was in the world.
    pub fn kick(&mut self, id: Id, reason: &str) -> bool {
        let person = PersonId(id);
        if !self.context.people.contains(person) {
            return false;
        }
        self.on_budget(person, |world| world.apply_inputs_of(person, Urgency::Now));
        self.end_orders(person, &Failure::Kicked(reason.into()));
        self.leave(id);
        true
    }

    /// Forgets a deleted account. Every dog that is awake, or wakes from now on, forgets its voice and its permission
    /// to train.
    pub fn forget_account(&mut self, name: &str) {
        self.institutions.forget_account(name);
        self.dogs.forget_account(name);
        self.collect_everything();
    }

    /// Removes the avatars of those who have left, once their agents have finished.
    pub(super) fn remove_disconnected(&mut self) {
        let people = &self.context.people;
        let is_finished = |person: &PersonId| !self.agents.of(*person).is_driving() && !self.joining.contains(person);
        let mut finished = Vec::from_iter(people.away().filter(is_finished));
        finished.sort_by_key(|person| people.name(*person));
        for person in finished {
            self.games.leave(person, &mut self.outbox);
            self.collect_changes_of(person);
            self.remove_person(person);
        }
    }

    /// Gives a person a row in every subsystem. If their agent has kept their avatar in the world, that avatar, the agent
    /// and their part in the games stay, since they are newer than what was saved.
    fn add_person(
        &mut self,
        person: PersonId,
        name: &str,
        arrival: Arrival,
        presence: Presence,
    ) -> Result<Vec<String>, JoinError> {
        // In lockstep somebody can leave and come back within one tick, and clients must see their bodies as new ones.
        if !self.replication.limits_bandwidth() {
            let (replication, view) = self.replication_with_view();
            replication.take_snapshot(&view);
        }
        self.replication.collect_events(&mut self.outbox);

        let Arrival { person: mut saved, dogs } = arrival;
        let map = self.context.garden.map();
        if self.context.people.contains(person) {
            saved.avatar = Some(self.avatars[person].to_saved(self.dogs.addressed_id(person).map(|dog| dog.0)));
        } else {
            let agent = Agent::restore(std::mem::take(&mut saved.agent), name, self.institutions.society(), map);
            self.agents.add_person(person, agent.map_err(|cause| JoinError { name: name.into(), cause })?);
            self.games.add_person(person, std::mem::take(&mut saved.takes));
        }
        self.context.people.add(person, name);
        self.avatars.add(person, name, saved.avatar, map, self.context.now);
        let set_aside = saved.damaged_dogs.iter().map(|(dog, _)| dog.clone()).collect();
        self.dogs.add_person(person, saved.avatar.and_then(|avatar| avatar.dog), dogs, set_aside, &self.context);
        self.training.reset_person(person);
        self.clients.reset_person(person);
        match presence {
            Presence::Connected => {
                self.replication.connect(person);
                self.agents.of_mut(person).resume_recording();
            }
            Presence::Away => {
                self.context.people.mark_away(person);
                self.agents.of_mut(person).suspend_recording();
            }
        }

        let damage_notices = Vec::from_iter(saved.damaged_dogs.iter().map(|(dog, cause)| damage_notice(dog, cause)));
        for text in damage_notices.iter().chain(&saved.notices) {
            self.outbox.notify(person, text);
        }
        self.institutions.add_person(person, &saved, &mut self.avatars[person], &self.context, &mut self.outbox);
        self.dogs.bring_to_owner(person, &self.avatars[person], &self.context);
        self.dogs.release_guests(&self.context.people);
        self.replication.invalidate_snapshot();
        Ok(damage_notices)
    }

    /// Removes the rows of a person who is away from every subsystem.
    fn remove_person(&mut self, person: PersonId) {
        self.institutions.remove_person(person, self.context.people.name(person));
        self.avatars.remove(person);
        self.dogs.remove_person(person);
        self.training.remove_person(person);
        self.games.remove_person(person);
        self.agents.remove_person(person);
        self.clients.remove_person(person);
        self.context.people.remove(person);
    }
}

fn damage_notice(dog: &str, cause: &str) -> String {
    format!(
        "The dog {dog} is damaged, and is set aside just as it is. A host's backup may hold it whole. The cause: {cause}"
    )
}
