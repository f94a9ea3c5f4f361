//! One posed and coloured copy of a model: a dog, a person or a thing.

use courtyard_protocol::{Pose, Rig};
use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, Vec4};

/// The number of bones in a figure. The shader `figure.wgsl` has the same number, and the two must match.
pub(super) const BONES: usize = 36;
/// The number of materials in a figure's palette. The shader `figure.wgsl` has the same number, and the two must match.
pub(super) const PAINTS: usize = 12;

/// The index of the bone that moves with the whole body. Lower indices are for a rig's joints, and higher ones are for
/// a model's extra parts, such as its eyes.
pub(super) const WHOLE_BODY: u8 = 32;

/// The id of a model that the renderer holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct ModelId(pub usize);

pub(super) struct Figure {
    pub model: ModelId,
    /// The centre of a bounding sphere that holds the figure in any pose.
    pub centre: Vec3,
    pub radius: f32,
    /// The skinning matrices, from model space to world space.
    pub bones: [Affine3A; BONES],
    pub palette: Palette,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Palette {
    /// The materials: each a colour, with its finish (such as `MATT`) as W.
    pub paints: [Vec4; PAINTS],
    /// The colour of each of the four markings that can be painted over a model, such as a dog's patches, with its
    /// opacity as W.
    pub markings: [Vec4; 4],
}

pub(super) const MATT: f32 = 0.0;
pub(super) const GLOSSY: f32 = 1.0;
/// The finish of an emissive material, which takes no light or shade, as the glint in an eye.
pub(super) const GLOWING: f32 = -1.0;

/// A skeleton and its rest pose, in which a model's shapes look up their bones and positions by the joints' names.
pub(super) struct Armature {
    rig: Rig,
    rest: Vec<Vec3>,
}

impl Figure {
    /// The greatest scale of any bone, or 1 if none is enlarged.
    pub fn max_scale(&self) -> f32 {
        let axes = self.bones.iter().flat_map(|bone| [bone.x_axis, bone.y_axis, bone.z_axis]);
        axes.map(|axis| axis.length_squared()).fold(1.0, f32::max).sqrt()
    }
}

impl Palette {
    pub fn of(paints: &[Vec4]) -> Self {
        let mut palette = Self::default();
        palette.paints[..paints.len()].copy_from_slice(paints);
        palette
    }
}

impl Armature {
    pub fn new(rig: &Rig) -> Self {
        let rig = Rig { joints: rig.joints.iter().take(WHOLE_BODY.into()).cloned().collect(), ..Rig::default() };
        let mut armature = Self { rig, rest: Vec::new() };
        let transforms = armature.rig.transforms(&armature.rest_pose());
        armature.rest = transforms.iter().map(|transform| transform.translation.into()).collect();
        armature
    }

    pub fn rest_pose(&self) -> Pose {
        Pose { shift: Vec3::ZERO, rotations: vec![Quat::IDENTITY; self.rig.joints.len()] }
    }

    /// Returns the bone index of the named joint, or that of the whole body if there is no such joint.
    pub fn bone(&self, joint: &str) -> u8 {
        self.rig.joint(joint).map_or(WHOLE_BODY, |index| index as u8)
    }

    /// Returns the named joint's position in the rest pose. A joint that is missing, or 1.6 metres or more from the
    /// origin, gets a default position, so that no rig can ask for a vast mesh.
    pub fn place(&self, joint: &str) -> Vec3 {
        let place = self.rig.joint(joint).map(|index| self.rest[index]);
        place.filter(|place| place.length() < 1.6).unwrap_or(Vec3::Y * 0.3)
    }

    /// Adds the rotation `turn` to the named joint's rotation in `pose`, in the space of the joint's parent.
    pub fn turn(&self, pose: &mut Pose, joint: &str, turn: Quat) {
        if let Some(rotation) = self.rotation(pose, joint) {
            *rotation = turn * *rotation;
        }
    }

    /// Sets a joint's rotation, whatever the pose had.
    pub fn set(&self, pose: &mut Pose, joint: &str, turn: Quat) {
        if let Some(rotation) = self.rotation(pose, joint) {
            *rotation = turn;
        }
    }

    fn rotation<'a>(&self, pose: &'a mut Pose, joint: &str) -> Option<&'a mut Quat> {
        pose.rotations.get_mut(self.rig.joint(joint)?)
    }

    /// Returns the skinning matrix of every bone, for a body in `pose` that stands at `position` and faces `heading`.
    pub fn bones(&self, pose: &Pose, position: Vec2, heading: f32) -> [Affine3A; BONES] {
        let place = Vec3::new(position.x, 0.0, position.y);
        let body = Affine3A::from_rotation_translation(Quat::from_rotation_y(heading), place);
        let mut bones = [body; BONES];
        for ((bone, joint), rest) in bones.iter_mut().zip(self.rig.transforms(pose)).zip(&self.rest) {
            *bone = body * joint * Affine3A::from_translation(-*rest);
        }
        bones
    }
}

/// The transform that lays one line segment on another by the least rotation, stretching along it and not across it.
pub(super) fn segment_transform(from: [Vec3; 2], to: [Vec3; 2]) -> Affine3A {
    let [(old_way, old_length), (new_way, new_length)] = [from, to].map(|[start, end]| {
        let line = end - start;
        (line.normalize_or(Vec3::Z), line.length())
    });
    let growth = old_way * (new_length / old_length.max(1e-6) - 1.0);
    let stretch = Mat3::IDENTITY + Mat3::from_cols(growth * old_way.x, growth * old_way.y, growth * old_way.z);
    Affine3A::from_rotation_translation(Quat::from_rotation_arc(old_way, new_way), to[0])
        * Affine3A::from_mat3(stretch)
        * Affine3A::from_translation(-from[0])
}

/// The transform of a blinking eye, which flattens it toward the height of `centre`. `seconds` is the time, and `id`
/// keeps two faces from blinking together.
pub(super) fn blink(centre: Vec3, seconds: f32, id: u64) -> Affine3A {
    const SECONDS_APART: f32 = 3.7;
    const HALF_BLINK_SECONDS: f32 = 0.09;
    let from_shut = (seconds + (id % 5) as f32 * 0.6).rem_euclid(SECONDS_APART) - (SECONDS_APART - 0.2);
    let open = (from_shut.abs() / HALF_BLINK_SECONDS).clamp(0.12, 1.0);
    Affine3A::from_translation(centre)
        * Affine3A::from_scale(Vec3::new(1.0, open, 1.0))
        * Affine3A::from_translation(-centre)
}
