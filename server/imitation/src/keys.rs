//! Walking as somebody with four keys does: in eight directions, with a correction only once the drift shows.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_4};

use glam::{Mat2, Vec2};
use rand::{Rng, RngExt};

use crate::path::{Path, angle_between};
use crate::walk::Mark;
use crate::{Recording, Terrain, Walk};

/// Somebody used keys if most of their clear turns are within this of an eighth of a circle.
const TURN_ERROR: f32 = 0.02;
const CLEAR_TURN: f32 = 0.3;
/// The drift that is let pass at a corner, and at the end of a walk.
const DRIFT_METRES: f32 = 0.35;
pub(crate) const LAST_DRIFT_METRES: f32 = 0.1;
/// Through a gap, the second key is pressed at one of so many points along the first.
const SWITCHES: u16 = 24;
/// A stretch that is still blocked is halved so many times, and then walked as with a turn of the camera.
const MOST_HALVINGS: u32 = 3;
/// Nobody holds a key for just as long as last time: it is up to this much more or less, and a share of the press.
const SLIP_METRES: f32 = 0.6;
const SLIP_SHARE: f32 = 0.35;
const SLIP_TRIES: usize = 6;

pub(crate) fn are_keyed<'a>(paths: impl IntoIterator<Item = &'a Path>) -> bool {
    let turns = Vec::from_iter(paths.into_iter().flat_map(|path| path.turns(CLEAR_TURN)).map(|(_, angle)| angle));
    let eighths = turns.iter().filter(|angle| (*angle - (*angle / FRAC_PI_4).round() * FRAC_PI_4).abs() < TURN_ERROR);
    turns.len() > 1 && 2 * eighths.count() > turns.len()
}

impl Recording {
    /// Whether these were mostly walked with keys, as opposed to a stick or clicks on the ground.
    #[doc(hidden)]
    pub fn are_keyed(recordings: &[&Self]) -> bool {
        are_keyed(&Vec::from_iter(recordings.iter().map(|it| Path::new(it.points()))))
    }
}

impl Walk {
    /// Lays the walk, and any later detour, along the keys' eight directions. They are counted from the way that each
    /// stretch was recorded, or else from `facing`.
    #[doc(hidden)]
    pub fn with_keys(self, facing: Vec2, terrain: &impl Terrain) -> Self {
        let start = self.passed;
        let marks = Vec::from(self.marks);
        let stretches = stretches(start, &marks);
        let mut here = start;
        let mut facing = facing;
        let mut laid = Vec::new();
        for (index, &(from, marks)) in stretches.iter().enumerate() {
            let frame = marks.iter().find_map(|mark| mark.keyed_way.try_normalize()).unwrap_or(facing);
            let next = stretches.get(index + 1).map(|(_, marks)| end_of(marks));
            let corners = Presses { frame, terrain }.corners(here, facing, end_of(marks), next, MOST_HALVINGS);
            let way = Path::new([here].into_iter().chain(corners));
            if let [.., before, last] = way.points[..] {
                here = last;
                facing = (last - before).normalize_or(facing);
            }
            let marks = Self::laid_along(marks, from, &way).marks;
            laid.extend(marks.into_iter().map(|mark| Mark { keyed_way: frame, ..mark }));
        }
        Self { marks: laid.into(), passed: start, is_keyed: true }
    }

    /// Lets go of each key a little early or late, so that corners and stops differ from one walk to the next.
    /// Directions and the end are kept, and so is all of it where nothing else is clear.
    #[doc(hidden)]
    pub fn with_presses_varied(self, terrain: &impl Terrain, random: &mut impl Rng) -> Self {
        let start = self.passed;
        let marks = Vec::from(self.marks.clone());
        let presses = Vec::from_iter(stretches(start, &marks).into_iter().flat_map(|(mut from, marks)| {
            let runs = marks.chunk_by(|a, b| !a.is_pause() || b.is_pause());
            runs.map(move |run| (std::mem::replace(&mut from, end_of(run)), run))
        }));
        let ways = Vec::from_iter(presses.iter().map(|(from, marks)| end_of(marks) - *from));
        let is_clear = |corners: &Vec<Vec2>| corners.windows(2).all(|it| terrain.is_clear(it[0], it[1]));
        let Some(corners) = (0..SLIP_TRIES).filter_map(|_| slipped(start, &ways, random)).find(is_clear) else {
            return self;
        };
        let laid = presses.iter().zip(corners.windows(2));
        let laid = laid.flat_map(|((from, marks), way)| Self::laid_along(marks, *from, &Path::new(way.to_vec())).marks);
        Self { marks: laid.collect(), ..self }
    }
}

/// The corners of these ways, with their lengths changed so that the changes cancel out. None if one would be lost.
fn slipped(start: Vec2, ways: &[Vec2], random: &mut impl Rng) -> Option<Vec<Vec2>> {
    let most = |way: &Vec2| (*way * SLIP_SHARE).clamp_length_max(SLIP_METRES);
    let slips = Vec::from_iter(ways.iter().map(|way| (most(way), random.random_range(-1.0..1.0_f32))));
    // The least correction that brings the end back. The small diagonal is for a walk along one line.
    let miss = slips.iter().map(|(most, share)| *most * *share).sum::<Vec2>();
    let spread = slips.iter().map(|(most, _)| Mat2::from_cols(*most * most.x, *most * most.y)).sum::<Mat2>();
    let correction = (spread + Mat2::IDENTITY * 1e-4).inverse() * miss;
    let mut corners = vec![start];
    for (way, (most, share)) in ways.iter().zip(slips) {
        let share = Some(share - most.dot(correction)).filter(|share| share.abs() < 1.5)?;
        corners.push(corners[corners.len() - 1] + *way + most * share);
    }
    Some(corners)
}

fn end_of(marks: &[Mark]) -> Vec2 {
    marks[marks.len() - 1].position
}

/// Each straight run of marks, with the point that it leads on from.
fn stretches(start: Vec2, marks: &[Mark]) -> Vec<(Vec2, &[Mark])> {
    let path = Path::new([start].into_iter().chain(marks.iter().map(|mark| mark.position)));
    let corners = path.turns(TURN_ERROR).into_iter().map(|(index, _)| index);
    let cuts = Vec::from_iter([0].into_iter().chain(corners).chain([marks.len()]));
    cuts.windows(2).filter(|cut| cut[0] < cut[1]).map(|cut| (path.points[cut[0]], &marks[cut[0]..cut[1]])).collect()
}

struct Presses<'a, T> {
    /// One of the eight directions.
    frame: Vec2,
    terrain: &'a T,
}

impl<T: Terrain> Presses<'_, T> {
    /// The points to go between, of which the last is at or near `to`. `next` is the corner after that.
    fn corners(&self, from: Vec2, facing: Vec2, to: Vec2, next: Option<Vec2>, halvings: u32) -> Vec<Vec2> {
        let (way, is_clear) = (to - from, |a, b| self.terrain.is_clear(a, b));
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
