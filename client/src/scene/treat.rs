//! The model of a treat: a bone-shaped biscuit.

use glam::{Affine3A, EulerRot, Quat, Vec3, vec3};

use super::colour::rgb;
use super::figure::{BONES, Figure, MATT, ModelId, Palette};
use super::sculpt::{Part, Shape};

const KNOB_RADIUS: f32 = 0.02;

pub(super) fn sculpture() -> Vec<Part> {
    let shaft = Shape::capsule(0, (Vec3::X * -0.045, 0.016), (Vec3::X * 0.045, 0.016));
    let knobs = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)]
        .map(|(x, z)| Shape::sphere(0, vec3(0.05 * x, 0.0, 0.017 * z), KNOB_RADIUS).blended(0.006));
    vec![Part::new(0, 0.008, [shaft].into_iter().chain(knobs))]
}

/// Returns the figure of a treat that nobody holds. Its rotation is computed from its position, so it tumbles in flight
/// and lies flat and still on the ground.
pub(super) fn loose(model: ModelId, place: Vec3) -> Figure {
    figure(model, place, Quat::from_euler(EulerRot::YXZ, 2.0 * (place.x + place.z), 0.0, 5.0 * place.y))
}

/// Returns the figure of a treat that hangs from the training stick as a lure, twisting slowly.
pub(super) fn dangling(model: ModelId, place: Vec3, seconds: f32) -> Figure {
    figure(model, place, Quat::from_euler(EulerRot::YXZ, (1.3 * seconds).sin(), 1.2, 0.0))
}

fn figure(model: ModelId, place: Vec3, turn: Quat) -> Figure {
    let centre = place + Vec3::Y * KNOB_RADIUS;
    let bones = [Affine3A::from_rotation_translation(turn, centre); BONES];
    Figure { model, centre, radius: 0.1, bones, palette: Palette::of(&[rgb(0xf0c07a).extend(MATT)]) }
}
