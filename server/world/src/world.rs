use std::collections::{BTreeMap, BTreeSet};

use courtyard_institution::{Books, Conflicts};
use courtyard_protocol::walk;
use courtyard_protocol::{Envelope, Event, GoalForm, Id, Intent, Reply, TICKS_PER_SECOND, Thing, ToClient};
use glam::Vec2;

use crate::attention::Attention;
use crate::butterfly::Butterfly;
use crate::dog::{self, Dog, Surroundings};
use crate::games::Games;
use crate::institutions::Institutions;
use crate::person::Person;
use crate::sight::SIGHT;
use crate::{Changes, Garden, SavedWorld, agent};

/// How far off a bark turns a dog's ears.
const EARSHOT: f32 = 8.0;
/// How fast a dog gives way to a body that overlaps it, in metres a tick.
const GIVING_WAY: f32 = 0.05;

pub struct World {
    pub(crate) garden: Garden,
    pub(crate) state: SavedWorld,
    pub(crate) people: BTreeMap<Id, Person>,
    /// The dogs of those who are here. The others sleep in the store.
    pub(crate) dogs: BTreeMap<Id, Dog>,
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
        let (people, dogs, expected, forgotten, changes) = Default::default();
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
        let mut order: Vec<Id> = self.people.keys().copied().collect();
        order.sort_by_key(|id| &self.people[id].name);
        for &person in &order {
            self.apply_intents(person);
        }

        self.state.tick += 1;
        let now = self.state.tick;
        // Those who reach a door in one tick try it by name, and not by the order in which they first signed in.
        for id in order {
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
        self.put_away_the_absent();
        self.note_changes(now.is_multiple_of(TICKS_PER_SECOND));
    }

    /// What has changed for this person since their last frame, however many ticks ago that was.
    /// None if they are not here, or have left so many events unread that some were lost.
    pub fn frame_for(&mut self, id: Id) -> Option<Vec<Envelope<ToClient>>> {
        self.people.get(&id).filter(|person| !person.is_away)?;
        self.refresh_panel(id);
        self.tell_reports(id);
        let mut viewer = std::mem::take(&mut self.people.get_mut(&id)?.viewer);
        let frame = viewer.frame(self.sight_of(id)?);
        let person = self.people.get_mut(&id)?;
        person.viewer = viewer;
        let asked = person.questions.pop_front();
        let refuse =
            |ticket| ToClient::Reply { ticket, reply: Reply::Refusal(crate::questions::TOO_MANY.into()) }.into();
        let refusals = std::mem::take(&mut person.refused_tickets).into_iter().map(refuse);
        let reply = asked.map(|(ticket, question)| {
            ToClient::Reply { ticket, reply: self.reply(id, question).unwrap_or_else(Reply::Refusal) }.into()
        });
        Some(reply.into_iter().chain(refusals).chain(frame?).collect())
    }

    /// What must be saved. Learning comes in the tick that it happens, and positions once a second.
    pub fn take_changes(&mut self) -> Changes {
        self.let_agents_hear();
        self.note_agents();
        self.changes.institutions = self.institutions.take_changes();
        // The books hold times, so the clock is saved with them.
        if !self.changes.institutions.is_empty() || !self.changes.agendas.is_empty() {
            self.changes.world = Some(self.state);
        }
        std::mem::take(&mut self.changes)
    }

    /// Tells an event to the person whom it concerns, and to all in sight of it.
    pub(crate) fn announce(&mut self, concerns: Id, position: Vec2, event: &Event) {
        for (&id, person) in &mut self.people {
            if id == concerns || person.avatar.position.distance(position) <= SIGHT {
                person.viewer.tell(event.clone());
            }
        }
    }

    fn tick_dogs(&mut self) {
        let mut events = Vec::new();
        let mut onlookers: BTreeMap<Id, usize> = BTreeMap::new();
        let (map, now, butterfly) = (self.garden.map(), self.state.tick, self.butterfly.position());
        for (&id, dog) in &mut self.dogs {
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
        for (trainer, position, event) in events {
            self.announce(trainer, position, &event);
            if let Event::Sound { dog: barker, sound } = event
                && sound == "bark"
            {
                let near = self.dogs.iter_mut().filter(|(_, dog)| dog.legs.position.distance(position) < EARSHOT);
                near.filter(|(id, _)| **id != barker).for_each(|(_, dog)| dog.overhear(position));
            }
        }
    }

    /// Dogs step out of the way of people and of each other.
    fn make_way(&mut self) {
        let people = self.people.values().map(|person| (None, person.avatar.position));
        let dogs = self.dogs.iter().map(|(&id, dog)| (Some(id), dog.legs.position));
        let bodies: Vec<(Option<Id>, Vec2)> = dogs.chain(people).collect();
        for (&id, dog) in self.dogs.iter_mut().filter(|(_, dog)| !dog.is_led()) {
            let offsets = bodies.iter().filter(|(other, _)| *other != Some(id)).map(|(_, at)| dog.legs.position - *at);
            let nearest = offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
            let room = dog::RADIUS * if dog.is_on_course() { 1.3 } else { 2.2 };
            if let Some(offset) = nearest.filter(|offset| offset.length() < room) {
                // A dog on a course steps aside and goes on, or it would stand pushing at whoever is in its way.
                let aside = walk::facing(dog.legs.heading).perp();
                let away = if dog.is_on_course() { aside * aside.dot(offset).signum() } else { offset };
                dog.legs.shift(self.garden.map(), away.normalize_or(Vec2::from_angle(id as f32)) * GIVING_WAY);
            }
        }
    }

    fn note_agents(&mut self) {
        for (&id, person) in &mut self.people {
            self.changes.agendas.extend(person.agent.take_agenda().map(|agenda| (id, agenda)));
            self.changes.takes.extend(person.takes.take_unsaved().map(|(number, take)| ((id, number), take)));
            let revisions = person.agent.graph.take_revisions();
            if !revisions.is_empty() {
                self.changes.graphs.entry(id).or_default().absorb(revisions);
            }
        }
    }

    pub(crate) fn note_changes(&mut self, with_positions: bool) {
        self.note_agents();
        let mut changes = Changes::default();
        for (&id, dog) in &mut self.dogs {
            if (with_positions || dog.saved.is_none()) && dog.saved.replace(dog.row()) != dog.saved {
                changes.dogs.insert(id, dog.row());
            }
            if dog.saved_revision.replace(dog.brain.revision()) != dog.saved_revision {
                changes.memories.insert(id, dog.brain.memory());
            }
        }
        for (&id, person) in &mut self.people {
            // After a crash, a body that is not in the books' room would be put there.
            let has_changed_place = std::mem::replace(&mut person.saved_place, person.place) != person.place;
            let is_due = with_positions
                || has_changed_place
                || person
                    .saved
                    .is_none_or(|saved| (saved.dog, saved.wears) != (person.avatar.dog, person.avatar.wears));
            if is_due && person.saved.replace(person.avatar) != person.saved {
                changes.avatars.insert(id, person.avatar);
            }
        }
        if with_positions || !changes.is_empty() {
            changes.world = Some(self.state);
        }
        self.changes.absorb(changes);
    }
}
