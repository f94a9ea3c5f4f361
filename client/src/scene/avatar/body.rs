//! A person's skeleton and shape. The arms rest away from the sides, so that they do not melt into them.

use courtyard_protocol::{Joint, Rig};
use glam::{Quat, Vec3, vec3};

use super::{EYES_BONE, Paint};
use crate::scene::figure::Armature;
use crate::scene::sculpt::{Part, Shape};

pub(super) const EYE_HEIGHT: f32 = 1.415;
pub(super) const SIDES: [(&str, f32); 2] = [("left", 1.0), ("right", -1.0)];
pub(super) const HAIRSTYLES: [Hairstyle; 3] = [Hairstyle::Short, Hairstyle::Ponytail, Hairstyle::Bob];

const HEAD_CENTRE: Vec3 = vec3(0.0, 1.42, 0.01);

#[derive(Clone, Copy)]
pub(super) enum Hairstyle {
    Short,
    Ponytail,
    Bob,
}

pub(super) fn armature() -> Armature {
    let mut joints = Vec::new();
    let mut add = |name: String, parent: Option<u8>, offset: Vec3| {
        joints.push(Joint { name, parent, offset });
        Some(joints.len() as u8 - 1)
    };
    let pelvis = add("pelvis".into(), None, Vec3::Y * 0.78);
    let chest = add("chest".into(), pelvis, Vec3::Y * 0.12);
    add("head".into(), chest, Vec3::Y * 0.37);
    for (side, sign) in SIDES {
        let shoulder = add(format!("shoulder_{side}"), chest, vec3(0.155 * sign, 0.235, 0.0));
        let elbow = add(format!("elbow_{side}"), shoulder, vec3(0.13 * sign, -0.19, 0.0));
        add(format!("wrist_{side}"), elbow, vec3(0.11 * sign, -0.165, 0.0));
        let hip = add(format!("hip_{side}"), pelvis, vec3(0.085 * sign, -0.04, 0.0));
        let knee = add(format!("knee_{side}"), hip, vec3(0.01 * sign, -0.33, 0.0));
        add(format!("ankle_{side}"), knee, vec3(0.0, -0.33, 0.0));
    }
    Armature::new(&Rig { joints, ..Rig::default() })
}

pub(super) fn sculpture(armature: &Armature, style: Hairstyle) -> Vec<Part> {
    let [pelvis, chest, head] = ["pelvis", "chest", "head"].map(|joint| armature.bone(joint));
    let mut jumper = vec![
        Shape::egg(chest, vec3(0.0, 1.07, 0.0), vec3(0.165, 0.18, 0.12)),
        Shape::egg(pelvis, vec3(0.0, 0.87, 0.0), vec3(0.168, 0.13, 0.125)).blended(0.08),
        Shape::egg(chest, vec3(0.0, 1.245, -0.005), vec3(0.085, 0.035, 0.08)).blended(0.015),
    ];
    let mut trousers = vec![Shape::egg(pelvis, vec3(0.0, 0.76, 0.0), vec3(0.145, 0.1, 0.105))];
    let mut parts = face(head);
    for (side, sign) in SIDES {
        let bone = |joint: &str| armature.bone(&format!("{joint}_{side}"));
        let place = |joint: &str| armature.place(&format!("{joint}_{side}"));
        let limb = |from: &str, near, to: &str, far| Shape::limb(bone(from), (place(from), near), (place(to), far));
        jumper.extend([limb("shoulder", 0.058, "elbow", 0.052).blended(0.04), limb("elbow", 0.052, "wrist", 0.044)]);
        trousers.extend([limb("hip", 0.078, "knee", 0.064).blended(0.02), limb("knee", 0.064, "ankle", 0.052)]);
        let hand = [
            Shape::ball(bone("wrist"), place("wrist") + vec3(0.036 * sign, -0.056, 0.0), 0.046),
            Shape::ball(bone("wrist"), place("wrist") + vec3(0.015 * sign, -0.05, 0.045), 0.02).blended(0.012),
        ];
        let shoe = Shape::egg(bone("ankle"), place("ankle") + vec3(0.0, -0.04, 0.04), vec3(0.062, 0.055, 0.12));
        parts.extend([Part::new(Paint::Skin as u8, 0.016, hand), Part::new(Paint::Shoes as u8, 0.022, [shoe])]);
    }
    parts.push(Part::new(Paint::Jumper as u8, 0.023, jumper));
    parts.push(Part::new(Paint::Trousers as u8, 0.028, trousers));
    parts.push(hair(head, style));
    parts
}

fn face(head: u8) -> Vec<Part> {
    let mut shapes = vec![
        Shape::egg(head, HEAD_CENTRE, vec3(0.145, 0.15, 0.14)),
        Shape::limb(head, (Vec3::Y * 1.22, 0.05), (Vec3::Y * 1.32, 0.05)).blended(0.02),
        Shape::ball(head, HEAD_CENTRE + vec3(0.0, -0.03, 0.137), 0.02).blended(0.015),
    ];
    shapes.extend(SIDES.map(|(_, sign)| Shape::ball(head, HEAD_CENTRE + vec3(0.143 * sign, -0.02, 0.0), 0.03)));
    let skin = Part::new(Paint::Skin as u8, 0.019, shapes);
    let on_face = |x: f32, y: f32| skin.surface_from(HEAD_CENTRE, vec3(x, y, 0.13));
    let eyes = SIDES.map(|(_, sign)| {
        Shape::egg(EYES_BONE, on_face(0.055 * sign, EYE_HEIGHT - HEAD_CENTRE.y), vec3(0.015, 0.022, 0.01))
    });
    let lip = |step: i8| (on_face(0.015 * f32::from(step), -0.088 + 0.002 * f32::from(step * step)), 0.0065);
    let smile: Vec<Shape> = (-3..3).map(|step| Shape::limb(head, lip(step), lip(step + 1))).collect();
    vec![Part::new(Paint::Eyes as u8, 0.007, eyes), Part::new(Paint::Lips as u8, 0.005, smile), skin]
}

fn hair(head: u8, style: Hairstyle) -> Part {
    let lock = |offset: Vec3, radii: Vec3| Shape::egg(head, HEAD_CENTRE + offset, radii).blended(0.025);
    let fringe = HEAD_CENTRE + vec3(0.02, 0.105, 0.07);
    let mut shapes = vec![
        lock(vec3(0.0, 0.035, -0.03), vec3(0.158, 0.148, 0.148)),
        Shape::turned_egg(head, fringe, vec3(0.115, 0.055, 0.075), Quat::from_rotation_z(-0.25)).blended(0.02),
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
