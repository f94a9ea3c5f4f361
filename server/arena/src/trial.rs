//! One round in an arena of its own, for making the shipped takes and for measuring agents.

use std::collections::BTreeMap;
use std::sync::Arc;

use courtyard_imitation::behaviour::{Library, Player, Task, Tendency};
use courtyard_protocol::TICKS_PER_SECOND;
use glam::Vec2;
use rand::{RngExt, SeedableRng};

use crate::actions::Action;
use crate::eyes::Eyes;
use crate::field::Field;
use crate::forecast::Forecast;
use crate::games::{flag, pyramid};
use crate::notes::Notes;
use crate::script::Script;
pub use crate::script::Style;
use crate::seat::Driver;
use crate::{Arena, Game, Random, Repertoire, Source, Take, pilot};

const CONTESTANT: u64 = 1;
static STRANGERS: BTreeMap<u64, Tendency> = BTreeMap::new();

#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub game: Game,
    pub side: u8,
    /// It decides where everybody starts, and the pieces and goals.
    pub seed: u64,
    /// Which of two pyramids a demonstrator builds, and the outcome is judged by.
    pub blueprint: usize,
    /// Otherwise the house's agents play, as they do in a world.
    pub has_scripted_house: bool,
}

#[derive(Clone)]
pub enum Contestant {
    Demonstrator(Style),
    Agent(Arc<Repertoire>),
    Random,
    /// At full speed toward one random point after another.
    Wanderer,
    /// Straight to each goal, at this speed.
    Straight(f32),
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// For the pyramid, the boxes that are as in the blueprint, less those that are not.
    pub score: i32,
    pub faults: i32,
    pub is_complete: bool,
    /// At each tick, as the red team has it.
    pub trace: Vec<Vec2>,
    /// The level of each box, in the order in which they were stacked.
    pub levels: Vec<u8>,
}

impl Trial {
    pub fn run(self, contestant: Contestant) -> Outcome {
        let mut arena = self.arena(contestant);
        let mut outcome = Outcome::default();
        let mut stacked = Vec::new();
        while arena.is_on && !self.is_built(&arena) {
            arena.tick();
            outcome.trace.push(flag::facing_the_enemy(Some(self.side)).rotate(arena.field.me().position));
            let new = Vec::from_iter(pyramid::standing(&arena.field).filter(|it| !stacked.contains(it)));
            outcome.levels.extend(new.iter().map(|(slot, _)| pyramid::SLOTS[usize::from(*slot)].0));
            stacked.extend(new);
        }
        let me = arena.field.me();
        let blueprint = pyramid::BLUEPRINTS[self.blueprint];
        let boxes = pyramid::standing(&arena.field).map(|it| if blueprint.contains(&it) { 1 } else { -1 }).sum();
        let par = self.game.about().sides[usize::from(self.side)].par;
        let score = if par.is_some() { me.score } else { boxes };
        Outcome { score, faults: me.faults, is_complete: score >= par.unwrap_or(blueprint.len() as i32), ..outcome }
    }

    /// It goes on through as many rounds as it takes, but builds only one pyramid.
    pub fn demonstrate(self, style: Style, seconds: u32) -> Result<Take, String> {
        self.record(Contestant::Demonstrator(style), seconds)
    }

    /// A take of play with no aim, to show how much a demonstration adds to the given fitness.
    pub fn wander(self, seconds: u32) -> Result<Take, String> {
        self.record(Contestant::Wanderer, seconds)
    }

    fn record(self, contestant: Contestant, seconds: u32) -> Result<Take, String> {
        let mut arena = self.arena(contestant);
        for _ in 0..u64::from(seconds) * TICKS_PER_SECOND - 1 {
            let is_built = self.is_built(&arena);
            arena.tick();
            if is_built {
                break;
            }
        }
        arena.seats[0].notes.take().ok_or("the round ended first")?.finish(self.side)
    }

    /// How things stand for a demonstrator, so many ticks in.
    pub fn dilemma(self, ticks: u32) -> Dilemma {
        let mut arena = self.arena(Contestant::Demonstrator(Style::Plain));
        for _ in 0..ticks {
            arena.tick();
        }
        Dilemma(Eyes::default().look(self.game.about(), &arena.field, 0))
    }

