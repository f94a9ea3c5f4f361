//! A game as an agent imagines it, from what it sees.

use std::collections::BTreeMap;

use courtyard_imitation::behaviour::{Aim, Task, Tendency};
use courtyard_protocol::{Id, TICK_SECONDS};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Repertoire;
use crate::actions::{Action, Vocabulary, placing};
use crate::field::Field;
use crate::games::pyramid;
use crate::habit::Habit;
use crate::rules::Rules;

/// Bodies are moved on by so many ticks at a time.
const STRIDE_TICKS: u16 = 4;
/// Runs take different times, so they are compared by their mean fitness over so long.
const HORIZON_SECONDS: f32 = 8.0;
/// In metres.
const COST_OF_AN_ODD_STRIDE: f32 = 0.9;
/// In boxes.
const COST_OF_A_SECOND: f32 = 0.01;
const COST_OF_A_FUTILE_PLACING: f32 = 0.5;
/// A partner will have changed much by the time of the next box, so that counts for this share of the last.
const DISCOUNT: f32 = 0.05;

pub(crate) struct Forecast<'a> {
    rules: &'static dyn Rules,
    aim: &'a Aim<u8, u8>,
    habit: &'a Habit,
    tendencies: &'a BTreeMap<Id, Tendency>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Imagined {
    pub sight: Field,
    seconds: f32,
    /// For long actions, the fitness that has been gathered so far, and what the next placing counts for.
    integral: f32,
    weight: f32,
    /// Of the last stride.
    oddness: f32,
    pub trail: Vec<Vec2>,
}

impl<'a> Forecast<'a> {
    pub fn new(Repertoire { game, aim, habit, .. }: &'a Repertoire, tendencies: &'a BTreeMap<Id, Tendency>) -> Self {
        Self { rules: game.rules(), aim, habit, tendencies }
    }

    pub fn start(&self, sight: &Field) -> Imagined {
        let mut sight = sight.clone();
        if self.rules.about().vocabulary == Vocabulary::Placings {
            placing::foresee_partners(&mut sight, self.aim);
        }
        // Scores so far would only shift every fitness, and upset the comparison with what was foreseen.
        for body in &mut sight.bodies {
            (body.score, body.faults) = (0, 0);
        }
        Imagined { trail: vec![sight.me().position], sight, seconds: 0.0, integral: 0.0, weight: 1.0, oddness: 0.0 }
    }

    fn move_on(&self, sight: &mut Field, wish: Vec2, seconds: f32) {
        for index in 1..sight.bodies.len() {
            let other = sight.bodies[index];
            match self.rules.cues(sight, &other) {
                Some(cues) => {
                    let wish = self.tendencies.get(&other.id).map_or(cues[0], |tendency| tendency.predict(cues));
                    sight.move_body(self.rules, index, wish, seconds);
                }
                None => sight.bodies[index].position += other.velocity * seconds,
            }
        }
        sight.move_body(self.rules, 0, wish, seconds);
        self.rules.referee(sight, seconds);
    }
}

impl Task for Forecast<'_> {
    type State = Imagined;
    type Action = Action;

    fn step(&self, state: &mut Imagined, action: &Action) {
        let Imagined { sight, seconds, integral, weight, oddness, trail } = state;
        if let Action::Stride(stride) = *action {
            *oddness = self.habit.oddness(stride);
        }
        if let Action::Place { slot, colour, pace } = *action {
            let is_in_hand = sight.held_by(sight.me().id).is_some_and(|piece| piece.colour == colour);
            let by = placing::nearest_loose(sight, colour, sight.me().position).filter(|_| !is_in_hand);
            let by = by.map(|index| sight.pieces[index].position);
            let before = self.aim.fitness(pyramid::standing(sight));
            let taken = placing::imagine(sight, slot, colour, pace);
            trail.extend(taken.into_iter().flat_map(|_| by.into_iter().chain([sight.me().position])));
            let gain = self.aim.fitness(pyramid::standing(sight)) - before;
            *integral += *weight * taken.map_or(-COST_OF_A_FUTILE_PLACING, |seconds| gain - COST_OF_A_SECOND * seconds);
            *weight *= DISCOUNT;
            return;
        }
        let is_run = self.rules.about().vocabulary == Vocabulary::Runs;
        let stride = f32::from(STRIDE_TICKS) * TICK_SECONDS;
        let mut ticks = 0;
        while let Some(control) = action.control(self.rules, sight, ticks).filter(|_| *seconds < HORIZON_SECONDS) {
            self.move_on(sight, control.wish, stride);
            ticks += STRIDE_TICKS;
            *seconds += stride;
            *integral += if is_run { self.rules.fitness(sight) * stride } else { 0.0 };
            trail.push(sight.me().position);
        }
    }

    fn fitness(&self, Imagined { sight, seconds, integral, oddness, .. }: &Imagined) -> f32 {
        match self.rules.about().vocabulary {
            Vocabulary::Placings => *integral,
            Vocabulary::Runs => (integral + self.rules.fitness(sight) * (HORIZON_SECONDS - seconds)) / HORIZON_SECONDS,
            _ => self.rules.fitness(sight) - COST_OF_AN_ODD_STRIDE * oddness,
        }
    }
}
