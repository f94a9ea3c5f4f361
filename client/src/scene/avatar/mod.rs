//! People as they are drawn.

mod body;
mod motion;

use courtyard_protocol::walk;
use glam::Vec3;

use super::AvatarFigure;
use super::colour::{pick, rgb};
use super::figure::{Armature, Figure, GLOSSY, MATT, ModelId, Palette, WHOLE_BODY, blink};
use super::sculpt::Part;

const EYES_BONE: u8 = WHOLE_BODY + 1;

/// In the order of the palette.
enum Paint {
    Skin,
    Jumper,
    Trousers,
    Hair,
    Shoes,
    Eyes,
    Lips,
}

// The lengths of these lists, and of the hairstyles, share no factor, so that combinations seldom repeat.
const SKINS: [u32; 5] = [0xf3c9a5, 0xc98f62, 0xffdcc2, 0x8d5a3a, 0xe0ac7e];
const JUMPERS: [u32; 7] = [0xe2604e, 0x3f8fd2, 0xf0b73e, 0x8a6bc8, 0x2fa9a0, 0xee8aa8, 0xf2ece0];
const TROUSERS: [u32; 2] = [0x3d5078, 0x5a5048];
const HAIR: [u32; 11] =
    [0x5a3820, 0x2c2424, 0xd9a648, 0x33261f, 0xa8502a, 0x704a2c, 0x25222a, 0xc8c4c0, 0x8a5a30, 0x40302a, 0xb97c3c];

pub(super) struct AvatarModel {
    /// One for each hairstyle.
    models: [ModelId; 3],
    armature: Armature,
}

impl AvatarModel {
    pub fn new(mut add_model: impl FnMut(&[Part]) -> ModelId) -> Self {
        let armature = body::armature();
        Self { models: body::HAIRSTYLES.map(|style| add_model(&body::sculpture(&armature, style))), armature }
    }

    pub fn figure(&self, avatar: &AvatarFigure, seconds: f32) -> Figure {
        let AvatarFigure { id, position, heading, .. } = *avatar;
        let mut bones = self.armature.bones(&motion::pose(&self.armature, avatar, seconds), position, heading);
        let head = bones[usize::from(self.armature.bone("head"))];
        bones[usize::from(EYES_BONE)] = head * blink(Vec3::Y * body::EYE_HEIGHT, seconds, id);
        let paints = [
            (pick(&SKINS, id), MATT),
            (pick(&JUMPERS, id), MATT),
            (pick(&TROUSERS, id), MATT),
            (pick(&HAIR, id), MATT),
            (0xf4f0e8, MATT),
            (0x241c1c, GLOSSY),
            (0x8a3a34, MATT),
        ];
        let palette = Palette::of(&paints.map(|(colour, finish)| rgb(colour).extend(finish)));
        let centre = walk::on_ground(position) + Vec3::Y * 0.8;
        Figure { model: pick(&self.models, id), centre, radius: 1.2, bones, palette }
    }
}
