//! The joints, and where they are in a pose.

use glam::{Affine3A, Vec3};
use serde::Deserialize;

use super::pose::Pose;

/// One joint of a skeleton. Parents come before their children.
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    pub name: String,
    pub parent: Option<u8>,
    /// From the parent, when nothing is rotated.
    pub offset: Vec3,
}

#[derive(Debug)]
pub(super) struct Skeleton {
    pub joints: Vec<Joint>,
    /// Each joint's place in the body when nothing is rotated.
    pub rest: Vec<Vec3>,
    /// How far a radian at each joint moves the body, roughly: its weight in the metric.
    pub levers: Vec<f32>,
    pub legs: Vec<Leg>,
    bulk: Vec<Ball>,
}

/// Indices of joints, from the trunk down.
#[derive(Debug)]
pub(super) struct Leg {
    pub girdle: usize,
    pub upper: usize,
    pub lower: usize,
    pub ankle: usize,
    pub paw: usize,
}

/// Flesh that must stay above the ground.
#[derive(Debug)]
struct Ball {
    joint: usize,
    offset: Vec3,
    radius: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SkeletonFile {
    joints: Vec<JointEntry>,
    paws: Vec<String>,
    bulk: Vec<BallEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct JointEntry {
    name: String,
    parent: Option<String>,
    at: Vec3,
    #[serde(default)]
    lever: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BallEntry {
    joint: String,
    at: Vec3,
    radius: f32,
}

impl Skeleton {
    pub fn parse(text: &str) -> Result<Self, String> {
        let file: SkeletonFile = toml::from_str(text).map_err(|error| error.to_string())?;
        let mut skeleton = Self { joints: vec![], rest: vec![], levers: vec![], legs: vec![], bulk: vec![] };
        for JointEntry { name, parent, at, lever } in file.joints {
            let parent = parent.map(|parent| skeleton.joint(&parent)).transpose()?;
            let offset = at - parent.map_or(Vec3::ZERO, |parent| skeleton.rest[parent]);
            skeleton.joints.push(Joint { name, parent: parent.map(|parent| parent as u8), offset });
            skeleton.rest.push(at);
            skeleton.levers.push(lever);
        }
        for name in file.paws {
            let leg = skeleton.leg_above(skeleton.joint(&name)?).ok_or(format!("{name} is not at the end of a leg"))?;
            skeleton.legs.push(leg);
        }
        for BallEntry { joint, at, radius } in file.bulk {
            let joint = skeleton.joint(&joint)?;
            skeleton.bulk.push(Ball { joint, offset: at - skeleton.rest[joint], radius });
        }
        Ok(skeleton)
    }

    pub fn joint(&self, name: &str) -> Result<usize, String> {
        self.joints.iter().position(|joint| joint.name == name).ok_or_else(|| format!("there is no joint {name:?}"))
    }

    /// Each joint's transform, from its own space to the body's.
    pub fn transforms(&self, pose: &Pose) -> Vec<Affine3A> {
        let root = Affine3A::from_translation(pose.shift);
        let mut transforms: Vec<Affine3A> = Vec::with_capacity(self.joints.len());
        for (joint, &rotation) in self.joints.iter().zip(&pose.rotations) {
            let parent = joint.parent.map_or(root, |parent| transforms[usize::from(parent)]);
            transforms.push(parent * Affine3A::from_rotation_translation(rotation, joint.offset));
        }
        transforms
    }

    /// The height of the lowest part of the trunk and head.
    pub fn bulk_clearance(&self, transforms: &[Affine3A]) -> f32 {
        let heights = self.bulk.iter().map(|ball| transforms[ball.joint].transform_point3(ball.offset).y - ball.radius);
        heights.fold(f32::INFINITY, f32::min)
    }

    /// The height of the lowest part of the body: 0 when it rests on the ground.
    pub fn clearance(&self, transforms: &[Affine3A]) -> f32 {
        let soles = self.legs.iter().map(|leg| transforms[leg.paw].translation.y);
        soles.fold(self.bulk_clearance(transforms), f32::min)
    }

    fn leg_above(&self, paw: usize) -> Option<Leg> {
        let parent = |joint: usize| self.joints[joint].parent.map(usize::from);
        let ankle = parent(paw)?;
        let lower = parent(ankle)?;
        let upper = parent(lower)?;
        Some(Leg { girdle: parent(upper)?, upper, lower, ankle, paw })
    }
}

/// How far the joint that moves most is from its place in the other pose.
pub(super) fn farthest_move(from: &[Affine3A], to: &[Affine3A]) -> f32 {
    from.iter().zip(to).map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max)
}
