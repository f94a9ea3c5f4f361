//! The 2D layer over the picture, which keeps signs from overlapping and from showing through walls.

use std::sync::Arc;

use courtyard::scene::{Camera, Scene};
use eframe::egui::text::LayoutJob;
use eframe::egui::{Align, Color32, FontId, Galley, Painter, Rect, vec2};
use glam::Vec3;

pub const SPACING: f32 = 3.0;
/// The most characters of a sign's text that are laid out. No sign has room for so many, so this only bounds the work.
const MAX_CHARS: usize = 300;

pub struct Overlay<'a> {
    pub painter: &'a Painter,
    pub rect: Rect,
    pub camera: &'a Camera,
    pub scene: &'a Scene,
    /// The screen areas that the HUD's left and right columns of cards cover.
    pub columns: [Rect; 2],
    /// The screen areas covered by the signs drawn so far in this frame, which later signs avoid.
    pub taken: Vec<Rect>,
}

impl Overlay<'_> {
    pub fn hides(&self, point: Vec3) -> bool {
        self.scene.hides(self.camera.eye, point)
    }

    pub fn obstacle(&self, sign: Rect) -> Option<Rect> {
        self.taken.iter().copied().find(|other| other.intersects(sign))
    }

    pub fn take(&mut self, sign: Rect) {
        self.taken.push(sign);
    }

    /// Moves a sign's rectangle into the picture, and out from behind the cards.
    pub fn clear_of_edges(&self, sign: Rect) -> Rect {
        let picture = self.rect;
        let [left, right] = self.columns;
        let across = (picture.left() - sign.left()).max(0.0) + (picture.right() - sign.right()).min(0.0);
        let sign = sign.translate(vec2(across, (picture.top() + SPACING - sign.top()).max(0.0)));
        if sign.intersects(left) {
            sign.translate(vec2(left.right() + SPACING - sign.left(), 0.0))
        } else if sign.intersects(right) {
            sign.translate(vec2(right.left() - SPACING - sign.right(), 0.0))
        } else {
            sign
        }
    }

    /// Lays out centred text, to be drawn from the middle of its top. What does not fit ends in an ellipsis.
    pub fn wrapped(&self, text: &str, font: FontId, ink: Color32, width: f32, rows: usize) -> Arc<Galley> {
        let mut job = LayoutJob::simple(text.chars().take(MAX_CHARS).collect(), font, ink, width);
        job.halign = Align::Center;
        job.wrap.max_rows = rows;
        self.painter.layout_job(job)
    }
}
