//! The short streak behind each hand that is making a gesture.

use std::collections::{BTreeMap, VecDeque};

use courtyard::scene::{Held, View};
use courtyard::theme::{CREAM, HONEY};
use courtyard_protocol::Id;
use eframe::egui::{Painter, Rect, Stroke};
use glam::Vec3;

const FADING_SECONDS: f32 = 0.7;
const MAX_POINTS: usize = 120;
/// The width of a gesture's trail at the hand, in screen points, when it is seen from a metre away.
const WIDTH: f32 = 30.0;

/// The streak behind each person's gesturing hand: the points that the hand has lately passed, with their times in
/// seconds, oldest first.
#[derive(Default)]
pub struct Trails(BTreeMap<Id, VecDeque<(Vec3, f32)>>);

impl Trails {
    pub fn extend(&mut self, view: &View) {
        for avatar in &view.avatars {
            if let Some((Held::Signal(point), _)) = avatar.held {
                let trail = self.0.entry(avatar.id).or_default();
                if trail.back().is_none_or(|(last, _)| *last != point) {
                    trail.push_back((point, view.seconds));
                }
            }
        }
        self.0.retain(|_, trail| {
            trail.retain(|(_, at)| view.seconds - at < FADING_SECONDS);
            trail.drain(..trail.len().saturating_sub(MAX_POINTS));
            !trail.is_empty()
        });
    }

    pub fn paint(&self, painter: &Painter, rect: Rect, view: &View) {
        let project = |point| view.camera.project(rect, point);
        for trail in self.0.values() {
            for (&(from, _), &(to, at)) in trail.iter().zip(trail.iter().skip(1)) {
                let Some((start, end)) = project(from).zip(project(to)) else { continue };
                let freshness = 1.0 - (view.seconds - at) / FADING_SECONDS;
                let width = freshness * WIDTH / to.distance(view.camera.eye).max(2.0);
                let colour = HONEY.lerp_to_gamma(CREAM, freshness);
                painter.line_segment([start, end], Stroke::new(width, colour));
                painter.circle_filled(end, width / 2.0, colour);
            }
        }
    }
}
