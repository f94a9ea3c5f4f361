//! The camera, which circles a point between the trainer and their dog.

mod overview;
#[cfg(test)]
mod tests;

use std::f32::consts::PI;
use std::ops::RangeInclusive;

use courtyard::scene::Camera;
use courtyard_link::View;
use courtyard_protocol::walk::{facing, heading_of, on_ground, turn_between};
use courtyard_protocol::{Glance, Landmark, LandmarkKind};
use eframe::egui;
use glam::{FloatExt, Vec2, Vec3};

use super::easing;
use overview::Overview;

/// The camera's angle from straight behind the trainer that shows both the dog's face and its side, in radians.
const THREE_QUARTERS: f32 = 1.0;
/// The angles from straight behind at which the trainer does not hide the dog, and the dog's face is visible.
const CLEAR_VIEW: RangeInclusive<f32> = 0.55..=1.55;
const PITCH: f32 = 0.19;
const DISTANCE: f32 = 3.3;
/// The range of the camera's pitch. It stays above level, which keeps the camera off the ground.
const PITCHES: RangeInclusive<f32> = 0.02..=1.35;
const DISTANCES: RangeInclusive<f32> = 1.6..=14.0;
const TARGET_HEIGHT: f32 = 0.72;
const RADIANS_PER_POINT: f32 = 0.006;
/// The share of the way from the trainer to a nearby dog at which the camera aims.
const LEAN: f32 = 0.55;
const LESSON_METRES: f32 = 2.6;
/// The farthest that a working dog can be, as on a fetch, for the camera to draw back and keep it in view.
const FIELD_METRES: f32 = 9.0;
const ZOOM_PER_METRE: f32 = 0.27;
/// The speed above which a dog counts as travelling. The camera waits until it has stopped.
const DAWDLING_SPEED: f32 = 0.25;
/// How long after a walk the camera starts to turn toward a clear view by itself.
const SETTLING_SECONDS: f32 = 1.0;

/// How long the avatar keeps looking the way that the camera was aimed, unless that is at its own face.
const GLANCE_SECONDS: f32 = 1.5;
const FARTHEST_GLANCE: f32 = 2.3;

/// How fast a stick's full push turns the camera, in points of dragging a second.
const SWINGING_SPEED: f32 = 380.0;

/// The extra pitch while the lure is out, which shows the ground that it moves over.
const LURE_RISE: f32 = 0.42;
const LURE_ZOOM: f32 = 1.55;
const LURE_TARGET_HEIGHT: f32 = 0.25;
/// How far short of the lure the camera aims, since near ground takes more of the picture than far.
const LURE_SHORT: f32 = 0.15;
/// The extra pitch indoors, which lets the camera look into the room over the cut-away walls.
const INDOOR_RISE: f32 = 0.24;
const INDOOR_ZOOM: f32 = 2.15;
const INDOOR_TARGET_HEIGHT: f32 = 1.25;

/// The angle from which the camera views a room's staff, so that the person hides neither them nor a dog between.
const BESIDE_STAGE: f32 = 0.62;
/// The farthest that staff can be to one side before the cards would cover them.
const STAGE_ASIDE_METRES: f32 = 3.8;
/// The gap between the cards and the picture's middle, in picture heights, that `STAGE_ASIDE_METRES` assumes. With a
/// smaller gap that limit shrinks, at most to `MIN_STAGE_ROOM` of itself.
const ROOMY_STAGE: f32 = 0.5;
const MIN_STAGE_ROOM: f32 = 0.35;
/// The angle from straight behind at which the camera follows a walk.
const OVER_SHOULDER: f32 = 0.3;
/// How long a walk that the server steers must last before the camera starts to swing behind the walker.
const LED_SECONDS: f32 = 2.0;

/// The aspect ratio below which the camera draws back, and aims lower to clear the taller bar.
const NARROW_ASPECT: f32 = 1.1;

/// How far the trainer and dog reach from the middle of the picture, in picture heights.
const LESSON_HALF_WIDTH: f32 = 0.38;
const MAX_SHIFT: f32 = 0.2;
/// The metres that the picture's height spans, for each metre from the camera.
const SPREAD: f32 = 0.85;
const PROBE_METRES: f32 = 0.2;

