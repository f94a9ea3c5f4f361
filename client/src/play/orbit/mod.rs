//! The camera, which circles a point between the trainer and their dog.

mod overview;
#[cfg(test)]
mod tests;

use std::f32::consts::PI;
use std::ops::RangeInclusive;

use courtyard::scene::Camera;
use courtyard_link::View;
use courtyard_protocol::walk::{facing, heading_of, on_ground, turn_between};
use courtyard_protocol::{Glance, Landmark};
use eframe::egui;
use glam::{FloatExt, Vec2, Vec3};

use super::easing;
use overview::Overview;

/// How far round from straight behind the trainer the dog shows both its face and its side.
const THREE_QUARTERS: f32 = 1.0;
/// Within these angles of straight behind, the trainer does not hide the dog, nor the dog its face.
const CLEAR_VIEW: RangeInclusive<f32> = 0.55..=1.55;
const PITCH: f32 = 0.19;
const DISTANCE: f32 = 3.3;
/// The least pitch is above level, which keeps the eye off the ground.
const PITCHES: RangeInclusive<f32> = 0.02..=1.35;
const DISTANCES: RangeInclusive<f32> = 1.6..=14.0;
const TARGET_HEIGHT: f32 = 0.72;
const RADIANS_PER_POINT: f32 = 0.006;
/// The camera leans this share of the way to a dog that is within the lesson's reach.
const LEAN: f32 = 0.55;
const LESSON_METRES: f32 = 2.6;
/// It draws back to keep a dog that is working up to this far off in view, as on a fetch.
const FIELD_METRES: f32 = 9.0;
const ZOOM_PER_METRE: f32 = 0.27;
/// A dog that goes faster is on its way somewhere, and the camera waits to see where.
const DAWDLING_SPEED: f32 = 0.25;
/// How long after a walk the camera starts to keep a clear view by itself.
const SETTLING_SECONDS: f32 = 1.0;

/// The avatar looks where the camera has been aimed for this long, unless that is at its own face.
const GLANCE_SECONDS: f32 = 1.5;
const FARTHEST_GLANCE: f32 = 2.3;

/// At a stick's full push, in points of dragging a second.
const SWINGING_SPEED: f32 = 380.0;

/// While the lure is out, the camera rises and draws back to show the ground that it moves over.
const SURVEY_RISE: f32 = 0.42;
const SURVEY_ZOOM: f32 = 1.55;
const SURVEY_TARGET_HEIGHT: f32 = 0.25;
/// It looks this far short of the lure, since near ground takes more of the picture than far.
const SURVEY_SHORT: f32 = 0.15;
/// Indoors, it rises and draws back, to look into the room over the walls that are cut away.
const INDOOR_RISE: f32 = 0.24;
const INDOOR_ZOOM: f32 = 2.15;
const INDOOR_TARGET_HEIGHT: f32 = 1.25;

/// It looks at a room's staff from this far round, so that the person hides neither them nor a dog between.
const BESIDE_STAGE: f32 = 0.62;
/// Staff who are farther than this to one side would be under the cards.
const STAGE_ASIDE_METRES: f32 = 3.8;
/// That is with this much between the cards and the middle, in heights of the picture. With less, it shrinks to this share.
const ROOMY_STAGE: f32 = 0.5;
const LEAST_STAGE_ROOM: f32 = 0.35;
/// It follows a walk from this far round.
const OVER_SHOULDER: f32 = 0.3;
/// After this long on a walk that the server steers, it starts to come round behind the walker.
const LED_SECONDS: f32 = 2.0;

/// In a picture narrower than this, it draws back too, and looks lower to clear the taller bar.
const NARROW_ASPECT: f32 = 1.1;

/// How far from the middle of the picture a lesson reaches, in heights of the picture.
const LESSON_HALF_WIDTH: f32 = 0.38;
const MOST_SHIFT: f32 = 0.2;
/// The metres that one such height spans, for each metre from the eye.
const SPREAD: f32 = 0.85;
const PROBE_METRES: f32 = 0.2;

pub struct Orbit {
    /// The heading from the target to the eye.
    yaw: f32,
    pitch: f32,
    distance: f32,
    /// From the trainer to the target.
    lean: Vec2,
    /// Seconds since the last walk. None once the person has aimed the camera themselves.
    standing: Option<f32>,
    wanted_yaw: Option<f32>,
    /// For how much longer the avatar looks the camera's way.
    glancing: f32,
    /// Where the dog was, and for how long it has stayed about there.
    dog_rest: (Vec2, f32),
    /// The factor by which it has drawn back for a dog that is far off.
    widened: f32,
    /// How far right of the middle the lesson is and should be, in heights of the picture.
    shift: f32,
    wanted_shift: f32,
    /// How much nearer than `distance` the eye has come, to stay out of a tree.
    pulled_in: f32,
    /// From the trainer to where the lure came out, while it is out.
    surveyed: Option<Vec2>,
    /// How far the camera has risen for that, from 0 to 1.
    risen: f32,
    is_indoors: bool,
    /// How far the camera has risen for that, from 0 to 1.
    indoors: f32,
    /// From the trainer to whatever the room that they are in is about.
    to_stage: Option<Vec2>,
    /// The share of the usual room that the cards leave for that.
    stage_room: f32,
    /// The side that it looks at that from, 1 or -1. It changes when the trainer hides the dog.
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
            surveyed: None,
            risen: 0.0,
            to_stage: None,
            stage_room: 1.0,
            side: 1.0,
            led: 0.0,
            is_indoors: view.me.place != 0,
            indoors: f32::from(view.me.place != 0),
            overview: Overview::default(),
            aspect: NARROW_ASPECT,
            pines: view.map.landmarks.iter().filter(|landmark| landmark.kind == "pine").cloned().collect(),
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

