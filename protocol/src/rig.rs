use std::borrow::Cow;
use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// A skeleton and its pose graph. The body faces +Z, its left is +X, and the ground is Y = 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rig {
    /// The joints. Parents come before their children.
    pub joints: Vec<Joint>,
    pub nodes: Vec<PoseNode>,
    /// The pose graph's edges, each from one node to another.
    pub edges: Vec<[u16; 2]>,
    /// For each joint, the rotations that moods add to a pose: when miserable, happy, sleepy and excited. Each is an
    /// axis times an angle in radians.
    pub adverbs: Vec<[Vec3; 4]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    pub name: String,
    pub parent: Option<u8>,
    /// The joint's offset from its parent in metres, when nothing is rotated.
    pub offset: Vec3,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoseNode {
    pub pose: Pose,
    /// The posture that this node's pose is nearest to: `stand`, `sit`, `down` or `beg`.
    pub posture: String,
    /// This node's pose in the low and the high variant of its animation clip, if the clip has them. Training shapes a
    /// trick by blending between the two.
    pub examples: Option<[Pose; 2]>,
    /// For each joint, the share of each mood's rotation in [`Rig::adverbs`] that this pose allows, out of 255.
    pub leeway: Vec<[u8; 4]>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// The offset of the whole body.
    pub shift: Vec3,
    /// Each joint's rotation, relative to its parent.
    pub rotations: Vec<Quat>,
}

/// A dog's pose in the compact form that is sent to clients: a point along an edge of the pose graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stance {
    pub edge: u16,
    /// How far along the pose graph's edge the pose is, from 0 at its start to 255 at its end.
    pub phase: u8,
    /// The blend between two variants of the animation clip: the low one at -127, and the high one at 127.
    pub blend: i8,
    /// The happiness that colours the pose, from miserable at -127 to happy at 127.
    pub valence: i8,
    /// The excitement that colours the pose, from sleepy at -127 to excited at 127.
    pub arousal: i8,
}

impl Pose {
    /// The pose that is `share` of the way to `other`.
    pub fn blend(&self, other: &Self, share: f32) -> Self {
        Self {
            shift: self.shift.lerp(other.shift, share),
            rotations: self.rotations.iter().zip(&other.rotations).map(|(a, b)| a.slerp(*b, share)).collect(),
        }
    }
}

impl PoseNode {
    fn blended(&self, blend: i8) -> Cow<'_, Pose> {
        match (&self.examples, sides(blend)) {
            (Some([low, _]), [share, _]) if share > 0.0 => Cow::Owned(self.pose.blend(low, share)),
            (Some([_, high]), [_, share]) if share > 0.0 => Cow::Owned(self.pose.blend(high, share)),
            _ => Cow::Borrowed(&self.pose),
        }
    }
}

/// Splits a value from -127 to 127 into how far it is below zero and how far above, each from 0 to 1.
fn sides(value: i8) -> [f32; 2] {
    let share = f32::from(value) / 127.0;
    [-share, share].map(|share| share.clamp(0.0, 1.0))
}