pub struct Orbit {
    /// The heading from the target to the eye.
    yaw: f32,
    pitch: f32,
    distance: f32,
    /// The offset from the trainer to the camera's target.
    lean: Vec2,
    /// The seconds since the last walk, or `None` once the person has aimed the camera themselves.
    standing: Option<f32>,
    wanted_yaw: Option<f32>,
    /// For how much longer the avatar looks the camera's way.
    glancing: f32,
    /// Where the dog was, and for how long it has stayed about there.
    dog_rest: (Vec2, f32),
    /// The factor by which the camera has drawn back for a dog that is far off.
    widened: f32,
    /// How far right of the middle the trainer and dog are drawn, in picture heights. It eases to `wanted_shift`.
    shift: f32,
    wanted_shift: f32,
    /// How much nearer than `distance` the eye has come, to stay out of a tree.
    pulled_in: f32,
    /// The offset from the trainer to where the lure first appeared, while it is out.
    lure_origin: Option<Vec2>,
    /// How far the camera has risen for the lure, from 0 to 1.
    risen: f32,
    is_indoors: bool,
    /// How far the camera has risen for being indoors, from 0 to 1.
    indoors: f32,
    /// The offset from the trainer to the room's point of interest, such as its staff.
    to_stage: Option<Vec2>,
    /// The share of the usual width that the cards leave for that point of interest.
    stage_room: f32,
    /// The side from which the point of interest is viewed, 1 or -1. It flips when the trainer hides the dog.
    side: f32,
    /// For how long the server has been steering a walk.
    led: f32,
    aspect: f32,
    pines: Vec<Landmark>,
    overview: Overview,
}

impl Orbit {
    pub fn new(view: &View) -> Self {
        let to_dog = view.my_dog().map(|dog| dog.motion.footing.position() - view.me.position);
        let to_dog = to_dog.filter(|way| way.length() < LESSON_METRES).unwrap_or(1.4 * facing(view.me.heading));
        let yaw = heading_of(to_dog) + PI + THREE_QUARTERS;
        Self {
            yaw,
            pitch: PITCH,
            distance: DISTANCE,
            lean: LEAN * to_dog,
            standing: Some(0.0),
            wanted_yaw: None,
            glancing: 0.0,
            dog_rest: (Vec2::ZERO, 0.0),
            widened: 1.0,
            shift: 0.0,
            wanted_shift: 0.0,
            pulled_in: 0.0,
            lure_origin: None,
            risen: 0.0,
            to_stage: None,
            stage_room: 1.0,
            side: 1.0,
            led: 0.0,
            is_indoors: view.me.place != 0,
            indoors: f32::from(view.me.place != 0),
            overview: Overview::default(),
            aspect: NARROW_ASPECT,
            pines: view
                .map
                .landmarks
                .iter()
                .filter(|landmark| landmark.kind() == Some(LandmarkKind::Pine))
                .cloned()
                .collect(),
        }
    }

    pub fn reset(&mut self, view: &View) {
        self.pitch = PITCH;
        self.distance = DISTANCE;
        self.wanted_yaw = Some(Self::new(view).yaw);
        self.standing = Some(0.0);
    }

    pub fn drag(&mut self, points: egui::Vec2) {
        if points != egui::Vec2::ZERO {
            self.yaw -= points.x * RADIANS_PER_POINT;
            self.pitch = (self.pitch + points.y * RADIANS_PER_POINT).clamp(*PITCHES.start(), *PITCHES.end());
            self.standing = None;
            self.wanted_yaw = None;
            self.glancing = GLANCE_SECONDS;
        }
    }

    /// Turns the camera by a stick's deflection, which the caller has multiplied by the frame's seconds.
    pub fn swing(&mut self, push: Vec2) {
        self.drag(egui::vec2(push.x, -push.y) * SWINGING_SPEED);
    }

    /// Keeps the ground round the lure in view. `lure` is its offset from the trainer, or `None` once it is put away.
    pub fn frame_lure(&mut self, lure: Option<Vec2>) {
        if self.lure_origin.is_some() != lure.is_some() {
            self.lure_origin = lure;
            self.wanted_yaw = None;
        }
    }

    /// Sets whether the person is indoors, where the camera faces along `to_stage`, if there is one, and not at the
    /// dog.
    pub fn set_indoors(&mut self, is_indoors: bool, to_stage: Option<Vec2>) {
        self.is_indoors = is_indoors;
        self.to_stage = if is_indoors { to_stage } else { None };
    }

    /// Sets the centre and radius of the arena that the person is playing in, which the camera then shows whole.
    pub fn overlook(&mut self, arena: Option<(Vec2, f32)>, person: Vec2) {
        if self.overview.turn_to(arena, person) {
            self.pitch = PITCH;
            self.distance = DISTANCE;
            self.standing = Some(0.0);
            self.wanted_yaw = None;
        }
    }