    /// Turns the view the way of a stick, which has been pushed this far for one second.
    pub fn swing(&mut self, push: Vec2) {
        self.drag(egui::vec2(push.x, -push.y) * SWINGING_SPEED);
    }

    /// Holds the view on the ground round a lure that has come out, from the trainer, until it is put away.
    pub fn survey(&mut self, lure: Option<Vec2>) {
        if self.surveyed.is_some() != lure.is_some() {
            self.surveyed = lure;
            self.wanted_yaw = None;
        }
    }

    /// Indoors, the camera settles on a view along `to_stage`, if there is one, and not on the dog.
    pub fn set_indoors(&mut self, is_indoors: bool, to_stage: Option<Vec2>) {
        self.is_indoors = is_indoors;
        self.to_stage = to_stage.filter(|_| is_indoors);
    }

    /// Takes the centre and radius of the arena that the person is playing in, which it then shows whole.
    pub fn overlook(&mut self, arena: Option<(Vec2, f32)>, person: Vec2) {
        if self.overview.turn_to(arena, person) {
            self.pitch = PITCH;
            self.distance = DISTANCE;
            self.standing = Some(0.0);
            self.wanted_yaw = None;
        }
    }

    /// Takes the heading of a walk that the server is steering, if one is under way.
    pub fn trail(&mut self, heading: Option<f32>, seconds: f32) {
        self.led = if heading.is_some() && !self.overview.is_on() { self.led + seconds } else { 0.0 };
        if let Some(heading) = heading.filter(|_| self.led > LED_SECONDS && self.surveyed.is_none()) {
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

    /// Moves the lesson out from behind cards that cover the left of the picture.
    pub fn keep_clear_of(&mut self, cards: egui::Rect, picture: egui::Rect) {
        let overlap = LESSON_HALF_WIDTH + (cards.right() - picture.center().x) / picture.height().max(1.0);
        self.aspect = picture.aspect_ratio().max(0.5);
        let is_tall = cards.height() > picture.height() / 4.0;
        // Outdoors the lesson is large, and must not leave by the other side.
        let spare = self.aspect * (0.5 - LESSON_HALF_WIDTH / self.aspect.max(NARROW_ASPECT)) / 2.0;
        let most = if self.is_indoors { MOST_SHIFT } else { spare.min(MOST_SHIFT) };
        self.wanted_shift = if is_tall { overlap.clamp(0.0, most) } else { 0.0 };
        self.stage_room = ((LESSON_HALF_WIDTH - overlap) / ROOMY_STAGE).clamp(LEAST_STAGE_ROOM, 1.0);
    }

    /// Turns a way on the screen, with Y away from the eye, into a way on the ground.
    pub fn to_ground(&self, way: Vec2) -> Vec2 {
        let away = -facing(self.yaw);
        away * way.y + away.perp() * way.x
    }

    /// `dog` is where the addressed dog is, and whether it is attending to this trainer.
    pub fn follow(&mut self, trainer: Vec2, dog: Option<(Vec2, bool)>, is_walking: bool, seconds: f32) -> Camera {
        let to_dog = dog.filter(|_| !is_walking && self.surveyed.is_none()).and_then(|(dog, is_working)| {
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
        let (lean, rate) = match self.surveyed {
            Some(lure) => (lure + SURVEY_SHORT * facing(self.yaw), 6.0),
            None => (LEAN * to_dog, 1.2),
        };
        let step = easing(rate, seconds);
        self.lean = self.lean.lerp(lean, step);
        self.risen = self.risen.lerp(f32::from(self.surveyed.is_some()), step);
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
            if let Some(way) = self.to_stage.filter(|_| has_settled && self.surveyed.is_none()) {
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
        let zoom = self.widened.max(1.0.lerp(INDOOR_ZOOM, indoors)) * 1.0.lerp(SURVEY_ZOOM, self.risen);
        let distance = self.distance * zoom * narrowness;
        let raised = (self.risen + 1.5 * (1.0 - self.widened.recip())).min(1.0);
        let pitch = (self.pitch + (SURVEY_RISE * raised).max(INDOOR_RISE * indoors)).min(*PITCHES.end());
        let aside = self.to_ground(Vec2::NEG_X) * self.shift * SPREAD * distance;
        let height = (TARGET_HEIGHT / narrowness.powi(2)).lerp(SURVEY_TARGET_HEIGHT, raised);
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

/// Takes a pine's branches for a cone, measured in radii of its trunk.
fn is_in_branches(pine: &Landmark, point: Vec3) -> bool {
    let height = point.y / pine.radius;
    let out = pine.position.distance(Vec2::new(point.x, point.z)) / pine.radius;
    height > 3.5 && out < 0.35 * (15.0 - height)
}
