//! Inverse kinematics for an arm: bends it so that the hand reaches a point. Every point is in world space.

use glam::{Affine3A, Vec3, vec3};

use super::skeleton::PALM;
use crate::scene::figure::{Armature, BONES, segment_transform};

/// The most that an arm is stretched to reach a point, as a factor of its length.
const MAX_STRETCH: f32 = 1.3;

pub(super) struct Arm {
    /// The bone indices of the shoulder, the elbow and the wrist.
    bones: [usize; 3],
    /// The positions of the shoulder, the elbow and the palm in the rest pose.
    rest: [Vec3; 3],
}

impl Arm {
    pub fn new(armature: &Armature, (side, sign): (&str, f32)) -> Self {
        let joints = ["shoulder", "elbow", "wrist"].map(|joint| format!("{joint}_{side}"));
        let mut rest = joints.each_ref().map(|joint| armature.place(joint));
        rest[2] += PALM * vec3(sign, 1.0, 1.0);
        Self { bones: joints.map(|joint| armature.bone(&joint).into()), rest }
    }

    /// The positions of the shoulder, the elbow and the palm in a posed body.
    pub fn places(&self, bones: &[Affine3A; BONES]) -> [Vec3; 3] {
        [0, 1, 2].map(|joint| bones[self.bones[joint]].transform_point3(self.rest[joint]))
    }

    /// Bends the arm's bones to move the palm `share` of the way to `goal`, from 0 to 1, with the elbow sticking out
    /// toward `outward`.
    pub fn reach(&self, bones: &mut [Affine3A; BONES], goal: Vec3, outward: Vec3, share: f32) {
        let [shoulder, elbow, palm] = self.places(bones);
        let upper = shoulder.distance(elbow);
        let lower = elbow.distance(palm);
        let (way, span) = (palm.lerp(goal, share) - shoulder).normalize_and_length();
        let span = span.clamp(0.1, MAX_STRETCH * (upper + lower));
        let stretch = (span / (upper + lower)).max(1.0);
        let upper = upper * stretch;
        let lower = lower * stretch;

        let along = (span * span + upper * upper - lower * lower) / (2.0 * span);
        let bend = (elbow - shoulder).lerp(outward, share).reject_from_normalized(way).normalize_or_zero();
        let new_elbow = shoulder + way * along + bend * (upper * upper - along * along).max(0.0).sqrt();
        let forearm = segment_transform([elbow, palm], [new_elbow, shoulder + way * span]);
        let moves = [segment_transform([shoulder, elbow], [shoulder, new_elbow]), forearm, forearm];
        for (bone, change) in self.bones.into_iter().zip(moves) {
            bones[bone] = change * bones[bone];
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::super::{person, skeleton::SIDES};
    use super::*;

    #[test]
    fn a_hand_arrives_within_reach_and_points_beyond_it() {
        let armature = person::BUILD.armature();
        let arm = Arm::new(&armature, SIDES[1]);
        let reached = |goal| {
            let mut bones = armature.bones(&armature.rest_pose(), Vec2::ZERO, 0.0);
            arm.reach(&mut bones, goal, Vec3::NEG_Y, 1.0);
            arm.places(&bones)
        };
        let near = vec3(0.0, 1.2, 0.3);
        let [shoulder, elbow, palm] = reached(near);
        assert!(palm.distance(near) < 0.001 && elbow.y < shoulder.y);
        let [_, _, palm] = reached(shoulder + Vec3::Z * 50.0);
        assert!((0.5..0.7).contains(&palm.z) && (palm.y - shoulder.y).abs() < 0.001);
        assert!(reached(shoulder).iter().all(|place| place.is_finite()));
    }
}
