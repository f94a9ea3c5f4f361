//! Trials: rounds that are played offline in an arena of their own, to make the built-in takes and to evaluate agents.

use std::collections::BTreeMap;
use std::sync::Arc;

use courtyard_imitation::behaviour::{Library, Player, Task, Tendency};
use courtyard_protocol::TICKS_PER_SECOND;
use glam::Vec2;
use rand::{RngExt, SeedableRng};

use crate::actions::Action;
use crate::field::Field;
use crate::forward_model::ForwardModel;
use crate::games::{flag, pyramid};
use crate::perception::Perception;
use crate::recorder::TakeRecorder;
use crate::script::Script;
pub use crate::script::Style;
use crate::seat::Driver;
use crate::{Arena, Game, Random, Repertoire, Source, Take, TakeError, pilot};

/// The id of the player under test.
const CONTESTANT: u64 = 1;
/// An empty set of opponent models, for an agent that has observed nobody.
static NO_OPPONENT_MODELS: BTreeMap<u64, Tendency> = BTreeMap::new();

/// The setup of one round of a game that is played outside any world, to evaluate a player or record a take.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub game: Game,
    pub side: u8,
    /// The seed for the starting positions, the pieces and the goals.
    pub seed: u64,
    /// The index of the pyramid that a demonstrator builds, and that the outcome is scored against.
    pub blueprint: usize,
    /// Whether the tested player's opponents and helpers follow fixed scripts. Otherwise they are agents, as in a
    /// world.
    pub has_scripted_house: bool,
}

/// The player under test in a trial.
#[derive(Clone)]
pub enum Contestant {
    /// A scripted player that plays the game competently, in this style.
    Demonstrator(Style),
    /// An agent that plays from a repertoire.
    Agent(Arc<Repertoire>),
    /// Takes random actions.
    Random,
    /// Goes at full speed toward one random point after another.
    Wanderer,
    /// Goes straight to each goal at this speed.
    Straight(f32),
}

/// The result of a trial.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The contestant's score. For the pyramid, it is the boxes that match the blueprint, less those that do not.
    pub score: i32,
    /// The number of penalty points.
    pub faults: i32,
    /// Whether the score reached the game's target.
    pub is_complete: bool,
    /// The tested player's position at each tick. For side 1 it is turned half a circle about the centre, so that
    /// blue's path compares with red's.
    pub trace: Vec<Vec2>,
    /// The row of the pyramid that each box went into, with 0 for the ground, in the order in which they were stacked.
    pub levels: Vec<u8>,
}

impl Trial {
    /// Plays one round.
    pub fn run(self, contestant: Contestant) -> Outcome {
        let mut arena = self.arena(contestant);
        let mut outcome = Outcome::default();
        let mut stacked = Vec::new();
        while arena.is_on && !self.is_built(&arena) {
            arena.tick();
            outcome.trace.push(flag::team_rotation(Some(self.side)).rotate(arena.field.me().position));
            let new = Vec::from_iter(pyramid::stacked_boxes(&arena.field).filter(|it| !stacked.contains(it)));
            outcome.levels.extend(new.iter().map(|(slot, _)| pyramid::SLOTS[usize::from(*slot)].0));
            stacked.extend(new);
        }
        let me = arena.field.me();
        let blueprint = pyramid::BLUEPRINTS[self.blueprint];
        let boxes = pyramid::stacked_boxes(&arena.field).map(|it| if blueprint.contains(&it) { 1 } else { -1 }).sum();
        let par = self.game.spec().sides[usize::from(self.side)].par;
        let score = if par.is_some() { me.score } else { boxes };
        Outcome { score, faults: me.faults, is_complete: score >= par.unwrap_or(blueprint.len() as i32), ..outcome }
    }

    /// Records a scripted take. It lasts for as many rounds as fit in the time, or until one pyramid is built.
    pub fn demonstrate(self, style: Style, seconds: u32) -> Result<Take, TakeError> {
        self.record(Contestant::Demonstrator(style), seconds)
    }

    /// Records a take of aimless play, as a baseline for how much a real demonstration helps.
    pub fn wander(self, seconds: u32) -> Result<Take, TakeError> {
        self.record(Contestant::Wanderer, seconds)
    }

    fn record(self, contestant: Contestant, seconds: u32) -> Result<Take, TakeError> {
        let mut arena = self.arena(contestant);
        for _ in 1..u64::from(seconds) * TICKS_PER_SECOND {
            let is_built = self.is_built(&arena);
            arena.tick();
            if is_built {
                break;
            }
        }
        arena.seats[0].recorder.take().ok_or(TakeError::RoundEnded)?.finish(self.side)
    }

