//! Smooths the motion of a distant body, whose position the server sends only every few ticks.

use courtyard_protocol::Footing;
use courtyard_protocol::walk::turn_between;

/// How much faster than its true speed a body moves while it catches up, after its updates have become more frequent.
const CATCH_UP_RATE: f32 = 0.25;

/// Interpolates one body from where it is shown to its latest position.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MoveSmoother {
    /// The number of ticks between updates. 0 stands for 1.
    pub pace: u8,
    /// The start and end of the latest move, or `None` before the first update.
    ends: Option<[Footing; 2]>,
    /// How many ticks the latest move takes. `passed` is how many of them have gone by.
    length: f32,
    passed: f32,
}

impl MoveSmoother {
    /// Starts a move from where the body is shown to its new position. Returns where to show it for the rest of this
    /// tick.
    pub fn aim(&mut self, shown: Footing, to: Footing) -> Footing {
        let pace = f32::from(self.pace.max(1));
        let is_new = self.ends.is_none();
        if self.is_over() && self.passed > self.length + pace {
            self.length = pace;
        }
        self.length = pace.max(self.length - CATCH_UP_RATE * pace);
        self.passed = 0.0;
        let from = if is_new || self.length == 1.0 { to } else { shown };
        self.ends = Some([from, to]);
        from
    }

    /// Advances by some ticks, and returns where to show the body. Returns `None` if it had already arrived.
    pub fn advance(&mut self, ticks: f32) -> Option<Footing> {
        let was_over = self.is_over();
        self.passed += ticks;
        let [from, to] = self.ends?;
        if was_over || from == to {
            return None;
        }
        let progress = self.passed / self.length;
        let heading = from.heading() + progress * turn_between(from.heading(), to.heading());
        Some(if self.is_over() { to } else { Footing::new(from.position().lerp(to.position(), progress), heading) })
    }

    /// How much of the time until the next move has passed, from 0 to 1.
    pub fn progress(&self) -> f32 {
        if self.pace <= 1 { 1.0 } else { (self.passed / f32::from(self.pace)).min(1.0) }
    }

    fn is_over(&self) -> bool {
        self.passed >= self.length
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn a_walk_stays_even_as_its_pace_quickens_and_ends_where_it_should() {
        let truly = |tick: u32| Footing::new(Vec2::X * 0.1 * tick.min(200) as f32, 0.0);
        let mut smoother = MoveSmoother::default();
        let mut shown = Footing::default();
        for tick in 0..220 {
            let before = shown;
            smoother.pace = 8 >> (tick / 48).min(3);
            if tick % u32::from(smoother.pace) == 0 && tick <= 200 {
                shown = smoother.aim(shown, truly(tick));
            }
            shown = smoother.advance(1.0).unwrap_or(shown);
            let stride = (shown.position() - before.position()).x;
            assert!(!(8..=200).contains(&tick) || (0.09..0.15).contains(&stride), "{stride} m at tick {tick}");
            assert!(tick < 170 || shown == truly(tick), "it lags at tick {tick}");
        }
    }
}
