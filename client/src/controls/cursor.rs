//! A pointer that a gamepad steers, so that it can work every card and panel.

use courtyard::theme::{CREAM, INK};
use eframe::egui::{self, Context, Event, Id, LayerId, Order, PointerButton, Pos2, Shape, Stroke, vec2};
use glam::Vec2;

/// The pointer's speed at a stick's full push, in points a second.
const SPEED: f32 = 900.0;
/// How fast the d-pad scrolls, in points a second.
const SCROLLING_SPEED: f32 = 500.0;
const MAX_FRAME_SECONDS: f32 = 0.1;

/// The gamepad's input to the pointer in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pointing {
    pub way: Vec2,
    pub scroll: f32,
    pub is_pressed: bool,
}

#[derive(Default)]
pub struct Cursor {
    /// The pointer's position, or `None` while it is put away.
    place: Option<Pos2>,
    is_pressed: bool,
    /// Pointer events to add to the next frame's input.
    events: Vec<Event>,
}

impl Cursor {
    pub fn steer(&mut self, context: &Context, pointing: Option<Pointing>) {
        let Pointing { way, scroll, is_pressed } = pointing.unwrap_or_default();
        if self.place.is_none() && pointing.is_none() {
            return;
        }
        let window = context.content_rect();
        let modifiers = egui::Modifiers::NONE;
        let seconds = context.input(|input| input.unstable_dt).min(MAX_FRAME_SECONDS);
        let pos = window.clamp(self.place.unwrap_or(window.center()) + vec2(way.x, -way.y) * SPEED * seconds);
        self.events.push(Event::PointerMoved(pos));
        if std::mem::replace(&mut self.is_pressed, is_pressed) != is_pressed {
            let button = PointerButton::Primary;
            self.events.push(Event::PointerButton { pos, button, pressed: is_pressed, modifiers });
        }
        if scroll != 0.0 {
            let unit = egui::MouseWheelUnit::Point;
            let delta = vec2(0.0, scroll * SCROLLING_SPEED * seconds);
            let phase = egui::TouchPhase::Move;
            let source = egui::MouseWheelSource::Unknown;
            self.events.push(Event::MouseWheel { unit, delta, phase, source, modifiers });
        }
        self.place = pointing.map(|_| pos);
        match self.place {
            Some(tip) => paint(context, tip),
            None => self.events.push(Event::PointerGone),
        }
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }
}

fn paint(context: &Context, tip: Pos2) {
    let corners = vec![tip, tip + vec2(16.0, 15.0), tip + vec2(0.0, 22.0)];
    let painter = context.layer_painter(LayerId::new(Order::Debug, Id::unique("cursor")));
    painter.add(Shape::convex_polygon(corners, INK, Stroke::new(1.5, CREAM)));
}

#[cfg(test)]
mod tests {
    use eframe::egui::{RawInput, Rect};

    use super::*;

    #[test]
    fn it_goes_to_a_button_and_presses_it() {
        let context = Context::default();
        let mut cursor = Cursor::default();
        let mut clicks = 0;
        let moving = Some(Pointing { way: Vec2::new(-1.0, 1.0), ..Pointing::default() });
        let pressing = Some(Pointing { is_pressed: true, ..Pointing::default() });
        for pointing in [moving; 30].into_iter().chain([pressing, Some(Pointing::default()), None, None]) {
            let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(400.0, 300.0)));
            let input = RawInput { events: cursor.take_events(), screen_rect, ..RawInput::default() };
            let mut output = context.run_ui(input, |ui| {
                cursor.steer(ui.ctx(), pointing);
                clicks += usize::from(ui.button("In the corner").clicked());
            });
            output.textures_delta.clear();
        }
        assert_eq!((clicks, cursor.place, cursor.take_events()), (1, None, vec![]));
    }
}
