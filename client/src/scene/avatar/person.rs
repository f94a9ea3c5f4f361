//! A person's shape and colours.

use glam::{Quat, Vec3, vec3};

use super::EYES_BONE;
use super::limbs::Limbs;
use super::skeleton::{BodyPlan, SIDES};
use crate::scene::colour::{pick, rgb};
use crate::scene::figure::{Armature, GLOSSY, MATT, Palette};
use crate::scene::sculpt::{Part, Shape};

pub(super) const BUILD: BodyPlan = BodyPlan {
    half_leg: 0.33,
    hip_width: 0.17,
    shoulder: vec3(0.155, 0.235, 0.0),
    eye_height: 1.415,
    face: "head",
    stride_metres: 1.7,
    suppleness: 1.0,
    signal_twist: 0.25,
    resting_twist: 0.0,
    is_laden: false,
};
pub(super) const HAIRSTYLES: [Hairstyle; 3] = [Hairstyle::Short, Hairstyle::Ponytail, Hairstyle::Bob];

// The lengths of these lists, and of the hairstyles, share no factor, so that combinations seldom repeat.
const SKINS: [u32; 5] = [0xf3c9a5, 0xc98f62, 0xffdcc2, 0x8d5a3a, 0xe0ac7e];
const JUMPERS: [u32; 7] = [0xe2604e, 0x3f8fd2, 0xf0b73e, 0x8a6bc8, 0x2fa9a0, 0xee8aa8, 0xf2ece0];
const TROUSERS: [u32; 2] = [0x3d5078, 0x5a5048];
const HAIR: [u32; 11] =
    [0x5a3820, 0x2c2424, 0xd9a648, 0x33261f, 0xa8502a, 0x704a2c, 0x25222a, 0xc8c4c0, 0x8a5a30, 0x40302a, 0xb97c3c];

pub(super) const HEAD_CENTRE: Vec3 = vec3(0.0, 1.42, 0.01);

#[derive(Clone, Copy)]
pub(super) enum Hairstyle {
    Short,
    Ponytail,
    Bob,
}

/// A person's materials, as indices into their palette.
pub(super) enum Paint {
    Skin,
    Jumper,
    Trousers,
    Hair,
    Shoes,
    Eyes,
    Lips,
}

pub(super) fn palette(id: u64) -> Palette {
    let paints = [
        (pick(&SKINS, id), MATT),
        (pick(&JUMPERS, id), MATT),
        (pick(&TROUSERS, id), MATT),
        (pick(&HAIR, id), MATT),
        (0xf4f0e8, MATT),
        (0x241c1c, GLOSSY),
        (0x8a3a34, MATT),
    ];
    Palette::of(&paints.map(|(colour, finish)| rgb(colour).extend(finish)))
}

pub(super) fn sculpture(armature: &Armature, style: Hairstyle) -> Vec<Part> {
    let [pelvis, chest, head] = ["pelvis", "chest", "head"].map(|joint| armature.bone(joint));
    let mut jumper = vec![
        Shape::ellipsoid(chest, vec3(0.0, 1.07, 0.0), vec3(0.165, 0.18, 0.12)),
        Shape::ellipsoid(pelvis, vec3(0.0, 0.87, 0.0), vec3(0.168, 0.13, 0.125)).blended(0.08),
        Shape::ellipsoid(chest, vec3(0.0, 1.245, -0.005), vec3(0.085, 0.035, 0.08)).blended(0.015),
    ];
    let mut trousers = vec![Shape::ellipsoid(pelvis, vec3(0.0, 0.76, 0.0), vec3(0.145, 0.1, 0.105))];
    let mut parts = face(head);
    for (side, sign) in SIDES {
        let limbs = Limbs { armature, side, sign };
        let limb = |from, near, to, far| limbs.segment(from, near, to, far);
        jumper.extend([limb("shoulder", 0.058, "elbow", 0.052).blended(0.04), limb("elbow", 0.052, "wrist", 0.044)]);
        trousers.extend([limb("hip", 0.078, "knee", 0.064).blended(0.02), limb("knee", 0.064, "ankle", 0.052)]);
        parts.push(Part::new(Paint::Skin as u8, 0.016, limbs.hand(0.046)));
        parts.push(Part::new(Paint::Shoes as u8, 0.022, [limbs.shoe(vec3(0.062, 0.055, 0.12))]));
    }
    parts.push(Part::new(Paint::Jumper as u8, 0.023, jumper));
    parts.push(Part::new(Paint::Trousers as u8, 0.028, trousers));
    parts.push(hair(head, style));
    parts
}

fn face(head: u8) -> Vec<Part> {
    let mut shapes = vec![
        Shape::ellipsoid(head, HEAD_CENTRE, vec3(0.145, 0.15, 0.14)),
        Shape::capsule(head, (Vec3::Y * 1.22, 0.05), (Vec3::Y * 1.32, 0.05)).blended(0.02),
        Shape::sphere(head, HEAD_CENTRE + vec3(0.0, -0.03, 0.137), 0.02).blended(0.015),
    ];
    shapes.extend(SIDES.map(|(_, sign)| Shape::sphere(head, HEAD_CENTRE + vec3(0.143 * sign, -0.02, 0.0), 0.03)));
    let skin = Part::new(Paint::Skin as u8, 0.019, shapes);
    let on_face = |x: f32, y: f32| skin.surface_from(HEAD_CENTRE, vec3(x, y, 0.13));
    let eyes = SIDES.map(|(_, sign)| {
        Shape::ellipsoid(EYES_BONE, on_face(0.055 * sign, BUILD.eye_height - HEAD_CENTRE.y), vec3(0.015, 0.022, 0.01))
    });
    let lip = |step: i8| (on_face(0.015 * f32::from(step), -0.088 + 0.002 * f32::from(step * step)), 0.0065);
    let smile: Vec<Shape> = (-3..3).map(|step| Shape::capsule(head, lip(step), lip(step + 1))).collect();
    vec![Part::new(Paint::Eyes as u8, 0.007, eyes), Part::new(Paint::Lips as u8, 0.005, smile), skin]
}

fn hair(head: u8, style: Hairstyle) -> Part {
    let lock = |offset: Vec3, radii: Vec3| Shape::ellipsoid(head, HEAD_CENTRE + offset, radii).blended(0.025);
    let fringe = HEAD_CENTRE + vec3(0.02, 0.105, 0.07);
    let mut shapes = vec![
        lock(vec3(0.0, 0.035, -0.03), vec3(0.158, 0.148, 0.148)),
        Shape::rotated_ellipsoid(head, fringe, vec3(0.115, 0.055, 0.075), Quat::from_rotation_z(-0.25)).blended(0.02),
    ];
    match style {
        Hairstyle::Short => shapes.push(lock(vec3(-0.04, 0.15, 0.05), vec3(0.06, 0.04, 0.07))),
        Hairstyle::Ponytail => shapes.extend([
            lock(vec3(0.0, 0.08, -0.19), Vec3::splat(0.05)),
            lock(vec3(0.0, -0.03, -0.23), vec3(0.052, 0.12, 0.048)),
        ]),
        Hairstyle::Bob => shapes.push(lock(vec3(0.0, -0.055, -0.05), vec3(0.18, 0.105, 0.135))),
    }
    Part::new(Paint::Hair as u8, 0.021, shapes)
}
