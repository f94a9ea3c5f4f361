//! An avatar's stride and gestures. A positive pitch swings a hanging limb back, and bends the trunk forward.

use std::f32::consts::{PI, TAU};

use courtyard_protocol::walk::{RUN_SPEED, WALK_SPEED};
use courtyard_protocol::{Hand, Pose};
use glam::{EulerRot, FloatExt, Quat, Vec2};

use super::skeleton::{BodyPlan, SIDES};
use crate::scene::figure::Armature;
use crate::scene::{Act, AvatarFigure, Held};

/// How far a person stoops to hold their hand at the height of a dog's nose, where 0 is upright.
const TARGET_STOOP: f32 = 1.1;

/// The angle that brings an arm from its rest pose down to the side, in radians.
const ARM_DROP: f32 = 0.42;
const JUMP_METRES: f32 = 0.4;

/// The joint angles of a gesture at full strength, before it is blended with the stride, in radians.
#[derive(Default)]
struct Gesture {
    shoulder: f32,
    elbow: f32,
    /// The forearm's swing from side to side, in radians, as when wagging a finger.
    wag: f32,
    lean: f32,
    crouch: f32,
}

pub(super) fn pose(armature: &Armature, build: &BodyPlan, avatar: &AvatarFigure, seconds: f32) -> Pose {
    let pace = (avatar.speed / WALK_SPEED).clamp(0.0, 1.0);
    let run = ((avatar.speed - WALK_SPEED) / (RUN_SPEED - WALK_SPEED)).clamp(0.0, 1.0);
    let (gesture, strength) = avatar.gesture.map_or_else(Default::default, |(act, share)| gesture(act, share));
    let resting = build.resting_twist * (1.0 - pace) * grip(avatar);
    let (stoop, twist) = match avatar.held {
        Some((Held::Lure(point), share)) => (share * (0.7 - point.y).clamp(0.0, 0.7), resting * (1.0 - share)),
        Some((held, share)) if held.is_target() => (share * TARGET_STOOP, resting * (1.0 - share)),
        Some((Held::Signal(_), share)) => (0.0, resting.lerp(build.signal_twist, share)),
        None => (0.0, resting),
    };
    let lean = build.suppleness * (gesture.lean * strength + 0.04 * pace + 0.14 * run + 0.4 * stoop);
    let crouch = (gesture.crouch * strength).max(0.5 * stoop * (1.0 - pace));
    let is_treating = matches!(avatar.gesture, Some((Act::Hand(Hand::Treat), _)));
    let free_side = if avatar.held.is_some() || (build.is_laden && is_treating) { "left" } else { "right" };
    let carrying = if build.is_laden { 1.0 } else { 0.0 };

    let mut pose = armature.rest_pose();
    let mut turn = |joint: &str, pitch: f32, yaw: f32, roll: f32| {
        armature.turn(&mut pose, joint, Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll));
    };
    let cycle = TAU * avatar.walked / build.stride_metres;
    turn("pelvis", 0.6 * lean, 0.0, 0.0);
    // A face that is on the trunk can look only with the trunk.
    let by_trunk = avatar.glance * if build.face == "head" { Vec2::new(0.4, 0.15) } else { Vec2::new(0.6, 0.3) };
    let by_head = avatar.glance - by_trunk;
    turn(
        "chest",
        0.4 * lean + 0.012 * (1.8 * seconds).sin() - by_trunk.y,
        0.12 * pace * cycle.sin() + twist + by_trunk.x,
        0.0,
    );
    turn("head", 0.12 * (1.0 - pace) - 0.6 * lean - by_head.y, -0.1 * pace * cycle.sin() - twist + by_head.x, 0.0);
    for (side, sign) in SIDES {
        let forward = sign * cycle.sin() * pace;
        let lifting = (sign * (cycle + 0.5).cos()).max(0.0) * pace;
        let hip = -(0.5 + 0.2 * run) * forward - 0.25 * lifting - crouch;
        let knee = (0.95 + 0.6 * run) * lifting + 0.1 * pace + 2.0 * crouch;
        turn(&format!("hip_{side}"), hip - 0.6 * lean, 0.0, 0.0);
        turn(&format!("knee_{side}"), knee, 0.0, 0.0);
        turn(&format!("ankle_{side}"), -crouch - 0.5 * (hip + knee - crouch), 0.0, 0.0);

        let gesturing = if side == free_side { strength } else { 0.0 };
        let shoulder = ((0.5 + 0.3 * run) * forward - 0.5 * lean).lerp(gesture.shoulder, gesturing);
        let elbow = (-0.2 - 0.3 * pace - 0.9 * run).lerp(-1.35, carrying).lerp(gesture.elbow, gesturing);
        turn(&format!("shoulder_{side}"), shoulder, 0.0, -ARM_DROP * sign);
        // The elbow's hinge lies across the arm as it was sculpted.
        turn(&format!("elbow_{side}"), 0.0, 0.0, -ARM_DROP * sign);
        turn(&format!("elbow_{side}"), elbow, 0.0, gesture.wag * gesturing);
        turn(&format!("elbow_{side}"), 0.0, 0.0, ARM_DROP * sign);
    }
    pose.shift.y = 0.05 * run * cycle.sin().powi(2) - lift_of_lower_foot(armature, &pose);
    if let Some((Act::Jump, share)) = avatar.gesture {
        pose.shift.y += JUMP_METRES * flight(share).max(0.0);
    }
    pose
}

