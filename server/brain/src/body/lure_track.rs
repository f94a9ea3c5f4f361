//! What an unsteady hand means: where the lure is, and whether it is resting or leading the body away.

use glam::{Vec3, Vec3Swizzles};

const SMOOTHING_SECONDS: f32 = 0.1;
/// Speed is measured between the two halves of this many steps, which averages a tremor out.
const TRAIL: usize = 8;
/// A lure slower than this is at rest, in metres a second.
const RESTING_SPEED: f32 = 0.14;
/// A lure that strays this far over the ground from its mean place has left its spot, in metres.
const SPOT_RADIUS: f32 = 0.1;
/// The same in any direction, for a hand that wobbles widely.
const HOVER_RADIUS: f32 = 0.2;
/// A rest this long is more than the turn of a wobble.
const SETTLED_SECONDS: f32 = 0.3;
/// No hand is faster, in metres a second, or farther, in metres.
const MOST: f32 = 100.0;

#[derive(Clone, Debug, Default)]
pub(super) struct LureTrack {
    /// Smoothed, in the body's frame.
    pub place: Vec3,
    /// How long it has been at rest.
    pub resting_seconds: f32,
    /// How long it has wobbled about one place without settling.
    pub hovering_seconds: f32,
    /// How long since it appeared or was last drawn on.
    pub waiting_seconds: f32,
    /// Whether it last left a spot onward, aside or out of reach, and not back toward the body.
    pub is_leading: bool,
    /// Where it has lately been in the world, measured from where it is now. The newest is last.
    trail: [Vec3; TRAIL],
    /// The mean of where it has been on this spot, measured likewise, and how long that has been.
    spot: Vec3,
    spot_seconds: f32,
    /// Where it began to hover, measured likewise.
    hover: Vec3,
}

impl LureTrack {
    pub fn new(place: Vec3) -> Self {
        Self { place: bounded(place), ..Self::default() }
    }

    /// `seconds` must be positive.
    pub fn update(&mut self, place: Vec3, velocity: Vec3, is_in_reach: bool, seconds: f32) {
        self.place = self.place.lerp(bounded(place), 1.0 - (-seconds / SMOOTHING_SECONDS).exp());
        let moved = bounded(velocity) * seconds;
        self.trail = std::array::from_fn(|step| self.trail.get(step + 1).map_or(Vec3::ZERO, |&was| was - moved));
        self.spot -= moved;
        self.hover -= moved;

        self.watch_rest(seconds);
        self.watch_spot(is_in_reach, seconds);
    }

    /// How much one step differs from the next, in metres. It is the median, so a jump to a waypoint does not count.
    fn tremor(&self) -> f32 {
        let mut jerks: [f32; TRAIL - 2] = std::array::from_fn(|step| {
            (self.trail[step] - 2.0 * self.trail[step + 1] + self.trail[step + 2]).abs().max_element()
        });
        jerks.sort_unstable_by(f32::total_cmp);
        jerks[jerks.len() / 2]
    }

    fn watch_rest(&mut self, seconds: f32) {
        let (older, newer) = self.trail.split_at(TRAIL / 2);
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

    fn watch_spot(&mut self, is_in_reach: bool, seconds: f32) {
        self.waiting_seconds += seconds;
        self.spot_seconds += seconds;
        // One wild step is not enough, so the lure is taken to be midway along its last.
        let lately = self.trail[TRAIL - 2] / 2.0;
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
    if vector.is_nan() { Vec3::ZERO } else { vector.clamp(Vec3::splat(-MOST), Vec3::splat(MOST)) }
}
