//! Going for a treat that a trainer has put on the ground, and may be guarding.

use courtyard_protocol::Thing;
use glam::Vec3Swizzles;

use super::Surroundings;
use super::awareness::Awareness;
use super::body::{Body, Haste, MOUTH_REACH};

/// The distance in metres from a trainer within which their foot covers a treat.
const FOOT_METRES: f32 = 1.0;
/// The distance in metres from a trainer's hand within which it covers a treat.
const HAND_METRES: f32 = 0.35;
/// How many ticks a dog sniffs at a guarded treat before it finds that it cannot have it.
const THWARTED_TICKS: u64 = 30;
/// How many ticks a dog sniffs at a guarded treat before it tries afresh.
const RETRY_TICKS: u64 = 60;

#[derive(Default)]
pub(super) struct Scavenging {
    sniffs_since: Option<u64>,
    is_eating: bool,
}

impl Scavenging {
    /// Carries the attempt on for one tick, and returns whether it has ended.
    pub fn step(&mut self, body: &mut Body, around: &Surroundings, awareness: &mut Awareness) -> bool {
        let now = around.now;
        if self.is_eating {
            return body.play("eat", false, now);
        }
        let Some(bait) = around.prop(Thing::Bait) else { return true };
        if self.sniffs_since.is_none() && !body.go_to(around.map, bait.spot, MOUTH_REACH, Haste::Eager, now) {
            return false;
        }
        let is_guarded = bait.spot.distance(around.trainer.position) <= FOOT_METRES
            || around.hand.is_some_and(|hand| hand.xz().distance(bait.spot) <= HAND_METRES);
        if !is_guarded && !body.is_stuck() {
            self.is_eating = true;
            return body.play("eat", true, now);
        }
        body.play("sniff", false, now);
        let ticks = now - *self.sniffs_since.get_or_insert(now);
        awareness.is_thwarted = ticks >= THWARTED_TICKS;
        ticks >= RETRY_TICKS
    }
}
