//! The tricks that a dog does in relation to its trainer or their things: come, heel, go to the mat, touch and leave.

use courtyard_protocol::walk::facing;
use courtyard_protocol::{TICK_SECONDS, Thing};
use glam::{Vec2, Vec3Swizzles};

use super::Surroundings;
use super::awareness::Awareness;
use super::body::{Body, HURRY_SPEED, Haste, RADIUS};

use super::talents::Exercise;
use crate::creatures::props::MAT_REACH;
use crate::space::{reach, steering};

/// The distance in metres from its trainer at which a dog that is called stops.
const RECALL_METRES: f32 = 1.1;
/// The distance in metres to one side of its trainer at which a dog heels.
const HEEL_SIDE_METRES: f32 = 0.8;
/// How near to its place at heel, in metres, a dog must be to have taken it up.
const HEEL_SLACK: f32 = 0.35;
/// How much faster than its trainer a trailing dog goes, in metres a second, for each metre that it is out of place.
const HEEL_CLOSING_RATE: f32 = 3.0;
/// How fast a heeling dog swerves from its trainer, in metres a second for each metre that it is too near.
const SWERVING_RATE: f32 = 12.0;
/// The distance in metres from a hand at which a dog stops running to it, and reaches with its nose.
const REACHING_METRES: f32 = 0.9;
/// The angle in radians within which a dog must face a hand to reach for it.
const REACHING_SLACK: f32 = 0.3;
/// The clips in which a dog reaches for a hand, each after the height in metres of the highest hand that it suits. For a
/// higher one, the dog looks up.
const REACHING_POSES: [(f32, &str); 3] = [(0.2, "sniff"), (0.44, "lured_stoop"), (0.6, "lured_level")];
/// The speed at which a dog takes its last step toward a hand, in metres a second.
const STEPPING_SPEED: f32 = 0.7;
/// How near to a hand a dog's nose must be to touch it, in metres along the ground.
const TOUCHING_METRES: f32 = 0.08;
/// How far a dog backs off from a treat that it leaves, in metres.
const LEAVING_METRES: f32 = 1.1;
/// The longest that a dog tries to get into position before it gives up, in seconds.
const MAX_APPROACH_SECONDS: f32 = 20.0;
/// The longest that a dog waits for a hand or the mat that is not there, in seconds.
const MAX_WAIT_SECONDS: f32 = 2.5;

/// One performance of an exercise. It has two parts: getting into position, and staying there for a time.
pub(super) struct Obedience {
    exercise: Exercise,
    /// How much longer than usual the dog is to stay in position, in seconds.
    extra_seconds: f32,
    seconds: f32,
    /// The seconds for which the dog has been in position. None until it gets there.
    seconds_there: Option<f32>,
    /// The seconds that the dog has spent waiting for its target.
    seconds_waiting: f32,
    /// The side of its trainer on which the dog heels, once it has chosen: -1 for their left, and 1 for their right.
    side: Option<f32>,
}

impl Obedience {
    pub fn new(exercise: Exercise, extra_seconds: f32) -> Self {
        Self { exercise, extra_seconds, seconds: 0.0, seconds_there: None, seconds_waiting: 0.0, side: None }
    }

    pub fn is_leaving(&self) -> bool {
        self.exercise == Exercise::Leave
    }

    /// Carries the exercise on for one tick, and returns whether it has ended.
    pub fn step(&mut self, body: &mut Body, around: &Surroundings, awareness: &Awareness) -> bool {
        let (is_there, usual_seconds) = match self.exercise {
            Exercise::Come => (self.come(body, around), 0.6),
            Exercise::Heel => (self.heel(body, around, awareness.trainer_velocity), 3.0),
            Exercise::GoTo => (self.go_to_mat(body, around), 2.5),
            Exercise::Touch => (self.touch(body, around), 0.9),
            Exercise::Leave => (self.leave(body, around), 2.0),
        };
        self.seconds += TICK_SECONDS;
        if is_there || self.seconds_there.is_some() {
            *self.seconds_there.get_or_insert(0.0) += TICK_SECONDS;
        }
        match self.seconds_there {
            Some(seconds) => seconds >= usual_seconds + self.extra_seconds,
            None => self.seconds >= MAX_APPROACH_SECONDS || self.seconds_waiting >= MAX_WAIT_SECONDS,
        }
    }

    fn come(&self, body: &mut Body, around: &Surroundings) -> bool {
        let is_there = self.seconds_there.is_some()
            || body.go_to(around.map, around.trainer.position, RECALL_METRES, Haste::Racing, around.now);
        if is_there {
            body.watch(around.trainer.position, around.now);
        }
        is_there
    }

