//! The pilot: an agent that plays a game by choosing and replaying short excerpts (segments) of the takes it has
//! learned.

use std::collections::BTreeMap;
use std::sync::Arc;

use courtyard_imitation::behaviour::{Future, Player, Temper, Tendency};
use courtyard_protocol::Id;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Repertoire;
use crate::actions::{Action, ActionSpace, placing};
use crate::field::{Control, Field};
use crate::forward_model::{ForwardModel, SimulatedState};
use crate::games::pyramid;
use crate::perception::Perception;
use crate::rules::GameSpec;

/// Time between an agent's updates of its models of how the other characters move.
const OBSERVATION_TICKS: u32 = 4;
/// During an action of several seconds, the time between an agent's checks that the rest of its plan still looks good.
const REVIEW_TICKS: u16 = 8;

/// An agent that is playing a game, with its plan and its models of the other players.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pilot {
    pub repertoire: Arc<Repertoire>,
    player: Player<Action, SimulatedState>,
    /// The learned model of each other body's movement.
    tendencies: BTreeMap<Id, Tendency>,
    /// For each character in view at the last observation, the vectors from which its next velocity is predicted. They
    /// are paired with its real velocity at the next observation, to train its model.
    features: Vec<(Id, [Vec2; 4])>,
    /// The number of ticks for which the agent has played.
    clock: u32,
    /// The number of ticks since the current action began.
    ticks: u16,
    /// The agent's goal and status when it made its current plan. The plan is dropped if they change.
    plan_context: PlanContext,
    /// How many times the agent has chosen a new plan.
    pub choices: u32,
}

/// The facts that a plan depends on. The plan is dropped when any of them changes.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct PlanContext {
    goal: Option<Vec2>,
    is_out: bool,
    is_frozen: bool,
    is_carrying: bool,
}

/// Returns the parameters of an agent's search for a plan, tuned for the kind of actions that a game has.
pub(crate) fn temper(spec: &GameSpec) -> Temper {
    let with = |descents, follows, loyalty| {
        let mut temper = Temper::default();
        temper.descents = descents;
        temper.follows = follows;
        temper.loyalty = loyalty;
        temper.tolerance = spec.tolerance;
        temper
    };
    match spec.action_space {
        ActionSpace::Helm { .. } => with(2, 5, 0.1),
        ActionSpace::Strides { .. } => with(3, 2, 0.2),
        ActionSpace::Runs => with(4, 1, 0.0),
        // Only one or two placings are of any use at a time, and they are cheap to simulate.
        ActionSpace::Placings => with(40, 1, 0.0),
    }
}

impl Pilot {
    pub fn new(repertoire: Arc<Repertoire>) -> Self {
        let player = Player::new(repertoire.library.clone(), temper(repertoire.game.spec()));
        Self {
            repertoire,
            player,
            tendencies: BTreeMap::new(),
            features: Vec::new(),
            clock: 0,
            ticks: 0,
            plan_context: PlanContext::default(),
            choices: 0,
        }
    }

    pub fn futures(&self) -> &[Future<SimulatedState>] {
        self.player.futures()
    }

    /// Returns whether every slot of the demonstrated pyramid is filled.
    pub fn has_finished(&self, observed: &Field) -> bool {
        let mut wanted = self.repertoire.aim.wanted().peekable();
        wanted.peek().is_some()
            && observed.me().frozen_seconds <= 0.0
            && wanted.all(|(slot, _)| pyramid::is_filled(observed, *slot))
    }

    /// Plans if necessary, and returns the controls for this tick. The actions that it simulates are subtracted from
    /// the budget.
    pub fn control(&mut self, observed: &Field, perception: &Perception, budget: &mut usize) -> Control {
        self.watch(observed, perception);
        let rules = self.repertoire.game.rules();
        let me = observed.me();
        let is_building = rules.spec().action_space == ActionSpace::Placings;
        let plan_context = PlanContext {
            goal: me.goal,
            is_out: me.is_out,
            is_frozen: me.frozen_seconds > 0.0,
            is_carrying: observed.held_by(me.id).is_some(),
        };
        if self.plan_context != plan_context {
            self.plan_context = plan_context;
            self.player.start_afresh();
        }
        if me.frozen_seconds > 0.0 {
            return Control::default();
        }
        self.ticks = self.ticks.saturating_add(1);
        let is_over = self.player.action().is_some_and(|action| action.control(rules, observed, self.ticks).is_none());
        if is_over {
            self.player.finish_action();
        }
        let model = ForwardModel::new(&self.repertoire, &self.tendencies);
        let start = model.start(observed);
        let is_long = rules.spec().action_space.fixed_ticks().is_none();
        if is_over || (is_long && self.ticks % REVIEW_TICKS == REVIEW_TICKS - 1) {
            self.player.review(&model, &start, budget);
        }
        let is_new = self.player.deliberate(&model, &start, budget);
        if is_new {
            self.choices += 1;
        }
        if is_new || is_over {
            self.ticks = 0;
        }

        let action = self.player.action().copied();
        if is_building && !action.is_some_and(|action| self.is_useful(&start.observed, action)) {
            // The fittest segment may still be worse than waiting.
            if self.ticks >= REVIEW_TICKS {
                self.player.start_afresh();
            }
            return placing::stand_aside(observed);
        }
        action.and_then(|action| action.control(rules, observed, self.ticks)).unwrap_or_default()
    }

    /// Returns whether a box-stacking action would put the demonstrated colour in a slot that is ready for it. Any
    /// other action counts as useful. `predicted` is the field once the other builders have stacked the boxes that they
    /// carry.
    fn is_useful(&self, predicted: &Field, action: Action) -> bool {
        let Action::Place { slot, colour, .. } = action else { return true };
        self.repertoire.aim.fitness([(slot, colour)]) > 0.0 && pyramid::open_slots(predicted).any(|open| open == slot)
    }

    /// Updates the models of how the other bodies move.
    fn watch(&mut self, observed: &Field, perception: &Perception) {
        self.clock += 1;
        if !self.clock.is_multiple_of(OBSERVATION_TICKS) {
            return;
        }
        let moving = || perception.in_view().filter(|other| other.frozen_seconds <= 0.0);
        for (id, features) in std::mem::take(&mut self.features) {
            let seen = moving().find(|other| other.id == id);
            if let Some(other) = seen {
                self.tendencies.entry(id).or_default().observe(features, other.velocity);
            }
        }
        let rules = self.repertoire.game.rules();
        self.features = moving().filter_map(|other| Some((other.id, rules.features(observed, other)?))).collect();
    }

    /// Drops the agent's learned model of how a player moves, once that player has left.
    pub fn forget(&mut self, player: Id) {
        self.tendencies.remove(&player);
    }
}
