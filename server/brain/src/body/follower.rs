//! Follow-your-nose: the motor program that takes whichever pose brings the nose to a lure most cheaply.

use glam::Vec3;

use super::attitude::Attitude;
use super::lure_track::LureTrack;
use super::motor::Motor;
use super::skeleton::Shape;

/// The weight of the effort of holding a pose, in the score that chooses a pose for reaching a lure. It is added to the
/// squared distance from nose to lure, and the lowest score wins.
const EFFORT_WEIGHT: f32 = 0.18;
/// The weight of the cost of moving into a pose, in the score that chooses a pose for reaching a lure. The present pose
/// has no such cost, which keeps a trembling hand from dislodging it.
const PATH_WEIGHT: f32 = 0.035;
/// The weight of each axis in the distance from nose to lure. Horizontal distance counts less, since leaning covers
/// some of it.
const GAP_WEIGHTS: Vec3 = Vec3::new(0.35, 1.0, 0.35);

/// The box round the body that a lure must leave before the body starts walking after it.
const FAR_REACH: Reach = Reach { ahead: 0.85, aside: 0.34, behind: 0.2 };
/// The box round the body that a lure must be in before the body stops walking after it. It is smaller than
/// `FAR_REACH`, for hysteresis.
const NEAR_REACH: Reach = Reach { ahead: 0.68, aside: 0.22, behind: 0.1 };

/// How long a lure must be still before the body takes a new pose for it, so that a moving lure does not draw the body
/// through every pose on its way.
const REST_SECONDS: f32 = 0.1;
/// How long the body stays standing before it sits or lies down for a lure that is ahead of it or has been leading it,
/// and so may move on. It outlasts a pause of a second between waypoints.
const WAIT_AHEAD_SECONDS: f32 = 1.05;
/// How long the body stays standing before it sits or lies down for a lure that has not been leading it, and is held no
/// farther ahead than the tip of its nose.
const WAIT_NEAR_SECONDS: f32 = 0.35;
/// How far ahead of the body's centre the tip of the nose is taken to be, in metres. A lure beyond this may be about to
/// lead the body on.
const NEAR_METRES: f32 = 0.41;
/// The greatest height that the nose reaches while standing, in metres. The body gets closer to a higher lure by
/// stepping under it.
const NOSE_TOP: f32 = 0.72;
/// Two distances of a high lure ahead of the body, in metres. The body starts stepping under the lure when it is beyond
/// the second, and stops when it is within the first.
const OVERHEAD: [f32; 2] = [0.27, 0.41];
/// How long a shaking lure must stay near one point before the dog treats it as held still.
const WOBBLE_SECONDS: f32 = 1.2;

/// What a body does about a lure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pursuit {
    /// The lure cannot be reached without walking. The caller plays a gait and steers toward it.
    Walk,
    /// The lure is too high to reach from here, and not far. The caller steps slowly toward it.
    StepUnder,
    /// The body is moving into the pose with this shape, or holding it, to bring its nose to the lure.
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

/// Returns the allowed pose that best reaches the lure, weighing the distance from nose to lure, the effort of holding
/// the pose and the cost of moving into it.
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
