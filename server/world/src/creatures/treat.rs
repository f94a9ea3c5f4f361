//! Treats that have been tossed to a dog.

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Id, Thing};
use glam::{Vec2, Vec3};

const FLIGHT_TICKS: u64 = 8;
const HAND_HEIGHT: f32 = 1.0;
const ARC_HEIGHT: f32 = 0.4;

/// A treat in the air or on the ground. Only the dog that it was tossed to eats it.
pub(crate) struct Treat {
    pub id: Id,
    pub from: Vec2,
    pub spot: Vec2,
    pub tossed: u64,
    pub kind: Thing,
}

impl Treat {
    pub fn has_landed(&self, now: u64) -> bool {
        now >= self.tossed + FLIGHT_TICKS
    }

    pub fn position(&self, now: u64) -> Vec3 {
        let flown = (now.saturating_sub(self.tossed) as f32 / FLIGHT_TICKS as f32).min(1.0);
        on_ground(self.from.lerp(self.spot, flown)) + Vec3::Y * (1.0 - flown) * (HAND_HEIGHT + 4.0 * ARC_HEIGHT * flown)
    }
}
