//! Smooths client-side prediction for display. The prediction itself is in `prediction.rs`.

use courtyard_protocol::TICK_SECONDS;
use glam::Vec2;
use web_time::Instant;

/// How long a move to a new position takes. It is two ticks, so that a step that comes a little late leaves no pause.
const SECONDS: f32 = 2.0 * TICK_SECONDS;

/// Where to draw this person. It turns the predicted position, which jumps once a tick, into steady motion.
#[derive(Clone)]
pub struct OwnPosition {
    from: Vec2,
    to: Vec2,
    began: Instant,
}

impl OwnPosition {
    pub(super) fn new(position: Vec2, now: Instant) -> Self {
        Self { from: position, to: position, began: now }
    }

    /// Starts moving toward a new predicted position.
    pub(super) fn aim(&mut self, to: Vec2, now: Instant) {
        if to != self.to {
            *self = Self { from: self.at(now), to, began: now };
        }
    }

    pub fn at(&self, now: Instant) -> Vec2 {
        self.from.lerp(self.to, (now.duration_since(self.began).as_secs_f32() / SECONDS).min(1.0))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn steps_become_an_even_walk_that_arrives() {
        let start = Instant::now();
        let at = |ms: u64| start + Duration::from_millis(ms);
        let mut position = OwnPosition::new(Vec2::ZERO, start);
        for step in 1..=20 {
            position.aim(Vec2::X * 0.1 * step as f32, at(50 * step));
        }
        for ms in (1000..1050).step_by(10) {
            let speed = (position.at(at(ms + 10)) - position.at(at(ms))).x / 0.01;
            assert!((speed - 2.0).abs() < 0.01, "{speed}");
        }
        assert_eq!(position.at(at(1200)), Vec2::X * 2.0);
    }
}
