//! A dog's body: the animation clip that it plays, and walking to a point.

use std::borrow::Cow;

use courtyard_brain::Temper;
use courtyard_brain::body::{Motor, PoseGraph};
use courtyard_protocol::walk::{self, facing, heading_of, turn_between};
use courtyard_protocol::{Area, Footing, Map, Stance, TICK_SECONDS};
use glam::{Vec2, Vec3};

use super::detour::Detour;
use crate::ids::{GARDEN, PlaceId};
use crate::space::steering;

pub(crate) const RADIUS: f32 = 0.3;
/// The metres from a dog's centre forward to its mouth, when the mouth is on the ground.
pub(super) const MOUTH_REACH: f32 = 0.42;
pub(super) const TURN_PER_TICK: f32 = 5.0 * TICK_SECONDS;
const WALK_SPEED: f32 = 0.9;
const RUN_SPEED: f32 = 2.6;
/// The speed, in metres a second, at which a dog hurries after its person. It is faster than they can run, so that
/// running through several rooms does not lose the dog.
pub(super) const HURRY_SPEED: f32 = 4.2;
/// The metres from its goal beyond which an eager dog breaks into a run.
const RUN_FROM: f32 = 3.0;
/// The metres from its goal at which a running dog slows to a walk.
const RUN_UNTIL: f32 = 1.0;
/// The slowest and the fastest rate at which a gait's clip is played, so that the paws keep pace with the ground.
const GAIT_RATES: (f32, f32) = (0.4, 1.6);
/// The fraction by which a dog's motions speed up when it is at its most excited.
const AROUSED_TEMPO: f32 = 0.15;
/// The metres short of where it will stop at which a racing dog slows to a walk.
const RACE_UNTIL: f32 = 0.4;
/// The angle in radians within which a standing dog counts as facing what it watches, and does not turn.
const FACING_SLACK: f32 = 0.5;
/// How many ticks a dog walks without getting nearer to its goal before it counts as stuck.
const STUCK_TICKS: u32 = 80;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Haste {
    Strolling,
    Eager,
    /// At top speed, for all but the last step.
    Racing,
}

pub(crate) struct Body {
    pub position: Vec2,
    pub heading: f32,
    pub place: PlaceId,
    /// The name of what the dog can be seen doing, such as `sit`.
    pub action: Cow<'static, str>,
    /// The tick at which the dog's present action began.
    pub since: u64,
    /// The number of actions so far, so that a change shows without comparing names.
    pub action_count: u32,
    /// Whether `action` names a whole activity, and not just the clip.
    is_labelled: bool,
    /// The name of the animation clip that is playing. It is empty while other code poses the dog directly, as in
    /// following a lure.
    clip: &'static str,
    motor: Motor,
    temper: Temper,
    /// The speed that the dog wants in this tick, in metres a second. It is 0 when turning on the spot.
    speed: f32,
    goal: Vec2,
    nearest: f32,
    ticks_since_nearer: u32,
    detour: Detour,
    /// The index of the door that the dog may pass in this tick. Every other door is a wall to it.
    door: Option<usize>,
}

impl Body {
    pub fn new(position: Vec2, heading: f32, now: u64) -> Self {
        Self {
            position,
            heading,
            place: GARDEN,
            action: "stand".into(),
            since: now,
            action_count: 1,
            is_labelled: false,
            clip: "stand",
            motor: Motor::new(PoseGraph::puppy()),
            temper: Temper::default(),
            speed: 0.0,
            goal: position,
            nearest: f32::INFINITY,
            ticks_since_nearer: 0,
            detour: Detour::default(),
            door: None,
        }
    }

    pub fn footing(&self) -> Footing {
        Footing::new(self.position, self.heading)
    }

    pub fn stance(&self) -> Stance {
        let (edge, phase) = self.motor.stance();
        let [blend, valence, arousal] =
            [self.motor.blend(), self.temper.valence, self.temper.arousal].map(|level| (level * 127.0).round() as i8);
        Stance { edge, phase: (phase * 255.0).round() as u8, blend, valence, arousal }
    }

    pub fn nose(&self) -> Vec3 {
        self.footing().to_world(self.motor.nose())
    }

    pub fn clip(&self) -> &str {
        self.clip
    }

    /// Starts a new activity. If `label` is given, clients are shown it as the dog's action throughout, instead of the
    /// name of each clip that plays.
    pub fn begin(&mut self, label: Option<&str>, now: u64) {
        self.is_labelled = label.is_some();
        self.nearest = f32::INFINITY;
        if let Some(label) = label {
            self.begin_action(label.to_owned().into(), now);
        }
    }

    fn begin_action(&mut self, action: Cow<'static, str>, now: u64) {
        if now != self.since || action != self.action {
            self.action_count = self.action_count.wrapping_add(1);
        }
        self.action = action;
        self.since = now;
    }

    /// Plays a clip. It restarts if another clip was playing, or if `anew` is set. Returns whether the clip has ended.
    pub fn play(&mut self, name: &'static str, anew: bool, now: u64) -> bool {
        if anew || self.clip != name {
            self.clip = name;
            if let Some(clip) = PoseGraph::puppy().clip(name) {
                self.motor.play(clip);
            }
        }
        if !self.is_labelled && (anew || self.action != name) {
            self.begin_action(name.into(), now);
        }
        self.motor.finished()
    }

    /// Keeps up the clip of this name for `extra_seconds` longer, if the dog is holding its pose. Returns whether it is.
    pub fn prolong(&mut self, name: &str, extra_seconds: f32) -> bool {
        self.clip == name && self.motor.prolong(extra_seconds)
    }

