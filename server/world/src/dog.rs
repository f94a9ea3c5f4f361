//! A brain in a body: this carries out what the brain decides, and tells it how things stand.

use std::collections::VecDeque;

use courtyard_brain::body::PoseGraph;
use courtyard_brain::memory::{Memory, MemoryError};
use courtyard_brain::{Action, Activity, Brain, Reaction, Situation, Stimulus};
use courtyard_protocol::walk::{self, facing, heading_of, turn_between};
use courtyard_protocol::{Event, Id, Map, seconds};
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::legs::{Legs, RADIUS};
use crate::treat::Treat;
use crate::{SavedAvatar, SavedDog, SavedWorld, steering};

/// Where a dog likes to stand, in metres before its trainer, and how far off it comes back from.
const STATION: f32 = 1.4;
const AWAY: f32 = 2.3;
/// The angle between one person's dogs.
const STATION_SPACING: f32 = 0.75;
/// How far ahead of the body the mouth is, when it is on the ground.
const MOUTH_REACH: f32 = 0.42;
/// A waiting dog that faces this near to its trainer does not bother to turn.
const FACING_SLACK: f32 = 0.5;
const MOST_TREATS: usize = 12;
/// How long a dog that cannot reach its trainer stays where it is.
const RESIGNED_TICKS: u64 = 400;

/// What a dog needs to know of the world for one tick.
pub(crate) struct Surroundings<'a> {
    pub map: &'a Map,
    pub now: u64,
    pub trainer: SavedAvatar,
    /// Its place among its trainer's dogs. The one that is addressed has 0.
    pub rank: usize,
    pub speech: bool,
}

pub(crate) struct Dog {
    pub owner: Id,
    pub name: String,
    pub legs: Legs,
    pub brain: Brain,
    pub stimuli: Vec<Stimulus>,
    pub treats: VecDeque<Treat>,
    /// Its row and its brain's revision, as they were last handed to the store.
    pub saved: Option<SavedDog>,
    pub saved_revision: u64,
    random: ChaCha8Rng,
    activity: Activity,
    finished: bool,
    has_swallowed: bool,
    resigned_until: u64,
}

impl Dog {
    /// An untrained puppy. The tick is part of its seed, or every visit would go alike.
    pub fn new(id: Id, row: SavedDog, world: SavedWorld) -> Self {
        let mut seed = [0; 32];
        for (part, number) in seed.chunks_mut(8).zip([world.seed, id, world.tick]) {
            part.copy_from_slice(&number.to_le_bytes());
        }
        let mut random = ChaCha8Rng::from_seed(seed);
        let brain = Brain::new(PoseGraph::puppy().tricks(), random.random());
        Self {
            owner: row.owner,
            name: row.name,
            legs: Legs::new(row.position, row.heading, world.tick),
            saved: None,
            saved_revision: brain.revision(),
            activity: brain.activity(),
            brain,
            stimuli: Vec::new(),
            treats: VecDeque::new(),
            random,
            finished: false,
            has_swallowed: false,
            resigned_until: 0,
        }
    }

    pub fn recalling(self, memory: Memory) -> Result<Self, MemoryError> {
        Ok(Self { brain: self.brain.recalling(memory)?, ..self })
    }

    pub fn row(&self) -> SavedDog {
        SavedDog {
            owner: self.owner,
            name: self.name.clone(),
            position: self.legs.position,
            heading: self.legs.heading,
        }
    }

    pub fn is_sated(&self) -> bool {
        self.treats.len() >= MOST_TREATS
    }

    /// Lands a treat a step away, on the side that keeps the dog in front of its trainer.
    pub fn toss_treat(&mut self, id: Id, map: &Map, trainer: SavedAvatar, now: u64) {
        let position = self.legs.position;
        let to_station = station(map, trainer, 0) - position;
        let across = (trainer.position - position).normalize_or(Vec2::Y).perp();
        let side = if self.random.random_bool(0.5) { across } else { -across };
        let way = if to_station.length() > 0.2 { to_station.normalize() } else { side };
        let spot = position + way * (MOUTH_REACH + self.random.random_range(0.25..0.4));
        let spot = walk::slide(map, position, spot, RADIUS);
        self.treats.push_back(Treat { id, from: trainer.position, spot, tossed: now });
    }

