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
/// The range of the camera's angle from straight behind the trainer, in radians, in which the trainer does not hide the
/// dog and the dog's face is visible.
const CLEAR_VIEW: RangeInclusive<f32> = 0.55..=1.55;
const PITCH: f32 = 0.19;
const DISTANCE: f32 = 3.3;
/// The range of the camera's pitch, in radians. The camera always looks down a little, which keeps it off the ground.
const PITCHES: RangeInclusive<f32> = 0.02..=1.35;
const DISTANCES: RangeInclusive<f32> = 1.6..=14.0;
const TARGET_HEIGHT: f32 = 0.72;
const RADIANS_PER_POINT: f32 = 0.006;
/// The share of the way from the trainer to a nearby dog at which the camera aims.
const LEAN: f32 = 0.55;
const LESSON_METRES: f32 = 2.6;
/// The farthest that a dog can be from the trainer whom it attends to, as on a fetch, for the camera to draw back and
/// keep it in view.
const FIELD_METRES: f32 = 9.0;
const ZOOM_PER_METRE: f32 = 0.27;
/// The dog's speed relative to its trainer, in metres a second, above which it counts as moving. The camera waits for
/// the dog to stop before turning to a clear view of it.
const DAWDLING_SPEED: f32 = 0.25;
/// How long the trainer and the dog must both have stood still before the camera turns by itself to a clear view of the
/// dog. Indoors, the camera turns to face the room after the trainer has stood for half this time.
const SETTLING_SECONDS: f32 = 1.0;

/// How long this person's avatar keeps looking where the camera looks, after they have turned the camera.
const GLANCE_SECONDS: f32 = 1.5;
/// The largest angle from its heading, in radians, at which the avatar looks where the camera looks. Beyond it, the
/// camera is aimed at the avatar's own face.
const FARTHEST_GLANCE: f32 = 2.3;

/// How fast the camera turns when a gamepad's stick is pushed fully, as the equal mouse drag in screen points a second.
const SWINGING_SPEED: f32 = 380.0;

/// The camera's extra downward pitch while the lure is out, in radians. It shows the ground that the lure moves over.
const LURE_RISE: f32 = 0.42;
const LURE_ZOOM: f32 = 1.55;
const LURE_TARGET_HEIGHT: f32 = 0.25;
/// How many metres on the near side of the lure the camera aims, since near ground takes up more of the picture than
/// far ground.
const LURE_SHORT: f32 = 0.15;
/// The camera's extra downward pitch indoors, in radians. It lets the camera look into the room over the cut-away
/// walls.
const INDOOR_RISE: f32 = 0.24;
const INDOOR_ZOOM: f32 = 2.15;
const INDOOR_TARGET_HEIGHT: f32 = 1.25;

/// The camera's angle from straight behind a person who faces a room's staff, in radians. From there the person hides
/// neither the staff nor a dog in between.
const BESIDE_STAGE: f32 = 0.62;
/// The farthest that a room's staff may appear to one side of the camera's line of sight. Any farther, and the HUD's
/// cards would cover them.
const STAGE_ASIDE_METRES: f32 = 3.8;
/// The gap between the HUD's left cards and the picture's middle, in picture heights, at which a room's staff may
/// appear the full `STAGE_ASIDE_METRES` to one side. A smaller gap shrinks that limit in proportion.
const ROOMY_STAGE: f32 = 0.5;
/// The smallest share of `STAGE_ASIDE_METRES` that is allowed, however much of the picture the HUD's cards cover.
const MIN_STAGE_ROOM: f32 = 0.35;
/// The camera's angle from straight behind the avatar, in radians, while it follows a walk that the server steers.
const OVER_SHOULDER: f32 = 0.3;
/// How long a walk that the server steers must last before the camera starts to swing behind the walker.
const LED_SECONDS: f32 = 2.0;

/// The picture's aspect ratio below which the camera draws back. It also aims lower, to clear the HUD's bottom bar,
/// which is taller in a narrow window.
const NARROW_ASPECT: f32 = 1.1;

/// Half the width that the trainer and their dog take up on screen, in picture heights.
const LESSON_HALF_WIDTH: f32 = 0.38;
const MAX_SHIFT: f32 = 0.2;
/// The height of the camera's view in metres, for each metre of distance from the camera.
const SPREAD: f32 = 0.85;
const PROBE_METRES: f32 = 0.2;

pub struct Orbit {
    /// The heading from the point that the camera looks at to the camera, in radians.
    yaw: f32,
    pitch: f32,
    distance: f32,
    /// The offset from the trainer to the camera's target.
    lean: Vec2,
    /// The seconds since the person last walked, or `None` if they have aimed the camera themselves since then, which
    /// stops it from turning by itself.
    standing: Option<f32>,
    wanted_yaw: Option<f32>,
    /// For how many more seconds this person's avatar looks where the camera looks.
    glancing: f32,
    /// The dog's offset from the trainer when it was last nearby, and the seconds for which that offset has barely
    /// changed.
    dog_rest: (Vec2, f32),
    /// The factor by which the camera has drawn back for a dog that is far off.
    widened: f32,
    /// How far right of the middle the trainer and dog are drawn, in picture heights. It eases to `wanted_shift`.
    shift: f32,
    wanted_shift: f32,
    /// How many metres the camera has moved in toward its target, to stay out of a tree's branches.
    pulled_in: f32,
    /// The offset from the trainer to where the lure first appeared, while it is out.
    lure_origin: Option<Vec2>,
    /// How far the camera has eased into the higher view that it takes while the lure is out, from 0 to 1.
    risen: f32,
    is_indoors: bool,
    /// How far the camera has eased into the higher view that it takes indoors, from 0 to 1.
    indoors: f32,
    /// The offset from the trainer to the room's point of interest, such as its staff.
    to_stage: Option<Vec2>,
    /// The share of `STAGE_ASIDE_METRES` by which a room's staff may appear to one side, given the space that the HUD's
    /// cards leave.
    stage_room: f32,
    /// The side of the trainer, 1 or -1, from which the camera looks past them at a room's staff or onward door. It
    /// flips when the trainer hides the dog.
    side: f32,
    /// For how many seconds the server has been steering this person's walk, or 0 if it is not.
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

    /// Turns the camera by `push`: the deflection of a gamepad's stick, multiplied by the frame's length in seconds.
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

    /// Sets whether the person is indoors. There the camera does not face the dog, but the room's point of interest, if
    /// it has one. `to_stage` is the offset from the person to that point.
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

    /// Returns the head turn that makes an avatar with this heading look where the camera looks. It looks straight
    /// ahead if the person has not just turned the camera, or if the turn is too large.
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
        // Outdoors the trainer and dog are large, and must not leave the picture by the other side.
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

    /// Advances the camera by one frame, and returns it. `dog` is the position of the trainer's selected dog, and
    /// whether it is attending to them.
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

    /// Turns the camera by itself once the trainer has stopped walking. Outdoors it waits for the dog to settle too,
    /// and goes round to where the trainer does not hide it. Indoors it faces the room's point of interest.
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

    /// Returns how many metres the camera can back away from `target` along `outward` before it meets a tree's
    /// branches, up to `distance`.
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
