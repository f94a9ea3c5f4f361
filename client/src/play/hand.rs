//! Which of the lure and a gesture this person's right hand is busy with, and what steers it.

use courtyard::scene::{Camera, Held};
use courtyard_link::View;
use eframe::egui::{self, CursorIcon, Painter, Response};
use glam::{Vec2, Vec3};

use super::lure::Lure;
use super::orbit::Orbit;
use super::signal::Signal;
use crate::controls::{Controls, Pointer};

/// One notch of a wheel is 40 points.
const METRES_PER_SCROLLED_POINT: f32 = 0.1 / 40.0;
/// In metres a second, by a key or at a stick's full push.
const LIFTING_SPEED: f32 = 0.7;
const STEERING_SPEED: f32 = 1.5;
/// A resting pointer that is farther than this from the marker is put on it.
const STRAY_POINTS: f32 = 20.0;

#[derive(Default)]
enum Doing {
    #[default]
    Nothing,
    Luring(Lure),
    Signalling(Signal),
}

#[derive(Default)]
pub struct RightHand {
    doing: Doing,
    pointer: Pointer,
    /// The lure has just come out, so the pointer is fetched even from over a card.
    wants_pointer: bool,
}

/// Where the hand is steered in one frame.
pub struct Stage<'a> {
    pub ground: &'a Response,
    pub camera: &'a Camera,
    pub orbit: &'a Orbit,
    pub view: &'a View,
    pub trainer: Vec2,
    pub seconds: f32,
}

impl RightHand {
    pub fn lure(&self) -> Option<&Lure> {
        if let Doing::Luring(lure) = &self.doing { Some(lure) } else { None }
    }

    fn is_signalling(&self) -> bool {
        matches!(self.doing, Doing::Signalling(_))
    }

    pub fn take_out_lure(&mut self, view: &View) {
        (self.doing, self.wants_pointer) = (Doing::Luring(Lure::take_out(view)), true);
    }

    pub fn lower(&mut self) {
        self.doing = Doing::Nothing;
    }

    pub fn steer(&mut self, controls: &Controls, stage: &Stage) -> Option<Held> {
        let Stage { ground, view, trainer, .. } = *stage;
        let place = ground.ctx.input(|input| input.pointer.latest_pos());
        let mut moved = self.pointer.moved_to(place);
        match (controls.is_signalling, self.is_signalling()) {
            (true, false) => {
                let origin = place.filter(|_| ground.hovered()).unwrap_or(ground.rect.center());
                self.doing = Doing::Signalling(Signal::begin(origin));
                // What the pointer did before the key went down is no part of the gesture.
                moved = egui::Vec2::ZERO;
            }
            (false, true) => self.lower(),
            _ => {}
        }
        match &mut self.doing {
            Doing::Nothing => None,
            Doing::Signalling(signal) => {
                signal.draw(moved, controls.hand);
                Some(Held::Signal(signal.point(trainer, view.me.heading)))
            }
            Doing::Luring(lure) => {
                let is_new = std::mem::take(&mut self.wants_pointer);
                let moved = if is_new { egui::Vec2::ZERO } else { moved };
                steer_lure(lure, moved, controls, stage);
                let marker = lure.marker_on_screen(trainer, stage.camera, ground.rect);
                let is_resting = ground.hovered() && !ground.dragged() && moved == egui::Vec2::ZERO;
                if let Some((place, marker)) = place.zip(marker).filter(|_| is_new || is_resting)
                    && place.distance(marker) > STRAY_POINTS
                    && ground.ctx.input(|input| input.focused)
                    && ground.rect.contains(marker)
                    && ground.ctx.layer_id_at(marker).is_none_or(|layer| layer == ground.layer_id)
                {
                    self.pointer.put(&ground.ctx, marker);
                }
                Some(Held::Lure(lure.point(trainer)))
            }
        }
    }

    pub fn paint(&self, painter: &Painter) {
        if let Doing::Signalling(signal) = &self.doing {
            signal.paint(painter);
        }
    }
}

fn steer_lure(lure: &mut Lure, pointer_moved: egui::Vec2, controls: &Controls, stage: &Stage) {
    let Stage { ground, camera, orbit, view, trainer, seconds } = *stage;
    let way = orbit.to_ground(controls.hand) * STEERING_SPEED;
    lure.shift(Vec3::new(way.x, controls.lift * LIFTING_SPEED, way.y) * seconds);
    if let Some(pointer) = ground.hover_pos().filter(|_| !ground.dragged()) {
        // The marker stands in for it.
        ground.ctx.set_cursor_icon(CursorIcon::None);
        lure.shift(Vec3::Y * ground.ctx.input(|input| input.smooth_scroll_delta().y) * METRES_PER_SCROLLED_POINT);
        if pointer_moved != egui::Vec2::ZERO {
            lure.steer(pointer, pointer_moved, trainer, camera, ground.rect);
        }
    }
    lure.keep_within(trainer, view.map.half_size);
}
