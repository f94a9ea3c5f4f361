//! Filters a hand-held lure's jittery position, and tells whether it is resting or leading the body away.

use glam::{Vec3, Vec3Swizzles};

const SMOOTHING_SECONDS: f32 = 0.1;
/// The number of past positions kept. Speed is measured between the two halves of them, which averages out tremor.
const TRAIL_LENGTH: usize = 8;
/// The speed below which a lure is at rest, in metres a second.
const RESTING_SPEED: f32 = 0.14;
/// How far a lure must move horizontally from the mean position where it has been lingering, in metres, to count as
/// having moved on.
const SPOT_RADIUS: f32 = 0.1;
/// How far a wobbling lure may move in any direction and still be hovering about one place, in metres.
const HOVER_RADIUS: f32 = 0.2;
/// How long a lure must rest to have settled, and not merely paused at the turn of a wobble.
const SETTLED_SECONDS: f32 = 0.3;
/// The bound on each component of a lure's position (metres) and velocity (metres a second), against absurd input.
const MAX_COMPONENT: f32 = 100.0;

/// The recent motion of a lure.
#[derive(Clone, Debug, Default)]
pub(super) struct LureTrack {
    /// The lure's smoothed position, in the body's frame.
    pub place: Vec3,
    /// How long the lure has been at rest.
    pub resting_seconds: f32,
    /// How long the lure has wobbled about one place without settling.
    pub hovering_seconds: f32,
    /// The time since the lure appeared, or last moved on in a way that leads the body to walk after it.
    pub waiting_seconds: f32,
    /// Whether the lure's latest move was one that leads the body on: forward, sideways or out of reach, and not back
    /// toward the body.
    pub is_leading: bool,
    /// The lure's recent positions in the world, relative to its present one. The newest is last.
    trail: [Vec3; TRAIL_LENGTH],
    /// The lure's mean position since it last moved on to a new place, as an offset from where it is now.
    spot: Vec3,
    /// How long the lure has stayed within `SPOT_RADIUS` of its mean position, measured horizontally.
    spot_seconds: f32,
    /// The point about which the lure is wobbling, which is where the wobble began, as an offset from where the lure is
    /// now.
    hover: Vec3,
}

impl LureTrack {
    pub fn new(place: Vec3) -> Self {
        Self { place: bounded(place), ..Self::default() }
    }

    /// Takes in the lure's position and velocity after a time step. `seconds` must be positive.
    pub fn update(&mut self, place: Vec3, velocity: Vec3, is_in_reach: bool, seconds: f32) {
        self.place = self.place.lerp(bounded(place), 1.0 - (-seconds / SMOOTHING_SECONDS).exp());
        let moved = bounded(velocity) * seconds;
        self.trail = std::array::from_fn(|step| self.trail.get(step + 1).map_or(Vec3::ZERO, |&was| was - moved));
        self.spot -= moved;
        self.hover -= moved;

        self.update_rest(seconds);
        self.update_spot(is_in_reach, seconds);
    }

    /// The tremor of the hand that holds the lure: the median difference between the lure's movement in one time step
    /// and in the next, in metres. A median ignores a jump to a waypoint.
    fn tremor(&self) -> f32 {
        let mut jerks: [f32; TRAIL_LENGTH - 2] = std::array::from_fn(|step| {
            (self.trail[step] - 2.0 * self.trail[step + 1] + self.trail[step + 2]).abs().max_element()
        });
        jerks.sort_unstable_by(f32::total_cmp);
        jerks[jerks.len() / 2]
    }

    fn update_rest(&mut self, seconds: f32) {
        let (older, newer) = self.trail.split_at(TRAIL_LENGTH / 2);
        let steps = newer.len() as f32;
        let drift = (newer.iter().sum::<Vec3>() - older.iter().sum::<Vec3>()) / steps;
        let is_resting = drift.abs().max_element() < (RESTING_SPEED * steps * seconds).max(self.tremor() / 2.0);
        self.resting_seconds = if is_resting { self.resting_seconds + seconds } else { 0.0 };
        self.hovering_seconds += seconds;
        if self.hover.length() > HOVER_RADIUS || self.resting_seconds > SETTLED_SECONDS {
            self.hover = Vec3::ZERO;
            self.hovering_seconds = 0.0;
        }
    }

    fn update_spot(&mut self, is_in_reach: bool, seconds: f32) {
        self.waiting_seconds += seconds;
        self.spot_seconds += seconds;
        // Use the midpoint of the last step, so that one wild step does not count as leaving the spot.
        let lately = self.trail[TRAIL_LENGTH - 2] / 2.0;
        self.spot = self.spot.lerp(lately, seconds / self.spot_seconds);
        let strayed = (lately - self.spot).xz();
        if strayed.length() > SPOT_RADIUS {
            self.is_leading = !is_in_reach || strayed.y > -0.3 * strayed.length();
            if self.is_leading {
                self.waiting_seconds = 0.0;
            }
            self.spot = Vec3::ZERO;
            self.spot_seconds = 0.0;
        }
    }
}

fn bounded(vector: Vec3) -> Vec3 {
    if vector.is_nan() { Vec3::ZERO } else { vector.clamp(Vec3::splat(-MAX_COMPONENT), Vec3::splat(MAX_COMPONENT)) }
}
