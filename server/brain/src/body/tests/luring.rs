//! Tests of the poses that a body takes for a hand-held lure.

use std::ops::Range;

use glam::vec3;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::body::{Follower, Pursuit};

const NOSE: Vec3 = vec3(0.0, 0.57, 0.44);
const BOW_LURE: Vec3 = vec3(0.0, 0.36, 0.5);
const BEG_LURE: Vec3 = vec3(0.0, 1.6, 0.15);

/// A simulated dog, and an unsteady hand that holds a lure. The dog faces +Z and walks only that way.
struct Lesson {
    motor: Motor,
    follower: Follower,
    random: ChaCha8Rng,
    jitter: f32,
    aim: Vec3,
    hand: Option<Vec3>,
    walked: f32,
    pursuits: Vec<Pursuit>,
    postures: Vec<&'static str>,
}

impl Lesson {
    fn new(seed: usize, jitter: f32, aim: Vec3) -> Self {
        let motor = after("stand", TICK * (1 + seed % 80) as f32);
        let random = ChaCha8Rng::seed_from_u64(seed as u64);
        let follower = Follower::default();
        Self { motor, follower, random, jitter, aim, hand: None, walked: 0.0, pursuits: vec![], postures: vec![] }
    }

    fn tick(&mut self) {
        let hand = self.aim + Vec3::from([(); 3].map(|()| self.random.random_range(-1.0..1.0))) * self.jitter;
        let velocity = (hand - self.hand.replace(hand).unwrap_or(hand)) / TICK;
        let lure = hand - Vec3::Z * self.walked;
        let before = transforms(&self.motor);
        let pursuit = self.follower.step(&mut self.motor, lure, velocity, TICK);
        if pursuit == Pursuit::Walk {
            self.motor.play(clip("walk"));
            self.walked += (lure.z - 0.5).clamp(0.0, 1.4 * self.motor.travel_speed() * TICK);
        }
        self.motor.advance(TICK);
        assert!(farthest_move(&before, &transforms(&self.motor)) < 0.2);
        self.pursuits.push(pursuit);
        self.postures.push(posture(&self.motor));
    }

    fn wait(&mut self, seconds: f32) {
        for _ in 0..(seconds / TICK).round() as usize {
            self.tick();
        }
    }

    fn glide(&mut self, to: Vec3, speed: f32) {
        while self.aim != to {
            self.aim = self.aim.move_towards(to, speed * TICK);
            self.tick();
        }
    }

    /// Whether the dog is heading for or holding this trick's pose, and goes on doing so for `seconds`.
    fn keeps(&mut self, trick: &str, seconds: f32) -> bool {
        let start = self.pursuits.len() - 1;
        self.wait(seconds);
        let shown = self.postures[start..].iter().all(|&posture| trick == "bow" || posture == trick);
        shown && self.pursuits[start..].iter().all(|&pursuit| pursuit_name(pursuit) == trick)
    }

    fn shapes(&self) -> Vec<&'static str> {
        let mut shapes: Vec<_> = self.pursuits.iter().map(|&pursuit| pursuit_name(pursuit)).collect();
        shapes.dedup();
        shapes
    }
}

/// The name of the trick that a pursuit looks like, or else `walk` or `stand`.
fn pursuit_name(pursuit: Pursuit) -> &'static str {
    let Pursuit::Pose(shape) = pursuit else { return "walk" };
    let is_like =
        |name: &&str| graph().held_shape(clip(name)).is_some_and(|held| Vec3::from(held).distance(shape.into()) < 0.06);
    if shape == graph().standing_shape() { "stand" } else { graph().tricks().find(is_like).unwrap() }
}

fn grid(y: Range<f32>, z: Range<f32>) -> impl Iterator<Item = (usize, Vec3)> {
    let steps =
        |range: Range<f32>| [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| range.start + (range.end - range.start) * share);
    let ys = steps(y);
    let zs = steps(z);
    [-0.11, 0.0, 0.11]
        .into_iter()
        .flat_map(move |x| ys.into_iter().flat_map(move |y| zs.map(|z| vec3(x, y, z))))
        .enumerate()
}