    /// Lets a scripted player play for some ticks, and returns what it then observes, as a test case for an agent's
    /// choice of plan.
    pub fn dilemma(self, ticks: u32) -> Dilemma {
        let mut arena = self.arena(Contestant::Demonstrator(Style::Plain));
        for _ in 0..ticks {
            arena.tick();
        }
        Dilemma(Perception::default().observe(self.game.spec(), &arena.field, 0))
    }

    fn is_built(self, arena: &Arena) -> bool {
        let is_standing = |it| pyramid::stacked_boxes(&arena.field).any(|stacked_boxes| stacked_boxes == it);
        pyramid::BLUEPRINTS[self.blueprint].iter().copied().all(is_standing)
    }

    fn arena(self, contestant: Contestant) -> Arena {
        let spec = self.game.spec();
        let mut random = Random::seed_from_u64(self.seed);
        let mut arena = Arena::new(self.game, Vec2::ZERO, Random::from_rng(&mut random));
        arena.has_scripted_house = self.has_scripted_house;
        let start = arena.field.spot_away_from(Vec2::ZERO, 0.0, spec.radius - 1.0, &mut random);
        arena.join(CONTESTANT, self.side, start, Vec2::from_angle(random.random_range(-3.0..3.0))).ok();
        let seat = &mut arena.seats[0];
        // Whoever records builds alone, so that a helper cannot score for a script.
        seat.recorder = Some(TakeRecorder::new(self.game, Source::Scripted, &arena.field));
        seat.driver = match contestant {
            Contestant::Demonstrator(style) => Driver::Script(Script::demonstrator(style, self.blueprint, &mut random)),
            Contestant::Random => Driver::Script(Script::Random { action: None, ticks: 0 }),
            Contestant::Wanderer => Driver::Script(Script::Wanderer { toward: Vec2::ZERO, ticks: 0 }),
            Contestant::Straight(speed) => Driver::Script(Script::Straight(speed)),
            Contestant::Agent(repertoire) => {
                seat.recorder = None;
                seat.repertoire = Some(repertoire.clone());
                Driver::agent(repertoire)
            }
        };
        arena.update_house_players();
        arena.begin_round();
        arena
    }
}

impl Repertoire {
    /// Returns a baseline for evaluation: a repertoire of the same size, made of random actions instead of demonstrated
    /// ones. It keeps the learned pyramid.
    pub fn with_random_segments(&self, side: u8, seed: u64) -> Self {
        let spec = self.game.spec();
        let mut random = Random::seed_from_u64(seed);
        let actions = (1..self.segments() + spec.segment_length).map(|_| Action::random(spec, side, &mut random));
        let mut library = Library::new(spec.segment_length);
        library.learn(&Vec::from_iter(actions));
        Self { library: library.into(), strides: Default::default(), ..self.clone() }
    }
}

impl Game {
    /// Returns whether the game's actions last for less than a second.
    pub fn has_short_actions(self) -> bool {
        self.spec().action_space.fixed_ticks().is_some()
    }
}

/// One player's view of a game at one moment, for measuring how well and how cheaply an agent chooses which excerpt of
/// its takes to follow.
pub struct Dilemma(Field);

impl Dilemma {
    /// Lets an agent choose a segment (an excerpt of its takes) for this situation. Returns the segment's fitness,
    /// summed over its simulated actions.
    pub fn choose(&self, repertoire: &Repertoire) -> f32 {
        let model = ForwardModel::new(repertoire, &NO_OPPONENT_MODELS);
        let descents = pilot::temper(repertoire.game.spec()).descents;
        let chosen = repertoire.library.choose(&model, &model.start(&self.0), descents);
        self.fitness(&model, chosen.unwrap_or_default())
    }

    /// Returns how many segments (excerpts of takes) an agent simulates to choose one in this situation.
    pub fn effort(&self, repertoire: &Repertoire) -> usize {
        let model = ForwardModel::new(repertoire, &NO_OPPONENT_MODELS);
        let mut player = Player::new(repertoire.library.clone(), pilot::temper(repertoire.game.spec()));
        player.deliberate(&model, &model.start(&self.0), &mut { usize::MAX });
        player.futures().len()
    }

    /// Simulates every segment (excerpt of a take) of a repertoire in this situation, and returns the summed fitness of
    /// each, as a yardstick for an agent's choice.
    pub fn exhaust(&self, repertoire: &Repertoire) -> Vec<f32> {
        let model = ForwardModel::new(repertoire, &NO_OPPONENT_MODELS);
        repertoire.library.segments().map(|segment| self.fitness(&model, segment)).collect()
    }

    fn fitness(&self, model: &ForwardModel, segment: &[Action]) -> f32 {
        let mut state = model.start(&self.0);
        let steps = segment.iter().map(|action| {
            model.step(&mut state, action);
            model.fitness(&state)
        });
        steps.sum()
    }
}