    /// Swings the camera behind a walk that the server is steering. `heading` is `None` if there is no such walk.
    pub fn trail(&mut self, heading: Option<f32>, seconds: f32) {
        self.led = if heading.is_some() && !self.overview.is_on() { self.led + seconds } else { 0.0 };
        if self.led > LED_SECONDS
            && self.lure_origin.is_none()
            && let Some(heading) = heading
        {
            self.yaw += turn_between(self.yaw, heading + PI + OVER_SHOULDER) * easing(0.8, seconds);
        }
    }

    /// Where an avatar with this heading looks.
    pub fn glance(&self, heading: f32) -> Glance {
        let yaw = turn_between(heading, self.yaw + PI);
        let is_glancing = self.glancing > 0.0 && yaw.abs() < FARTHEST_GLANCE;
        if is_glancing { Glance::new(yaw, 0.7 * (2.0 * PITCH - self.pitch)) } else { Glance::default() }
    }

    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance * factor).clamp(*DISTANCES.start(), *DISTANCES.end());
    }

    /// Shifts the view so that the trainer and dog are clear of the cards on the left of the picture.
    pub fn keep_clear_of(&mut self, cards: egui::Rect, picture: egui::Rect) {
        let overlap = LESSON_HALF_WIDTH + (cards.right() - picture.center().x) / picture.height().max(1.0);
        self.aspect = picture.aspect_ratio().max(0.5);
        let is_tall = cards.height() > picture.height() / 4.0;
        // Outdoors the lesson is large, and must not leave by the other side.
        let spare = self.aspect * (0.5 - LESSON_HALF_WIDTH / self.aspect.max(NARROW_ASPECT)) / 2.0;
        let most = if self.is_indoors { MAX_SHIFT } else { spare.min(MAX_SHIFT) };
        self.wanted_shift = if is_tall { overlap.clamp(0.0, most) } else { 0.0 };
        self.stage_room = ((LESSON_HALF_WIDTH - overlap) / ROOMY_STAGE).clamp(MIN_STAGE_ROOM, 1.0);
    }

    /// Converts a direction on the screen, with Y away from the camera, into a direction on the ground.
    pub fn to_ground(&self, way: Vec2) -> Vec2 {
        let away = -facing(self.yaw);
        away * way.y + away.perp() * way.x
    }

    /// Advances the camera by one frame, and returns it. `dog` is the addressed dog's position, and whether it is
    /// attending to this trainer.
    pub fn follow(&mut self, trainer: Vec2, dog: Option<(Vec2, bool)>, is_walking: bool, seconds: f32) -> Camera {
        let framed_dog = if is_walking || self.lure_origin.is_some() { None } else { dog };
        let to_dog = framed_dog.and_then(|(dog, is_working)| {
            (dog.distance(trainer) < if is_working { FIELD_METRES } else { LESSON_METRES }).then_some(dog - trainer)
        });
        self.glancing -= seconds;
        self.frame(to_dog.unwrap_or_default(), seconds);
        if !self.overview.is_on() {
            self.turn(to_dog, is_walking, seconds);
        } else if self.standing.is_some() {
            // Arenas are laid out to be seen from the south.
            self.yaw += turn_between(self.yaw, 0.0) * easing(4.0, seconds);
        }
        let aim = overview::Aim { yaw: self.yaw, rise: self.pitch - PITCH, zoom: self.distance / DISTANCE };
        let near = self.place(trainer, seconds);
        self.overview.blend(near, trainer, aim, self.aspect, seconds)
    }

    /// Eases toward a view that holds the trainer and their dog, or the ground round the lure.
    fn frame(&mut self, to_dog: Vec2, seconds: f32) {
        let (lean, rate) = match self.lure_origin {
            Some(lure) => (lure + LURE_SHORT * facing(self.yaw), 6.0),
            None => (LEAN * to_dog, 1.2),
        };
        let step = easing(rate, seconds);
        self.lean = self.lean.lerp(lean, step);
        self.risen = self.risen.lerp(f32::from(self.lure_origin.is_some()), step);
        self.widened = self.widened.lerp(1.0 + ZOOM_PER_METRE * (to_dog.length() - 0.7 * LESSON_METRES).max(0.0), step);
        self.indoors = self.indoors.lerp(f32::from(self.is_indoors), easing(2.5, seconds));
        self.shift = self.shift.lerp(self.wanted_shift, easing(6.0, seconds));
    }

    /// Goes round to a clear view, once the trainer and the dog have both settled.
    fn turn(&mut self, to_dog: Option<Vec2>, is_walking: bool, seconds: f32) {
        self.standing = if is_walking { Some(0.0) } else { self.standing.map(|standing| standing + seconds) };
        let near = to_dog.filter(|way| way.length() < LESSON_METRES);
        let (was, rested) = self.dog_rest;
        let is_resting = near.is_some_and(|way| way.distance(was) <= DAWDLING_SPEED * seconds);
        self.dog_rest = (near.unwrap_or(was), if is_resting { rested + seconds } else { 0.0 });
        if is_walking {
            // Turning now would bend the walk, which follows the camera.
            self.wanted_yaw = None;
        } else if self.is_indoors {
            let has_settled = self.standing.is_some_and(|standing| standing > SETTLING_SECONDS / 2.0);
            if has_settled
                && self.lure_origin.is_none()
                && let Some(way) = self.to_stage
            {
                let aside = (self.stage_room * STAGE_ASIDE_METRES / way.length()).min(BESIDE_STAGE);
                let yaw = |side: f32| heading_of(-way) + side * aside;
                let clearance = |side| turn_between(heading_of(-self.dog_rest.0), yaw(side)).abs();
                let is_hidden = clearance(self.side) < (0.8 * CLEAR_VIEW.start()).min(clearance(-self.side) - 0.2);
                if is_hidden && self.dog_rest.1 > SETTLING_SECONDS {
                    self.side = -self.side;
                }
                self.wanted_yaw = Some(yaw(self.side));
            }
        } else if self.standing.is_some_and(|standing| standing.min(self.dog_rest.1) > SETTLING_SECONDS) {
            let behind = heading_of(-self.dog_rest.0);
            let round = turn_between(behind, self.wanted_yaw.unwrap_or(self.yaw));
            if !CLEAR_VIEW.contains(&round.abs()) {
                self.wanted_yaw = Some(behind + THREE_QUARTERS.copysign(round));
            }
        }
        if let Some(wanted) = self.wanted_yaw {
            self.yaw += turn_between(self.yaw, wanted) * easing(2.0, seconds);
        }
    }

    fn place(&mut self, trainer: Vec2, seconds: f32) -> Camera {
        let narrowness = (NARROW_ASPECT / self.aspect).max(1.0);
        // The view of a lure is the same everywhere.
        let indoors = self.indoors * (1.0 - self.risen);
        let zoom = self.widened.max(1.0.lerp(INDOOR_ZOOM, indoors)) * 1.0.lerp(LURE_ZOOM, self.risen);
        let distance = self.distance * zoom * narrowness;
        let raised = (self.risen + 1.5 * (1.0 - self.widened.recip())).min(1.0);
        let pitch = (self.pitch + (LURE_RISE * raised).max(INDOOR_RISE * indoors)).min(*PITCHES.end());
        let aside = self.to_ground(Vec2::NEG_X) * self.shift * SPREAD * distance;
        let height = (TARGET_HEIGHT / narrowness.powi(2)).lerp(LURE_TARGET_HEIGHT, raised);
        let height = height.lerp(INDOOR_TARGET_HEIGHT, indoors);
        let target = on_ground(trainer + self.lean + aside).with_y(height);
        let outward = on_ground(facing(self.yaw)) * pitch.cos() + Vec3::Y * pitch.sin();
        let blocked = distance - self.room(target, outward, distance);
        self.pulled_in +=
            (blocked - self.pulled_in) * easing(if blocked > self.pulled_in { 12.0 } else { 2.0 }, seconds);
        Camera { eye: target + outward * (distance - self.pulled_in).max(*DISTANCES.start()), target }
    }

    /// How much of `distance` the eye can go from the target before it meets a tree's branches.
    fn room(&self, target: Vec3, outward: Vec3, distance: f32) -> f32 {
        let probes = (0..).map(|probe| DISTANCES.start() + PROBE_METRES * probe as f32);
        let is_blocked = |metres: f32| self.pines.iter().any(|pine| is_in_branches(pine, target + outward * metres));
        let mut probes = probes.take_while(|&metres| metres < distance);
        probes.find(|&metres| is_blocked(metres + PROBE_METRES)).unwrap_or(distance)
    }
}

/// Returns whether a point is inside a pine's branches, modelled as a cone that scales with its trunk.
fn is_in_branches(pine: &Landmark, point: Vec3) -> bool {
    let height = point.y / pine.radius;
    let out = pine.position.distance(Vec2::new(point.x, point.z)) / pine.radius;
    height > 3.5 && out < 0.35 * (15.0 - height)
}
