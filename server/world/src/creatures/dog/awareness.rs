//! What a dog notices of its trainer, their things and itself: the circumstances that its brain is told.

use courtyard_brain::{Action, Circumstance, Circumstances};
use courtyard_protocol::limits::HIGHEST_TARGET_HAND;
use courtyard_protocol::walk::{RUN_SPEED, WALK_SPEED};
use courtyard_protocol::{TICK_SECONDS, TICKS_PER_SECOND, Thing};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Surroundings;
use super::body::Body;
use crate::creatures::props::{MAT_RADIUS, target_of};

/// The distance in metres within which a dog sees its trainer's things, other than a ball that it has watched fly.
const SIGHT_METRES: f32 = 20.0;
/// How many ticks a trainer must walk for to count as walking, or stand for to count as standing.
const WALKING_TICKS: u8 = 6;
/// The greatest speed at which a trainer counts as walking, in metres a second. One who runs off invites a chase, and not
/// heeling.
const FASTEST_WALK: f32 = WALK_SPEED.midpoint(RUN_SPEED);
/// The distance in metres from a walking trainer within which a dog is at heel.
const HEEL_METRES: f32 = 1.3;
/// How far behind a walking trainer a dog may be, in metres, and still be beside them. One who walks away from a dog does
/// not pass it.
const HEEL_LAG_METRES: f32 = 0.7;
/// How many ticks a dog must keep beside a walking trainer to be at heel, and not just passing.
const HEEL_TICKS: u8 = 16;
/// The least distance in metres from its trainer at which a dog's walk to them counts as coming.
const COMING_FROM_METRES: f32 = 3.0;
/// The distance in metres from its trainer within which a dog that was lured from far off counts as doing the trick
/// `come`.
const COME_METRES: f32 = 1.8;
/// The longest that luring a dog from far off to its trainer may take, and still count as the trick `come`.
const COMING_TICKS: u64 = 6 * TICKS_PER_SECOND;

/// How far a hand may move, in metres, and still count as held still.
const STILL_HAND_METRES: f32 = 0.1;
/// How many ticks a low hand must be still for to count as held out, and not as making a gesture.
const STILL_HAND_TICKS: u64 = 6;

#[derive(Default)]
pub(super) struct Awareness {
    trainer_was: Option<Vec2>,
    /// The trainer's velocity in the last tick, in metres a second.
    pub trainer_velocity: Vec2,
    /// A count that rises while the trainer walks and falls while they stand or run, up to [`WALKING_TICKS`].
    walking_ticks: u8,
    is_trainer_walking: bool,
    ticks_at_heel: u8,
    /// The last tick at which the dog was far from its trainer.
    last_far: Option<u64>,
    is_coming: bool,
    /// Where the trainer's low hand came to rest, and at which tick.
    hand_rest: Option<(Vec3, u64)>,
    /// Whether the dog has just tried for a treat on the ground, and found it guarded.
    pub is_thwarted: bool,
    /// The tick at which the treat was put down that the dog has been told to leave. It ignores that one for good.
    pub left_bait: Option<u64>,
}

impl Awareness {
    /// Takes in one tick, and returns the circumstances that hold. `action` is what the dog's brain has it doing.
    pub fn update(&mut self, body: &Body, action: Action, around: &Surroundings) -> Circumstances {
        let distance = body.position.distance(around.trainer.position);
        self.follow_trainer(around.trainer.position, body.position);
        self.follow_coming(action, distance, around.now);

        let mut present = Circumstances::default();
        present.set(Circumstance::TrainerWalking, self.is_trainer_walking);
        // A dog that only looks on keeps out of the way of the one that is being trained.
        present.set(Circumstance::TrainerPassing, self.ticks_at_heel > 0 && around.rank == 0);
        present.set(Circumstance::AtHeel, self.ticks_at_heel >= HEEL_TICKS);
        present.set(Circumstance::Coming, self.is_coming);
        present.set(Circumstance::Hand, self.is_hand_held_out(body, around));
        present.set(Circumstance::Sitting, body.clip() == "sit");
        present.set(Circumstance::Lying, matches!(body.clip(), "down" | "rest"));
        for prop in around.props.iter().flat_map(|props| props.iter()) {
            let distance = prop.spot.distance(body.position);
            let is_left = prop.kind == Thing::Bait && self.left_bait == Some(prop.since);
            if let Some(in_view) = target_of(prop.kind).and_then(|target| target.in_view()) {
                present.set(in_view, !is_left && (prop.kind == Thing::Ball || distance <= SIGHT_METRES));
            }
            if prop.kind == Thing::Mat {
                present.set(Circumstance::OnMat, distance <= MAT_RADIUS);
            }
        }
        present.set(Circumstance::BaitGuarded, self.is_thwarted && present.contains(Circumstance::Bait));
        present
    }

    fn follow_trainer(&mut self, trainer: Vec2, dog: Vec2) {
        let step = trainer - self.trainer_was.replace(trainer).unwrap_or(trainer);
        // A longer step is a change of trainer, or somebody being put elsewhere.
        self.trainer_velocity = if step.length() < 1.0 { step / TICK_SECONDS } else { Vec2::ZERO };
        if self.trainer_velocity == Vec2::ZERO || self.trainer_velocity.length() > FASTEST_WALK {
            self.walking_ticks = self.walking_ticks.saturating_sub(1);
            self.is_trainer_walking &= self.walking_ticks > 0;
        } else {
            self.walking_ticks = WALKING_TICKS.min(self.walking_ticks + 1);
            self.is_trainer_walking |= self.walking_ticks == WALKING_TICKS;
        }
        let lag = (trainer - dog).dot(self.trainer_velocity.normalize_or_zero());
        let is_level = self.ticks_at_heel > 0 || (self.trainer_velocity != Vec2::ZERO && lag <= HEEL_LAG_METRES);
        let is_beside = self.is_trainer_walking && is_level && trainer.distance(dog) <= HEEL_METRES;
        self.ticks_at_heel = if is_beside { self.ticks_at_heel.saturating_add(1) } else { 0 };
    }

    fn follow_coming(&mut self, action: Action, distance: f32, now: u64) {
        let is_far = distance > COMING_FROM_METRES;
        if is_far {
            self.last_far = Some(now);
        }
        self.is_coming = match action {
            Action::Approach => self.is_coming || is_far,
            Action::Follow => distance <= COME_METRES && self.last_far.is_some_and(|far| now <= far + COMING_TICKS),
            _ => false,
        };
    }

    fn is_hand_held_out(&mut self, body: &Body, around: &Surroundings) -> bool {
        let is_within_reach =
            |hand: &Vec3| hand.y <= HIGHEST_TARGET_HAND && hand.xz().distance(body.position) <= SIGHT_METRES;
        let Some(hand) = around.hand.filter(is_within_reach) else {
            self.hand_rest = None;
            return false;
        };
        let (rest, since) = self.hand_rest.get_or_insert((hand, around.now));
        // Once it has been held out, it stays a target as it moves.
        if around.now < *since + STILL_HAND_TICKS && rest.distance(hand) > STILL_HAND_METRES {
            (*rest, *since) = (hand, around.now);
        }
        around.now >= *since + STILL_HAND_TICKS
    }
}
