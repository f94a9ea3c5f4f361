//! The [`World`]: the phases of its tick, the dispatch of intents, joining and leaving, and what it saves.

pub(crate) mod checkpoint;
pub(crate) mod intents;
pub(crate) mod moderation;
pub(crate) mod person;
pub(crate) mod presence;
pub(crate) mod saving;
mod tick;

use std::collections::BTreeSet;

use courtyard_institution::{Books, Conflicts};
use courtyard_protocol::{GoalForm, Id, Intent};

use crate::agents;
use crate::creatures::butterfly::Butterfly;
use crate::creatures::dog::Dog;
use crate::games::Games;
use crate::institutions::Institutions;
use crate::replication::{BroadcastEvent, WorkerScratch, WorldSnapshot};
use crate::roster::Roster;
use crate::space::proximity::ProximityIndex;
use crate::world::person::Person;
use crate::{Changes, Garden, SavedWorld};

/// The whole simulation: the garden, and everybody and everything in it.
pub struct World {
    pub(crate) garden: Garden,
    /// The seed, the tick and the next dog's id.
    pub(crate) state: SavedWorld,
    pub(crate) people: Roster<Person>,
    /// The dogs of those who are here. The others sleep in the store.
    pub(crate) dogs: Roster<Dog>,
    pub(crate) butterfly: Butterfly,
    pub(crate) institutions: Institutions,
    pub(crate) games: Games,
    /// The forms of the orders that an agent can be given.
    pub(crate) goals: Vec<GoalForm>,
    pub(crate) next_treat_id: Id,
    /// The people who are signing in, and are being read from the store.
    pub(crate) expected: BTreeSet<Id>,
    /// The names of the accounts deleted since the start. A dog that was read before the deletion may still hold their voice.
    pub(crate) forgotten: Vec<String>,
    /// What has changed since the store last took it.
    pub(crate) changes: Changes,
    /// Everybody's index in `people`, in order of name. It is emptied when somebody comes or goes, and the next tick fills it.
    pub(crate) order: Vec<usize>,
    pub(crate) people_index: ProximityIndex,
    pub(crate) dog_index: ProximityIndex,
    pub(crate) snapshot: WorldSnapshot,
    /// Scratch buffers for building frames, one for each worker thread.
    pub(crate) marks: Vec<WorkerScratch>,
    /// This tick's events that bystanders have yet to be told of.
    pub(crate) broadcasts: Vec<BroadcastEvent>,
    /// Whether interest management is on. See [`World::limit_bandwidth`].
    pub(crate) limits_bandwidth: bool,
}

impl World {
    /// Builds a world whose institutions have no history.
    pub fn new(garden: Garden, saved: SavedWorld) -> Self {
        Self::resume(garden, saved, Books::default()).expect("nothing conflicts with empty books")
    }

    /// Builds a world from its saved books. Fails if the garden's rule files have been edited so that the books cannot go on.
    pub fn resume(garden: Garden, saved: SavedWorld, books: Books) -> Result<Self, Conflicts> {
        let institutions = Institutions::open(&garden, saved, books)?;
        let games = Games::open(garden.map(), saved);
        Ok(Self::of(garden, saved, institutions, games))
    }

    pub(crate) fn of(garden: Garden, saved: SavedWorld, institutions: Institutions, games: Games) -> Self {
        // The pose graph is built now, and not in the middle of somebody's tick.
        crate::puppy_rig();
        Self {
            state: saved,
            people: Roster::default(),
            dogs: Roster::default(),
            // Each dog's generator goes by its id, and no dog has the id 0.
            butterfly: Butterfly::new(garden.map(), saved.generator(0)),
            goals: agents::goal_forms(institutions.books(), garden.map()),
            garden,
            institutions,
            games,
            next_treat_id: 1,
            expected: BTreeSet::new(),
            forgotten: Vec::new(),
            changes: Changes::default(),
            order: Vec::new(),
            people_index: ProximityIndex::default(),
            dog_index: ProximityIndex::default(),
            snapshot: WorldSnapshot::default(),
            marks: vec![WorkerScratch::new()],
            broadcasts: Vec::new(),
            limits_bandwidth: false,
        }
    }

    /// Sets how many threads may share the work, once there are hundreds of dogs or frames. The number changes no result.
    pub fn use_threads(&mut self, threads: usize) {
        self.marks.resize_with(threads.max(1), WorkerScratch::new);
    }

    /// How many people are here, with those whose agents stand in for them, and how many dogs are awake.
    pub fn census(&self) -> (usize, usize) {
        (self.people.len(), self.dogs.len())
    }

    pub fn garden(&self) -> &Garden {
        &self.garden
    }

    /// The number of ticks that this world has ever run.
    pub fn now(&self) -> u64 {
        self.state.tick
    }

    /// Queues an intent for the next tick. A number no higher than an earlier one marks a repeat,
    /// which is dropped, and 0 means unnumbered. An imported file is read here and now.
    pub fn submit(&mut self, person: Id, number: u64, intent: Intent) {
        if let Some(upload) = self.submit_or_take_upload(person, number, intent) {
            self.submit_import(upload.read());
        }
    }
}
