//! Captions for sounds, shown where each came from, for people who cannot hear them.

use std::time::Instant;

use courtyard::theme::{INK, SMALL};
use courtyard_link::client::{CAPTION_TIME, Moment, Source};
use courtyard_protocol::walk::on_ground;
use eframe::egui::{self, Align2, Color32, vec2};
use glam::{Vec2, Vec3};

use super::overlay::{Overlay, SPACING};
use crate::shell::ClientHandle;

const HAND_HEIGHT: f32 = 1.1;
const MUZZLE_HEIGHT: f32 = 0.2;
/// How far to the right of its sound's source a caption is drawn, in screen points.
const ASIDE: f32 = 56.0;
/// How far a caption rises during its time on screen, in screen points.
const RISE: f32 = 16.0;
const PADDING: egui::Vec2 = vec2(6.0, 2.0);

pub struct Caption {
    text: &'static str,
    from: Vec3,
    /// The share of the caption's time on screen that has passed, from 0 to 1.
    age: f32,
}

pub fn gather(client: &ClientHandle, moment: &Moment, me: Vec2, now: Instant) -> Vec<Caption> {
    let captions = client.state().activity.captions.iter().filter_map(|(source, (text, began))| {
        let (spot, height) = match *source {
            Source::Person(id) if id == client.view().my_id => (me, HAND_HEIGHT),
            Source::Person(id) => (moment.avatars.iter().find(|it| it.id == id)?.position, HAND_HEIGHT),
            Source::Dog(id) => (moment.dogs.iter().find(|it| it.id == id)?.position, MUZZLE_HEIGHT),
        };
        let age = now.duration_since(*began).div_duration_f32(CAPTION_TIME).min(1.0);
        Some(Caption { text, from: on_ground(spot).with_y(height), age })
    });
    captions.collect()
}

/// Draws the captions of sounds. If a sound's source is outside the picture, its caption goes at the left or right
/// edge, whichever the source lies toward.
pub fn paint(overlay: &mut Overlay, captions: Vec<Caption>) {
    let Overlay { painter, rect, camera, .. } = *overlay;
    for Caption { text, from, age } in captions {
        let side = camera.right().dot(from - camera.eye).signum();
        let edge = rect.lerp_inside(vec2(0.5 + side / 2.0, 0.76));
        let place = camera.project(rect, from).filter(|place| rect.contains(*place)).unwrap_or(edge);
        let opacity = (3.0 * (1.0 - age)).min(1.0);
        let text = painter.layout_no_wrap(text.into(), SMALL, INK.gamma_multiply(opacity));
        let pill = Align2::CENTER_CENTER.anchor_size(place + vec2(ASIDE, -RISE * age), text.size() + 2.0 * PADDING);
        let mut pill = overlay.clear_of_edges(pill);
        while let Some(other) = overlay.obstacle(pill) {
            pill = pill.translate(vec2(0.0, other.bottom() + SPACING - pill.top()));
        }
        overlay.take(pill);
        painter.rect_filled(pill, 4, Color32::WHITE.gamma_multiply(0.9 * opacity));
        painter.galley(pill.min + PADDING, text, INK);
    }
}
