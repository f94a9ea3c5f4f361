//! The motor memory: records where the body goes while it follows a lure, and extracts a path from that.

use std::collections::VecDeque;
use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::path::{LONGEST_HOLD, MAX_HOLDS, PACES, SAME_SHAPE, TRACK_POINTS, is_straight};
use super::{Hold, Moment, Path, Shape, shape_gap};
use crate::curve;

const MAX_MOMENTS: usize = 800;
/// How long a lured body must stand still for its next movement to count as a new path.
const PAUSE_SECONDS: f64 = 2.5;
/// How long a lured body must stand still, after first walking straight up to the lure, for its next movement to count
/// as a new path. It is shorter than the usual `PAUSE_SECONDS`.
const ARRIVAL_SECONDS: f64 = 1.2;
/// The speed below which the body is standing, in metres a second.
const STILL_SPEED: f32 = 0.05;
/// The radius within which a walk counts as staying on the spot, in metres.
const SPOT_RADIUS: f32 = 0.4;
/// The smallest turn on the spot that counts as a trick, in radians.
const MIN_TURN: f32 = 0.75 * TAU;
/// The fewest seconds for which a pose must be held to be part of a path, and not only passed through.
const MIN_HOLD: f32 = 0.5;
/// The fewest seconds for which the last pose of a lured path must be held to be part of the path. It is less than for
/// other poses, since the trainer's click cuts the pose short.
const MIN_LAST_HOLD: f32 = 0.2;
/// The fewest seconds for which a pose at the end of a lured walk must be held to be part of the path. A lure that
/// stops there can draw the body into a pose before the trainer has had time to click.
const MIN_HOLD_AFTER_WALK: f32 = 1.3;
/// The shortest time for which a pose is held when a path is played back.
const SHOWN_SECONDS: f32 = 1.0;
/// How far a pose's chest, hip or paw height may lie outside the range from standing to the next pose, in metres, for
/// it still to count as only a step on the way to that pose.
const STEP_SLACK: f32 = 0.075;

/// A path that the body has just taken behind a lure.
#[derive(Clone)]
pub(crate) struct TakenPath {
    pub path: Path,
    /// The pose in which the path ended, however the body got there.
    pub ending: Option<Shape>,
}

type Timed = (f64, Moment);

#[derive(Default)]
pub(crate) struct MotorMemory(VecDeque<Timed>);

impl MotorMemory {
    pub fn clear(&mut self) {
        self.0 = VecDeque::new();
    }

    pub fn record(&mut self, now: f64, moment: Moment) {
        if moment.sets_off {
            self.0.clear();
        } else if self.0.len() == MAX_MOMENTS {
            self.0.pop_front();
        }
        if moment.place.is_finite() && moment.heading.is_finite() {
            self.0.push_back((now, moment));
        }
    }

    /// Extracts the latest path up to the time `end`. None if the body neither walked, turned nor posed.
    pub fn taken_by(&self, end: f64) -> Option<TakenPath> {
        let moments: Vec<Timed> = self.0.iter().copied().take_while(|(time, _)| *time <= end).collect();
        let moments = &moments[latest_start(&moments)..];
        let (_, start) = *moments.first()?;
        let ground = ground(moments, start);
        let centre = curve::centre(&curve::resampled(&ground, TRACK_POINTS));
        let mut walks = ground.iter().any(|point| point.distance(centre) > SPOT_RADIUS);

        let mut holds = holds(moments, &ground);
        let ending = holds.last().filter(|hold| !walks || hold.along > 0.9).map(|hold| hold.shape);
        // Going straight to where the lure is held is no part of the pose that it brings.
        walks &= !(is_straight(&ground) && !holds.is_empty() && holds.iter().all(|hold| hold.along > 0.8));
        holds.pop_if(|last| walks && last.seconds < MIN_HOLD_AFTER_WALK && last.along > 0.9);
        for hold in &mut holds {
            hold.seconds = hold.seconds.clamp(SHOWN_SECONDS, LONGEST_HOLD);
            hold.along = if walks { hold.along } else { 1.0 };
        }

        let turn: f32 = moments.windows(2).map(|pair| wrapped(pair[1].1.heading - pair[0].1.heading)).sum();
        let turn = if !walks && turn.abs() >= MIN_TURN { turn } else { 0.0 };
        let walking: f64 = moments.windows(2).filter(|pair| !is_still(pair)).map(|pair| pair[1].0 - pair[0].0).sum();
        let pace = (curve::length(&ground) / (walking as f32).max(f32::EPSILON)).clamp(PACES.0, PACES.1);
        let track = if walks { curve::resampled(&ground, TRACK_POINTS) } else { Vec::new() };
        let track = track.into_iter().map(Vec3::truncate).collect();
        let is_something = walks || turn != 0.0 || !holds.is_empty();
        let path = Path { track, pace, turn, holds, examples: 1 };
        (is_something && path.is_valid()).then_some(TakenPath { path, ending })
    }
}

