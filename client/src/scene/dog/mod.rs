//! The puppy as it is drawn: the server's pose, with a gaze, ears, blinks and a tongue laid over it.

mod body;
mod coat;
mod face;
mod paws;

use std::collections::HashMap;

use courtyard_protocol::{Pose, Rig, Thing, walk};
use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3};

use super::DogFigure;
use super::figure::{Armature, BONES, Figure, ModelId, WHOLE_BODY, blink};
use super::sculpt::Part;
use paws::Paws;

const EYES_BONE: u8 = WHOLE_BODY + 1;
const TONGUE_BONE: u8 = WHOLE_BODY + 2;

/// The name in the rig of each side of the body, and the sign of the X coordinate on that side.
const SIDES: [(&str, f32); 2] = [("left", 1.0), ("right", -1.0)];

/// The most yaw and pitch by which a dog's head turns from its pose to look at something, in radians.
const GAZE_LIMIT: Vec2 = Vec2::new(0.6, 0.25);
/// How long the head takes to get most of the way to a new point of interest.
const GAZE_SECONDS: f32 = 0.12;

/// The offset from the head's joint to the middle of a ball in the mouth.
const BITE: Vec3 = Vec3::new(0.0, -0.03, 0.185);
/// How far the jaw opens to hold a ball.
const BITE_RADIANS: f32 = 0.5;
/// How far the jaw opens to hold a toy, which is thinner.
const TOY_BITE_RADIANS: f32 = 0.28;

pub(super) struct DogModel {
    model: ModelId,
    armature: Armature,
    /// Each dog's gaze, as yaw and pitch, and its paws, as they were in the last frame.
    drawn: HashMap<u64, (Vec2, Paws)>,
    /// The time at which the dogs were last posed, in seconds.
    seconds: f32,
}

impl DogModel {
    pub fn new(rig: &Rig, add_model: impl FnOnce(&[Part]) -> ModelId) -> Self {
        let armature = Armature::new(rig);
        let skin = body::skin(&armature);
        let mut parts = face::parts(&armature, &skin);
        parts.extend(body::collar(&armature, &skin));
        parts.push(skin);
        Self { model: add_model(&parts), armature, drawn: HashMap::new(), seconds: 0.0 }
    }

    /// Poses the dogs for one frame. Gazes ease on from the frame before, so that a head never snaps round.
    pub fn figures(&mut self, dogs: &[DogFigure], seconds: f32) -> Vec<Figure> {
        let elapsed = seconds - std::mem::replace(&mut self.seconds, seconds);
        let mut drawn = std::mem::take(&mut self.drawn);
        // If time has not advanced, the last frame's state is dropped.
        drawn.retain(|_, (gaze, _)| elapsed > 0.0 && gaze.is_finite());
        let figures = dogs.iter().map(|dog| {
            let wanted = dog.look_at.map_or(Vec2::ZERO, |point| self.gaze_toward(point, dog));
            let (gaze, mut paws) = drawn.get(&dog.id).copied().unwrap_or((wanted, Paws::default()));
            let gaze = wanted.lerp(gaze, (-elapsed.max(0.0) / GAZE_SECONDS).exp());
            let mut figure = self.figure(dog, gaze, seconds);
            paws.plant(&self.armature, &mut figure.bones, elapsed.max(0.0));
            self.drawn.insert(dog.id, (gaze, paws));
            figure
        });
        figures.collect()
    }

    /// Returns the world transform of a ball or a toy held in the mouth of the posed dog `figure`.
    pub fn mouth(&self, figure: &Figure) -> Affine3A {
        self.bone(&figure.bones, "head") * Affine3A::from_translation(self.armature.place("head") + BITE)
    }

    fn figure(&self, dog: &DogFigure, gaze: Vec2, seconds: f32) -> Figure {
        let mut pose = dog.pose.clone();
        self.armature.turn(&mut pose, "neck", Quat::from_rotation_y(0.3 * gaze.x));
        self.armature.turn(&mut pose, "head", Quat::from_euler(EulerRot::YXZ, 0.7 * gaze.x, gaze.y, 0.0));
        self.prick_ears(&mut pose, dog.alert.clamp(0.0, 1.0), dog.ear_side.clamp(-1.0, 1.0));
        if let Some(carried) = dog.carried {
            let gape = if carried == Thing::Ball { BITE_RADIANS } else { TOY_BITE_RADIANS };
            self.armature.set(&mut pose, "jaw", Quat::from_rotation_x(gape));
        }

        let mut bones = self.armature.bones(&pose, dog.position, dog.heading);
        let head = self.bone(&bones, "head");
        let jaw = self.bone(&bones, "jaw");
        bones[usize::from(EYES_BONE)] = head * blink(self.armature.place("head") + face::EYE_LEVEL, seconds, dog.id);
        let gape = head.transform_vector3(Vec3::Z).angle_between(jaw.transform_vector3(Vec3::Z));
        bones[usize::from(TONGUE_BONE)] = jaw * Affine3A::from_translation(face::tongue_shift(gape, seconds));

        let centre = walk::on_ground(dog.position) + Vec3::Y * 0.4;
        Figure { model: self.model, centre, radius: 0.9, bones, palette: coat::palette(dog.coat) }
    }

