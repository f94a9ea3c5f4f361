//! The forward model: an agent's simulation of a game, from what it observes.

use std::collections::BTreeMap;

use courtyard_imitation::behaviour::{Aim, Task, Tendency};
use courtyard_protocol::{Id, TICK_SECONDS};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Repertoire;
use crate::actions::{Action, ActionSpace, placing};
use crate::field::Field;
use crate::games::pyramid;
use crate::rules::GameRules;
use crate::stride_histogram::StrideHistogram;

/// The time step of the simulation.
const STEP_TICKS: u16 = 4;
/// How far ahead an agent simulates a candidate sequence of actions. CaptureTheFlag's actions vary in length, so its
/// candidates are compared by their mean fitness over this time.
const HORIZON_SECONDS: f32 = 8.0;
/// Fitness penalty, in metres of progress, for moving at a velocity that is among the rarest in the person's takes.
/// Commoner velocities cost less.
const RARE_STRIDE_COST: f32 = 0.9;
/// Fitness penalty for each second spent fetching and stacking a box, where a correct box is worth about 1.
const COST_PER_SECOND: f32 = 0.01;
/// Fitness penalty for planning to stack a box that cannot be stacked, as when its slot is filled or unsupported.
const FAILED_PLACING_COST: f32 = 0.5;
/// The weight of each box in an agent's building plan, relative to the box before. It is small, since a partner will
/// have changed much of the pyramid by then.
const DISCOUNT: f32 = 0.05;

/// A game's rules and an agent's learned models, as a [`Task`] with which the agent simulates and scores excerpts of
/// its person's takes.
pub(crate) struct ForwardModel<'a> {
    rules: &'static dyn GameRules,
    aim: &'a Aim<u8, u8>,
    strides: &'a StrideHistogram,
    tendencies: &'a BTreeMap<Id, Tendency>,
}

/// The state of a game part way through an agent's simulation of one candidate plan.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SimulatedState {
    pub observed: Field,
    seconds: f32,
    /// The fitness accumulated so far: its integral over time in CaptureTheFlag, or the discounted gain of each box in
    /// Pyramid. Other games leave it at 0.
    integral: f32,
    /// The factor by which the gain from the next stacked box is multiplied. It starts at 1, and shrinks with each box.
    weight: f32,
    /// How rare the velocity of the last simulated move is in the person's takes, from 0 to 1.
    rarity: f32,
    /// The positions that the agent passes, for drawing the rollout.
    pub trail: Vec<Vec2>,
}

impl<'a> ForwardModel<'a> {
    pub fn new(Repertoire { game, aim, strides, .. }: &'a Repertoire, tendencies: &'a BTreeMap<Id, Tendency>) -> Self {
        Self { rules: game.rules(), aim, strides, tendencies }
    }

    /// Returns the initial state for simulating plans, given what the agent observes now.
    pub fn start(&self, observed: &Field) -> SimulatedState {
        let mut observed = observed.clone();
        if self.rules.spec().action_space == ActionSpace::Placings {
            placing::predict_partners(&mut observed, self.aim);
        }
        // Scores so far would only shift every fitness, and upset the comparison with earlier predictions.
        for body in &mut observed.bodies {
            body.score = 0;
            body.faults = 0;
        }
        SimulatedState {
            trail: vec![observed.me().position],
            observed,
            seconds: 0.0,
            integral: 0.0,
            weight: 1.0,
            rarity: 0.0,
        }
    }

    /// Simulates one time step, in which the agent asks for the velocity `wish` and the others move as predicted.
    fn advance(&self, observed: &mut Field, wish: Vec2, seconds: f32) {
        for index in 1..observed.bodies.len() {
            let other = observed.bodies[index];
            match self.rules.features(observed, &other) {
                Some(features) => {
                    let wish =
                        self.tendencies.get(&other.id).map_or(features[0], |tendency| tendency.predict(features));
                    observed.move_body(self.rules, index, wish, seconds);
                }
                None => observed.bodies[index].position += other.velocity * seconds,
            }
        }
        observed.move_body(self.rules, 0, wish, seconds);
        self.rules.referee(observed, seconds);
    }
}

impl Task for ForwardModel<'_> {
    type State = SimulatedState;
    type Action = Action;

    fn step(&self, state: &mut SimulatedState, action: &Action) {
        let SimulatedState { observed, seconds, integral, weight, rarity, trail } = state;
        if let Action::Stride(stride) = *action {
            *rarity = self.strides.rarity(stride);
        }
        if let Action::Place { slot, colour, pace } = *action {
            let is_in_hand = observed.held_by(observed.me().id).is_some_and(|piece| piece.colour == colour);
            let fetched =
                if is_in_hand { None } else { placing::nearest_loose(observed, colour, observed.me().position) };
            let fetched_from = fetched.map(|index| observed.pieces[index].position);
            let before = self.aim.fitness(pyramid::stacked_boxes(observed));
            let taken = placing::simulate(observed, slot, colour, pace);
            if taken.is_some() {
                trail.extend(fetched_from);
                trail.push(observed.me().position);
            }
            let gain = self.aim.fitness(pyramid::stacked_boxes(observed)) - before;
            *integral += *weight * taken.map_or(-FAILED_PLACING_COST, |seconds| gain - COST_PER_SECOND * seconds);
            *weight *= DISCOUNT;
            return;
        }
        let is_run = self.rules.spec().action_space == ActionSpace::Runs;
        let stride = f32::from(STEP_TICKS) * TICK_SECONDS;
        let mut ticks = 0;
        while *seconds < HORIZON_SECONDS
            && let Some(control) = action.control(self.rules, observed, ticks)
        {
            self.advance(observed, control.wish, stride);
            ticks += STEP_TICKS;
            *seconds += stride;
            if is_run {
                *integral += self.rules.fitness(observed) * stride;
            }
            trail.push(observed.me().position);
        }
    }

    fn fitness(&self, SimulatedState { observed, seconds, integral, rarity, .. }: &SimulatedState) -> f32 {
        match self.rules.spec().action_space {
            ActionSpace::Placings => *integral,
            ActionSpace::Runs => {
                (integral + self.rules.fitness(observed) * (HORIZON_SECONDS - seconds)) / HORIZON_SECONDS
            }
            _ => self.rules.fitness(observed) - RARE_STRIDE_COST * rarity,
        }
    }
}