impl Rig {
    /// The index of the joint with this name.
    pub fn joint(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    /// The pose at a stance, unless its edge is not in this graph.
    pub fn pose(&self, stance: Stance) -> Option<Pose> {
        let [from, to] = self.ends(stance)?;
        let phase = f32::from(stance.phase) / 255.0;
        let mut pose = from.blended(stance.blend).blend(&to.blended(stance.blend), phase);
        let [miserable, happy] = sides(stance.valence);
        let [sleepy, excited] = sides(stance.arousal);
        let moods = Vec4::new(miserable, happy, sleepy, excited);
        let leeways = from.leeway.iter().zip(&to.leeway);
        for ((rotation, turns), (from, to)) in pose.rotations.iter_mut().zip(&self.adverbs).zip(leeways) {
            let [from, to] = [from, to].map(|leeway| Vec4::from(leeway.map(f32::from)) / 255.0);
            let shares = moods * from.lerp(to, phase);
            *rotation *=
                Quat::from_scaled_axis(turns.iter().zip(shares.to_array()).map(|(turn, share)| turn * share).sum());
        }
        Some(pose)
    }

    /// The posture at a stance, unless its edge is not in this graph.
    pub fn posture(&self, stance: Stance) -> Option<&str> {
        Some(&self.ends(stance)?[usize::from(stance.phase >= 128)].posture)
    }

    /// Each joint's transform, from its own space to the body's.
    pub fn transforms(&self, pose: &Pose) -> Vec<Affine3A> {
        let root = Affine3A::from_translation(pose.shift);
        let mut transforms: Vec<Affine3A> = Vec::with_capacity(self.joints.len());
        for (joint, &rotation) in self.joints.iter().zip(&pose.rotations) {
            let parent = joint.parent.and_then(|parent| transforms.get(usize::from(parent))).unwrap_or(&root);
            transforms.push(*parent * Affine3A::from_rotation_translation(rotation, joint.offset));
        }
        transforms
    }

    fn ends(&self, stance: Stance) -> Option<[&PoseNode; 2]> {
        let [from, to] = *self.edges.get(usize::from(stance.edge))?;
        Some([self.nodes.get(usize::from(from))?, self.nodes.get(usize::from(to))?])
    }

    pub(crate) fn fault(&self) -> Option<String> {
        let joints_fit = self.joints.iter().enumerate().all(|(index, joint)| {
            joint.offset.is_finite() && joint.parent.is_none_or(|parent| usize::from(parent) < index)
        });
        let poses_fit =
            self.nodes.iter().flat_map(|node| node.examples.iter().flatten().chain([&node.pose])).all(|pose| {
                pose.shift.is_finite()
                    && pose.rotations.len() == self.joints.len()
                    && pose.rotations.iter().all(|rotation| rotation.is_normalized())
            });
        let adverbs_fit = self.adverbs.len() == self.joints.len()
            && self.adverbs.iter().flatten().all(|turn| turn.length() <= TAU)
            && self.nodes.iter().all(|node| node.leeway.len() == self.joints.len());
        (!(joints_fit && poses_fit && adverbs_fit)).then(|| "the rig's poses do not fit its skeleton".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rig() -> Rig {
        let pose = |shift| Pose { shift, rotations: vec![Quat::IDENTITY] };
        let examples = Some([pose(Vec3::NEG_Y), pose(Vec3::Y)]);
        Rig {
            joints: vec![Joint { name: "tail".into(), parent: None, offset: Vec3::ZERO }],
            nodes: vec![PoseNode {
                pose: pose(Vec3::ZERO),
                posture: "stand".into(),
                examples,
                leeway: vec![[255, 51, 0, 255]],
            }],
            edges: vec![[0, 0]],
            adverbs: vec![[Vec3::NEG_X, Vec3::X, Vec3::NEG_Y, Vec3::Y]],
        }
    }

    #[test]
    fn a_stance_adds_examples_and_as_much_mood_as_there_is_room_for() {
        let pose =
            |blend, valence, arousal| rig().pose(Stance { blend, valence, arousal, ..Stance::default() }).unwrap();
        assert_eq!(pose(0, 0, 0), rig().nodes[0].pose);
        assert_eq!([pose(-128, 0, 0).shift, pose(127, 0, 0).shift], [Vec3::NEG_Y, Vec3::Y]);
        assert!(pose(0, -127, -127).rotations[0].abs_diff_eq(Quat::from_rotation_x(-1.0), 1e-5));
        assert!(pose(0, 127, 0).rotations[0].abs_diff_eq(Quat::from_rotation_x(0.2), 1e-5));
    }

    #[test]
    fn faulty_examples_and_adverbs_are_found() {
        assert_eq!(rig().fault(), None);
        let damages: [fn(&mut Rig); 6] = [
            |rig| rig.nodes[0].examples.as_mut().unwrap()[0].rotations.clear(),
            |rig| rig.nodes[0].examples.as_mut().unwrap()[1].shift = Vec3::NAN,
            |rig| rig.nodes[0].leeway.clear(),
            |rig| rig.adverbs.clear(),
            |rig| rig.adverbs[0][2] = Vec3::NAN,
            |rig| rig.adverbs[0][3] = Vec3::splat(1e30),
        ];
        for (index, damage) in damages.iter().enumerate() {
            let mut rig = rig();
            damage(&mut rig);
            assert!(rig.fault().is_some(), "damage {index}");
        }
    }
}
