use std::collections::{BTreeMap, BTreeSet};

use courtyard_institution::{Books, Conflicts};
use courtyard_protocol::walk;
use courtyard_protocol::{Event, GoalForm, Id, Intent, TICKS_PER_SECOND, Thing};
use glam::Vec2;

use crate::attention::Attention;
use crate::butterfly::Butterfly;
use crate::dog::{self, Dog, Surroundings};
use crate::games::Games;
use crate::institutions::Institutions;
use crate::neighbours::Neighbours;
use crate::person::Person;
use crate::roster::Roster;
use crate::sight::{Commotion, Tableau};
use crate::whereabouts::{Sighting, Whereabouts};
use crate::{Changes, Garden, SavedWorld, agent};

/// How far off a bark turns a dog's ears.
const EARSHOT: f32 = 8.0;
/// How fast a dog gives way to a body that overlaps it, in metres a tick.
const GIVING_WAY: f32 = 0.05;
/// How near it lets one come: as a rule, and while it repeats a path.
const ROOM: f32 = 2.2 * dog::RADIUS;
const ROOM_ON_COURSE: f32 = 1.3 * dog::RADIUS;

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
            commotions,
            is_thrifty,
        }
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
    /// which is dropped, and 0 means unnumbered.
    pub fn submit(&mut self, person: Id, number: u64, intent: Intent) {
        if let Some(person) = self.people.get_mut(&person) {
            person.receive(number, intent);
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
            self.person_in_turn(turn).into_iter().for_each(|person| self.apply_intents(person));
        }

        self.state.tick += 1;
        let now = self.state.tick;
        // Those who reach a door in one tick try it by name, and not by the order in which they first signed in.
        for turn in 0..self.order.len() {
            let Some(id) = self.person_in_turn(turn) else { continue };
            let (map, Some(person)) = (self.garden.map(), self.people.get_mut(&id)) else { continue };
            let is_on_foot = !person.is_off_their_feet(map);
            if is_on_foot {
                person.advance(map, &mut self.institutions.keeper(map, &person.name));
            } else {
                person.make_for_shore(map);
                person.begin_leg_anew();
            }
            person.ball.take_if(|ball| ball.is_put_away(map, person.place, person.avatar.position, now));
            person.hand.keep_lure_by(map, person.avatar.position);
            let sighting = Sighting { id, position: person.avatar.position, spoke_until: person.voice.last_tick() };
            self.people_seen.note(self.order[turn], self.people.len(), sighting);
            if is_on_foot {
                self.watch(id);
            }
            self.arrive(id);
            self.drive(id);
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

    fn tick_dogs(&mut self) {
        let mut events = Vec::new();
        let mut onlookers: BTreeMap<Id, usize> = BTreeMap::new();
        let (map, now, butterfly) = (self.garden.map(), self.state.tick, self.butterfly.position());
        let count = self.dogs.len();
        for index in 0..count {
            let next_trainer = self.dogs.get_index(index + 1).map(|(_, next)| next.attention.trainer);
            next_trainer.and_then(|id| self.people.get(&id)).into_iter().for_each(Person::prefetch_for_dog);
            let Some((id, dog)) = self.dogs.take_turn(index) else { break };
            self.dogs_seen.note(index, count, Sighting { id, position: dog.legs.position, spoke_until: 0 });
            if self.people.get(&dog.attention.trainer).is_none_or(|trainer| trainer.avatar.dog != Some(id)) {
                dog.attention = Attention::new(dog.owner);
            }
            let leader = |id: Id| self.people.get(&id).map(|person| person.as_leader(id));
            if let (Some(owner), Some(trainer)) = (leader(dog.owner), leader(dog.attention.trainer)) {
                dog.keep_to(map, owner, trainer);
            }
            let Some(trainer) = self.people.get_mut(&dog.attention.trainer) else { continue };
            let mut around = Surroundings::quiet(map, now, trainer.avatar, butterfly);
            if trainer.avatar.dog == Some(id) {
                around.signalling = trainer.voice.is_speaking(now) || trainer.hand.is_gesturing(now);
                (around.lure, around.hand) = (trainer.hand.holding(Thing::Lure), trainer.hand.holding(Thing::Hand));
                around.ball = trainer.ball.as_mut();
            } else {
                around.rank = *onlookers.entry(dog.owner).and_modify(|count| *count += 1).or_insert(1);
            }
            let happened = dog.tick(id, around);
            events.extend(happened.into_iter().map(|event| (dog.attention.trainer, dog.legs.position, event)));
        }
        let mut barks = Vec::new();
        for (trainer, position, event) in events {
            if let Event::Sound { dog, sound } = &event
                && sound == "bark"
            {
                barks.push((*dog, position));
            }
            self.announce(trainer, position, event);
        }
        for (&id, dog) in self.dogs.iter_mut().take_while(|_| !barks.is_empty()) {
            let here = dog.legs.position;
            let heard = barks.iter().filter(|(barker, position)| *barker != id && position.distance(here) < EARSHOT);
            heard.for_each(|(_, position)| dog.overhear(*position));
        }
    }

    /// Dogs step out of the way of people and of each other.
    fn make_way(&mut self) {
        if self.dogs.is_empty() {
            return;
        }
        let people = self.people.values().map(|person| person.avatar.position);
        let bodies = Vec::from_iter(self.dogs.values().map(|dog| dog.legs.position).chain(people));
        let neighbours = Neighbours::new(&bodies, ROOM);
        for (index, (&id, dog)) in self.dogs.iter_mut().enumerate().filter(|(_, (_, dog))| !dog.is_led()) {
            let nearest = neighbours.nearest(dog.legs.position, index).map(|body| dog.legs.position - body);
            if let Some(offset) = nearest.filter(|offset| !dog.is_on_course() || offset.length() < ROOM_ON_COURSE) {
                // A dog on a course steps aside and goes on, or it would stand pushing at whoever is in its way.
                let aside = walk::facing(dog.legs.heading).perp();
                let away = if dog.is_on_course() { aside * aside.dot(offset).signum() } else { offset };
                let away = away.try_normalize().unwrap_or_else(|| Vec2::from_angle(id as f32));
                dog.legs.shift(self.garden.map(), away * GIVING_WAY);
            }
        }
    }
}