fn wrapped(angle: f32) -> f32 {
    (angle + PI).rem_euclid(TAU) - PI
}

fn is_still(pair: &[Timed]) -> bool {
    pair[0].1.place.distance(pair[1].1.place) <= STILL_SPEED * (pair[1].0 - pair[0].0) as f32
}

/// Returns each moment's position, in the frame of the body at `start`.
fn ground(moments: &[Timed], start: Moment) -> Vec<Vec3> {
    let into_start = Vec2::from_angle(start.heading);
    moments.iter().map(|(_, moment)| into_start.rotate(moment.place - start.place).extend(0.0)).collect()
}

/// Returns the index at which the latest path starts: the end of the last long pause that was followed by more
/// movement.
fn latest_start(moments: &[Timed]) -> usize {
    let mut start = 0;
    let mut paused_at = 0;
    for (index, pair) in moments.windows(2).enumerate() {
        let is_turning = wrapped(pair[1].1.heading - pair[0].1.heading).abs() > 0.08;
        if is_still(pair) && !is_turning && pair[1].1.shape.is_none() {
            continue;
        }
        let paused = pair[0].0 - moments[paused_at].0;
        let has_arrived = || start == 0 && is_straight(&ground(&moments[..=index], moments[0].1));
        // A last shuffle while the trainer reaches for the clicker is no new path.
        let goes_on = || moments[index..].iter().any(|(_, it)| it.shape.is_some()) || moments.len() - index > 20;
        if (paused >= PAUSE_SECONDS || (paused >= ARRIVAL_SECONDS && has_arrived())) && goes_on() {
            start = index;
        }
        paused_at = index + 1;
    }
    start
}

/// The poses that were held, without those that were only steps toward the next.
fn holds(moments: &[Timed], ground: &[Vec3]) -> Vec<Hold> {
    let whole = curve::length(ground).max(f32::EPSILON);
    let is_same = |a: &Timed, b: &Timed| match (a.1.shape, b.1.shape) {
        (Some(a), Some(b)) => shape_gap(a, b) < SAME_SHAPE / 2.0,
        (a, b) => a.is_none() && b.is_none(),
    };
    let mut holds: Vec<Hold> = Vec::new();
    let mut passed = 0;
    for run in moments.chunk_by(is_same) {
        passed += run.len();
        let (began, _) = run[0];
        let (ended, last) = run[run.len() - 1];
        let least = if passed == moments.len() { MIN_LAST_HOLD } else { MIN_HOLD };
        let Some(shape) = last.shape else { continue };
        let was_held = (ended - began) as f32 >= least;
        if !was_held {
            continue;
        }
        let walked = curve::length(&ground[..passed]);
        let is_step = |before: &mut Hold| walked - before.along * whole < SPOT_RADIUS && leads_to(before.shape, shape);
        while holds.pop_if(is_step).is_some() {}
        holds.push(Hold { along: (walked / whole).min(1.0), shape, seconds: (ended - began) as f32 });
    }
    holds.split_off(holds.len().saturating_sub(MAX_HOLDS))
}

/// Whether one pose lies on the way from standing to another, as a sit does to a beg, and a bow to a down.
fn leads_to(step: Shape, goal: Shape) -> bool {
    step.into_iter()
        .zip(goal)
        .all(|(step, goal)| (goal.min(0.0) - STEP_SLACK..=goal.max(0.0) + STEP_SLACK).contains(&step))
}
