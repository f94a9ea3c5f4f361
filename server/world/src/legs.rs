//! A dog's body in the world: the clip that it shows, and walking to places.

use courtyard_brain::body::{Motor, PoseGraph};
use courtyard_protocol::walk::{self, facing, heading_of, turn_between};
use courtyard_protocol::{DogMotion, Footing, Map, Stance, TICK_SECONDS};
use glam::Vec2;

use crate::steering;

pub(crate) const RADIUS: f32 = 0.3;
const TURN_PER_TICK: f32 = 5.0 * TICK_SECONDS;
/// It breaks into a run at the first distance from its goal, and slows to a walk at the second.
const RUN_FROM: f32 = 3.0;
const RUN_UNTIL: f32 = 1.0;
/// A dog that has walked this many ticks without getting nearer is stuck.
const STUCK_TICKS: u32 = 80;

pub(crate) struct Legs {
    pub position: Vec2,
    pub heading: f32,
    /// The clip that is showing, and the tick at which it began.
    pub doing: String,
    pub since: u64,
    motor: Motor,
    /// The share of its gait's speed at which it travels this tick. It is 0 when turning on the spot.
    pace: f32,
    goal: Vec2,
    nearest: f32,
    ticks_since_nearer: u32,
}

impl Legs {
    pub fn new(position: Vec2, heading: f32, now: u64) -> Self {
        Self {
            position,
            heading,
            doing: "stand".into(),
            since: now,
            motor: Motor::new(PoseGraph::puppy()),
            pace: 0.0,
            goal: position,
            nearest: f32::INFINITY,
            ticks_since_nearer: 0,
        }
    }

    pub fn motion(&self) -> DogMotion {
        let (edge, phase) = self.motor.stance();
        let stance = Stance { edge, phase: (phase * 255.0).round() as u8, ..Stance::default() };
        DogMotion { footing: Footing::new(self.position, self.heading), stance, ..DogMotion::default() }
    }

    /// Shows a clip, from its start if it is another one or `anew`. Returns whether it has ended.
    pub fn play(&mut self, name: &str, anew: bool, now: u64) -> bool {
        if let Some(clip) = PoseGraph::puppy().clip(name).filter(|_| anew || self.doing != name) {
            self.motor.play(clip);
            (self.doing, self.since) = (name.into(), now);
        }
        self.motor.finished()
    }

    /// Walks or runs until `goal` is straight ahead within `reach`, or it is stuck. Returns whether so.
    pub fn go_to(&mut self, map: &Map, goal: Vec2, reach: f32, now: u64) -> bool {
        let distance = self.position.distance(goal);
        if std::mem::replace(&mut self.goal, goal) != goal || distance < self.nearest - 0.01 {
            (self.nearest, self.ticks_since_nearer) = (distance, 0);
        }
        self.ticks_since_nearer += 1;

        let is_near = distance <= reach;
        let way = if is_near { goal - self.position } else { steering::direction(map, self.position, goal, RADIUS) };
        let off_course = self.turn_toward(self.position + way, 1.0);
        if (is_near && off_course < 0.3) || self.is_stuck() {
            return true;
        }
        // Turning comes before travelling, or it would circle a near goal for ever.
        self.pace = if is_near { 0.0 } else { off_course.cos().max(0.0) };
        let runs = distance > if self.doing == "run" { RUN_UNTIL } else { RUN_FROM };
        self.play(if runs { "run" } else { "walk" }, false, now);
        false
    }

    pub fn is_stuck(&self) -> bool {
        self.ticks_since_nearer >= STUCK_TICKS
    }

    /// Lets it try again for a goal that it was stuck on.
    pub fn take_heart(&mut self) {
        self.nearest = f32::INFINITY;
    }

    /// Turns at a share of its full speed. Returns the angle that there was to turn.
    pub fn turn_toward(&mut self, point: Vec2, speed: f32) -> f32 {
        let goal = heading_of(point - self.position);
        let angle = turn_between(self.heading, goal).abs();
        self.heading = steering::turned(self.heading, goal, speed * TURN_PER_TICK);
        angle
    }

    /// Moves on by one tick. Returns any sound that the clip made.
    pub fn advance(&mut self, map: &Map) -> Option<&'static str> {
        let sound = self.motor.advance(TICK_SECONDS);
        let speed = std::mem::take(&mut self.pace) * self.motor.travel_speed();
        self.shift(map, facing(self.heading) * speed * TICK_SECONDS);
        sound
    }

    pub fn shift(&mut self, map: &Map, by: Vec2) {
        if by != Vec2::ZERO {
            self.position = walk::slide(map, self.position, self.position + by, RADIUS);
        }
    }
}
