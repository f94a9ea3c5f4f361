//! A walk that never stops turning, which is the dearest kind to tell others of.

use std::f32::consts::TAU;

use courtyard_protocol::walk::{facing, heading_of, turn_between};
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// In radians a tick: at random, and back toward home.
const SWERVE: f32 = 0.1;
const TURN: f32 = 0.25;
/// Whoever has got nowhere for so many steps tries another way for as many.
const STUCK_STEPS: u32 = 10;

pub(super) struct Wander {
    pub home: Vec2,
    pub range: f32,
    pub random: ChaCha8Rng,
    heading: f32,
    steps: u32,
    /// Where they were when last they checked, and whether they had been stuck.
    checked: (Vec2, bool),
}

impl Wander {
    pub fn new(number: usize, home: Vec2, range: f32) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(!(number as u64));
        Self { home, range, heading: random.random_range(0.0..TAU), random, steps: 0, checked: (Vec2::MAX, false) }
    }

    /// The direction of the next step.
    pub fn step(&mut self, position: Vec2) -> Vec2 {
        self.steps += 1;
        if self.steps.is_multiple_of(STUCK_STEPS) {
            self.checked = (position, self.checked.0.distance(position) < 0.2);
            self.heading += if self.checked.1 { self.random.random_range(1.5..TAU - 1.5) } else { 0.0 };
        }
        if position.distance(self.home) > self.range && !self.checked.1 {
            self.heading += turn_between(self.heading, heading_of(self.home - position)).clamp(-TURN, TURN);
        }
        self.heading += self.random.random_range(-SWERVE..SWERVE);
        facing(self.heading)
    }
}
