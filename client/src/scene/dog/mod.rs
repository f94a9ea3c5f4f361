//! The puppy as it is drawn: the server's pose, with a gaze, blinks and a tongue laid over it.

mod body;
mod coat;
mod face;

use courtyard_protocol::{Pose, Rig, walk};
use glam::{Affine3A, EulerRot, Quat, Vec3};

use super::DogFigure;
use super::figure::{Armature, BONES, Figure, ModelId, WHOLE_BODY, blink};
use super::sculpt::Part;

const EYES_BONE: u8 = WHOLE_BODY + 1;
const TONGUE_BONE: u8 = WHOLE_BODY + 2;

/// Each side's name in the rig, and the sign of its X.
const SIDES: [(&str, f32); 2] = [("left", 1.0), ("right", -1.0)];

/// The most that a gaze adds to the pose, in radians.
const GAZE_YAW: f32 = 0.6;
const GAZE_PITCH: f32 = 0.25;

pub(super) struct DogModel {
    model: ModelId,
    armature: Armature,
}

impl DogModel {
    pub fn new(rig: &Rig, add_model: impl FnOnce(&[Part]) -> ModelId) -> Self {
        let armature = Armature::new(rig);
        let skin = body::skin(&armature);
        let mut parts = face::parts(&armature, &skin);
        parts.extend(body::collar(&armature, &skin));
        parts.push(skin);
        Self { model: add_model(&parts), armature }
    }

    pub fn figure(&self, dog: &DogFigure, seconds: f32) -> Figure {
        let mut pose = dog.pose.clone();
        if let Some(point) = dog.look_at {
            self.gaze(&mut pose, dog, point);
        }
        self.prick_ears(&mut pose, dog.alert.clamp(0.0, 1.0));

        let mut bones = self.armature.bones(&pose, dog.position, dog.heading);
        let (head, jaw) = (self.bone(&bones, "head"), self.bone(&bones, "jaw"));
        bones[usize::from(EYES_BONE)] = head * blink(self.armature.place("head") + face::EYE_LEVEL, seconds, dog.id);
        let gape = head.transform_vector3(Vec3::Z).angle_between(jaw.transform_vector3(Vec3::Z));
        bones[usize::from(TONGUE_BONE)] = jaw * Affine3A::from_translation(face::tongue_shift(gape, seconds));

        let centre = walk::on_ground(dog.position) + Vec3::Y * 0.4;
        Figure { model: self.model, centre, radius: 0.9, bones, palette: coat::palette(dog.id) }
    }

    /// Turns the head toward a point. The turn fades as the point passes behind or the head goes down,
    /// so that it neither snaps from side to side in a spin nor pulls the nose from a treat.
    fn gaze(&self, pose: &mut Pose, dog: &DogFigure, point: Vec3) {
        let head = self.bone(&self.armature.bones(pose, dog.position, dog.heading), "head");
        let toward = (head.inverse().transform_point3(point) - self.armature.place("head")).normalize_or(Vec3::Z);
        let upright = (head.transform_vector3(Vec3::Y).y * 2.5 - 1.25).clamp(0.0, 1.0);
        let interest = upright * (toward.z * 2.0 + 0.8).clamp(0.0, 1.0);
        let yaw = toward.x.atan2(toward.z).clamp(-GAZE_YAW, GAZE_YAW) * interest;
        let pitch = (-toward.y).clamp(-GAZE_PITCH, GAZE_PITCH) * interest;
        self.armature.turn(pose, "neck", Quat::from_rotation_y(0.3 * yaw));
        self.armature.turn(pose, "head", Quat::from_euler(EulerRot::YXZ, 0.7 * yaw, pitch, 0.0));
    }

    fn prick_ears(&self, pose: &mut Pose, alert: f32) {
        self.armature.turn(pose, "head", Quat::from_rotation_z(0.3 * alert));
        for (side, sign) in SIDES {
            let lift = Quat::from_euler(EulerRot::YXZ, -0.35 * sign * alert, 0.0, 0.8 * sign * alert);
            self.armature.turn(pose, &format!("ear_{side}"), lift);
            self.armature.turn(pose, &format!("ear_tip_{side}"), Quat::from_rotation_z(-0.6 * sign * alert));
        }
    }

    fn bone(&self, bones: &[Affine3A; BONES], joint: &str) -> Affine3A {
        bones[usize::from(self.armature.bone(joint))]
    }
}

#[cfg(test)]
mod tests {
    use courtyard_protocol::Joint;
    use glam::Vec2;

    use super::*;
    use crate::scene::sculpt::Skin;

    #[test]
    fn a_strange_rig_still_gives_a_modest_mesh_and_a_figure() {
        let joint = |name: &str, offset| Joint { name: name.into(), parent: None, offset };
        let far_flung = vec![joint("head", Vec3::MAX), joint("hips", Vec3::X * 1.5), joint("neck", Vec3::NEG_Y)];
        for joints in [vec![], far_flung, vec![joint("toe", Vec3::ONE); 300]] {
            let model = DogModel::new(&Rig { joints, ..Rig::default() }, |sculpture| {
                let skin = Skin::of(sculpture, 2.0);
                assert!((100..50_000).contains(&skin.vertices.len()));
                assert!(skin.vertices.iter().all(|vertex| vertex.position.is_finite()));
                ModelId(0)
            });
            let (pose, look_at) = (Pose::default(), Some(Vec3::ONE));
            let dog = DogFigure { id: u64::MAX, position: Vec2::ZERO, heading: 0.0, pose, look_at, alert: 1.0 };
            assert!(model.figure(&dog, 1.0).bones.iter().all(|bone| bone.is_finite()));
        }
    }
}
