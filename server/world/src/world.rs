use std::collections::BTreeSet;

use courtyard_institution::internal::Cost;
use courtyard_institution::{Books, Conflicts};
use courtyard_protocol::{GoalForm, Id, Intent, TICKS_PER_SECOND};

use crate::butterfly::Butterfly;
use crate::dog::Dog;
use crate::games::Games;
use crate::institutions::Institutions;
use crate::intents::Urgency;
use crate::person::Person;
use crate::roster::Roster;
use crate::sight::{Commotion, Marks, Tableau};
use crate::whereabouts::{Sighting, Whereabouts};
use crate::{Changes, Garden, SavedWorld, agent};

pub struct World {
    pub(crate) garden: Garden,
    pub(crate) state: SavedWorld,
    pub(crate) people: Roster<Person>,
    /// The dogs of those who are here. The others sleep in the store.
    pub(crate) dogs: Roster<Dog>,
    pub(crate) butterfly: Butterfly,
    pub(crate) institutions: Institutions,
    pub(crate) games: Games,
    /// The orders that can be given.
    pub(crate) goals: Vec<GoalForm>,
    pub(crate) next_treat_id: Id,
    /// Those who are being read from the store.
    pub(crate) expected: BTreeSet<Id>,
    /// Those whose accounts have been deleted since the start. A dog may have been read before its rows were cleared.
    pub(crate) forgotten: Vec<String>,
    pub(crate) changes: Changes,
    /// Everybody's index, in order of name. It is emptied when somebody comes or goes.
    pub(crate) order: Vec<usize>,
    pub(crate) people_seen: Whereabouts,
    pub(crate) dogs_seen: Whereabouts,
    pub(crate) tableau: Tableau,
    /// One for each thread that it may use.
    pub(crate) marks: Vec<Marks>,
    pub(crate) commotions: Vec<Commotion>,
    pub(crate) is_thrifty: bool,
}

impl World {
    /// With institutions in which nothing has happened yet.
    pub fn new(garden: Garden, saved: SavedWorld) -> Self {
        Self::resume(garden, saved, Books::default()).expect("nothing conflicts with empty books")
    }

    /// Fails if the garden's rule files have been edited so that the books cannot go on.
    pub fn resume(garden: Garden, saved: SavedWorld, books: Books) -> Result<Self, Conflicts> {
        let institutions = Institutions::open(&garden, saved, books)?;
        let games = Games::open(garden.map(), saved);
        Ok(Self::of(garden, saved, institutions, games))
    }

    pub(crate) fn of(garden: Garden, saved: SavedWorld, institutions: Institutions, games: Games) -> Self {
        // The pose graph is built now, and not in the middle of somebody's tick.
        crate::puppy_rig();
        let (people, dogs, expected, forgotten, changes, order, tableau, commotions, is_thrifty) = Default::default();
        // No dog has the id 0.
        let butterfly = Butterfly::new(garden.map(), saved.generator(0));
        Self {
            games,
            goals: agent::goal_forms(institutions.books(), garden.map()),
            garden,
            state: saved,
            people,
            dogs,
            butterfly,
            institutions,
            next_treat_id: 1,
            expected,
            forgotten,
            changes,
            order,
            people_seen: Whereabouts::default(),
            dogs_seen: Whereabouts::default(),
            tableau,
            marks: vec![Marks::new()],
            commotions,
            is_thrifty,
        }
    }

    /// From now on, hundreds of dogs or frames are shared among up to so many threads. That changes no result.
    pub fn use_threads(&mut self, threads: usize) {
        self.marks.resize_with(threads.max(1), Marks::new);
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

    /// Moves the world on by 50 ms.
    pub fn tick(&mut self) {
        if self.order.is_empty() {
            let mut names = Vec::from_iter(self.people.values().map(|person| &person.name).zip(0..));
            names.sort_unstable();
            self.order = names.into_iter().map(|(_, index)| index).collect();
        }
        for turn in 0..self.order.len() {
            self.person_in_turn(turn).into_iter().for_each(|person| self.apply_intents(person, Urgency::MayWait));
        }

        self.state.tick += 1;
        let now = self.state.tick;
        // Those who reach a door in one tick try it by name, and not by the order in which they first signed in.
        for turn in 0..self.order.len() {
            let Some(id) = self.person_in_turn(turn) else { continue };
            let (map, Some(person)) = (self.garden.map(), self.people.get_mut(&id)) else { continue };
            let (is_on_foot, waits) = (!person.is_off_their_feet(map), self.institutions.holds_back(map, person));
            if !is_on_foot {
                person.make_for_shore(map);
                person.begin_leg_anew();
            } else if !waits {
                let ((), cost) = Cost::of(|| person.advance(map, &mut self.institutions.keeper(map, &person.name)));
                self.institutions.charge(map, person, self.order.len(), cost);
            }
            person.ball.take_if(|ball| ball.is_put_away(map, person.place, person.avatar.position, now));
            person.hand.keep_lure_by(map, person.avatar.position);
            let sighting = Sighting { id, position: person.avatar.position, spoke_until: person.voice.last_tick() };
            self.people_seen.note(self.order[turn], self.people.len(), sighting);
            if is_on_foot {
                self.watch(id);
            }
            self.arrive(id);
            if !waits {
                self.on_budget(id, |world| world.drive(id));
            }
        }
        self.tick_games();
        self.butterfly
            .tick(self.garden.map(), self.dogs.values().filter(|dog| dog.place() == 0).map(|dog| dog.legs.position));
        self.tick_dogs();
        self.make_way();
        self.tick_institutions();
        self.let_agents_hear();
        self.tell_bystanders();
        self.tableau.note_commotions(now, &mut self.commotions);
        self.put_away_the_absent();
        self.tableau.choose_shift(now, if self.is_thrifty { self.people.len() } else { 0 });
        self.tableau.expire();
        self.note_changes(now.is_multiple_of(TICKS_PER_SECOND));
    }

    fn person_in_turn(&self, turn: usize) -> Option<Id> {
        let [own, next, later] = [0, 1, 2].map(|ahead| self.order.get(turn + ahead).copied().unwrap_or(usize::MAX));
        self.people.look_ahead(next, later);
        self.people.get_index(own).map(|(id, _)| *id)
    }
}
