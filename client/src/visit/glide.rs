use std::time::Instant;

use courtyard_protocol::TICK_SECONDS;
use glam::Vec2;

/// Two ticks, so that a step that comes a little late leaves no pause.
const SECONDS: f32 = 2.0 * TICK_SECONDS;

/// Turns a position that jumps once a tick into steady motion.
pub(super) struct Glide {
    from: Vec2,
    to: Vec2,
    began: Instant,
}

impl Glide {
    pub fn new(position: Vec2, now: Instant) -> Self {
        Self { from: position, to: position, began: now }
    }

    pub fn aim(&mut self, to: Vec2, now: Instant) {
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
        let mut glide = Glide::new(Vec2::ZERO, start);
        for step in 1..=20 {
            glide.aim(Vec2::X * 0.1 * step as f32, at(50 * step));
        }
        for ms in (1000..1050).step_by(10) {
            let speed = (glide.at(at(ms + 10)) - glide.at(at(ms))).x / 0.01;
            assert!((speed - 2.0).abs() < 0.01, "{speed}");
        }
        assert_eq!(glide.at(at(1200)), Vec2::X * 2.0);
    }
}
