//! The joints that every avatar has. In the rest pose the arms are held away from the body, so that their meshes do not
//! merge with it.

use courtyard_protocol::{Joint, Rig};
use glam::{Vec3, vec3};

use crate::scene::figure::Armature;

pub(super) const SIDES: [(&str, f32); 2] = [("left", 1.0), ("right", -1.0)];
/// The offset from the left wrist to the middle of its hand.
pub(super) const PALM: Vec3 = vec3(0.036, -0.056, 0.0);

const ANKLE_HEIGHT: f32 = 0.08;
const HIP_DROP: f32 = 0.04;

/// The proportions and posture that set one kind of avatar's body apart from another.
pub(super) struct BodyPlan {
    /// The length of a thigh, which is also that of a shin, in metres.
    pub half_leg: f32,
    pub hip_width: f32,
    /// The offset from the chest to the left shoulder.
    pub shoulder: Vec3,
    pub eye_height: f32,
    /// The name of the joint that carries the face, such as `head` or `chest`.
    pub face: &'static str,
    /// The ground covered by two steps.
    pub stride_metres: f32,
    /// How much the trunk leans when an animation asks it to, from 0 if it is rigid to 1 for the full angle.
    pub suppleness: f32,
    /// How far the trunk twists while the hand draws a gesture, in radians, so that the arm passes in front of it.
    pub signal_twist: f32,
    /// How far the trunk twists while the avatar stands, in radians, so that a flat face shows from the usual camera
    /// angle.
    pub resting_twist: f32,
    /// Whether this kind of body always carries the training stick and the box of treats.
    pub is_laden: bool,
}

impl BodyPlan {
    pub fn armature(&self) -> Armature {
        let mut joints = Vec::new();
        let mut add = |name: String, parent: Option<u8>, offset: Vec3| {
            joints.push(Joint { name, parent, offset });
            Some(joints.len() as u8 - 1)
        };
        let pelvis = add("pelvis".into(), None, Vec3::Y * (ANKLE_HEIGHT + 2.0 * self.half_leg + HIP_DROP));
        let chest = add("chest".into(), pelvis, Vec3::Y * 0.12);
        add("head".into(), chest, Vec3::Y * 0.37);
        for (side, sign) in SIDES {
            let shoulder = add(format!("shoulder_{side}"), chest, self.shoulder * vec3(sign, 1.0, 1.0));
            let elbow = add(format!("elbow_{side}"), shoulder, vec3(0.13 * sign, -0.19, 0.0));
            add(format!("wrist_{side}"), elbow, vec3(0.11 * sign, -0.165, 0.0));
            let hip = add(format!("hip_{side}"), pelvis, vec3(self.hip_width / 2.0 * sign, -HIP_DROP, 0.0));
            let knee = add(format!("knee_{side}"), hip, vec3(0.01 * sign, -self.half_leg, 0.0));
            add(format!("ankle_{side}"), knee, vec3(0.0, -self.half_leg, 0.0));
        }
        Armature::new(&Rig { joints, ..Rig::default() })
    }
}
