//! The joints, and where they are in a pose.

use glam::{Affine3A, Vec3};
use serde::Deserialize;

use super::pose::Pose;

/// A summary of a pose: the heights in metres of the middle of the chest, the middle of the hips, and the higher front
/// paw. Unlike a node's index, it stays valid when the graph changes.
pub type Shape = [f32; 3];

/// One joint of a skeleton. Parents come before their children.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// The joint's name, such as `nose` or `paw_front_right`.
    pub name: String,
    /// The parent's index in [`PoseGraph::joints`](super::PoseGraph::joints). None for the root.
    pub parent: Option<u8>,
    /// The joint's position relative to its parent, when nothing is rotated.
    pub offset: Vec3,
}

#[derive(Debug)]
pub(super) struct Skeleton {
    pub joints: Vec<Joint>,
    /// Each joint's place in the body when nothing is rotated.
    pub rest: Vec<Vec3>,
    /// Each joint's lever arm: roughly how far a radian there moves the body. It is the joint's weight in
    /// `Pose::distance`.
    pub levers: Vec<f32>,
    pub legs: Vec<Leg>,
    pub nose: usize,
    /// Collision spheres for the trunk and the head.
    bulk: Vec<Sphere>,
    /// The indices of the chest's and the hips' collision spheres in `bulk`.
    girdles: [usize; 2],
}

/// The indices of one leg's joints, from the trunk down.
#[derive(Debug)]
pub(super) struct Leg {
    pub girdle: usize,
    pub upper: usize,
    pub lower: usize,
    pub ankle: usize,
    pub paw: usize,
}

/// A collision sphere attached to a joint, which must stay above the ground.
#[derive(Debug)]
pub(super) struct Sphere {
    joint: usize,
    offset: Vec3,
    radius: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SkeletonFile {
    joints: Vec<JointEntry>,
    paws: Vec<String>,
    bulk: Vec<SphereEntry>,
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
pub(super) struct SphereEntry {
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
        let sphere_at =
            |name: &str| file.bulk.iter().position(|sphere| sphere.joint == name).ok_or(format!("{name} has no bulk"));
        skeleton.girdles = [sphere_at("chest")?, sphere_at("hips")?];
        skeleton.bulk = skeleton.spheres(&file.bulk)?;
        skeleton.nose = skeleton.joint("nose")?;
        Ok(skeleton)
    }

    pub fn spheres(&self, entries: &[SphereEntry]) -> Result<Vec<Sphere>, String> {
        let sphere = |entry: &SphereEntry| {
            let joint = self.joint(&entry.joint)?;
            Ok(Sphere { joint, offset: entry.at - self.rest[joint], radius: entry.radius })
        };
        entries.iter().map(sphere).collect()
    }

    pub fn nose_place(&self, pose: &Pose) -> Vec3 {
        self.transforms(pose)[self.nose].translation.into()
    }

    pub fn shape(&self, pose: &Pose) -> Shape {
        let transforms = self.transforms(pose);
        let [chest, hips] = self.girdles.map(|sphere| self.bulk[sphere].height(&transforms));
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

impl Sphere {
    fn height(&self, transforms: &[Affine3A]) -> f32 {
        transforms[self.joint].transform_point3(self.offset).y
    }
}

/// The height of the lowest point of any of the spheres.
pub(super) fn lowest(spheres: &[Sphere], transforms: &[Affine3A]) -> f32 {
    spheres.iter().map(|sphere| sphere.height(transforms) - sphere.radius).fold(f32::INFINITY, f32::min)
}

/// The greatest distance that any joint moves between two poses.
pub(super) fn farthest_move(from: &[Affine3A], to: &[Affine3A]) -> f32 {
    from.iter().zip(to).map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max)
}
