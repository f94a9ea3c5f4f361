//! Solves a pose from animation controls. The legs are placed by inverse kinematics.

use std::f32::consts::PI;

use glam::{Affine3A, EulerRot, Quat, Vec3};

use super::clip::{Clip, Gait};
use super::controls::Controls;
use super::pose::Pose;
use super::skeleton::{Leg, Skeleton};

/// How far a paw curls back for each metre that a step lifts it, in degrees.
const CURL_PER_METRE: f32 = 700.0;

/// Solves a clip's pose at a time, with the footsteps of its gait.
pub(super) fn pose_at(clip: &Clip, time: f32, skeleton: &Skeleton) -> Pose {
    let mut controls = clip.controls(time);
    if let Some(gait) = &clip.gait {
        for (leg, landing) in skeleton.legs.iter().zip(gait.landings) {
            let place = skeleton.rest[leg.paw] + controls.joint(leg.paw);
            let (travel, lift) = step(clip, gait, landing, place, time);
            let lift = lift * controls.step_height();
            *controls.joint_mut(leg.paw) += travel + Vec3::Y * lift;
            controls.joint_mut(leg.ankle).x += lift * CURL_PER_METRE;
        }
    }
    solve(&controls, skeleton)
}

/// Returns a stepping paw's offset from its `place` under the body, and its lift from 0 to 1. A planted paw stays on
/// the spot that the body passes over halfway through the footfall, so it cannot slide.
fn step(clip: &Clip, gait: &Gait, landing: f32, place: Vec3, time: f32) -> (Vec3, f32) {
    let phase = (time / gait.stride_seconds - landing).rem_euclid(1.0);
    let footprint = |stride: f32| {
        let ahead = (stride + gait.planted / 2.0 - phase) * gait.stride_seconds;
        let turn = clip.controls(time + ahead).turn() - clip.controls(time).turn();
        Quat::from_rotation_y(turn) * place + Vec3::Z * clip.ground_speed * ahead
    };
    let swing = ((phase - gait.planted) / (1.0 - gait.planted)).max(0.0);
    // Easing all the way would leave a running paw trailing farther than the leg can reach.
    let eased = swing + (swing * swing * (3.0 - 2.0 * swing) - swing) * gait.planted;
    (footprint(0.0).lerp(footprint(1.0), eased) - place, (PI * swing).sin())
}

pub(super) fn solve(controls: &Controls, skeleton: &Skeleton) -> Pose {
    let turn = Quat::from_rotation_y(controls.turn());
    let rotations = (0..skeleton.joints.len()).map(|joint| rotation(controls.joint(joint))).collect();
    let mut pose = Pose { shift: controls.shift(), rotations };
    // Keys may ask for too low a trunk, which then lies on the ground however it is turned.
    pose.shift.y -= skeleton.bulk_clearance(&skeleton.transforms(&pose)).min(0.0);
    let trunk = skeleton.transforms(&pose);
    for leg in &skeleton.legs {
        place_leg(leg, trunk[leg.girdle], controls, skeleton, &mut pose);
    }
    pose.shift = turn * pose.shift;
    pose.rotations[0] = (turn * pose.rotations[0]).normalize();
    pose
}

fn place_leg(leg: &Leg, girdle: Affine3A, controls: &Controls, skeleton: &Skeleton, pose: &mut Pose) {
    let carry = controls.carry(skeleton.rest[leg.paw].z > 0.0);
    let girdle_rotation = Quat::from_affine3a(&girdle);
    let tilt = Quat::IDENTITY.slerp(girdle_rotation, carry) * rotation(controls.joint(leg.ankle));
    let placed = skeleton.rest[leg.paw] + controls.joint(leg.paw);
    let mut sole = placed.lerp(girdle.transform_point3(placed - skeleton.rest[leg.girdle]), carry);
    sole.y = sole.y.max(0.0);

    let offset = |joint: usize| skeleton.joints[joint].offset;
    let reach = girdle.inverse().transform_point3(sole - tilt * offset(leg.paw)) - offset(leg.upper);
    let (upper, lower) = two_bone_ik(offset(leg.lower), offset(leg.ankle), reach);
    pose.rotations[leg.upper] = upper;
    pose.rotations[leg.lower] = lower;
    pose.rotations[leg.ankle] = ((girdle_rotation * upper * lower).inverse() * tilt).normalize();
    pose.rotations[leg.paw] = Quat::IDENTITY;
}

/// Two-bone inverse kinematics: returns the rotations that bring the end of the lower bone nearest to `target`. The
/// bones lie in the YZ plane, and keep the side to which they bend at rest. Only a target straight out along X is
/// unstable.
fn two_bone_ik(upper: Vec3, lower: Vec3, target: Vec3) -> (Quat, Quat) {
    let pitch = |bone: Vec3| (-bone.z).atan2(-bone.y);
    let a = upper.length();
    let b = lower.length();
    let rest_bend = pitch(lower) - pitch(upper);
    let bend = ((target.length_squared() - a * a - b * b) / (2.0 * a * b)).clamp(-0.95, 0.995).acos();
    let hinge = Quat::from_rotation_x(bend.copysign(rest_bend) - rest_bend);
    let swing = Quat::from_rotation_x(pitch(target))
        * Quat::from_rotation_z(target.normalize_or_zero().x.asin())
        * Quat::from_rotation_x(-pitch(upper + hinge * lower));
    (swing.normalize(), hinge)
}

pub(super) fn rotation(degrees: Vec3) -> Quat {
    Quat::from_euler(EulerRot::YXZ, degrees.y.to_radians(), degrees.x.to_radians(), degrees.z.to_radians())
}
