//! A planned walk: a queue of waypoints, and the steering that follows them tick by tick.

use std::collections::VecDeque;

use glam::Vec2;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::Sample;
use crate::keyboard::LAST_DRIFT_METRES;
use crate::path::{Path, angle_between};
use crate::recording::{MAX_STRIDE_METRES, STANDING_METRES};

/// Minimum distance to the point that a walking agent steers toward, as a multiple of the distance that it covers in
/// one tick.
const MIN_LOOKAHEAD_STRIDES: f32 = 3.0;
/// Maximum number of waypoints that the steering looks ahead along a straight stretch.
const MAX_LOOKAHEAD: usize = 40;
/// A part of a walk that bends by less than this many radians counts as straight.
pub(crate) const MIN_BEND: f32 = 0.004;
/// Maximum distance between waypoints, so that a detour can leave and rejoin anywhere.
const MAX_GAP_METRES: f32 = 0.3;
/// Minimum change of heading in one tick, in radians, that counts as a standing person turning on the spot.
const MIN_TURN: f32 = 0.02;

/// The movement and pose for one tick of a walk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// The displacement in this tick. The avatar faces that way.
    pub offset: Vec2,
    /// A heading to turn to while standing.
    pub turn: Option<f32>,
    /// The angle by which the head is raised, in radians.
    pub pitch: f32,
    /// The angle by which the upper body is turned from the heading, in radians.
    pub yaw: f32,
    /// Whether a jump begins at this tick.
    pub jumps: bool,
}

/// A point to pass, with the person's speed and pose at the matching point of the recording.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Waypoint {
    pub position: Vec2,
    /// The speed in metres a tick. Zero means that the waypoint is one tick of standing.
    pub stride: f32,
    /// The turn, head and body angles, and any jump at this waypoint. The step's `offset` is not used.
    pub pose: Step,
    /// A direction in which a movement key leads at this waypoint, from which a keyboard's eight directions are
    /// measured. It is zero if that is not known.
    pub key_direction: Vec2,
}

impl Waypoint {
    pub fn is_pause(&self) -> bool {
        self.stride == 0.0
    }

    /// Makes a waypoint for each sample after the first.
    pub fn from_samples(samples: &[Sample]) -> impl Iterator<Item = Self> {
        samples.windows(2).map(|pair| {
            let Sample { position, heading, pitch, yaw, jumps } = pair[1];
            let distance = pair[0].position.distance(position);
            let is_moving = distance >= STANDING_METRES;
            let is_turning = !is_moving && (heading - pair[0].heading).abs() > MIN_TURN;
            Self {
                position,
                stride: if is_moving { distance.min(MAX_STRIDE_METRES) } else { 0.0 },
                pose: Step { offset: Vec2::ZERO, turn: is_turning.then_some(heading), pitch, yaw, jumps },
                key_direction: if is_moving { position - pair[0].position } else { Vec2::ZERO },
            }
        })
    }
}

/// A route for an agent to follow, with its pace, pauses and glances. Strides keep the person's own length, however the
/// route has been stretched.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Walk {
    pub(crate) waypoints: VecDeque<Waypoint>,
    /// The position of the last waypoint that was passed, or else the start.
    pub(crate) passed: Vec2,
    /// Whether the walk keeps to a keyboard's eight directions.
    pub(crate) is_keyed: bool,
}

impl Walk {
    /// Creates a walk from waypoints, adding more wherever they are too far apart.
    pub(crate) fn new(start: Vec2, waypoints: impl IntoIterator<Item = Waypoint>) -> Self {
        let mut walk = Self { passed: start, ..Self::default() };
        let mut last = start;
        for waypoint in waypoints {
            if waypoint.is_pause() {
                walk.waypoints.push_back(Waypoint { position: last, ..waypoint });
                continue;
            }
            let parts = (last.distance(waypoint.position) / MAX_GAP_METRES).ceil().max(1.0);
            let pose = Step { jumps: false, ..waypoint.pose };
            let between = (1..parts as usize).map(|part| last.lerp(waypoint.position, part as f32 / parts));
            walk.waypoints.extend(between.map(|position| Waypoint { position, pose, ..waypoint }).chain([waypoint]));
            last = waypoint.position;
        }
        walk
    }

    /// Returns the next tick's step for an avatar whose real position is `from`, or `None` when the walk is over.
    ///
    /// Like a person's, strides keep their length and a corner is turned in one tick. So the walk can end half a stride
    /// from its target.
    pub fn step(&mut self, from: Vec2) -> Option<Step> {
        let mut jumps = self.pass_while(|waypoint| from.distance(waypoint.position) < waypoint.stride / 2.0);
        let first = *self.waypoints.front()?;
        if first.is_pause() {
            return self
                .waypoints
                .pop_front()
                .map(|waypoint| Step { jumps: jumps || waypoint.pose.jumps, ..waypoint.pose });
        }
        let ahead = Vec::from_iter(
            self.waypoints.iter().take(MAX_LOOKAHEAD).take_while(|it| !it.is_pause()).map(|it| it.position),
        );
        let way = |index: usize| ahead[index] - index.checked_sub(1).map_or(self.passed, |before| ahead[before]);
        let is_straight = |index: &usize| angle_between(way(*index), way(0)) <= MIN_BEND;
        let mut straight = 1 + (1..ahead.len()).take_while(is_straight).count();
        // Aiming at a point that is very near would turn a small error into a twitch.
        let short_by = (MIN_LOOKAHEAD_STRIDES * first.stride - from.distance(ahead[straight - 1])).max(0.0);
        let direction = (ahead[straight - 1] + way(0).normalize_or_zero() * short_by - from).normalize_or_zero();
        // A keyboard user keeps holding the same key while the drift is small.
        let held = way(0)
            .try_normalize()
            .filter(|key| self.is_keyed && key.perp_dot(ahead[straight - 1] - from).abs() < 1.2 * LAST_DRIFT_METRES);
        let direction = held.unwrap_or(direction);
        jumps |= self.pass_while(|waypoint| {
            let is_passed =
                straight > 0 && (waypoint.position - from).dot(direction) < first.stride + waypoint.stride / 2.0;
            if is_passed {
                straight -= 1;
            }
            is_passed
        });
        Some(Step { offset: direction * first.stride, jumps, ..first.pose })
    }

