//! Luring, with an unsteady hand.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use rand::RngExt;

use super::{PATIENCE_SECONDS, Trainer};
use crate::stage::Glimpse;

/// Where a lure is first shown, on a dog that faces +Z.
const BEFORE_THE_NOSE: Vec3 = Vec3::new(0.0, 0.55, 0.55);
/// How far the hand trembles from tick to tick, and how far it wanders over a second or two, in metres.
const TREMOR: f32 = 0.02;
const WANDER: f32 = 0.06;
/// How far each drawing is off in size, and in direction.
const SIZE_ERROR: f32 = 0.12;
const AIM_ERROR: f32 = 0.12;
const COMPARED_POINTS: usize = 32;

/// A point on the dog, and a test of whether it has done enough there after so many seconds.
type Stop = (Vec3, fn(&Glimpse, f64) -> bool);

/// Something to draw on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    S,
    MirroredS,
    Eight,
    Circle,
    Corner,
    Arc,
    Line,
}

impl Figure {
    /// Evenly spaced points, from the origin.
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
        evenly(&Vec::from_iter((0..=200).map(|step| at(step as f32 / 200.0))), 400)
    }
}

fn length(track: &[Vec3]) -> f32 {
    track.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

fn evenly(track: &[Vec3], count: usize) -> Vec<Vec3> {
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

/// The mean distance between matching points of two tracks, each spaced evenly by length. Neither is moved or turned.
pub fn mean_gap(a: &[Vec3], b: &[Vec3]) -> f32 {
    let a = evenly(a, COMPARED_POINTS);
    let b = evenly(b, COMPARED_POINTS);
    a.iter().zip(b).map(|(a, b)| a.distance(b)).sum::<f32>() / COMPARED_POINTS as f32
}

/// Where the dog is, as seen from where it stood and faced at the start.
fn from_start(start: &Glimpse, now: &Glimpse) -> Vec3 {
    Quat::from_rotation_y(-start.heading) * (now.pos - start.pos)
}

impl Trainer {
    async fn hold_lure(&mut self, point: Vec3) {
        let Vec3 { x, y, z } = point + Vec3::from([(); 3].map(|()| self.random.random_range(-TREMOR..TREMOR)));
        self.order(format!("lure {x} {y} {z}"));
        self.tick().await;
    }

    /// Keeps the lure where it is for the trainer's lag, and then clicks if they mean to. Returns how the dog then stood.
    async fn finish_luring(&mut self, point: Vec3, clicks: bool) -> Glimpse {
        let end = self.now() + self.random.random_range(super::CLICK_LAG);
        while self.now() < end {
            self.hold_lure(point).await;
        }
        let dog = self.look();
        self.order("lure off");
        if clicks {
            self.click_and_treat().await;
        }
        dog
    }

    /// Moves the lure to each point on the dog in turn, and waits there to see something. Returns whether it
    /// rewarded the last, or None if the dog did not get there.
    pub async fn lure_poses(&mut self, stops: &[Stop]) -> Option<bool> {
        self.await_attention().await;
        let start = self.look();
        let mut hand = start.to_world(BEFORE_THE_NOSE);
        let step = self.random.random_range(0.6..1.2) / 20.0;
        for (stop, is_there) in stops {
            let goal = start.to_world(*stop + Vec3::from([(); 3].map(|()| self.random.random_range(-TREMOR..TREMOR))));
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

    /// Leads the dog along a figure, laid out from its nose. Returns where it walked, from its start.
    pub async fn lure_along(&mut self, figure: Figure, clicks: bool) -> Vec<Vec3> {
        self.await_attention().await;
        let start = self.look();
        let points = figure.points();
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

    /// Lures a figure until it has been rewarded so many times. Returns the rewarded walks.
    pub async fn teach_figure(&mut self, figure: Figure, rewards: usize) -> Vec<Vec<Vec3>> {
        let mut walks = Vec::new();
        while walks.len() < rewards {
            let clicks = self.approves(true);
            let walked = self.lure_along(figure, clicks).await;
            walks.extend(clicks.then_some(walked));
        }
        walks
    }

    /// Watches the trick that has just begun to its end. Returns where the dog walked, from its start.
    pub async fn watch_walk(&mut self) -> Vec<Vec3> {
        let start = self.look();
        let mut walked = Vec::new();
        let has_ended = |dog: &Glimpse| {
            walked.push(from_start(&start, dog));
            dog.since != start.since
        };
        self.watch_for(PATIENCE_SECONDS, has_ended).await;
        walked
    }
}
