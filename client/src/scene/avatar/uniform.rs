//! What marks out a member of staff: a navy suit, a peaked cap, a bow tie and brass buttons.

use glam::{Quat, Vec3, vec3};

use super::person::{self, HEAD_CENTRE, Paint};
use crate::scene::colour::rgb;
use crate::scene::figure::{Armature, GLOSSY, MATT, Palette};
use crate::scene::sculpt::{Part, Shape};

const BRASS: u8 = Paint::Lips as u8 + 1;
const RIBBON: u8 = BRASS + 1;

pub(super) fn palette(id: u64) -> Palette {
    let mut palette = person::palette(id);
    for (paint, colour, finish) in [
        (Paint::Jumper as u8, 0x2c4278, MATT),
        (Paint::Trousers as u8, 0x232c48, MATT),
        (Paint::Shoes as u8, 0x2a2426, GLOSSY),
        (BRASS, 0xf5c24a, GLOSSY),
        (RIBBON, 0xd8453a, MATT),
    ] {
        palette.paints[usize::from(paint)] = rgb(colour).extend(finish);
    }
    palette
}

/// Sculpts the staff uniform's cap, bow tie and buttons. They are worn over a person's own model, and move with its
/// bones.
pub(super) fn sculpture(armature: &Armature) -> Vec<Part> {
    let [chest, head] = ["chest", "head"].map(|joint| armature.bone(joint));
    let on_head = |offset: Vec3, radii: Vec3, tilt: f32| {
        Shape::rotated_ellipsoid(head, HEAD_CENTRE + offset, radii, Quat::from_rotation_x(tilt)).blended(0.02)
    };
    let crown = [
        on_head(vec3(0.0, 0.125, -0.01), vec3(0.165, 0.085, 0.172), -0.1),
        on_head(vec3(0.0, 0.185, 0.0), vec3(0.19, 0.045, 0.195), -0.18),
    ];
    let peak = on_head(vec3(0.0, 0.095, 0.145), vec3(0.115, 0.018, 0.09), 0.2);
    let badge = Shape::sphere(head, HEAD_CENTRE + vec3(0.0, 0.165, 0.165), 0.027);
    let buttons =
        [(1.12, 0.113), (1.04, 0.12), (0.96, 0.122)].map(|(y, z)| Shape::sphere(chest, vec3(0.0, y, z), 0.016));
    let wing =
        |side: f32| Shape::capsule(chest, (vec3(0.0, 1.205, 0.092), 0.012), (vec3(0.045 * side, 1.205, 0.088), 0.024));
    vec![
        Part::new(Paint::Jumper as u8, 0.02, crown),
        Part::new(Paint::Shoes as u8, 0.011, [peak]),
        Part::new(BRASS, 0.008, buttons.into_iter().chain([badge])),
        Part::new(RIBBON, 0.008, [wing(-1.0), wing(1.0)]),
    ]
}