    pub fn tick(&mut self, id: Id, around: &Surroundings) -> Vec<Event> {
        let mut situation = Situation::default();
        situation.finished = self.finished;
        situation.food = !self.treats.is_empty();
        situation.trainer_away =
            self.legs.position.distance(around.trainer.position) > AWAY && around.now >= self.resigned_until;
        situation.speech = around.speech;
        let reactions = self.brain.tick(seconds(around.now), situation, self.stimuli.drain(..));
        let mut events: Vec<Event> = reactions.into_iter().filter_map(|reaction| event(id, reaction)).collect();

        let is_new = std::mem::replace(&mut self.activity, self.brain.activity()) != self.activity;
        if is_new {
            self.has_swallowed = false;
            self.legs.take_heart();
        }
        self.finished = self.act(around, is_new);
        if let Some(sound) = self.legs.advance(around.map) {
            if sound == "crunch" {
                self.swallow();
            }
            events.push(Event::Sound { dog: id, sound: sound.into() });
        }
        events
    }

    fn swallow(&mut self) {
        if self.legs.doing == "eat" && !std::mem::replace(&mut self.has_swallowed, true) {
            self.treats.pop_front();
        }
    }

    /// Returns whether the activity is complete.
    fn act(&mut self, around: &Surroundings, is_new: bool) -> bool {
        let &Surroundings { map, now, trainer, rank, .. } = around;
        match self.activity.action {
            Action::Trick(trick) => self.legs.play(self.brain.trick_name(trick), is_new, now),
            Action::Nuzzle => self.legs.play("nuzzle", is_new, now),
            Action::Cower => self.legs.play("cower", is_new, now),
            Action::Eat => self.eat(map, now, is_new),
            Action::LookForFood => {
                self.legs.turn_toward(trainer.position, 0.3);
                self.legs.play("look_for_food", is_new, now)
            }
            Action::Approach => {
                let has_ended = self.legs.go_to(map, station(map, trainer, rank), 0.25, now);
                if self.legs.is_stuck() {
                    self.resigned_until = now + RESIGNED_TICKS;
                }
                has_ended
            }
            _ => {
                let angle = turn_between(self.legs.heading, heading_of(trainer.position - self.legs.position)).abs();
                let is_turning = angle > if self.legs.doing == "stand" { FACING_SLACK } else { 0.1 };
                if is_turning {
                    self.legs.turn_toward(trainer.position, 1.0);
                }
                self.legs.play(if is_turning { "walk" } else { "stand" }, false, now)
            }
        }
    }

    fn eat(&mut self, map: &Map, now: u64, is_new: bool) -> bool {
        if self.legs.doing == "eat" && !is_new {
            return self.legs.play("eat", false, now);
        }
        let Some(treat) = self.treats.front() else { return true };
        if self.legs.go_to(map, treat.spot, MOUTH_REACH, now) {
            let has_landed = treat.has_landed(now);
            self.legs.play(if has_landed { "eat" } else { "look_for_food" }, has_landed, now);
        }
        false
    }
}

/// Where a dog of this rank stands: in front of its trainer, or round to one side.
pub(crate) fn station(map: &Map, trainer: SavedAvatar, rank: usize) -> Vec2 {
    let heading = trainer.heading + STATION_SPACING * steering::fanned(rank);
    walk::pushed_clear(map, trainer.position + facing(heading) * STATION, RADIUS)
}

fn event(dog: Id, reaction: Reaction) -> Option<Event> {
    match reaction {
        Reaction::Heard { known } => Some(Event::Heard { dog, known }),
        Reaction::Shows(feeling) => Some(Event::Shows { dog, feeling: feeling.name().into() }),
        _ => None,
    }
}
