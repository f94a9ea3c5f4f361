//! Paths: the models of lured tricks, and how they are compared and averaged.

use std::f32::consts::{FRAC_PI_3, PI};

use glam::{FloatExt, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Shape;
use crate::curve;

pub(super) const TRACK_POINTS: usize = 32;
pub(super) const MAX_HOLDS: usize = 6;
pub(super) const LONGEST_HOLD: f32 = 8.0;
/// The slowest and the fastest pace of a path, in metres a second.
pub(super) const PACES: (f32, f32) = (0.5, 1.3);
/// The distance within which two poses' shapes count as the same, in metres.
pub(super) const SAME_SHAPE: f32 = 0.09;
/// How many points one track may run ahead of another when they are aligned.
const SLACK_POINTS: usize = 3;
/// The distance within which two lured walks match, as two terms that are added: a fixed part in metres, and a share of
/// the walk's length.
const MATCH_THRESHOLD: [f32; 2] = [0.04, 0.0185];
/// The difference in direction within which two tracks match, in radians. Laid over each other, an S and an arc are
/// never far apart, but they often point different ways.
const DIRECTION_THRESHOLD: f32 = 0.165;
/// How many points apart the two ends of each chord are, when the direction of a walked track is measured along it.
const DIRECTION_POINTS: usize = 4;
/// The greatest ratio of sizes between two tracks that costs nothing when they are compared.
const SIZE_ALLOWANCE: f32 = 1.3;
/// The greatest ratio of a track's length to its chord at which it counts as straight.
const STRAIGHT: f32 = 1.15;
/// The distance added between two lured walks whose poses do not match, in multiples of the match threshold, for each
/// second that either walk holds a pose.
const UNSHARED_HOLD: f32 = 0.4;
/// The cap on the count of examples in the running mean that makes a lured path. Each new example weighs at least one
/// in this many, so that a path can still be reshaped.
const MAX_WEIGHT: u32 = 6;
/// The bound on distances in a valid path, in metres.
const FARTHEST: f32 = 100.0;

/// The motion of a lured trick: a track to walk or a turn on the spot, and the poses to hold on the way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Path {
    /// The line to walk, as evenly spaced x and z points for a body that starts at the origin facing +Z. Empty for a
    /// trick done on the spot.
    pub track: Vec<Vec2>,
    /// The walking speed, in metres a second.
    pub pace: f32,
    /// How far the body turns left on the spot, in radians, if there is no track.
    pub turn: f32,
    /// The poses on the way, in order.
    pub holds: Vec<Hold>,
    /// The number of rewarded examples that the path is the mean of.
    #[doc(hidden)]
    pub examples: u32,
}

/// A pose that is held at some point along a [`Path`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Hold {
    /// The share of the track, or of the turn, that comes before the pose.
    pub along: f32,
    /// The pose to take.
    pub shape: Shape,
    /// How long to stay in the pose.
    pub seconds: f32,
}

pub(crate) fn shape_gap(a: Shape, b: Shape) -> f32 {
    Vec3::from(a).distance(b.into())
}

pub(super) fn is_straight(track: &[Vec3]) -> bool {
    track.first().zip(track.last()).is_none_or(|(from, to)| curve::length(track) <= STRAIGHT * from.distance(*to))
}

impl Path {
    /// The distance of another path from this one, as a multiple of the match threshold, so that up to 1 is a match.
    pub(crate) fn relative_distance(&self, other: &Self) -> f32 {
        let holds = self.hold_relative_distance(other);
        match (self.track.is_empty(), other.track.is_empty()) {
            (true, true) => holds.max((self.turn - other.turn).abs() / PI),
            (false, false) => {
                let unshared: f32 = self.holds.iter().chain(&other.holds).map(|hold| hold.seconds).sum();
                self.track_relative_distance(other) + if holds <= 1.0 { 0.0 } else { UNSHARED_HOLD * unshared }
            }
            _ => f32::INFINITY,
        }
    }