    /// Removes waypoints from the front of the walk while `is_passed` accepts them, stopping at any pause. Returns
    /// whether any of them began a jump.
    fn pass_while(&mut self, mut is_passed: impl FnMut(&Waypoint) -> bool) -> bool {
        let mut jumps = false;
        while let Some(waypoint) = self.waypoints.pop_front_if(|waypoint| !waypoint.is_pause() && is_passed(waypoint)) {
            self.passed = waypoint.position;
            jumps = jumps || waypoint.pose.jumps;
        }
        jumps
    }

    /// Returns whether the walk has no steps left.
    pub fn is_over(&self) -> bool {
        self.waypoints.is_empty()
    }

    /// Shortens any pause at the start to at most `ticks`.
    #[doc(hidden)]
    pub fn set_off_within(&mut self, ticks: usize) {
        let standing = self.waypoints.iter().take_while(|waypoint| waypoint.is_pause()).count();
        self.waypoints.drain(..standing.saturating_sub(ticks));
    }

    /// Makes each pause up to a tenth longer or shorter.
    pub(crate) fn vary_pauses(&mut self, random: &mut impl Rng) {
        let waypoints = Vec::from(std::mem::take(&mut self.waypoints));
        for run in waypoints.chunk_by(|a, b| a.is_pause() == b.is_pause()) {
            let spare = if run[0].is_pause() { run.len() / 10 } else { 0 };
            let kept = &run[..run.len() - spare];
            let last = run[run.len() - 1];
            let held = Waypoint { pose: Step { jumps: false, ..last.pose }, ..last };
            self.waypoints
                .extend(kept.iter().copied().chain(std::iter::repeat_n(held, random.random_range(0..=2 * spare))));
        }
    }

    #[doc(hidden)]
    pub fn without_pauses(mut self) -> Self {
        self.waypoints.retain(|waypoint| !waypoint.is_pause());
        self
    }

    /// Adds a turn toward a point after the last stride, before any final pause.
    #[doc(hidden)]
    pub fn end_facing(&mut self, point: Vec2) {
        let Some(last) = self.waypoints.iter().rposition(|waypoint| !waypoint.is_pause()) else { return };
        let Waypoint { position, pose, key_direction, .. } = self.waypoints[last];
        let turn = Some((point - position).x.atan2((point - position).y));
        for waypoint in self.waypoints.iter_mut().skip(last) {
            waypoint.pose.turn = None;
        }
        self.waypoints.insert(
            last + 1,
            Waypoint { position, stride: 0.0, pose: Step { turn, jumps: false, ..pose }, key_direction },
        );
    }

    /// Estimates how many ticks the rest of the walk will take.
    #[doc(hidden)]
    pub fn ticks_left(&self) -> usize {
        let pairs = self.waypoints.iter().zip(self.waypoints.iter().skip(1));
        let ticks = |(a, b): (&Waypoint, &Waypoint)| {
            if b.is_pause() { 1.0 } else { a.position.distance(b.position) / b.stride }
        };
        pairs.map(ticks).sum::<f32>().ceil() as usize
    }

    /// Returns whether the rest of the walk is at most `metres` long.
    #[doc(hidden)]
    pub fn ends_within(&self, metres: f32) -> bool {
        let mut left = metres;
        self.waypoints.iter().zip(self.waypoints.iter().skip(1)).all(|(a, b)| {
            left -= a.position.distance(b.position);
            left >= 0.0
        })
    }

    /// Predicts the avatar's position at each of the next ticks. After the walk's end, the position stays the same.
    #[doc(hidden)]
    pub fn forecast(&self, mut from: Vec2, ticks: usize) -> Vec<Vec2> {
        // A walk that was shortened to fit can pass several waypoints in a tick.
        let mut ahead = Self { waypoints: self.waypoints.iter().take(4 * ticks).copied().collect(), ..*self };
        let mut positions = Vec::with_capacity(ticks);
        for _ in 0..ticks {
            from += ahead.step(from).unwrap_or_default().offset;
            positions.push(from);
        }
        positions
    }

    /// Returns the rest of the walk as a simplified path of at most `max_points` points, for drawing.
    pub fn outline(&self, from: Vec2, max_points: usize) -> Vec<Vec2> {
        Path::new([from].into_iter().chain(self.waypoints.iter().map(|waypoint| waypoint.position))).outline(max_points)
    }
}
