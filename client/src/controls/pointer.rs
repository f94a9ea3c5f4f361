//! Measures how far the person moves the pointer, leaving out the jumps when the program warps it.

use std::time::{Duration, Instant};

use eframe::egui::{Context, Pos2, Vec2, ViewportCommand};
use eframe::emath::GuiRounding;

/// How long to wait for the system to warp the pointer before asking again. Some systems never do.
const PLACING_TIME: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Pointer {
    place: Option<Pos2>,
    /// Where the program has asked the system to move the pointer, and when it asked. It is `None` once the pointer has
    /// arrived.
    bound_for: Option<(Pos2, Instant)>,
}

impl Pointer {
    /// Records the pointer's position in this frame, and returns how far the person has moved it.
    pub fn moved_to(&mut self, place: Option<Pos2>) -> Vec2 {
        let (Some(last), Some(place)) = (std::mem::replace(&mut self.place, place), place) else { return Vec2::ZERO };
        let arrival = self.bound_for.take_if(|(goal, _)| place.distance(*goal) < place.distance(last));
        place - arrival.map_or(last, |(goal, _)| goal)
    }

    pub fn put(&mut self, context: &Context, place: Pos2) {
        if self.bound_for.is_none_or(|(_, asked)| asked.elapsed() > PLACING_TIME) {
            // It can only land on a whole pixel, and any remainder would count as a move.
            let place = place.round_to_pixels(context.pixels_per_point());
            self.bound_for = Some((place, Instant::now()));
            context.send_viewport_cmd(ViewportCommand::CursorPosition(place));
        }
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::{pos2, vec2};

    use super::*;

    #[test]
    fn being_put_somewhere_is_not_a_move_whether_or_not_the_system_obeys() {
        let mut pointer = Pointer::default();
        assert_eq!(pointer.moved_to(Some(pos2(10.0, 10.0))), Vec2::ZERO);
        pointer.put(&Context::default(), pos2(400.0, 300.0));
        assert_eq!(pointer.moved_to(Some(pos2(13.0, 10.0))), vec2(3.0, 0.0));
        assert_eq!(pointer.moved_to(Some(pos2(402.0, 300.0))), vec2(2.0, 0.0));
        assert_eq!(pointer.moved_to(Some(pos2(400.0, 300.0))), vec2(-2.0, 0.0));
    }
}
