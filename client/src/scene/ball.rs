//! A red rubber ball with a pale stripe.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::colour::rgb;
use super::figure::{BONES, Figure, GLOSSY, ModelId, Palette};
use super::sculpt::{Part, Shape};

const RADIUS: f32 = 0.058;

pub(super) fn sculpture() -> Vec<Part> {
    let stripe = |point: Vec3| Vec4::NEG_ONE.with_x(0.013 - (point.y + 0.4 * point.x).abs());
    vec![Part::new(0, 0.011, [Shape::sphere(0, Vec3::ZERO, RADIUS)]).marked(stripe)]
}

/// Returns the figure of a ball that nobody holds. Its rotation is computed from its position, so it turns as it rolls
/// and is still when it stops.
pub(super) fn loose(model: ModelId, place: Vec3) -> Figure {
    let roll = Quat::from_rotation_z(-0.5 * place.x / RADIUS) * Quat::from_rotation_x(0.5 * place.z / RADIUS);
    figure(model, Affine3A::from_rotation_translation(roll, place.with_y(place.y.max(RADIUS))))
}

pub(super) fn figure(model: ModelId, transform: Affine3A) -> Figure {
    let mut palette = Palette::of(&[rgb(0xe63c32).extend(GLOSSY)]);
    palette.markings[0] = rgb(0xfff4dc).extend(1.0);
    Figure { model, centre: transform.translation.into(), radius: 2.0 * RADIUS, bones: [transform; BONES], palette }
}