/// Returns lessons in which the lure has just reached its place: by appearing, by jumping from the nose, or by gliding
/// from it.
fn arrivals(seed: usize, lure: Vec3) -> impl Iterator<Item = (String, Lesson)> {
    [None, Some(100.0), Some(1.0), Some(0.5), Some(0.2)].into_iter().map(move |speed| {
        let mut lesson = Lesson::new(seed, 0.02, speed.map_or(lure, |_| NOSE));
        if let Some(speed) = speed {
            lesson.wait(0.1 + 0.5 * (seed % 4) as f32);
            lesson.glide(lure, speed);
        }
        (format!("{lure} at {speed:?} m/s"), lesson)
    })
}

/// Asserts that no case failed. It lists several failures, so that the edge of a failing region can be seen.
fn assert_none(failures: Vec<String>) {
    assert!(failures.is_empty(), "{} cases fail: {:#?}", failures.len(), &failures[..failures.len().min(15)]);
}

fn assert_brings(trick: &str, seconds: f32, lures: impl Iterator<Item = (usize, Vec3)>) {
    let failures = lures.flat_map(|(seed, lure)| arrivals(seed, lure)).filter_map(|(case, mut lesson)| {
        lesson.wait(seconds);
        (!lesson.keeps(trick, 6.0)).then(|| format!("{case}: {:?}", lesson.shapes()))
    });
    assert_none(failures.collect());
}

#[test]
fn a_lure_over_the_head_brings_a_sit() {
    assert_brings("sit", 1.0, grid(0.68..1.2, -0.05..0.35));
}

#[test]
fn a_low_lure_brings_a_down() {
    assert_brings("down", 1.6, grid(0.0..0.18, 0.3..0.75));
}

#[test]
fn a_lure_at_chest_height_brings_a_bow() {
    assert_brings("bow", 1.6, grid(0.33..0.4, 0.35..0.65));
}

#[test]
fn a_very_high_lure_brings_a_beg() {
    assert_brings("beg", 1.3, grid(1.6..2.2, -0.05..0.3));
}

#[test]
fn a_lure_before_the_nose_keeps_it_standing() {
    assert_brings("stand", TICK, grid(0.49..0.68, 0.46..0.75));
}

#[test]
fn a_lure_kept_above_the_moving_nose_brings_a_sit() {
    let mut failures = Vec::new();
    for ((seed, offset), every) in
        grid(0.15..0.35, -0.25..-0.05).flat_map(|case| [1, 4, 10, 20].map(|every| (case, every)))
    {
        let mut lesson = Lesson::new(seed, 0.01, NOSE);
        for tick in 0..160 {
            if tick % every == 0 {
                lesson.aim = lesson.motor.nose().with_x(0.0) + offset;
            }
            lesson.tick();
        }
        if lesson.postures[20..].iter().any(|&posture| posture != "sit") {
            let sat = lesson.postures.iter().position(|&posture| posture == "sit");
            failures.push(format!("{offset} every {every} ticks: sat at tick {sat:?}, {:?}", lesson.shapes()));
        }
    }
    assert_none(failures);
}

#[test]
fn a_shaking_hand_does_not_dislodge_a_pose() {
    let regions = [
        ("sit", grid(0.68..1.2, -0.05..0.35)),
        ("down", grid(0.0..0.18, 0.3..0.75)),
        ("bow", grid(0.33..0.4, 0.35..0.65)),
        ("beg", grid(1.6..2.2, -0.05..0.3)),
    ];
    let mut failures = Vec::new();
    for (trick, lures) in regions {
        for (seed, lure) in lures {
            let mut lesson = Lesson::new(seed, 0.0, lure);
            lesson.wait(2.0);
            lesson.jitter = 0.06;
            if !lesson.keeps(trick, 8.0) {
                failures.push(format!("{lure}: {:?}", lesson.shapes()));
            }
        }
    }
    assert_none(failures);
}

#[test]
fn a_hand_that_never_rests_is_still_obeyed() {
    for (trick, middle) in [("sit", vec3(0.0, 0.9, 0.15)), ("down", vec3(0.0, 0.1, 0.5)), ("bow", BOW_LURE)] {
        let mut lesson = Lesson::new(0, 0.0, middle);
        for tick in 0..160_u8 {
            let (sin, cos) = (0.4 * f32::from(tick)).sin_cos();
            lesson.aim = middle + 0.06 * vec3(0.0, sin, cos);
            lesson.tick();
        }
        assert_eq!(lesson.shapes(), ["stand", trick]);
    }
}

