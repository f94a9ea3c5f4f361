//! Imitating a keyboard user, who walks in only eight directions and corrects course only when the drift is visible.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_4};

use glam::{Mat2, Vec2};
use rand::{Rng, RngExt};

use crate::path::{Path, angle_between};
use crate::walk::Waypoint;
use crate::{Recording, Terrain, Walk};

/// How near a turn must be to a multiple of 45° to count as made with a keyboard, in radians.
const TURN_ERROR: f32 = 0.02;
/// Minimum angle, in radians, of a turn that counts as evidence of whether a path was walked with a keyboard.
const CLEAR_TURN: f32 = 0.3;
/// How far an imitated keyboard user may miss a corner of the route by holding one key, before a second key is needed.
const DRIFT_METRES: f32 = 0.35;
/// How far an imitated keyboard user may miss the end of a walk by holding one key, before a second key is needed.
pub(crate) const LAST_DRIFT_METRES: f32 = 0.1;
/// To get through a gap, an imitated keyboard user holds one key, sidesteps with another, and returns to the first. The
/// first key's distance is divided into this many parts, and the sidestep is tried between each two.
const SWITCHES: u16 = 24;
/// How many times a straight part of a route is halved in search of key presses that clear the obstacles. After that it
/// is walked directly, as if the person had turned the camera.
const MAX_HALVINGS: u32 = 3;
/// Maximum random change in the distance that one key press covers.
const JITTER_METRES: f32 = 0.6;
/// Maximum random change in the distance that one key press covers, as a fraction of that distance.
const JITTER_SHARE: f32 = 0.35;
const JITTER_TRIES: usize = 6;

/// Returns whether paths were walked with a keyboard, judged by whether most of their turns are multiples of 45°.
pub(crate) fn are_keyed<'a>(paths: impl IntoIterator<Item = &'a Path>) -> bool {
    let turns = Vec::from_iter(paths.into_iter().flat_map(|path| path.turns(CLEAR_TURN)).map(|(_, angle)| angle));
    let eighths = turns.iter().filter(|angle| (*angle - (*angle / FRAC_PI_4).round() * FRAC_PI_4).abs() < TURN_ERROR);
    turns.len() > 1 && 2 * eighths.count() > turns.len()
}

impl Recording {
    /// Returns whether recordings were mostly walked with a keyboard, as opposed to a stick or clicks on the ground.
    #[doc(hidden)]
    pub fn are_keyed(recordings: &[&Self]) -> bool {
        are_keyed(&Vec::from_iter(recordings.iter().map(|it| Path::new(it.points()))))
    }
}

impl Walk {
    /// Snaps the walk, and any later detour, to a keyboard's eight directions. These are measured from the direction in
    /// which each stretch was recorded, or else from `facing`.
    #[doc(hidden)]
    pub fn with_keys(self, facing: Vec2, terrain: &impl Terrain) -> Self {
        let start = self.passed;
        let waypoints = Vec::from(self.waypoints);
        let stretches = stretches(start, &waypoints);
        let mut here = start;
        let mut facing = facing;
        let mut laid = Vec::new();
        for (index, &(from, waypoints)) in stretches.iter().enumerate() {
            let frame = waypoints.iter().find_map(|waypoint| waypoint.key_direction.try_normalize()).unwrap_or(facing);
            let next = stretches.get(index + 1).map(|(_, waypoints)| end_of(waypoints));
            let corners = KeyPlanner { frame, terrain }.corners(here, facing, end_of(waypoints), next, MAX_HALVINGS);
            let way = Path::new([here].into_iter().chain(corners));
            if let [.., before, last] = way.points[..] {
                here = last;
                facing = (last - before).normalize_or(facing);
            }
            let waypoints = Self::along_path(waypoints, from, &way).waypoints;
            laid.extend(waypoints.into_iter().map(|waypoint| Waypoint { key_direction: frame, ..waypoint }));
        }
        Self { waypoints: laid.into(), passed: start, is_keyed: true }
    }

    /// Varies a keyboard-style walk as if each key were released a little early or late, so that corners and stops
    /// differ from one walk to the next. The directions and the end stay the same. The walk is unchanged if no
    /// variation is clear of obstacles.
    #[doc(hidden)]
    pub fn with_presses_varied(self, terrain: &impl Terrain, random: &mut impl Rng) -> Self {
        let start = self.passed;
        let waypoints = Vec::from(self.waypoints.clone());
        let mut presses = Vec::new();
        for (mut from, stretch) in stretches(start, &waypoints) {
            for press in stretch.chunk_by(|a, b| !a.is_pause() || b.is_pause()) {
                presses.push((from, press));
                from = end_of(press);
            }
        }
        let ways = Vec::from_iter(presses.iter().map(|(from, waypoints)| end_of(waypoints) - *from));
        let is_clear = |corners: &Vec<Vec2>| corners.windows(2).all(|it| terrain.is_clear(it[0], it[1]));
        let Some(corners) = (0..JITTER_TRIES).filter_map(|_| jittered_corners(start, &ways, random)).find(is_clear)
        else {
            return self;
        };
        let laid = presses.iter().zip(corners.windows(2));
        let laid = laid.flat_map(|((from, waypoints), way)| {
            Self::along_path(waypoints, *from, &Path::new(way.to_vec())).waypoints
        });
        Self { waypoints: laid.collect(), ..self }
    }
}

