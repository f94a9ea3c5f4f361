//! The puppy's one continuous skin, and its collar. Shapes are placed from the rig's joints.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use super::SIDES;
use super::coat::{self, Paint};
use crate::scene::figure::Armature;
use crate::scene::sculpt::{Part, Shape};

pub(super) fn skin(armature: &Armature) -> Part {
    let mut shapes = trunk(armature);
    shapes.extend(head(armature));
    shapes.extend(tail(armature));
    for (side, sign) in SIDES {
        shapes.extend(legs(armature, side, sign));
    }
    Part::new(Paint::Fur as u8, 0.0105, shapes).marked(coat::markings(armature))
}

fn egg(armature: &Armature, joint: &str, offset: Vec3, radii: Vec3) -> Shape {
    Shape::egg(armature.bone(joint), armature.place(joint) + offset, radii)
}

fn limb(armature: &Armature, from: (&str, f32), to: (&str, f32)) -> Shape {
    Shape::limb(armature.bone(from.0), (armature.place(from.0), from.1), (armature.place(to.0), to.1))
}

fn trunk(armature: &Armature) -> Vec<Shape> {
    vec![
        egg(armature, "waist", vec3(0.0, -0.005, -0.02), vec3(0.103, 0.105, 0.13)),
        egg(armature, "chest", vec3(0.0, -0.008, 0.045), vec3(0.106, 0.116, 0.115)).blended(0.02),
        egg(armature, "hips", vec3(0.0, 0.0, -0.085), vec3(0.093, 0.095, 0.1)).blended(0.02),
        // The ruff of the chest.
        egg(armature, "chest", vec3(0.0, 0.005, 0.125), vec3(0.07, 0.085, 0.06)).blended(0.025),
        limb(armature, ("neck", 0.078), ("head", 0.07)).blended(0.03),
    ]
}

fn head(armature: &Armature) -> Vec<Shape> {
    let mut shapes = vec![
        egg(armature, "head", vec3(0.0, 0.072, 0.035), vec3(0.122, 0.112, 0.113)).blended(0.02),
        egg(armature, "head", vec3(0.0, 0.047, 0.15), vec3(0.047, 0.036, 0.068)).blended(0.03),
    ];
    for (_, sign) in SIDES {
        let cheek = egg(armature, "head", vec3(0.058 * sign, 0.024, 0.065), vec3(0.058, 0.05, 0.056));
        let lip = egg(armature, "head", vec3(0.025 * sign, 0.028, 0.168), vec3(0.032, 0.028, 0.044));
        shapes.extend([cheek.blended(0.02), lip.blended(0.01)]);
    }
    shapes
}

fn tail(armature: &Armature) -> [Shape; 3] {
    let tip = armature.place("tail_tip");
    [
        limb(armature, ("tail_base", 0.027), ("tail_middle", 0.029)).blended(0.025),
        limb(armature, ("tail_middle", 0.029), ("tail_tip", 0.029)).blended(0.004),
        Shape::limb(armature.bone("tail_tip"), (tip, 0.029), (tip + vec3(0.0, 0.065, 0.008), 0.013)).blended(0.004),
    ]
}

fn legs(armature: &Armature, side: &str, sign: f32) -> Vec<Shape> {
    let [shoulder, elbow, wrist, front_paw, thigh, knee, hock, hind_paw] =
        ["shoulder", "elbow", "wrist", "paw_front", "thigh", "knee", "hock", "paw_hind"].map(|j| format!("{j}_{side}"));
    let mut shapes = vec![
        limb(armature, (&shoulder, 0.05), (&elbow, 0.04)).blended(0.02),
        limb(armature, (&elbow, 0.04), (&wrist, 0.035)).blended(0.004),
        egg(armature, &thigh, vec3(-0.004 * sign, -0.035, 0.008), vec3(0.052, 0.092, 0.072)).blended(0.02),
        limb(armature, (&thigh, 0.048), (&knee, 0.043)).blended(0.01),
        limb(armature, (&knee, 0.042), (&hock, 0.032)).blended(0.006),
    ];
    for (ankle, paw) in [(wrist, front_paw), (hock, hind_paw)] {
        let (bone, sole) = (armature.bone(&ankle), armature.place(&paw));
        shapes.push(Shape::egg(bone, sole + Vec3::Y * 0.028, vec3(0.043, 0.031, 0.05)).blended(0.015));
        for toe in [vec3(-0.026, 0.018, 0.03), vec3(0.0, 0.019, 0.042), vec3(0.026, 0.018, 0.03)] {
            shapes.push(Shape::ball(bone, sole + toe, 0.019).blended(0.004));
        }
    }
    shapes
}

/// A band that follows the neck's surface, and the tag that hangs from it.
pub(super) fn collar(armature: &Armature, skin: &Part) -> [Part; 2] {
    const LINKS: usize = 20;
    let (bone, neck, head) = (armature.bone("neck"), armature.place("neck"), armature.place("head"));
    let forward = Vec3::X.cross(head - neck).normalize_or(Vec3::Z);
    let round = |link: usize| {
        let (sin, cos) = (TAU * link as f32 / LINKS as f32).sin_cos();
        skin.surface_from(neck.lerp(head, 0.45), forward * cos + Vec3::X * sin)
    };
    let band = (0..LINKS).map(|link| Shape::limb(bone, (round(link), 0.014), (round(link + 1), 0.014)));
    let tag = Shape::egg(bone, round(0) + vec3(0.0, -0.027, 0.018), vec3(0.019, 0.019, 0.007));
    [Part::new(Paint::Collar as u8, 0.0095, band), Part::new(Paint::Brass as u8, 0.005, [tag])]
}
