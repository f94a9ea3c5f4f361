//! The scripted trainer's methods for leading a dog with a lure, held in a hand that trembles and drifts as a person's
//! does.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use rand::RngExt;

use super::{PATIENCE_SECONDS, Trainer};
use crate::stage::Observation;

/// Where a lure is first held, in metres from the dog's position, with +Y up and +Z ahead of it.
const BEFORE_THE_NOSE: Vec3 = Vec3::new(0.0, 0.55, 0.55);
/// The largest random offset of the hand that holds a lure, along each axis at each tick, in metres.
const TREMOR: f32 = 0.02;
/// How far the hand that holds a lure drifts from its intended path over a second or two, in metres.
const WANDER: f32 = 0.06;
/// The largest random error in the size of a shape that the trainer traces with a lure, as a share of the intended
/// size.
const SIZE_ERROR: f32 = 0.12;
/// The largest random error in the orientation of a shape that the trainer traces with a lure, in radians.
const AIM_ERROR: f32 = 0.12;
const COMPARED_POINTS: usize = 32;

/// A point to move a lure to, relative to the dog's starting position and heading, and a test of whether to go on to
/// the next. The test is given the latest observation and the seconds spent on this point.
type Waypoint = (Vec3, fn(&Observation, f64) -> bool);

/// A shape on the ground that a dog can be lured along.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LurePath {
    S,
    MirroredS,
    Eight,
    Circle,
    Corner,
    Arc,
    Line,
}

impl LurePath {
    /// Returns evenly spaced points along the shape, starting at the origin.
    pub fn points(self) -> Vec<Vec3> {
        let at = |share: f32| {
            let (sin, cos) = (TAU * share).sin_cos();
            let (x, z) = match self {
                Self::S => (0.6 * sin, 3.0 * share),
                Self::MirroredS => (-0.6 * sin, 3.0 * share),
                Self::Eight => (1.1 * sin, 0.7 * (2.0 * TAU * share).sin()),
                Self::Circle => (0.9 * (1.0 - cos), 0.9 * sin),
                Self::Arc => (0.6 * (PI * share).sin(), 3.0 * share),
                Self::Line => (0.0, 3.0 * share),
                Self::Corner => (3.6 * (share - 0.5).max(0.0), 3.6 * share.min(0.5)),
            };
            Vec3::new(x, 0.0, z)
        };
        resample_evenly(&Vec::from_iter((0..=200).map(|step| at(step as f32 / 200.0))), 400)
    }
}