/// Randomly changes the lengths of consecutive moves so that the changes cancel out, and returns the resulting corners.
/// Returns `None` if a move would have to change too much.
fn jittered_corners(start: Vec2, ways: &[Vec2], random: &mut impl Rng) -> Option<Vec<Vec2>> {
    let max_change = |way: &Vec2| (*way * JITTER_SHARE).clamp_length_max(JITTER_METRES);
    let changes = Vec::from_iter(ways.iter().map(|way| (max_change(way), random.random_range(-1.0..1.0_f32))));
    // The least correction that brings the end back. The small diagonal is for a walk along one line.
    let miss = changes.iter().map(|(max_change, share)| *max_change * *share).sum::<Vec2>();
    let spread = changes
        .iter()
        .map(|(max_change, _)| Mat2::from_cols(*max_change * max_change.x, *max_change * max_change.y))
        .sum::<Mat2>();
    let correction = (spread + Mat2::IDENTITY * 1e-4).inverse() * miss;
    let mut corners = vec![start];
    for (way, (max_change, share)) in ways.iter().zip(changes) {
        let share = share - max_change.dot(correction);
        let is_within_limit = share.abs() < 1.5;
        if !is_within_limit {
            return None;
        }
        corners.push(corners[corners.len() - 1] + *way + max_change * share);
    }
    Some(corners)
}

fn end_of(waypoints: &[Waypoint]) -> Vec2 {
    waypoints[waypoints.len() - 1].position
}

/// Splits waypoints into straight stretches, each with the point at which it starts.
fn stretches(start: Vec2, waypoints: &[Waypoint]) -> Vec<(Vec2, &[Waypoint])> {
    let path = Path::new([start].into_iter().chain(waypoints.iter().map(|waypoint| waypoint.position)));
    let corners = path.turns(TURN_ERROR).into_iter().map(|(index, _)| index);
    let cuts = Vec::from_iter([0].into_iter().chain(corners).chain([waypoints.len()]));
    cuts.windows(2).filter(|cut| cut[0] < cut[1]).map(|cut| (path.points[cut[0]], &waypoints[cut[0]..cut[1]])).collect()
}

/// Finds the key presses that lead from one point to another without meeting an obstacle.
struct KeyPlanner<'a, T> {
    /// Any one of the eight directions in which the movement keys lead. The other seven are at multiples of 45° from
    /// it.
    frame: Vec2,
    terrain: &'a T,
}

impl<T: Terrain> KeyPlanner<'_, T> {
    /// Returns the corners of a path in the keyboard's eight directions from `from` to `to`, or to near it. It tries
    /// one key, then two keys in turn, then a sidestep, and then each half separately. `next` is the route's corner
    /// after `to`.
    fn corners(&self, from: Vec2, facing: Vec2, to: Vec2, next: Option<Vec2>, halvings: u32) -> Vec<Vec2> {
        let way = to - from;
        let is_clear = |a, b| self.terrain.is_clear(a, b);
        let eighths = (self.frame.perp_dot(way).atan2(self.frame.dot(way)) / FRAC_PI_4).floor();
        let [right, left] = [eighths, eighths + 1.0].map(|it| Vec2::from_angle(it * FRAC_PI_4).rotate(self.frame));
        let drift = if next.is_some() { DRIFT_METRES } else { LAST_DRIFT_METRES };
        let mut keys = [(right, way.perp_dot(left)), (left, right.perp_dot(way))];
        keys.sort_by(|a, b| angle_between(a.0, facing).total_cmp(&angle_between(b.0, facing)));

        let held = keys.iter().map(|(key, _)| from + *key * way.dot(*key)).find(|end| {
            end.distance(to) < drift && is_clear(from, *end) && next.is_none_or(|next| is_clear(*end, next))
        });
        let presses = keys.map(|(key, share)| key * (share / FRAC_1_SQRT_2));
        let turned =
            || presses.map(|press| from + press).into_iter().find(|it| is_clear(from, *it) && is_clear(*it, to));
        let sidestepped = || {
            let shares = (1..SWITCHES).map(|switch| f32::from(switch) / f32::from(SWITCHES));
            let firsts = shares.flat_map(|share| presses.map(|press| (from + press * share, way - press)));
            let clear = firsts
                .map(|(first, side)| [first, first + side])
                .filter(|[first, second]| is_clear(*first, *second) && is_clear(from, *first) && is_clear(*second, to));
            // The middle one leaves the most room on both sides.
            let clear = Vec::from_iter(clear);
            clear.get(clear.len() / 2).copied()
        };
        if let Some(end) = held {
            vec![end]
        } else if let Some(corner) = turned() {
            vec![corner, to]
        } else if let Some([first, second]) = sidestepped() {
            vec![first, second, to]
        } else if halvings > 0 && way.length() > 2.0 * DRIFT_METRES {
            let mut corners = self.corners(from, facing, from.midpoint(to), Some(to), halvings - 1);
            corners.extend(self.corners(corners[corners.len() - 1], facing, to, next, halvings - 1));
            corners
        } else {
            vec![to]
        }
    }
}
