//! Turning a seated player's steps and walks into the velocity that their arena is given.

use std::collections::VecDeque;

use courtyard_protocol::walk::{self, WALK_SPEED};
use courtyard_protocol::{TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Games;
use crate::ids::PersonId;

/// The most steps from one player that may be queued. A network can deliver several together, and an arena takes only
/// one in each tick.
const MAX_WAITING_STEPS: usize = 3;
/// How near to its target a player's walk to a point in an arena ends.
const ARRIVED_METRES: f32 = 0.12;
/// The longest that a player's walk to a point in an arena lasts, since a submarine can circle a point for ever.
const MAX_WALK_TICKS: u32 = 20 * TICKS_PER_SECOND as u32;

/// The movement that a seated player has asked for.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Steering {
    /// The velocities of the steps that wait, oldest first.
    steps: VecDeque<Vec2>,
    walk: Option<WalkToPoint>,
}

#[derive(Serialize, Deserialize)]
struct WalkToPoint {
    point: Vec2,
    ticks_left: u32,
}

impl Steering {
    /// Returns the velocity for this tick, of a player who is at `position`.
    pub fn take_velocity(&mut self, position: Vec2) -> Vec2 {
        self.walk.take_if(|walk| walk.ticks_left == 0 || walk.point.distance(position) <= ARRIVED_METRES);
        let mut velocity = Vec2::ZERO;
        if let Some(walk) = &mut self.walk {
            walk.ticks_left -= 1;
            velocity = (walk.point - position).normalize_or_zero() * WALK_SPEED;
        }
        self.steps.pop_front().unwrap_or(velocity)
    }
}

impl Games {
    /// Queues a seated player's step, and ends any walk.
    pub fn step(&mut self, person: PersonId, direction: Vec2, run: bool) {
        let Steering { steps, walk } = &mut self.players[person].steering;
        *walk = None;
        steps.drain(..steps.len().saturating_sub(MAX_WAITING_STEPS - 1));
        steps.push_back(walk::stride(direction, run) / TICK_SECONDS);
    }

    /// Sets a seated player off toward a point.
    pub fn walk_to(&mut self, person: PersonId, point: Vec2) {
        self.players[person].steering.walk = Some(WalkToPoint { point, ticks_left: MAX_WALK_TICKS });
    }

    /// Whether a seated player is walking to a point.
    pub fn is_walking(&self, person: PersonId) -> bool {
        self.players[person].steering.walk.is_some()
    }

    /// Ends a person's walk to a point in an arena, and cancels any request to join a game that they were walking to.
    pub fn stop(&mut self, person: PersonId) {
        let player = &mut self.players[person];
        player.entry = None;
        player.steering.walk = None;
    }
}
