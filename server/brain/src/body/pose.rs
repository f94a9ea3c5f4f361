//! Poses, their velocities, and the distance metrics for both.

use glam::{Quat, Vec3};

use super::skeleton::Skeleton;

#[derive(Clone, Debug)]
pub(super) struct Pose {
    /// The translation of the whole body.
    pub shift: Vec3,
    /// The rotation of each joint, relative to its parent.
    pub rotations: Vec<Quat>,
}

/// The rate at which a pose changes: the body's velocity, then each joint's angular velocity times its lever arm, so
/// that all are in metres a second.
#[derive(Clone, Debug)]
pub(super) struct Velocity(Vec<Vec3>);

impl Pose {
    /// The pose that is `share` of the way to `other`.
    pub fn blend(&self, other: &Self, share: f32) -> Self {
        Self {
            shift: self.shift.lerp(other.shift, share),
            rotations: self.rotations.iter().zip(&other.rotations).map(|(a, b)| a.slerp(*b, share)).collect(),
        }
    }

    /// The distance between two poses, in metres. Each joint's angle is weighted by the length of its lever arm.
    pub fn distance(&self, other: &Self, skeleton: &Skeleton) -> f32 {
        let turns = self.rotations.iter().zip(&other.rotations).zip(&skeleton.levers).map(|((a, b), lever)| {
            // This approximates the squared angle to within a tenth, up to a right angle, and is far cheaper than an
            // arccosine.
            let angle_squared = 8.0 * (1.0 - a.dot(*b).abs()).max(0.0);
            angle_squared * lever * lever
        });
        (self.shift.distance_squared(other.shift) + turns.sum::<f32>()).sqrt()
    }

    /// The steady velocity that reaches `other` in `seconds`.
    pub fn velocity_to(&self, other: &Self, seconds: f32, skeleton: &Skeleton) -> Velocity {
        let turns = self.rotations.iter().zip(&other.rotations).zip(&skeleton.levers).map(|((a, b), lever)| {
            let turn = *b * a.conjugate();
            turn.xyz() * (2.0 * lever).copysign(turn.w)
        });
        Velocity([other.shift - self.shift].into_iter().chain(turns).map(|change| change / seconds).collect())
    }
}

impl Velocity {
    /// The change of speed from one velocity to another, in metres a second.
    pub fn distance(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a.distance_squared(*b)).sum::<f32>().sqrt()
    }
}
