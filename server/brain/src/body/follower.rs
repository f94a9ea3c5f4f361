//! Follow-your-nose: the motor program that takes whichever pose brings the nose to a lure most cheaply.

use glam::Vec3;

use super::attitude::Attitude;
use super::lure_track::LureTrack;
use super::motor::Motor;
use super::skeleton::Shape;

/// The weights of a pose's effort, and of the cost of the path to it, in its score. The rest of the score is the
/// squared distance from nose to lure, and the lowest score wins. The present pose has no path cost, which keeps a
/// trembling hand from dislodging it.
const EFFORT_WEIGHT: f32 = 0.18;
const PATH_WEIGHT: f32 = 0.035;
/// The weight of each axis in the distance from nose to lure. Horizontal distance counts less, since leaning covers
/// some of it.
const GAP_WEIGHTS: Vec3 = Vec3::new(0.35, 1.0, 0.35);

/// The body starts walking when the lure leaves `FAR_REACH`, and stops when it enters `NEAR_REACH` (hysteresis).
const FAR_REACH: Reach = Reach { ahead: 0.85, aside: 0.34, behind: 0.2 };
const NEAR_REACH: Reach = Reach { ahead: 0.68, aside: 0.22, behind: 0.1 };

/// How long a lure must be still before the posture changes, so that the poses along its way are skipped.
const REST_SECONDS: f32 = 0.1;
/// How long the body stays on its feet for a lure that may be about to lead on. It outlasts a
/// pause of a second between waypoints.
const WAIT_AHEAD_SECONDS: f32 = 1.05;
/// How long the body stays on its feet for a lure that has not led it, and is nearer than the tip of its nose.
const WAIT_NEAR_SECONDS: f32 = 0.35;
/// The distance ahead, in metres, within which a lure is nearer than the tip of the nose.
const NEAR_METRES: f32 = 0.41;
/// The greatest height that the nose reaches while standing, in metres. The body gets closer to a higher lure by
/// stepping under it.
const NOSE_TOP: f32 = 0.72;
/// The distances ahead, in metres, at which stepping under a high lure stops, and beyond which it starts.
const OVERHEAD: [f32; 2] = [0.27, 0.41];
/// How long a lure that never rests must wobble about one place before the body poses for it all the same.
const WOBBLE_SECONDS: f32 = 1.2;

/// What a body does about a lure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pursuit {
    /// The lure is out of reach from this spot. The caller plays a gait and steers.
    Walk,
    /// The lure is too high to reach from here, and not far. The caller steps slowly toward it.
    StepUnder,
    /// The motor is heading for this shape, or holding it.
    Pose(Shape),
}

/// The controller that makes a body follow a lure. Start a new one each time that the lure is shown.
#[derive(Clone, Debug, Default)]
pub struct Follower {
    track: Option<LureTrack>,
    is_walking: bool,
    is_stepping_under: bool,
}

/// The box round the body in which its nose can reach a lure without walking, in metres from the body's centre.
struct Reach {
    ahead: f32,
    aside: f32,
    behind: f32,
}

impl Follower {
    /// Decides how to pursue the lure, and starts any pose on the motor. Call it each tick, before [`Motor::advance`].
    /// `lure` is in the body's frame, and `lure_velocity` is the lure's own motion through the world, turned into that
    /// frame.
    pub fn step(&mut self, motor: &mut Motor, lure: Vec3, lure_velocity: Vec3, seconds: f32) -> Pursuit {
        let seconds = if seconds > 0.0 { seconds.min(1.0) } else { 0.0 };
        if seconds > 0.0
            && let Some(track) = &mut self.track
        {
            track.update(lure, lure_velocity, FAR_REACH.contains(lure), seconds);
        }
        let track = self.track.get_or_insert_with(|| LureTrack::new(lure));

        let has_stopped =
            track.waiting_seconds > WAIT_AHEAD_SECONDS || (track.resting_seconds > REST_SECONDS && !track.is_leading);
        let has_caught_up = NEAR_REACH.contains(track.place) && has_stopped;
        self.is_walking = if self.is_walking { !has_caught_up } else { !FAR_REACH.contains(track.place) };
        if self.is_walking {
            return Pursuit::Walk;
        }

        let Some(best) = search(motor, track.place, |_| true) else { return Pursuit::Walk };
        let held = motor.attitude().filter(|attitude| !attitude.is_standing);
        let may_lead = track.is_leading || track.place.z > NEAR_METRES;
        let has_waited = track.waiting_seconds > if may_lead { WAIT_AHEAD_SECONDS } else { WAIT_NEAR_SECONDS };
        let is_meant = track.resting_seconds > REST_SECONDS || track.hovering_seconds > WOBBLE_SECONDS;
        let is_above_and_ahead = |ahead: f32| track.place.y > NOSE_TOP && track.place.z > ahead;
        let is_settled = track.resting_seconds > WAIT_NEAR_SECONDS || track.hovering_seconds > WOBBLE_SECONDS;
        self.is_stepping_under = match self.is_stepping_under {
            true => is_above_and_ahead(OVERHEAD[0]),
            false => is_settled && has_waited && held.is_none() && is_above_and_ahead(OVERHEAD[1]),
        };
        if self.is_stepping_under {
            return Pursuit::StepUnder;
        }
        let chosen = if is_meant && (has_waited || held.is_some()) {
            best
        } else {
            held.or_else(|| search(motor, track.place, |attitude| attitude.is_standing)).unwrap_or(best)
        };
        motor.play(chosen.clip);
        Pursuit::Pose(chosen.shape)
    }
}

/// Returns the allowed attitude with the lowest score for this lure.
fn search(motor: &Motor, lure: Vec3, is_allowed: impl Fn(&Attitude) -> bool) -> Option<&'static Attitude> {
    let scored = motor.graph().attitudes.iter().filter(|attitude| is_allowed(attitude)).map(|attitude| {
        let gap = lure - attitude.nose;
        let cost = EFFORT_WEIGHT * attitude.effort() + PATH_WEIGHT * motor.cost_to(attitude.clip);
        (attitude, (gap * gap).dot(GAP_WEIGHTS) + cost)
    });
    scored.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(attitude, _)| attitude)
}

impl Reach {
    fn contains(&self, lure: Vec3) -> bool {
        lure.x.abs() < self.aside && (-self.behind..self.ahead).contains(&lure.z)
    }
}
