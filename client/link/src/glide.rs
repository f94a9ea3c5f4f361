//! Smooth motion for a body that is told of only every few ticks.

use courtyard_protocol::Footing;
use courtyard_protocol::walk::turn_between;

/// How much faster than its true speed a body goes while it makes up for a slower pace.
const CATCHING_UP: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Glide {
    /// The ticks from one move to the next. 0 stands for 1.
    pub pace: u8,
    /// None until the body has been placed.
    ends: Option<[Footing; 2]>,
    /// How many ticks the latest move takes, and how many of them have passed.
    length: f32,
    passed: f32,
}

impl Glide {
    /// Sets off from where the body is shown. Returns where to show it until the end of the tick.
    pub fn aim(&mut self, shown: Footing, to: Footing) -> Footing {
        let pace = f32::from(self.pace.max(1));
        let is_new = self.ends.is_none();
        self.length = if self.is_over() && self.passed > self.length + pace { pace } else { self.length };
        self.length = pace.max(self.length - CATCHING_UP * pace);
        self.passed = 0.0;
        let from = if is_new || self.length == 1.0 { to } else { shown };
        self.ends = Some([from, to]);
        from
    }

    /// Where the body is after so many more ticks, unless it had arrived already.
    pub fn advance(&mut self, ticks: f32) -> Option<Footing> {
        let was_over = self.is_over();
        self.passed += ticks;
        let [from, to] = self.ends.filter(|[from, to]| from != to && !was_over)?;
        let share = self.passed / self.length;
        let heading = from.heading() + share * turn_between(from.heading(), to.heading());
        Some(if self.is_over() { to } else { Footing::new(from.position().lerp(to.position(), share), heading) })
    }

    /// How much of the time until the next move has passed, from 0 to 1.
    pub fn share(&self) -> f32 {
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
        let mut glide = Glide::default();
        let mut shown = Footing::default();
        for tick in 0..220 {
            let before = shown;
            glide.pace = 8 >> (tick / 48).min(3);
            if tick % u32::from(glide.pace) == 0 && tick <= 200 {
                shown = glide.aim(shown, truly(tick));
            }
            shown = glide.advance(1.0).unwrap_or(shown);
            let stride = (shown.position() - before.position()).x;
            assert!(!(8..=200).contains(&tick) || (0.09..0.15).contains(&stride), "{stride} m at tick {tick}");
            assert!(tick < 170 || shown == truly(tick), "it lags at tick {tick}");
        }
    }
}