/// Returns the share of its full height that a jump has reached when it is `share` of the way through. It is negative
/// during the crouches at each end.
fn flight(share: f32) -> f32 {
    1.0 - ((share - 0.5) / 0.3).powi(2)
}

/// Returns how far the training stick that an avatar always carries is extended, from 0 to 1. It is drawn in during a
/// gesture that needs the hand.
pub(super) fn grip(avatar: &AvatarFigure) -> f32 {
    match avatar.gesture {
        Some((Act::Hand(Hand::Click | Hand::Treat), _)) | None => 1.0,
        Some((act, share)) => 1.0 - gesture(act, share).1,
    }
}

/// Returns how far forward an avatar's box of treats is tipped, in radians. It is upright except while it is shaken to
/// give a treat.
pub(super) fn box_tilt(avatar: &AvatarFigure) -> f32 {
    match avatar.gesture {
        Some((Act::Hand(Hand::Treat), share)) => (PI * share).sin() * (1.1 + 0.35 * (4.0 * TAU * share).sin()),
        _ => 0.0,
    }
}

fn lift_of_lower_foot(armature: &Armature, pose: &Pose) -> f32 {
    let bones = armature.bones(pose, Vec2::ZERO, 0.0);
    let [left, right] = ["ankle_left", "ankle_right"].map(|ankle| {
        let rest = armature.place(ankle);
        bones[usize::from(armature.bone(ankle))].transform_point3(rest).y - rest.y
    });
    left.min(right)
}

/// Returns the angles of a gesture that is `share` of the way through, and its blend weight.
fn gesture(act: Act, share: f32) -> (Gesture, f32) {
    let ease = |value: f32| 1.0 - (1.0 - value.clamp(0.0, 1.0)).powi(2);
    let wave = |cycles: f32| (TAU * cycles * share).sin();
    let gesture = match act {
        Act::Throw => {
            let swing = ease((share - 0.15) / 0.35);
            Gesture {
                shoulder: -2.9 + 2.0 * swing,
                elbow: -1.3 + 1.1 * swing,
                wag: 0.0,
                lean: 0.45 * swing - 0.12,
                crouch: 0.15,
            }
        }
        Act::Jump => {
            let aloft = flight(share).max(0.0);
            let crouch = 0.9 * (1.0 - 2.0 * flight(share)).clamp(0.3, 1.0);
            Gesture { shoulder: 0.4 - 3.0 * aloft, elbow: -0.4, wag: 0.0, lean: 0.3 * (1.0 - aloft), crouch }
        }
        Act::Hand(Hand::Click) => Gesture { shoulder: -0.95, elbow: -1.0 + 0.25 * wave(1.5), ..Gesture::default() },
        Act::Hand(Hand::Treat) => {
            let toss = (PI * share.min(0.5)).sin();
            Gesture { shoulder: 0.5 - 1.9 * toss, elbow: -0.3, lean: 0.2, crouch: 0.15, ..Gesture::default() }
        }
        Act::Hand(Hand::Pet) => {
            Gesture { shoulder: -1.85 + 0.12 * wave(2.5), elbow: -0.15, wag: 0.0, lean: 0.9, crouch: 0.75 }
        }
        Act::Hand(Hand::Scold) => {
            Gesture { shoulder: -1.2, elbow: -1.5, wag: 0.4 * wave(3.0), lean: 0.22, crouch: 0.0 }
        }
    };
    (gesture, ease(share / 0.2).min(ease((1.0 - share) / 0.3)))
}
