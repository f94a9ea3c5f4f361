//! Sheets of the ways in which one motion varies: by amount, by mood, and by where a lure is.

use courtyard::scene::DogFigure;
use courtyard_brain::body::{Follower, Motor, PoseGraph};
use courtyard_protocol::{Stance, TICK_SECONDS};
use glam::{Vec3, vec3};

use crate::shots::{Stage, alone, orbit};
use crate::studio::Shot;

const SIDE: f32 = std::f32::consts::FRAC_PI_2;

/// Returns each sheet's name, picture size, number of columns and shots.
pub fn sheets(stage: &Stage) -> Vec<(&'static str, [u32; 2], u32, Vec<Shot>)> {
    vec![
        ("paw_heights", [300, 300], 6, paw_heights(stage)),
        ("jump_heights", [190, 300], 10, strips(stage, "jump", 0.1, 0.125, 0.7)),
        (
            "gaits",
            [190, 190],
            10,
            ["walk", "run"].into_iter().flat_map(|gait| strips(stage, gait, 1.0, 0.05, 0.36)).collect(),
        ),
        ("moods", [260, 240], 7, moods(stage)),
        ("luring", [190, 220], 10, luring(stage)),
    ]
}

fn paw_heights(stage: &Stage) -> Vec<Shot> {
    let row = |yaw| {
        [0.0, 0.2, 0.4, 0.6, 0.8, 1.0].map(|amount| {
            let dog = figure(stage, &played("shake", amount, 1.2), [0, 0]);
            alone(&format!("{amount}"), dog, orbit(vec3(0.0, 0.36, 0.05), yaw, 0.2, 1.3))
        })
    };
    [-SIDE, -0.5, 0.4].into_iter().flat_map(row).collect()
}

/// A row of ten moments for each of the low, keyed and high versions of a clip.
fn strips(stage: &Stage, clip: &str, start: f32, step: f32, height: f32) -> Vec<Shot> {
    let mut shots = Vec::new();
    for amount in [0.0, 0.5, 1.0] {
        for seconds in (1..=10_u8).map(|frame| start + step * f32::from(frame)) {
            let camera = orbit(vec3(0.0, height, 0.06), SIDE, 0.08, 0.3 + 3.0 * height);
            let dog = figure(stage, &played(clip, amount, seconds), [0, 0]);
            shots.push(alone(&format!("{clip} {amount} at {seconds:.2}"), dog, camera));
        }
    }
    shots
}

fn moods(stage: &Stage) -> Vec<Shot> {
    let moods = [
        ("wretched", [-127, -127]),
        ("miserable", [-127, 0]),
        ("sleepy", [0, -127]),
        ("plain", [0, 0]),
        ("excited", [0, 127]),
        ("happy", [127, 0]),
        ("overjoyed", [127, 127]),
    ];
    let mut shots = Vec::new();
    for (clip, yaw) in [("stand", SIDE), ("stand", 0.4), ("walk", 1.2), ("sit", 1.1), ("down", 1.1), ("rest", 0.8)] {
        for (name, mood) in moods {
            let amount = 0.5 + f32::from(mood[0]) / 254.0;
            let dog = figure(stage, &played(clip, amount, 0.8), mood);
            shots.push(alone(name, dog, orbit(vec3(0.0, 0.34, 0.06), yaw, 0.15, 1.35)));
        }
    }
    shots
}

/// One dog, lured into each pose in turn.
fn luring(stage: &Stage) -> Vec<Shot> {
    let mut motor = Motor::new(PoseGraph::puppy());
    let mut follower = Follower::default();
    let mut shots = Vec::new();
    for (y, z) in [(0.9, 0.15), (0.1, 0.5), (0.85, 0.75), (0.36, 0.5), (1.6, 0.15)] {
        for tick in 1..=30 {
            follower.step(&mut motor, vec3(0.0, y, z), Vec3::ZERO, TICK_SECONDS);
            motor.advance(TICK_SECONDS);
            if tick % 2 == 0 && (tick < 20 || tick == 30) {
                let camera = orbit(vec3(0.0, 0.4, 0.08), 1.2, 0.12, 1.55);
                shots.push(alone(&format!("{y} up, {z} ahead"), figure(stage, &motor, [0, 0]), camera));
            }
        }
    }
    shots
}

fn played(clip: &str, amount: f32, seconds: f32) -> Motor {
    let mut motor = Motor::new(PoseGraph::puppy());
    motor.play(PoseGraph::puppy().clip(clip).expect("the puppy has this clip"));
    motor.set_amount(amount);
    motor.advance(seconds);
    motor
}

fn figure(stage: &Stage, motor: &Motor, [valence, arousal]: [i8; 2]) -> DogFigure {
    let (edge, phase) = motor.stance();
    let stance = Stance { edge, phase: (phase * 255.0) as u8, blend: (motor.blend() * 127.0) as i8, valence, arousal };
    DogFigure { pose: stage.rig.pose(stance).expect("the rig has every edge"), ..stage.dog("stand", 0.0) }
}
