//! Avatars as they are drawn: as a person or as Fridge, the walking refrigerator, with whatever is in their hands.

mod arm;
mod fridge;
mod limbs;
mod motion;
mod person;
mod skeleton;
mod uniform;

use courtyard_protocol::walk::{facing, on_ground};
use glam::{Affine3A, Quat, Vec3};

use super::colour::pick;
use super::figure::{Armature, BONES, Figure, ModelId, Palette, WHOLE_BODY, blink};
use super::sculpt::Part;
use super::stick::{self, Stick};
use super::{AvatarFigure, Held};
use arm::Arm;
use skeleton::{BodyPlan, SIDES};

const EYES_BONE: u8 = WHOLE_BODY + 1;
const BOX_BONE: u8 = WHOLE_BODY + 2;
/// The distance from an avatar's shoulder to its hand while it holds out the training stick, from which the lure hangs.
const STICK_ARM_METRES: f32 = 0.4;
/// The length of the telescopic training stick while it is carried with no lure on it.
const IDLE_STICK_METRES: f32 = 0.55;
/// The distance from the middle of a carried box to each palm.
const GRIP_METRES: f32 = 0.24;
/// How many metres lower an avatar is drawn while it stands in a submarine's hatch.
const HATCH_DEPTH: f32 = 0.5;

pub(super) struct AvatarModel {
    person: Body,
    fridge: Body,
    uniform: ModelId,
}

struct Body {
    build: BodyPlan,
    armature: Armature,
    arms: [Arm; 2],
    /// The variants of this body, such as hairstyles. An avatar's id chooses among them.
    models: Vec<ModelId>,
    palette: fn(u64) -> Palette,
}

impl AvatarModel {
    pub fn new(mut add_model: impl FnMut(&[Part]) -> ModelId) -> Self {
        let person = Body::new(person::BUILD, person::palette, |armature| {
            person::HAIRSTYLES.map(|style| add_model(&person::sculpture(armature, style))).into()
        });
        let fridge =
            Body::new(fridge::BUILD, fridge::palette, |armature| vec![add_model(&fridge::sculpture(armature))]);
        Self { uniform: add_model(&uniform::sculpture(&person.armature)), person, fridge }
    }

    /// Puts a person's figure into uniform, and returns the cap and trimmings that go over it.
    pub fn dress_as_staff(&self, figure: &mut Figure, id: u64) -> Figure {
        figure.palette = uniform::palette(id);
        Figure { model: self.uniform, ..*figure }
    }

    /// Poses an avatar for the time `seconds`. Returns its figure, and the training stick if that is in its right hand.
    pub fn figure(&self, avatar: &AvatarFigure, seconds: f32) -> (Figure, Option<Stick>) {
        let AvatarFigure { id, position, heading, .. } = *avatar;
        let body = if avatar.is_fridge { &self.fridge } else { &self.person };
        let Body { build, armature, arms: [left, _], .. } = body;
        let mut bones = armature.bones(&motion::pose(armature, build, avatar, seconds), position, heading);
        if avatar.is_afloat {
            bones = bones.map(|bone| Affine3A::from_translation(Vec3::NEG_Y * HATCH_DEPTH) * bone);
        }
        let mut stick = body.hold(avatar, &mut bones);
        if avatar.load.is_some() {
            stick = None;
        }
        body.carry(avatar, &mut bones);

        let face = bones[usize::from(armature.bone(build.face))];
        bones[usize::from(EYES_BONE)] = face * blink(Vec3::Y * build.eye_height, seconds, id);
        let upright = Quat::from_rotation_y(heading + 0.4) * Quat::from_rotation_x(motion::box_tilt(avatar));
        bones[usize::from(BOX_BONE)] = Affine3A::from_rotation_translation(upright, left.places(&bones)[2]);
        let centre = on_ground(position) + Vec3::Y * 0.8;
        (Figure { model: pick(&body.models, id), centre, radius: 1.2, bones, palette: (body.palette)(id) }, stick)
    }
}

impl Body {
    fn new(build: BodyPlan, palette: fn(u64) -> Palette, models: impl FnOnce(&Armature) -> Vec<ModelId>) -> Self {
        let armature = build.armature();
        let arms = SIDES.map(|side| Arm::new(&armature, side));
        Self { models: models(&armature), build, armature, arms, palette }
    }

    fn carry(&self, avatar: &AvatarFigure, bones: &mut [Affine3A; BONES]) {
        let Some((middle, share)) = avatar.load else { return };
        let right = on_ground(facing(avatar.heading)).cross(Vec3::Y);
        for (arm, outward) in self.arms.iter().zip([-right, right]) {
            arm.reach(bones, middle + outward * GRIP_METRES, 0.6 * outward - Vec3::Y, share);
        }
    }

    /// Poses the right arm to hold out the lure, or to follow the gesture that is being drawn. Returns the training
    /// stick, if the hand holds it.
    fn hold(&self, avatar: &AvatarFigure, bones: &mut [Affine3A; BONES]) -> Option<Stick> {
        let arm = &self.arms[1];
        let ahead = on_ground(facing(avatar.heading));
        let elbow_way = ahead.cross(Vec3::Y) * 0.5 - Vec3::Y;
        let [shoulder, ..] = arm.places(bones);
        let mut idle_length = if self.build.is_laden { IDLE_STICK_METRES * motion::grip(avatar) } else { 0.0 };
        let mut lure = None;
        match avatar.held {
            Some((Held::Lure(point), share)) => {
                let toward = (stick::tip_over(point, shoulder) - shoulder).normalize_or(ahead);
                let way = (toward + 0.5 * ahead - 0.45 * Vec3::Y).normalize_or(ahead);
                arm.reach(bones, shoulder + way * STICK_ARM_METRES, elbow_way, share);
                lure = Some((point, share));
            }
            Some((Held::Signal(point), share)) => {
                arm.reach(bones, point, elbow_way + ahead + ahead.cross(Vec3::Y), share);
                idle_length *= 1.0 - share;
            }
            None => {}
        }
        let [.., grip] = arm.places(bones);
        let idle_tip = grip + (0.75 * ahead + Vec3::Y).normalize() * idle_length;
        (lure.is_some() || idle_length > 0.05).then_some(Stick { grip, idle_tip, lure })
    }
}