    /// Moves this path toward a matching example, as a running mean.
    pub(crate) fn refine(&mut self, example: &Self) {
        self.examples = self.examples.saturating_add(1);
        let share = 1.0 / self.examples.min(MAX_WEIGHT) as f32;
        self.pace = self.pace.lerp(example.pace, share);
        self.turn = self.turn.lerp(example.turn, share);
        if self.hold_relative_distance(example) <= 1.0 {
            for (hold, seen) in self.holds.iter_mut().zip(&example.holds) {
                hold.along = hold.along.lerp(seen.along, share);
                hold.shape = Vec3::from(hold.shape).lerp(seen.shape.into(), share).into();
                hold.seconds = hold.seconds.lerp(seen.seconds, share);
            }
        } else if example.holds.len() < self.holds.len() && self.examples <= 3 {
            // A pose that was rewarded only once was an accident.
            self.holds.clone_from(&example.holds);
        }

        // Shape and direction are averaged apart, or examples that set off differently would flatten it.
        let mine = self.centred();
        let theirs = example.centred();
        let turn = best_turn(&theirs, &mine);
        let blended = mine.iter().zip(turned(&theirs, turn)).map(|(mine, theirs)| mine.lerp(theirs, share));
        let blended = turned(&blended.collect::<Vec<_>>(), -turn * share);
        self.track = blended.iter().map(|point| (*point - blended[0]).truncate()).collect();
    }

    /// Whether every size and number in the path is within the range that learning could have produced.
    pub(crate) fn is_valid(&self) -> bool {
        let is_held = |hold: &Hold| {
            (0.0..=1.0).contains(&hold.along)
                && (0.0..=LONGEST_HOLD + 0.01).contains(&hold.seconds)
                && hold.shape.iter().all(|height| height.abs() <= FARTHEST)
        };
        [0, TRACK_POINTS].contains(&self.track.len())
            && self.track.iter().all(|point| point.length() <= FARTHEST)
            && (PACES.0 - 0.01..=PACES.1 + 0.01).contains(&self.pace)
            && self.turn.abs() <= 2.0 * FARTHEST
            && self.holds.len() <= MAX_HOLDS
            && self.holds.iter().all(is_held)
    }

    fn hold_relative_distance(&self, other: &Self) -> f32 {
        let gaps = self.holds.iter().zip(&other.holds).map(|(a, b)| shape_gap(a.shape, b.shape) / SAME_SHAPE);
        if self.holds.len() == other.holds.len() { gaps.fold(0.0, f32::max) } else { f32::INFINITY }
    }

    fn track_relative_distance(&self, other: &Self) -> f32 {
        let mine = self.centred();
        let theirs = other.centred();
        let turn = best_turn(&theirs, &mine);
        // A straight walk has nothing but its direction to tell it by.
        if is_straight(&mine) && is_straight(&theirs) && turn.abs() > FRAC_PI_3 {
            return f32::INFINITY;
        }
        let size = |points: &[Vec3]| points.iter().map(|point| point.length()).sum::<f32>().max(f32::EPSILON);
        let scale = (size(&mine) / size(&theirs)).clamp(SIZE_ALLOWANCE.recip(), SIZE_ALLOWANCE);
        let theirs: Vec<Vec3> = turned(&theirs, turn).into_iter().map(|point| point * scale).collect();
        let apart =
            curve::gap(&mine, &theirs, SLACK_POINTS) / (MATCH_THRESHOLD[0] + MATCH_THRESHOLD[1] * curve::length(&mine));
        (apart + curve::gap(&directions(&mine), &directions(&theirs), SLACK_POINTS - 1) / DIRECTION_THRESHOLD) / 2.0
    }

    fn centred(&self) -> Vec<Vec3> {
        let points: Vec<Vec3> = self.track.iter().map(|point| point.extend(0.0)).collect();
        let centre = curve::centre(&points);
        points.into_iter().map(|point| point - centre).collect()
    }
}

/// The rotation that lays one centred track most nearly over another.
fn best_turn(from: &[Vec3], to: &[Vec3]) -> f32 {
    from.iter().zip(to).map(|(from, to)| Vec2::new(from.dot(*to), from.cross(*to).z)).sum::<Vec2>().to_angle()
}

fn directions(points: &[Vec3]) -> Vec<Vec3> {
    points.windows(DIRECTION_POINTS + 1).map(|span| (span[DIRECTION_POINTS] - span[0]).normalize_or_zero()).collect()
}

fn turned(points: &[Vec3], angle: f32) -> Vec<Vec3> {
    points.iter().map(|point| point.rotate_z(angle)).collect()
}
