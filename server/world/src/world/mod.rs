//! The [`World`], which owns the subsystems and is the only code that knows them all.
//!
//! - `tick` runs the phases of a tick.
//! - `intents` hands each intent to the subsystem that carries it out.
//! - `presence` lets people join and leave.
//! - `exchange` is all else that passes between a world and its server: frames, changes to save, and replies.

mod checkpoint;
mod exchange;
mod intents;
mod presence;
#[cfg(test)]
mod tests;
mod tick;

use std::collections::BTreeSet;

use courtyard_institution::internal::Cost;
use courtyard_institution::{Books, Conflicts, Society};

use crate::agents::{AgentView, Agents};
use crate::avatars::Avatars;
use crate::clients::Clients;
use crate::context::Context;
use crate::creatures::{Butterfly, Dogs, puppy_rig};
use crate::games::Games;
use crate::ids::PersonId;
use crate::institutions::Institutions;
use crate::outbox::Outbox;
use crate::people::People;
use crate::replication::{Replication, WorldView};
use crate::saved::{Changes, SavedWorld};
use crate::space::garden::Garden;
use crate::training::{TrainerContext, Training};
use checkpoint::ShutdownCheckpoint;
pub use presence::JoinError;

/// The butterfly's random stream. A dog's stream is its id, and no dog has the id 0.
const BUTTERFLY_STREAM: u64 = 0;

/// The whole simulation: the garden, and everybody and everything in it.
pub struct World {
    context: Context,
    avatars: Avatars,
    dogs: Dogs,
    butterfly: Butterfly,
    training: Training,
    institutions: Institutions,
    games: Games,
    agents: Agents,
    clients: Clients,
    replication: Replication,
    outbox: Outbox,
    /// The people who are signing in, and are being read from the store.
    joining: BTreeSet<PersonId>,
    /// What has changed since the store last took it.
    changes: Changes,
}

impl World {
    /// Builds a world whose institutions have no history.
    pub fn new(garden: Garden, saved: SavedWorld) -> Self {
        Self::resume(garden, saved, Books::default()).expect("nothing conflicts with empty books")
    }

    /// Builds a world from its saved books. Fails if the garden's rule files have been edited so that the books cannot go on.
    pub fn resume(garden: Garden, saved: SavedWorld, books: Books) -> Result<Self, Conflicts> {
        let institutions = Institutions::open(&garden, saved, books)?;
        Ok(Self::with_institutions(garden, saved, institutions))
    }

    /// Builds a world from a shutdown checkpoint, so that it goes on as if there had been no stop. Returns None if the
    /// checkpoint is damaged, or the version, the garden, the rules, the seed or the books have changed since.
    pub fn resume_exactly(garden: Garden, saved: SavedWorld, books: Books, checkpoint: &[u8]) -> Option<Self> {
        let ShutdownCheckpoint { society, members, people, avatars, dogs, butterfly, games, agents } =
            checkpoint::decode(checkpoint, &garden, saved)?;
        let society = Society::resume_exactly(garden.institutions().to_vec(), books, society)?;
        let institutions = Institutions::new(&garden, society, members);
        let mut world =
            Self { avatars, dogs, butterfly, games, agents, ..Self::with_institutions(garden, saved, institutions) };
        world.games.prepare(saved.tick);
        world.context.people = people;
        for person in world.context.people.turn_order().to_vec() {
            // No connection outlasts a restart.
            world.context.people.mark_away(person);
            world.training.reset_person(person);
            world.clients.reset_person(person);
        }
        Some(world)
    }

    /// Encodes the shutdown checkpoint. Call it once everybody has left, and store it only if the last changes were
    /// committed.
    pub fn shutdown_checkpoint(&self) -> Vec<u8> {
        let checkpoint = checkpoint::Borrowed {
            society: self.institutions.society().transient_state(),
            members: self.institutions.members(),
            people: &self.context.people,
            avatars: &self.avatars,
            dogs: &self.dogs,
            butterfly: &self.butterfly,
            games: &self.games,
            agents: &self.agents,
        };
        checkpoint::encode(&checkpoint, &self.context.garden, self.to_saved())
    }

