//! A random walk for load-test clients that never stops turning, which is the most expensive kind of movement for a
//! server to replicate.

use std::f32::consts::TAU;

use courtyard_protocol::walk::{facing, heading_of, turn_between};
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// The largest random turn in one tick, in radians.
const SWERVE: f32 = 0.1;
/// The largest turn in one tick, in radians, by which a walker who has strayed out of range steers back toward the
/// centre of their area.
const TURN: f32 = 0.25;
/// How many steps pass between a walker's checks for being stuck. A stuck walker tries another direction until the next
/// check.
const STUCK_STEPS: u32 = 10;

/// The state of a random walk that stays within `range` of `home`.
pub(super) struct Wander {
    pub home: Vec2,
    pub range: f32,
    pub random: ChaCha8Rng,
    heading: f32,
    steps: u32,
    /// The position at the last check for being stuck.
    checked_at: Vec2,
    is_stuck: bool,
}

impl Wander {
    pub fn new(number: usize, home: Vec2, range: f32) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(!(number as u64));
        Self {
            home,
            range,
            heading: random.random_range(0.0..TAU),
            random,
            steps: 0,
            checked_at: Vec2::MAX,
            is_stuck: false,
        }
    }

    /// Returns the direction of the next step.
    pub fn step(&mut self, position: Vec2) -> Vec2 {
        self.steps += 1;
        if self.steps.is_multiple_of(STUCK_STEPS) {
            self.is_stuck = self.checked_at.distance(position) < 0.2;
            self.checked_at = position;
            if self.is_stuck {
                self.heading += self.random.random_range(1.5..TAU - 1.5);
            }
        }
        if position.distance(self.home) > self.range && !self.is_stuck {
            self.heading += turn_between(self.heading, heading_of(self.home - position)).clamp(-TURN, TURN);
        }
        self.heading += self.random.random_range(-SWERVE..SWERVE);
        facing(self.heading)
    }
}