    fn is_built(self, arena: &Arena) -> bool {
        let is_standing = |it| pyramid::standing(&arena.field).any(|standing| standing == it);
        pyramid::BLUEPRINTS[self.blueprint].iter().copied().all(is_standing)
    }

    fn arena(self, contestant: Contestant) -> Arena {
        let about = self.game.about();
        let mut random = Random::seed_from_u64(self.seed);
        let mut arena = Arena::new(self.game, Vec2::ZERO, Random::from_rng(&mut random));
        arena.has_scripted_house = self.has_scripted_house;
        let start = arena.field.spot_away_from(Vec2::ZERO, 0.0, about.radius - 1.0, &mut random);
        arena.join(CONTESTANT, self.side, start, Vec2::from_angle(random.random_range(-3.0..3.0))).ok();
        let seat = &mut arena.seats[0];
        // Whoever records builds alone, so that a helper cannot score for a script.
        seat.notes = Some(Notes::new(self.game, Source::Scripted, &arena.field));
        seat.driver = match contestant {
            Contestant::Demonstrator(style) => Driver::Script(Script::demonstrator(style, self.blueprint, &mut random)),
            Contestant::Random => Driver::Script(Script::Random { action: None, ticks: 0 }),
            Contestant::Wanderer => Driver::Script(Script::Wanderer { toward: Vec2::ZERO, ticks: 0 }),
            Contestant::Straight(speed) => Driver::Script(Script::Straight(speed)),
            Contestant::Agent(repertoire) => {
                seat.notes = None;
                seat.repertoire = Some(repertoire.clone());
                Driver::agent(repertoire)
            }
        };
        arena.make_up_numbers();
        arena.begin_round();
        arena
    }
}

impl Repertoire {
    /// As many segments, of random actions. It keeps the pyramid that was learned.
    pub fn with_random_segments(&self, side: u8, seed: u64) -> Self {
        let about = self.game.about();
        let mut random = Random::seed_from_u64(seed);
        let actions = (1..self.segments() + about.segment).map(|_| Action::random(about, side, &mut random));
        let mut library = Library::new(about.segment);
        library.learn(&Vec::from_iter(actions));
        Self { library: library.into(), habit: Default::default(), ..self.clone() }
    }
}

impl Game {
    /// Whether its actions last for less than a second.
    pub fn has_short_actions(self) -> bool {
        self.about().vocabulary.beat().is_some()
    }
}

/// One situation in which to choose a segment.
pub struct Dilemma(Field);

impl Dilemma {
    /// The summed fitness of the segment that an agent chooses.
    pub fn choose(&self, repertoire: &Repertoire) -> f32 {
        let forecast = Forecast::new(repertoire, &STRANGERS);
        let descents = pilot::temper(repertoire.game.about()).descents;
        let chosen = repertoire.library.choose(&forecast, &forecast.start(&self.0), descents);
        self.fitness(&forecast, chosen.unwrap_or_default())
    }

    /// How many segments it simulates for that.
    pub fn effort(&self, repertoire: &Repertoire) -> usize {
        let forecast = Forecast::new(repertoire, &STRANGERS);
        let mut player = Player::new(repertoire.library.clone(), pilot::temper(repertoire.game.about()));
        player.deliberate(&forecast, &forecast.start(&self.0), &mut { usize::MAX });
        player.futures().len()
    }

    /// The summed fitness of every segment.
    pub fn exhaust(&self, repertoire: &Repertoire) -> Vec<f32> {
        let forecast = Forecast::new(repertoire, &STRANGERS);
        repertoire.library.segments().map(|segment| self.fitness(&forecast, segment)).collect()
    }

    fn fitness(&self, forecast: &Forecast, segment: &[Action]) -> f32 {
        let mut state = forecast.start(&self.0);
        let steps = segment.iter().map(|action| {
            forecast.step(&mut state, action);
            forecast.fitness(&state)
        });
        steps.sum()
    }
}