    /// Sets how many threads may share the work, once there are hundreds of dogs or frames. The number changes no result.
    pub fn use_threads(&mut self, threads: usize) {
        self.context.threads = threads.max(1);
    }

    /// Turns interest management on: a client in a crowd is told less of what is far off, so that its frames stay small.
    /// Frames then depend on when they are taken, but what happens in the world does not.
    pub fn limit_bandwidth(&mut self) {
        self.replication.limit_bandwidth();
    }

    /// Returns how many people are here, with those whose agents stand in for them, and how many dogs are awake.
    pub fn census(&self) -> (usize, usize) {
        (self.context.people.count(), self.dogs.count())
    }

    pub fn garden(&self) -> &Garden {
        &self.context.garden
    }

    /// Returns the number of ticks that this world has ever run.
    pub fn now(&self) -> u64 {
        self.context.now
    }

    fn with_institutions(garden: Garden, saved: SavedWorld, institutions: Institutions) -> Self {
        // The pose graph is built now, and not in the middle of somebody's tick.
        puppy_rig();
        let context = Context { garden, people: People::default(), seed: saved.seed, now: saved.tick, threads: 1 };
        let mut games = Games::open(&context);
        games.prepare(saved.tick);
        Self {
            avatars: Avatars::default(),
            dogs: Dogs::new(saved.next_dog_id),
            butterfly: Butterfly::new(context.map(), context.generator(BUTTERFLY_STREAM)),
            training: Training::default(),
            agents: Agents::new(institutions.society(), context.map()),
            institutions,
            games,
            clients: Clients::default(),
            replication: Replication::new(context.map()),
            outbox: Outbox::default(),
            joining: BTreeSet::new(),
            changes: Changes::default(),
            context,
        }
    }

    fn to_saved(&self) -> SavedWorld {
        SavedWorld { seed: self.context.seed, tick: self.context.now, next_dog_id: self.dogs.next_dog_id() }
    }

    /// Runs a task for a person, and charges the work that it makes the institutions' rules do to that person's budget.
    fn on_budget<T>(&mut self, person: PersonId, task: impl FnOnce(&mut Self) -> T) -> T {
        let (result, cost) = Cost::of(|| task(self));
        if !cost.is_nothing() {
            self.institutions.charge(person, self.avatars[person].place(), cost, &self.context);
        }
        result
    }

    fn is_over_budget(&self, person: PersonId) -> bool {
        let has_orders = || self.agents.of(person).is_driving();
        self.institutions.is_over_budget(person, self.avatars[person].place(), self.context.map(), has_orders)
    }

    /// Borrows the training subsystem mutably, together with the parts of the world that one person's act as a trainer
    /// may read or change.
    fn training_with_context(&mut self, person: PersonId) -> (&mut Training, TrainerContext<'_>) {
        let Self { context, avatars, dogs, outbox, .. } = self;
        (&mut self.training, TrainerContext { person, avatar: &avatars[person], avatars, context, dogs, outbox })
    }

    /// Borrows the agents and the outbox mutably, together with one agent's read-only view of the rest of the world.
    fn agents_with_view(&mut self, person: PersonId) -> (&mut Agents, AgentView<'_>, &mut Outbox) {
        let Self { context, avatars, dogs, institutions, games, .. } = self;
        (&mut self.agents, AgentView { person, context, avatars, dogs, institutions, games }, &mut self.outbox)
    }

    /// Borrows the replication subsystem mutably, together with its read-only view of the rest of the world.
    fn replication_with_view(&mut self) -> (&mut Replication, WorldView<'_>) {
        let Self { context, avatars, dogs, butterfly, institutions, games, agents, clients, .. } = self;
        (&mut self.replication, WorldView { context, avatars, dogs, butterfly, institutions, games, agents, clients })
    }
}
