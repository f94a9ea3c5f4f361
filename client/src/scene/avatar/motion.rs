//! A person's stride and gestures. A positive pitch swings a hanging limb back, and bends the trunk forward.

use std::f32::consts::{PI, TAU};

use courtyard_protocol::walk::{RUN_SPEED, WALK_SPEED};
use courtyard_protocol::{Hand, Pose};
use glam::{EulerRot, FloatExt, Quat, Vec2};

use super::body::SIDES;
use crate::scene::AvatarFigure;
use crate::scene::figure::Armature;

/// The ground covered by two steps.
const STRIDE_METRES: f32 = 1.7;
/// Brings an arm from where it was sculpted down to the side.
const ARM_DROP: f32 = 0.42;

/// What a gesture asks of the body at its height.
#[derive(Default)]
struct Gesture {
    shoulder: f32,
    elbow: f32,
    /// Swings the forearm from side to side.
    wag: f32,
    lean: f32,
    crouch: f32,
}

pub(super) fn pose(armature: &Armature, avatar: &AvatarFigure, seconds: f32) -> Pose {
    let pace = (avatar.speed / WALK_SPEED).clamp(0.0, 1.0);
    let run = ((avatar.speed - WALK_SPEED) / (RUN_SPEED - WALK_SPEED)).clamp(0.0, 1.0);
    let (gesture, strength) = avatar.gesture.map_or_else(Default::default, |(hand, share)| gesture(hand, share));
    let (lean, crouch) = (gesture.lean * strength + 0.04 * pace + 0.14 * run, gesture.crouch * strength);

    let mut pose = armature.rest_pose();
    let mut turn = |joint: &str, pitch: f32, yaw: f32, roll: f32| {
        armature.turn(&mut pose, joint, Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll));
    };
    let cycle = TAU * avatar.walked / STRIDE_METRES;
    turn("pelvis", 0.6 * lean, 0.0, 0.0);
    turn("chest", 0.4 * lean + 0.012 * (1.8 * seconds).sin(), 0.12 * pace * cycle.sin(), 0.0);
    turn("head", 0.12 * (1.0 - pace) - 0.6 * lean, -0.1 * pace * cycle.sin(), 0.0);
    for (side, sign) in SIDES {
        let (forward, lifting) = (sign * cycle.sin() * pace, (sign * (cycle + 0.5).cos()).max(0.0) * pace);
        let hip = -(0.5 + 0.2 * run) * forward - 0.25 * lifting - crouch;
        let knee = (0.95 + 0.6 * run) * lifting + 0.1 * pace + 2.0 * crouch;
        turn(&format!("hip_{side}"), hip - 0.6 * lean, 0.0, 0.0);
        turn(&format!("knee_{side}"), knee, 0.0, 0.0);
        turn(&format!("ankle_{side}"), -crouch - 0.5 * (hip + knee - crouch), 0.0, 0.0);

        let gesturing = if side == "right" { strength } else { 0.0 };
        let shoulder = ((0.5 + 0.3 * run) * forward - 0.5 * lean).lerp(gesture.shoulder, gesturing);
        let elbow = (-0.2 - 0.3 * pace - 0.9 * run).lerp(gesture.elbow, gesturing);
        turn(&format!("shoulder_{side}"), shoulder, 0.0, -ARM_DROP * sign);
        // The elbow's hinge lies across the arm as it was sculpted.
        turn(&format!("elbow_{side}"), 0.0, 0.0, -ARM_DROP * sign);
        turn(&format!("elbow_{side}"), elbow, 0.0, gesture.wag * gesturing);
        turn(&format!("elbow_{side}"), 0.0, 0.0, ARM_DROP * sign);
    }
    pose.shift.y = 0.05 * run * cycle.sin().powi(2) - lift_of_lower_foot(armature, &pose);
    pose
}

fn lift_of_lower_foot(armature: &Armature, pose: &Pose) -> f32 {
    let bones = armature.bones(pose, Vec2::ZERO, 0.0);
    let [left, right] = ["ankle_left", "ankle_right"].map(|ankle| {
        let rest = armature.place(ankle);
        bones[usize::from(armature.bone(ankle))].transform_point3(rest).y - rest.y
    });
    left.min(right)
}

/// The gesture when it is `share` of the way through, and how strongly it shows.
fn gesture(hand: Hand, share: f32) -> (Gesture, f32) {
    let ease = |value: f32| 1.0 - (1.0 - value.clamp(0.0, 1.0)).powi(2);
    let wave = |cycles: f32| (TAU * cycles * share).sin();
    let gesture = match hand {
        Hand::Click => Gesture { shoulder: -0.95, elbow: -1.0 + 0.25 * wave(1.5), ..Gesture::default() },
        Hand::Treat => {
            let toss = (PI * share.min(0.5)).sin();
            Gesture { shoulder: 0.5 - 1.9 * toss, elbow: -0.3, lean: 0.2, crouch: 0.15, ..Gesture::default() }
        }
        Hand::Pet => Gesture { shoulder: -1.85 + 0.12 * wave(2.5), elbow: -0.15, wag: 0.0, lean: 0.9, crouch: 0.75 },
        Hand::Scold => Gesture { shoulder: -1.2, elbow: -1.5, wag: 0.4 * wave(3.0), lean: 0.22, crouch: 0.0 },
    };
    (gesture, ease(share / 0.2).min(ease((1.0 - share) / 0.3)))
}