    /// Keeps the dog at its trainer's left side. It takes their right if a wall is on the left, or if it would have to cross
    /// in front of them as they walk.
    fn heel(&mut self, body: &mut Body, around: &Surroundings, velocity: Vec2) -> bool {
        let &Surroundings { map, now, trainer, .. } = around;
        let ahead = facing(trainer.heading);
        let from_trainer = body.position - trainer.position;
        let is_walking = velocity != Vec2::ZERO;
        let beside = |side: f32| trainer.position + ahead.perp() * side * HEEL_SIDE_METRES;
        let side = self.side.get_or_insert(if is_walking && from_trainer.dot(ahead.perp()) > 0.0 { 1.0 } else { -1.0 });
        if reach::is_walled_off(map, trainer.position, beside(1.4 * *side))
            && !reach::is_walled_off(map, trainer.position, beside(-1.4 * *side))
        {
            *side = -*side;
        }
        let place = reach::resting_point(map, trainer.position, beside(*side), RADIUS);
        let gap = place - body.position;
        if is_walking && gap.length() < 3.0 {
            let swerve =
                from_trainer.normalize_or_zero() * SWERVING_RATE * (HEEL_SIDE_METRES - from_trainer.length()).max(0.0);
            let wanted = (velocity + gap * HEEL_CLOSING_RATE + swerve).clamp_length_max(HURRY_SPEED);
            let way = steering::direction(map, body.position, body.position + wanted, RADIUS);
            body.head_for(body.position + way, wanted.length(), now);
        } else if gap.length() > HEEL_SLACK {
            body.go_to(map, place, 0.0, if is_walking { Haste::Racing } else { Haste::Eager }, now);
        } else {
            body.watch(body.position + ahead, now);
        }
        gap.length() <= 2.0 * HEEL_SLACK
    }

    fn go_to_mat(&mut self, body: &mut Body, around: &Surroundings) -> bool {
        if self.seconds_there.is_some() {
            return true;
        }
        let Some(mat) = around.prop(Thing::Mat) else { return self.wait(body, around) };
        let is_there = body.go_to(around.map, mat.spot, MAT_REACH, Haste::Eager, around.now);
        if is_there {
            body.play("down", true, around.now);
            body.style(0.5, self.extra_seconds + 1.0);
        }
        is_there
    }

    fn touch(&mut self, body: &mut Body, around: &Surroundings) -> bool {
        let Some(hand) = around.hand else { return self.wait(body, around) };
        let distance = body.position.distance(hand.xz());
        if distance > REACHING_METRES {
            body.go_to(around.map, hand.xz(), 0.0, Haste::Eager, around.now);
            return false;
        }
        let short_by = distance - body.position.distance(body.nose().xz());
        if body.angle_to(hand.xz()).abs() > REACHING_SLACK || short_by > 2.0 * TOUCHING_METRES {
            body.head_for(hand.xz(), if short_by > TOUCHING_METRES { STEPPING_SPEED } else { 0.0 }, around.now);
            return false;
        }
        // It leans the last few centimetres, or backs off if the hand is behind its nose.
        let lean = short_by.clamp(-STEPPING_SPEED * TICK_SECONDS, STEPPING_SPEED * TICK_SECONDS);
        body.turn_toward(hand.xz(), 1.0);
        body.shift(around.map, facing(body.heading) * lean);
        let pose = REACHING_POSES.into_iter().find(|(highest, _)| hand.y <= *highest);
        body.play(pose.map_or("lured_look_up", |(_, clip)| clip), false, around.now);
        short_by.abs() <= TOUCHING_METRES
    }

    fn leave(&self, body: &mut Body, around: &Surroundings) -> bool {
        let bait = around.prop(Thing::Bait).map(|bait| bait.spot);
        if let Some(bait) =
            bait.filter(|it| self.seconds_there.is_none() && it.distance(body.position) < LEAVING_METRES)
        {
            let away = (body.position - bait).normalize_or(Vec2::X);
            let spot = reach::resting_point(around.map, body.position, bait + away * (LEAVING_METRES + 0.3), RADIUS);
            return body.go_to(around.map, spot, 0.1, Haste::Strolling, around.now);
        }
        body.watch(around.trainer.position, around.now);
        true
    }

    /// Looks to the trainer for a target that is not there. The dog is not in position, so this returns false.
    fn wait(&mut self, body: &mut Body, around: &Surroundings) -> bool {
        self.seconds_waiting += TICK_SECONDS;
        body.watch(around.trainer.position, around.now);
        false
    }
}