    /// Sets how large the trick that is starting will be, as `amount` from 0 to 1, and for how many extra seconds its
    /// pose is held.
    pub fn style(&mut self, amount: f32, extra_seconds: f32) {
        self.motor.set_amount(amount);
        self.motor.set_hold(extra_seconds);
    }

    /// Returns the dog's animator, for code that poses the dog directly. The body then counts as playing no clip.
    pub fn motor(&mut self) -> &mut Motor {
        self.clip = "";
        &mut self.motor
    }

    /// Turns and steps toward a point for one tick. The dog slows down while it faces away, or it would circle a near
    /// point for ever.
    pub fn head_for(&mut self, point: Vec2, speed: f32, now: u64) {
        self.speed = speed * self.turn_toward(point, 1.0).cos().max(0.0);
        self.play(if speed > WALK_SPEED * GAIT_RATES.1 { "run" } else { "walk" }, false, now);
        self.motor.set_amount(0.5 + self.temper.valence / 2.0);
    }

    /// Stands facing a point for one tick, turning on the spot first if need be.
    pub fn watch(&mut self, point: Vec2, now: u64) {
        let slack = if self.clip == "stand" { FACING_SLACK } else { 0.1 };
        if self.angle_to(point).abs() > slack {
            self.head_for(point, 0.0, now);
        } else {
            self.play("stand", false, now);
        }
    }

    /// Walks or runs for one tick toward `goal`. Returns true once the goal is straight ahead within `reach`, or the
    /// dog is stuck.
    pub(super) fn go_to(&mut self, map: &Map, goal: Vec2, reach: f32, haste: Haste, now: u64) -> bool {
        let Some((onward, distance)) = self.detour.onward(map, self.place, self.position, goal, now) else {
            self.nearest = f32::INFINITY;
            self.ticks_since_nearer = STUCK_TICKS;
            return true;
        };
        if std::mem::replace(&mut self.goal, goal) != goal || distance < self.nearest - 0.01 {
            self.nearest = distance;
            self.ticks_since_nearer = 0;
        }
        self.ticks_since_nearer += 1;

        let is_near = distance <= reach;
        if (is_near && self.angle_to(goal).abs() < 0.3) || self.is_stuck() {
            self.turn_toward(goal, 1.0);
            return true;
        }
        let runs = haste == Haste::Eager && distance > if self.clip == "run" { RUN_UNTIL } else { RUN_FROM };
        let races = haste == Haste::Racing && distance > reach + RACE_UNTIL;
        let speed = if races { HURRY_SPEED } else { self.tempo() * if runs { RUN_SPEED } else { WALK_SPEED } };
        if is_near {
            self.head_for(goal, 0.0, now);
        } else {
            self.head_for(self.position + steering::direction(map, self.position, onward, RADIUS), speed, now);
        }
        false
    }

    /// Runs at top speed for one tick toward a point in the place that the dog is in, going round any walls.
    pub fn hurry_to(&mut self, map: &Map, goal: Vec2, now: u64) {
        if let Some((onward, _)) = self.detour.onward(map, self.place, self.position, goal, now) {
            self.head_for(self.position + steering::direction(map, self.position, onward, RADIUS), HURRY_SPEED, now);
        }
    }

    /// Runs flat out through a door, toward a point beyond it.
    pub fn hurry_through(&mut self, door: usize, beyond: Vec2, now: u64) {
        self.door = Some(door);
        self.head_for(beyond, HURRY_SPEED, now);
    }

    pub fn is_stuck(&self) -> bool {
        self.ticks_since_nearer >= STUCK_TICKS
    }

    /// Returns how far to the dog's left a point is, in radians.
    pub fn angle_to(&self, point: Vec2) -> f32 {
        turn_between(self.heading, heading_of(point - self.position))
    }

    /// Turns toward a point, at a share of the full turning speed. Returns the angle that there was to turn.
    pub fn turn_toward(&mut self, point: Vec2, speed: f32) -> f32 {
        let angle = self.angle_to(point).abs();
        self.heading = steering::turned(self.heading, heading_of(point - self.position), speed * TURN_PER_TICK);
        angle
    }

    /// Advances the clip and the position by one tick, in this mood. Returns the name of any sound that the clip made.
    pub fn advance(&mut self, map: &Map, temper: Temper) -> Option<&'static str> {
        self.temper = temper;
        let wanted = std::mem::take(&mut self.speed);
        let gait = self.motor.travel_speed();
        let is_under_way = wanted > 0.0 && gait >= WALK_SPEED - 0.01;
        let rate = if is_under_way { (wanted / gait).clamp(GAIT_RATES.0, GAIT_RATES.1) } else { self.tempo() };
        let sound = self.motor.advance(rate * TICK_SECONDS);
        let speed = wanted.min(rate * self.motor.travel_speed());
        self.shift(map, facing(self.heading) * speed * TICK_SECONDS);
        self.door = None;
        sound
    }

    pub fn shift(&mut self, map: &Map, by: Vec2) {
        let from = self.position;
        // Even one that stands still is eased out of a doorway.
        if by == Vec2::ZERO && !map.is_built_on(Area::spanning([from; 2]).grown(RADIUS)) {
            return;
        }
        let is_open = |door: usize| self.door == Some(door) || map.doors[door].between == [self.place; 2];
        self.position = walk::slide(map, is_open, from, from + by, RADIUS);
        if self.door.is_some()
            && let Some((_, beyond)) = walk::door_crossed(map, self.place, from, self.position)
        {
            self.place = beyond;
        }
    }

    fn tempo(&self) -> f32 {
        1.0 + AROUSED_TEMPO * self.temper.arousal
    }
}
