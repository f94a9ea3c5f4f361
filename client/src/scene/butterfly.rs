//! The model of Nabee the butterfly, who is larger than life so that she can be seen across the garden.

use std::f32::consts::TAU;

use glam::{Affine3A, EulerRot, FloatExt, Quat, Vec3, Vec3Swizzles, Vec4, vec2, vec3};

use super::ButterflyFigure;
use super::colour::rgb;
use super::figure::{BONES, Figure, MATT, ModelId, Palette};
use super::sculpt::{Part, Shape};

const BODY: u8 = 0;
/// Each wing's bone index, and the sign of the X coordinate on that wing's side of the body.
const WINGS: [(u8, f32); 2] = [(1, 1.0), (2, -1.0)];
/// The scale at which the butterfly is drawn. She is sculpted large, with thick wings, so that a coarse mesh has no
/// holes.
const SCALE: f32 = 0.36;
const WING_THINNING: f32 = 0.25;

pub(super) fn sculpture() -> Vec<Part> {
    let mut body = vec![
        Shape::capsule(BODY, (Vec3::Z * -0.15, 0.018), (Vec3::Z * 0.05, 0.032)),
        Shape::sphere(BODY, vec3(0.0, 0.01, 0.11), 0.038).blended(0.01),
    ];
    for (_, sign) in WINGS {
        let knob = vec3(0.06 * sign, 0.08, 0.24);
        body.extend([Shape::capsule(BODY, (Vec3::Z * 0.12, 0.009), (knob, 0.008)), Shape::sphere(BODY, knob, 0.016)]);
    }
    let mut parts = vec![Part::new(0, 0.011, body)];
    parts.extend(WINGS.map(|(bone, sign)| wing(bone, sign)));
    parts
}

fn wing(bone: u8, sign: f32) -> Part {
    let lobe = |x: f32, z: f32, radii: Vec3, sweep: f32| {
        Shape::rotated_ellipsoid(bone, vec3(x * sign, 0.0, z), radii, Quat::from_rotation_y(sweep * sign))
    };
    let lobes = [lobe(0.18, 0.09, vec3(0.2, 0.03, 0.115), -0.55), lobe(0.125, -0.1, vec3(0.145, 0.03, 0.1), 0.7)];
    Part::new(1, 0.017, lobes).marked(move |point| {
        let flat = point.xz() * vec2(sign, 1.0);
        let spots = [(0.29, 0.19, 0.024), (0.31, 0.12, 0.017), (0.19, -0.165, 0.02)];
        let spot = spots.map(|(x, z, radius)| radius - flat.distance(vec2(x, z))).into_iter().fold(-1.0, f32::max);
        let rim =
            (flat.distance(vec2(0.0, 0.06)) - 0.275).max(flat.distance(vec2(0.02, 0.0)) - 0.2 - flat.y.max(-0.1) - 0.1);
        Vec4::new(0.14 - flat.length(), rim, spot, -1.0)
    })
}

pub(super) fn figure(model: ModelId, butterfly: &ButterflyFigure) -> Figure {
    let ButterflyFigure { place, heading, beats, effort } = *butterfly;
    let stroke = (TAU * beats).sin();
    let centre = place + Vec3::Y * (0.02 - 0.012 * effort * stroke);
    let turn = Quat::from_euler(EulerRot::YXZ, heading, -0.15 - 0.25 * effort, 0.0);
    let body = Affine3A::from_scale_rotation_translation(Vec3::splat(SCALE), turn, centre);
    let raised = (0.85 + 0.45 * stroke).lerp(0.45 + 0.85 * stroke, effort);
    let mut bones = [body; BONES];
    for (bone, sign) in WINGS {
        let thin = Affine3A::from_scale(vec3(1.0, WING_THINNING, 1.0));
        bones[usize::from(bone)] = body * Affine3A::from_rotation_z(raised * sign) * thin;
    }
    // Partly glowing, as a wing is with the sun behind it.
    let mut palette = Palette::of(&[rgb(0x33262c).extend(MATT), rgb(0xff9a2a).extend(-0.6)]);
    palette.markings = [0xffd84e, 0x3a2630, 0xffffff, 0].map(|colour| rgb(colour).extend(1.0));
    Figure { model, centre, radius: 0.2, bones, palette }
}
