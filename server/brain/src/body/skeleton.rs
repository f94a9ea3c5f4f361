//! The joints, and where they are in a pose.

use glam::{Affine3A, Vec3};
use serde::Deserialize;

use super::pose::Pose;

/// The heights in metres of the middle of the chest, the middle of the hips, and the higher front paw.
/// It describes a pose in a way that outlasts any change to the graph.
pub type Shape = [f32; 3];

/// One joint of a skeleton. Parents come before their children.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// Such as `nose` or `paw_front_right`.
    pub name: String,
    /// An index into [`PoseGraph::joints`](super::PoseGraph::joints). None for the root.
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
    pub nose: usize,
    bulk: Vec<Ball>,
    /// The balls of the bulk that are the chest and the hips.
    girdles: [usize; 2],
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
pub(super) struct Ball {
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
pub(super) struct BallEntry {
    joint: String,
    at: Vec3,
    radius: f32,
}

impl Skeleton {
    pub fn parse(text: &str) -> Result<Self, String> {
        let file: SkeletonFile = toml::from_str(text).map_err(|error| error.to_string())?;
        let mut skeleton =
            Self { joints: vec![], rest: vec![], levers: vec![], legs: vec![], nose: 0, bulk: vec![], girdles: [0; 2] };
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
        let ball_at =
            |name: &str| file.bulk.iter().position(|ball| ball.joint == name).ok_or(format!("{name} has no bulk"));
        skeleton.girdles = [ball_at("chest")?, ball_at("hips")?];
        skeleton.bulk = skeleton.balls(&file.bulk)?;
        skeleton.nose = skeleton.joint("nose")?;
        Ok(skeleton)
    }

    pub fn balls(&self, entries: &[BallEntry]) -> Result<Vec<Ball>, String> {
        let ball = |entry: &BallEntry| {
            let joint = self.joint(&entry.joint)?;
            Ok(Ball { joint, offset: entry.at - self.rest[joint], radius: entry.radius })
        };
        entries.iter().map(ball).collect()
    }

    pub fn nose_place(&self, pose: &Pose) -> Vec3 {
        self.transforms(pose)[self.nose].translation.into()
    }

    pub fn shape(&self, pose: &Pose) -> Shape {
        let transforms = self.transforms(pose);
        let [chest, hips] = self.girdles.map(|ball| self.bulk[ball].height(&transforms));
        let front_paws = self.legs.iter().map(|leg| leg.paw).filter(|&paw| self.rest[paw].z > 0.0);
        [chest, hips, front_paws.map(|paw| transforms[paw].translation.y).fold(0.0, f32::max)]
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
        lowest(&self.bulk, transforms)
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

impl Ball {
    fn height(&self, transforms: &[Affine3A]) -> f32 {
        transforms[self.joint].transform_point3(self.offset).y
    }
}

/// The height of the lowest point of any of the balls.
pub(super) fn lowest(balls: &[Ball], transforms: &[Affine3A]) -> f32 {
    balls.iter().map(|ball| ball.height(transforms) - ball.radius).fold(f32::INFINITY, f32::min)
}

/// How far the joint that moves most is from its place in the other pose.
pub(super) fn farthest_move(from: &[Affine3A], to: &[Affine3A]) -> f32 {
    from.iter().zip(to).map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max)
}
