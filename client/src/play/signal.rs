//! A gesture that this person is drawing with their empty hand, and the on-screen pad that shows the stroke.

use std::collections::VecDeque;

use courtyard::theme::{CREAM, HONEY, INK};
use courtyard_protocol::walk::on_ground;
use eframe::egui::{self, Painter, Pos2, Rect, Stroke, StrokeKind};
use glam::{Quat, Vec2, Vec3};

/// The middle of the upright plane in which a gesturing hand moves, in metres from the feet of a body that faces +Z.
const CENTRE: Vec3 = Vec3::new(0.0, 1.25, 0.45);
const REACH: f32 = 0.3;
/// How far the mouse pointer must move, in screen points, to take a gesturing hand from the middle to its full reach.
const REACH_POINTS: f32 = 100.0;
const MAX_POINTS: usize = 400;

pub struct Signal {
    /// The screen position of the middle of the pad that shows the gesture's stroke.
    origin: Pos2,
    travelled: egui::Vec2,
    /// The stroke's points, oldest first, from -1 to 1 along each axis with Y up.
    stroke: VecDeque<Vec2>,
}

impl Signal {
    pub fn begin(origin: Pos2) -> Self {
        Self { origin, travelled: egui::Vec2::ZERO, stroke: [Vec2::ZERO].into() }
    }

    pub fn draw(&mut self, pointer_moved: egui::Vec2, stick: Vec2) {
        self.travelled += pointer_moved / REACH_POINTS;
        let place = (Vec2::new(self.travelled.x, -self.travelled.y) + stick).clamp(Vec2::NEG_ONE, Vec2::ONE);
        if self.stroke.back() != Some(&place) {
            self.stroke.push_back(place);
        }
        if self.stroke.len() > MAX_POINTS {
            self.stroke.pop_front();
        }
    }

    /// Returns the hand's position in the world. Right is the trainer's right wherever the camera is, so that the same
    /// stroke always gives the same cue.
    pub fn point(&self, trainer: Vec2, heading: f32) -> Vec3 {
        let place = self.stroke.back().copied().unwrap_or_default();
        on_ground(trainer) + Quat::from_rotation_y(heading) * (CENTRE + REACH * Vec3::new(-place.x, place.y, 0.0))
    }

    pub fn paint(&self, painter: &Painter) {
        let slate = Rect::from_center_size(self.origin, egui::Vec2::splat(2.0 * REACH_POINTS)).expand(10.0);
        painter.rect(slate, 18, INK.gamma_multiply(0.18), Stroke::new(1.5, CREAM), StrokeKind::Inside);
        let on_slate = |place: &Vec2| self.origin + egui::vec2(place.x, -place.y) * REACH_POINTS;
        let line: Vec<Pos2> = self.stroke.iter().map(on_slate).collect();
        for pair in line.windows(2) {
            painter.line_segment([pair[0], pair[1]], Stroke::new(5.0, HONEY));
            painter.circle_filled(pair[0], 2.5, HONEY);
        }
        painter.circle(line.last().copied().unwrap_or(self.origin), 7.0, CREAM, Stroke::new(2.0, HONEY));
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use super::*;

    #[test]
    fn the_hand_goes_the_pointers_way_as_seen_from_behind_and_no_farther_than_the_arm() {
        let mut signal = Signal::begin(Pos2::ZERO);
        let middle = signal.point(Vec2::ZERO, PI);
        signal.draw(egui::vec2(5000.0, -0.5 * REACH_POINTS), Vec2::ZERO);
        assert!((signal.point(Vec2::ZERO, PI) - middle).distance(Vec3::new(REACH, 0.5 * REACH, 0.0)) < 0.001);
        assert!(middle.z < -0.4);
    }
}
