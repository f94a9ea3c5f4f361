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

fn ellipsoid(armature: &Armature, joint: &str, offset: Vec3, radii: Vec3) -> Shape {
    Shape::ellipsoid(armature.bone(joint), armature.place(joint) + offset, radii)
}

fn limb(armature: &Armature, from: (&str, f32), to: (&str, f32)) -> Shape {
    Shape::capsule(armature.bone(from.0), (armature.place(from.0), from.1), (armature.place(to.0), to.1))
}

fn trunk(armature: &Armature) -> Vec<Shape> {
    let section = |joint: &str, back: (Vec3, f32), front: (Vec3, f32)| {
        let waist = armature.place("waist");
        Shape::capsule(armature.bone(joint), (waist + back.0, back.1), (waist + front.0, front.1))
    };
    // Sections share their ends and are not blended, since a fillet would raise a rib at each join.
    let [rump, loin, ribs, breast] = [(-0.145, 0.1), (-0.06, 0.105), (0.04, 0.113), (0.115, 0.116)]
        .map(|(z, radius)| (vec3(0.0, 0.102 - radius, z), radius));
    vec![
        section("hips", rump, loin),
        section("waist", loin, ribs),
        section("chest", ribs, breast),
        limb(armature, ("neck", 0.094), ("head", 0.082)).blended(0.03),
    ]
}

fn head(armature: &Armature) -> Vec<Shape> {
    let mut shapes = vec![
        ellipsoid(armature, "head", vec3(0.0, 0.072, 0.028), vec3(0.134, 0.124, 0.126)).blended(0.02),
        ellipsoid(armature, "head", vec3(0.0, 0.044, 0.152), vec3(0.05, 0.038, 0.066)).blended(0.03),
    ];
    for (_, sign) in SIDES {
        let cheek = ellipsoid(armature, "head", vec3(0.058 * sign, 0.016, 0.062), vec3(0.066, 0.054, 0.064));
        let lip = ellipsoid(armature, "head", vec3(0.025 * sign, 0.024, 0.168), vec3(0.035, 0.031, 0.047));
        shapes.extend([cheek.blended(0.025), lip.blended(0.008)]);
    }
    shapes
}

fn tail(armature: &Armature) -> [Shape; 3] {
    let tip = armature.place("tail_tip");
    [
        limb(armature, ("tail_base", 0.033), ("tail_middle", 0.03)).blended(0.025),
        limb(armature, ("tail_middle", 0.03), ("tail_tip", 0.026)),
        Shape::capsule(armature.bone("tail_tip"), (tip, 0.026), (tip + vec3(0.0, 0.058, 0.002), 0.017)),
    ]
}

fn legs(armature: &Armature, side: &str, sign: f32) -> Vec<Shape> {
    let [shoulder, elbow, wrist, front_paw, thigh, knee, hock, hind_paw] =
        ["shoulder", "elbow", "wrist", "paw_front", "thigh", "knee", "hock", "paw_hind"].map(|j| format!("{j}_{side}"));
    // A leg's top is sunk into the trunk, so that it swells out of it and is not stuck on.
    let upper = |top: &str, sunk: f32, radius: f32, end: (&str, f32)| {
        let start = armature.place(top) - Vec3::X * sunk * sign;
        Shape::capsule(armature.bone(top), (start, radius), (armature.place(end.0), end.1))
    };
    let mut shapes = vec![
        upper(&shoulder, 0.018, 0.058, (&elbow, 0.044)).blended(0.025),
        limb(armature, (&elbow, 0.044), (&wrist, 0.039)),
        upper(&thigh, 0.026, 0.074, (&knee, 0.053)).blended(0.02),
        limb(armature, (&knee, 0.053), (&hock, 0.037)),
    ];
    for (ankle, paw) in [(wrist, front_paw), (hock, hind_paw)] {
        let bone = armature.bone(&ankle);
        let sole = armature.place(&paw);
        shapes.push(Shape::ellipsoid(bone, sole + Vec3::Y * 0.029, vec3(0.046, 0.031, 0.051)).blended(0.012));
        for toe in [vec3(-0.027, 0.02, 0.029), vec3(0.0, 0.021, 0.041), vec3(0.027, 0.02, 0.029)] {
            shapes.push(Shape::sphere(bone, sole + toe, 0.02).blended(0.004));
        }
    }
    shapes
}

/// Sculpts the dog's collar: a band that follows the neck's surface, and the tag that hangs from it.
pub(super) fn collar(armature: &Armature, skin: &Part) -> [Part; 2] {
    const LINKS: usize = 20;
    let bone = armature.bone("neck");
    let neck = armature.place("neck");
    let head = armature.place("head");
    let forward = Vec3::X.cross(head - neck).normalize_or(Vec3::Z);
    let round = |link: usize| {
        let (sin, cos) = (TAU * link as f32 / LINKS as f32).sin_cos();
        skin.surface_from(neck.lerp(head, 0.5), forward * cos + Vec3::X * sin)
    };
    let band = (0..LINKS).map(|link| Shape::capsule(bone, (round(link), 0.014), (round(link + 1), 0.014)));
    let tag = Shape::ellipsoid(bone, round(0) + vec3(0.0, -0.027, 0.018), vec3(0.019, 0.019, 0.007));
    [Part::new(Paint::Collar as u8, 0.0105, band), Part::new(Paint::Brass as u8, 0.006, [tag])]
}
