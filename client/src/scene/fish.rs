//! The model of a small fish, which is how a bought treat is drawn.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, EulerRot, Quat, Vec3, Vec4, vec3};

use super::colour::rgb;
use super::figure::{BONES, Figure, GLOSSY, ModelId, Palette};
use super::sculpt::{Part, Shape};

const HALF_THICKNESS: f32 = 0.02;

/// Sculpts the fish, facing +X.
pub(super) fn sculpture() -> Vec<Part> {
    let fin =
        |centre, radii, turn| Shape::rotated_ellipsoid(0, centre, radii, Quat::from_rotation_z(turn)).blended(0.008);
    let body = [
        Shape::ellipsoid(0, vec3(0.02, 0.0, 0.0), vec3(0.09, 0.04, HALF_THICKNESS)),
        Shape::capsule(0, (Vec3::X * -0.04, 0.015), (Vec3::X * -0.085, 0.009)).blended(0.012),
        fin(vec3(-0.105, 0.02, 0.0), vec3(0.038, 0.014, 0.009), -0.75),
        fin(vec3(-0.105, -0.02, 0.0), vec3(0.038, 0.014, 0.009), 0.75),
        fin(vec3(0.0, 0.04, 0.0), vec3(0.032, 0.014, 0.008), -0.3),
    ];
    let back = |point: Vec3| Vec4::NEG_ONE.with_x((point.y - 0.006).max(-0.075 - point.x));
    let eyes = [-1.0, 1.0].map(|side| Shape::sphere(0, vec3(0.078, 0.006, 0.011 * side), 0.008));
    vec![Part::new(0, 0.005, body).marked(back), Part::new(1, 0.003, eyes)]
}

/// Returns the figure of a fish. Its rotation is computed from its position, so it tumbles in flight and lies on its
/// side on the ground.
pub(super) fn figure(model: ModelId, place: Vec3) -> Figure {
    let turn = Quat::from_euler(EulerRot::YXZ, 2.0 * (place.x + place.z), FRAC_PI_2 + 4.0 * place.y, 0.0);
    let centre = place + Vec3::Y * (HALF_THICKNESS + 0.006);
    let mut palette = Palette::of(&[rgb(0xdfe8ee).extend(GLOSSY), rgb(0x241c1c).extend(GLOSSY)]);
    palette.markings[0] = rgb(0x4f86b8).extend(1.0);
    Figure { model, centre, radius: 0.2, bones: [Affine3A::from_rotation_translation(turn, centre); BONES], palette }
}