fn length(track: &[Vec3]) -> f32 {
    track.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

fn resample_evenly(track: &[Vec3], count: usize) -> Vec<Vec3> {
    let mut walked = vec![0.0];
    for pair in track.windows(2) {
        walked.push(walked[walked.len() - 1] + pair[0].distance(pair[1]));
    }
    let at = |index: usize| {
        let goal = walked[walked.len() - 1] * index as f32 / (count - 1) as f32;
        let next = walked.partition_point(|&length| length < goal).min(track.len() - 1);
        let before = next.saturating_sub(1);
        track[before].lerp(track[next], (goal - walked[before]) / (walked[next] - walked[before]).max(1e-6))
    };
    (0..count).map(at).collect()
}

/// Returns the mean distance between corresponding points of two tracks, each resampled evenly by length. They are not
/// aligned first.
pub fn mean_gap(a: &[Vec3], b: &[Vec3]) -> f32 {
    let a = resample_evenly(a, COMPARED_POINTS);
    let b = resample_evenly(b, COMPARED_POINTS);
    a.iter().zip(b).map(|(a, b)| a.distance(b)).sum::<f32>() / COMPARED_POINTS as f32
}

/// Returns the dog's position in `now`, relative to its position and heading in `start`.
fn from_start(start: &Observation, now: &Observation) -> Vec3 {
    Quat::from_rotation_y(-start.heading) * (now.pos - start.pos)
}

impl Trainer {
    async fn hold_lure(&mut self, point: Vec3) {
        let Vec3 { x, y, z } = point + Vec3::from([(); 3].map(|()| self.random.random_range(-TREMOR..TREMOR)));
        self.command(format!("lure {x} {y} {z}"));
        self.tick().await;
    }

    /// Holds the lure still for the trainer's reaction time, puts it away, and gives a click and a treat if `clicks`.
    /// Returns the observation from just before the lure was put away.
    async fn finish_luring(&mut self, point: Vec3, clicks: bool) -> Observation {
        let end = self.now() + self.random.random_range(super::CLICK_LAG);
        while self.now() < end {
            self.hold_lure(point).await;
        }
        let dog = self.look();
        self.command("lure off");
        if clicks {
            self.click_and_treat().await;
        }
        dog
    }

    /// Moves the lure through the waypoints, waiting at each for its test to pass. Returns whether the final pose was
    /// rewarded, or `None` if the dog did not get there.
    pub async fn lure_poses(&mut self, waypoints: &[Waypoint]) -> Option<bool> {
        self.await_attention().await;
        let start = self.look();
        let mut hand = start.to_world(BEFORE_THE_NOSE);
        let step = self.random.random_range(0.6..1.2) / 20.0;
        for (waypoint, is_there) in waypoints {
            let goal =
                start.to_world(*waypoint + Vec3::from([(); 3].map(|()| self.random.random_range(-TREMOR..TREMOR))));
            let began = self.now();
            while !is_there(&self.look(), self.now() - began) {
                if self.now() > began + 6.0 {
                    self.finish_luring(hand, false).await;
                    return None;
                }
                hand = hand.move_towards(goal, step);
                self.hold_lure(hand).await;
            }
        }
        let clicks = self.approves(true);
        self.finish_luring(hand, clicks).await;
        Some(clicks)
    }

    /// Lures the dog along a shape that starts at its nose, and rewards it at the end if `clicks`. Returns the dog's
    /// track, relative to where it started.
    pub async fn lure_along(&mut self, path: LurePath, clicks: bool) -> Vec<Vec3> {
        self.await_attention().await;
        let start = self.look();
        let points = path.points();
        let size = 1.0 + self.random.random_range(-SIZE_ERROR..SIZE_ERROR);
        let aim = Quat::from_rotation_y(self.random.random_range(-AIM_ERROR..AIM_ERROR));
        let phases = [(); 3].map(|()| self.random.random_range(0.0..TAU));
        let ticks = (size * length(&points) / self.random.random_range(0.5..0.9) * 20.0) as usize;
        let mut walked = Vec::new();
        let mut hand = Vec3::ZERO;
        for tick in 0..=ticks {
            let seconds = tick as f32 / 20.0;
            let wander =
                Vec3::from([0, 1, 2].map(|axis| (PI * seconds * (0.7 + 0.2 * axis as f32) + phases[axis]).sin()));
            let point = points[(points.len() - 1) * tick / ticks];
            hand = start.to_world(BEFORE_THE_NOSE + aim * point * size + WANDER * wander);
            walked.push(from_start(&start, &self.look()));
            self.hold_lure(hand).await;
        }
        walked.push(from_start(&start, &self.finish_luring(hand, clicks).await));
        walked
    }

    /// Lures the dog along a shape repeatedly, until it has been rewarded `rewards` times. Returns the dog's track on
    /// each rewarded walk.
    pub async fn teach_path(&mut self, path: LurePath, rewards: usize) -> Vec<Vec<Vec3>> {
        let mut walks = Vec::new();
        while walks.len() < rewards {
            let clicks = self.approves(true);
            let walked = self.lure_along(path, clicks).await;
            if clicks {
                walks.push(walked);
            }
        }
        walks
    }

    /// Watches the current trick to its end. Returns the dog's track, relative to where it started.
    pub async fn watch_walk(&mut self) -> Vec<Vec3> {
        let start = self.look();
        let mut walked = Vec::new();
        let has_ended = |dog: &Observation| {
            walked.push(from_start(&start, dog));
            dog.since != start.since
        };
        self.watch_for(PATIENCE_SECONDS, has_ended).await;
        walked
    }
}
