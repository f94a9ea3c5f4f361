//! Steers this person's right hand, which holds the lure, draws a gesture, or is held out as a target.

use courtyard::scene::{Camera, Held};
use courtyard_link::View;
use courtyard_protocol::walk::{facing, on_ground};
use eframe::egui::{self, CursorIcon, Painter, Pos2, Response};
use glam::{Vec2, Vec3};

use super::lure::Lure;
use super::orbit::Orbit;
use super::signal::Signal;
use crate::controls::{Controls, Pointer};

/// How many metres the lure rises for each point of scrolling. One notch of a mouse wheel is 40 points.
const METRES_PER_SCROLLED_POINT: f32 = 0.1 / 40.0;
/// How fast the lure rises while a key is held or a gamepad's stick is pushed fully, in metres a second.
const LIFTING_SPEED: f32 = 0.7;
const STEERING_SPEED: f32 = 1.5;
/// How far a resting mouse pointer may be from the lure's marker on the ground, in screen points, before it is moved
/// onto the marker.
const STRAY_POINTS: f32 = 20.0;
/// The height of a hand that is held out as a target, in metres. A standing dog's nose reaches it.
const TARGET_HEIGHT: f32 = 0.6;
/// How far from the trainer a target is held, in metres.
const TARGET_REACH: f32 = 0.6;
/// How far to the right of the trainer's heading a target is held, in radians.
const TARGET_ANGLE: f32 = 0.6;
/// How far the trainer may move, in metres, before they take a target back.
const MAX_TARGET_STEP: f32 = 0.2;

#[derive(Default)]
enum Doing {
    #[default]
    Nothing,
    Luring(Lure),
    Signalling(Signal),
    /// Holding the empty hand at `point`, which it must not leave, or the dog would see a gesture. The trainer stood at
    /// `stand` when they held it out.
    Targeting {
        point: Vec3,
        stand: Vec2,
    },
}

#[derive(Default)]
pub struct RightHand {
    doing: Doing,
    pointer: Pointer,
    /// Whether the hand has only just been raised, so that the pointer's last move was not meant for it.
    is_new: bool,
}

/// What steering the hand needs to know about the present frame.
pub struct SteeringContext<'a> {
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

    pub fn take_out_lure(&mut self, view: &View) {
        self.doing = Doing::Luring(Lure::take_out(view));
        self.is_new = true;
    }

    pub fn is_target(&self) -> bool {
        matches!(self.doing, Doing::Targeting { .. })
    }

    pub fn hold_out_as_target(&mut self, view: &View) {
        let stand = view.me.position;
        let spot = stand + facing(view.me.heading - TARGET_ANGLE) * TARGET_REACH;
        self.doing = Doing::Targeting { point: on_ground(spot).with_y(TARGET_HEIGHT), stand };
    }

    pub fn lower(&mut self) {
        self.doing = Doing::Nothing;
    }

    pub fn steer(&mut self, controls: &Controls, stage: &SteeringContext) -> Option<Held> {
        let SteeringContext { ground, view, trainer, .. } = *stage;
        let place = ground.ctx.input(|input| input.pointer.latest_pos());
        let moved = self.pointer.moved_to(place);
        match (controls.is_signalling, matches!(self.doing, Doing::Signalling(_))) {
            (true, false) => {
                let origin = ground.hover_pos().unwrap_or(ground.rect.center());
                self.doing = Doing::Signalling(Signal::begin(origin));
                self.is_new = true;
            }
            (false, true) => self.lower(),
            _ => {}
        }
        let is_new = std::mem::take(&mut self.is_new);
        let moved = if is_new { egui::Vec2::ZERO } else { moved };
        match &mut self.doing {
            Doing::Nothing => None,
            Doing::Targeting { stand, .. } if stand.distance(view.me.position) > MAX_TARGET_STEP => {
                self.lower();
                None
            }
            Doing::Targeting { point, .. } => Some(Held::Signal(*point)),
            Doing::Signalling(signal) => {
                signal.draw(moved, controls.hand);
                Some(Held::Signal(signal.point(trainer, view.me.heading)))
            }
            Doing::Luring(lure) => {
                steer_lure(lure, place, moved, controls, stage);
                let is_resting = ground.hovered() && !ground.dragged() && moved == egui::Vec2::ZERO;
                let marker = lure.marker_on_screen(trainer, stage.camera, ground.rect);
                if (is_new || is_resting)
                    && let Some((place, marker)) = place.zip(marker)
                    && place.distance(marker) > STRAY_POINTS
                    && is_open_ground(ground, marker)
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

fn steer_lure(lure: &mut Lure, pointer: Option<Pos2>, moved: egui::Vec2, controls: &Controls, stage: &SteeringContext) {
    let SteeringContext { ground, camera, orbit, view, trainer, seconds } = *stage;
    let way = orbit.to_ground(controls.hand) * STEERING_SPEED;
    lure.shift(Vec3::new(way.x, controls.lift * LIFTING_SPEED, way.y) * seconds);
    if ground.hovered() {
        // The lure's marker stands in for the pointer.
        ground.ctx.set_cursor_icon(CursorIcon::None);
        lure.shift(Vec3::Y * ground.ctx.input(|input| input.smooth_scroll_delta().y) * METRES_PER_SCROLLED_POINT);
    }
    // The pointer steers even while it is over a card, or the lure's path would break off there.
    if let Some(pointer) = pointer.filter(|pointer| ground.rect.contains(*pointer))
        && moved != egui::Vec2::ZERO
        && !ground.dragged()
    {
        lure.steer(pointer, moved, trainer, camera, ground.rect);
    }
    lure.keep_within(trainer, view.map.half_size);
}

/// Returns whether the mouse pointer may be moved to the screen position `place`. That must be inside the picture and
/// under no card of the HUD, and the window must have the keyboard focus.
fn is_open_ground(ground: &Response, place: Pos2) -> bool {
    ground.rect.contains(place)
        && ground.ctx.layer_id_at(place).is_none_or(|layer| layer == ground.layer_id)
        && ground.ctx.input(|input| input.focused)
}