    /// Returns the yaw and pitch, in radians, that turn a dog's head toward a point. They fade as the point passes
    /// behind or the head goes down, so that the head neither whips from side to side in a spin nor pulls the nose from
    /// a treat.
    fn gaze_toward(&self, point: Vec3, dog: &DogFigure) -> Vec2 {
        let head = self.bone(&self.armature.bones(&dog.pose, dog.position, dog.heading), "head");
        let toward = (head.inverse().transform_point3(point) - self.armature.place("head")).normalize_or(Vec3::Z);
        let upright = (head.transform_vector3(Vec3::Y).y * 2.5 - 1.25).clamp(0.0, 1.0);
        let interest = upright * (toward.z * 2.0 + 0.8).clamp(0.0, 1.0);
        Vec2::new(toward.x.atan2(toward.z), -toward.y).clamp(-GAZE_LIMIT, GAZE_LIMIT) * interest
    }

    /// Pricks a dog's ears by `alert`, from 0 to 1. Both swivel to the side `toward`, from -1 for right to 1 for left,
    /// and the ear on that side stands higher. The head cocks too, but noticeably only when `alert` is high.
    fn prick_ears(&self, pose: &mut Pose, alert: f32, toward: f32) {
        self.armature.turn(pose, "head", Quat::from_rotation_z(0.25 * alert * alert * (0.8 + 3.0 * toward).tanh()));
        for (side, sign) in SIDES {
            let alert = alert * (1.0 + 0.3 * sign * toward);
            let lift = Quat::from_euler(EulerRot::YXZ, (0.5 * toward - 0.35 * sign) * alert, 0.0, 0.8 * sign * alert);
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

    use super::*;
    use crate::scene::sculpt::SkinnedMesh;

    #[test]
    fn the_head_eases_toward_a_new_interest() {
        let joints = vec![Joint { name: "head".into(), parent: None, offset: Vec3::Y * 0.5 }];
        let mut model = DogModel::new(&Rig { joints, ..Rig::default() }, |_| ModelId(0));
        let pose = model.armature.rest_pose();
        let mut dogs = [DogFigure { id: 1, pose, ..DogFigure::default() }];
        model.figures(&dogs, 0.0);
        dogs[0].look_at = Some(Vec3::new(1.0, 0.5, 1.0));
        let mut leftward = |seconds| model.figures(&dogs, seconds)[0].bones[0].transform_vector3(Vec3::Z).x;
        assert!((0.01..0.1).contains(&leftward(0.02)));
        assert!(leftward(1.0) > 0.35);
    }

    #[test]
    fn a_strange_rig_still_gives_a_modest_mesh_and_a_figure() {
        let joint = |name: &str, offset| Joint { name: name.into(), parent: None, offset };
        let far_flung = vec![joint("head", Vec3::MAX), joint("hips", Vec3::X * 1.5), joint("neck", Vec3::NEG_Y)];
        for joints in [vec![], far_flung, vec![joint("toe", Vec3::ONE); 300]] {
            let mut model = DogModel::new(&Rig { joints, ..Rig::default() }, |sculpture| {
                let skin = SkinnedMesh::of(sculpture, 2.0);
                assert!((100..50_000).contains(&skin.vertices.len()));
                assert!(skin.vertices.iter().all(|vertex| vertex.position.is_finite()));
                ModelId(0)
            });
            let pose = Pose::default();
            let look_at = Some(Vec3::ONE);
            let dog = DogFigure {
                id: u64::MAX,
                pose,
                look_at,
                alert: 1.0,
                carried: Some(Thing::Ball),
                ..DogFigure::default()
            };
            assert!(model.figures(&[dog], 1.0)[0].bones.iter().all(|bone| bone.is_finite()));
        }
    }
}