#[test]
fn a_bow_flows_into_a_beg() {
    for (seed, speed) in (0..30).zip([0.5, 1.0, 2.0].into_iter().cycle()) {
        let mut lesson = Lesson::new(seed, 0.02, NOSE);
        lesson.glide(BOW_LURE, speed);
        lesson.wait(2.5);
        lesson.glide(BEG_LURE, speed);
        lesson.wait(1.5);
        assert!(lesson.keeps("beg", 2.0));
        assert_eq!(lesson.shapes(), ["stand", "bow", "beg"], "at {speed} m/s");
    }
}

#[test]
fn a_sitting_dog_is_lured_up_down_and_away() {
    for (lure, last) in [(BEG_LURE, "beg"), (vec3(0.0, 0.1, 0.5), "down"), (vec3(0.0, 0.55, 0.75), "stand")] {
        let mut lesson = Lesson::new(1, 0.02, vec3(0.0, 0.85, 0.15));
        lesson.wait(2.0);
        lesson.glide(lure, 0.6);
        lesson.wait(1.5);
        assert_eq!(lesson.shapes(), ["stand", "sit", last]);
    }
}

#[test]
fn a_leading_lure_keeps_it_on_its_feet() {
    let mut failures = Vec::new();
    for (seed, start) in grid(0.1..1.0, 0.45..0.8) {
        for (speed, every) in [0.3, 0.5, 0.8, 1.2].into_iter().flat_map(|speed| [1, 10, 20].map(|every| (speed, every)))
        {
            let mut lesson = Lesson::new(seed, 0.02, start);
            for _ in 0..200 / every {
                lesson.wait(every as f32 * TICK);
                lesson.aim.z += speed * every as f32 * TICK;
            }
            let shapes = lesson.shapes();
            let is_up = shapes.iter().all(|shape| ["walk", "stand"].contains(shape));
            if !is_up || shapes.len() > 2 || lesson.walked < 2.0 {
                failures.push(format!("from {start} at {speed} m/s every {every} ticks: {shapes:?}"));
            }
        }
    }
    assert_none(failures);
}

#[test]
fn it_lies_down_once_it_has_caught_up_with_a_low_lure() {
    for seed in 0..20 {
        let mut lesson = Lesson::new(seed, 0.02, vec3(0.0, 0.1, 1.5));
        lesson.glide(vec3(0.0, 0.1, 3.0), 0.6);
        lesson.wait(2.0);
        assert!(lesson.keeps("down", 3.0), "{:?}", lesson.shapes());
    }
}

#[test]
fn a_lure_out_of_reach_leaves_the_motor_alone() {
    for lure in [vec3(0.0, 0.5, 1.0), vec3(0.5, 0.5, 0.3), vec3(-0.5, 0.1, 0.3), vec3(0.0, 0.9, -0.4)] {
        let mut motor = after("sit", 0.3);
        let mut follower = Follower::default();
        for undisturbed in from_standing("sit").skip(6).take(20) {
            assert_eq!(follower.step(&mut motor, lure, Vec3::ZERO, TICK), Pursuit::Walk);
            motor.advance(TICK);
            assert_eq!(motor.stance(), undisturbed.stance());
        }
    }
}

#[test]
fn it_recovers_from_senseless_lures() {
    for senseless in [f32::NAN, f32::INFINITY, -1e30, 0.0] {
        let mut lesson = Lesson::new(0, 0.0, vec3(0.0, 0.9, 0.15));
        for seconds in [senseless, TICK, senseless] {
            lesson.follower.step(&mut lesson.motor, Vec3::splat(senseless), Vec3::splat(senseless), seconds);
        }
        lesson.motor.assume([senseless; 3]);
        lesson.wait(4.0);
        assert!(lesson.keeps("sit", 1.0), "after {senseless}");
    }
}

#[test]
fn a_shape_is_assumed_from_anywhere_and_left_again() {
    let held = ["sit", "down", "beg", "bow"].map(|name| graph().held_shape(clip(name)).unwrap());
    for (name, shape) in
        names().flat_map(|name| held.into_iter().chain([graph().standing_shape()]).map(move |shape| (name, shape)))
    {
        let mut motor = after(name, 0.9);
        for tick in 0..40 {
            motor.assume(shape);
            motor.advance(TICK);
            let miss = Vec3::from(graph().skeleton.shape(&motor.pose())).distance(shape.into());
            assert!(if motor.finished() { miss < 0.09 } else { tick < 20 }, "{miss} m from {shape:?} after {name}");
        }
        let walking = playing(motor, "walk").nth(15).unwrap();
        assert!(walking.travel_speed() > 0.0 && !walking.finished());
    }
}
