//! Builds the windows, pictures and lanterns on walls. Nothing stands on a floor, since people would walk through it.

use std::f32::consts::{FRAC_PI_4, TAU};

use glam::{Vec2, Vec3, vec2};

use super::face::{Face, either_side};
use super::style::{BRASS, GLASS, IRON, TRIM, WOOD};
use crate::scene::colour::{pick, rgb};

const HALF_WINDOW: f32 = 0.42;
const SILL: f32 = 1.1;
const HEAD: f32 = 2.4;
/// The colours of each painted landscape: sky, sun, far hill and near hill.
const LANDSCAPES: [[u32; 4]; 3] = [
    [0xbfe0f5, 0xffe27a, 0x8fbf7a, 0x559a5c],
    [0xf9c9a0, 0xf2684e, 0xa57a9c, 0x5f5688],
    [0x41608f, 0xfdf6d8, 0x5f8fb0, 0x2f7a72],
];

pub(super) fn shuttered_window(face: &mut Face, shutters: Vec3) {
    window(face, GLASS * 0.82);
    for side in [-1.0, 1.0] {
        let mut shutter = face.shifted(side * (HALF_WINDOW + 0.26));
        shutter.patch(either_side(0.17), [SILL - 0.02, HEAD + 0.04], 0.02, shutters);
        shutter.patch(either_side(0.1), [SILL + 0.07, HEAD - 0.05], 0.03, shutters * 0.86);
    }
    face.block(either_side(HALF_WINDOW), [SILL - 0.28, SILL - 0.1], 0.16, WOOD);
    for (x, petals) in [(-0.28, 0xf2684e), (0.0, 0xffd84a), (0.28, 0xf58fb4)] {
        let base = face.at(vec2(x, SILL - 0.1), 0.12);
        face.facets.lathe(base, &[(0.16, 0.0), (0.07, 0.13)], 4, 0.0, rgb(0x4c9440));
        face.facets.lathe(base, &[(0.09, 0.12), (0.0, 0.21)], 4, 0.0, rgb(petals));
    }
}

pub(super) fn curtained_window(face: &mut Face, curtains: Vec3) {
    window(face, GLASS.lerp(Vec3::ONE, 0.3));
    for side in [-1.0, 1.0] {
        for (fold, shade) in [(0.03, 1.0), (0.13, 0.88), (0.23, 1.0)] {
            let mut strip = face.shifted(side * (HALF_WINDOW + fold));
            strip.patch(either_side(0.05), [SILL - 0.25, HEAD + 0.1], 0.09, curtains * shade);
        }
    }
    face.block(either_side(HALF_WINDOW + 0.33), [HEAD + 0.1, HEAD + 0.17], 0.11, WOOD);
}

fn window(face: &mut Face, glass: Vec3) {
    face.patch(either_side(HALF_WINDOW + 0.07), [SILL, HEAD + 0.07], 0.01, TRIM);
    face.patch(either_side(HALF_WINDOW), [SILL, HEAD], 0.02, glass);
    let glint = [vec2(-HALF_WINDOW, SILL + 0.3), vec2(HALF_WINDOW, HEAD - 0.3)];
    let band = [glint[0], glint[1], glint[1] + Vec2::Y * 0.25, glint[0] + Vec2::Y * 0.25];
    face.shape(&band, 0.025, glass.lerp(Vec3::ONE, 0.35));
    face.patch(either_side(0.025), [SILL, HEAD], 0.03, TRIM);
    face.patch(either_side(HALF_WINDOW), [HEAD - 0.5, HEAD - 0.45], 0.03, TRIM);
    face.block(either_side(HALF_WINDOW + 0.1), [SILL - 0.07, SILL], 0.08, TRIM);
}

/// Adds a framed painting of a landscape to a wall. Its position on the map chooses its colours.
pub(super) fn picture(face: &mut Face) {
    let seed = face.at(Vec2::ZERO, 0.0).dot(Vec3::new(3.7, 0.0, 5.3)).abs() as u64;
    let [sky, sun, far, near] = pick(&LANDSCAPES, seed).map(rgb);
    let lean = pick(&[-0.2, 0.2], seed);
    let half = 0.48;
    let low = 1.45;
    let high = 2.15;
    face.block(either_side(half + 0.07), [low - 0.07, high + 0.07], 0.03, WOOD.lerp(BRASS, 0.5));
    face.patch(either_side(half), [low, high], 0.035, sky);
    face.shape(&disc(vec2(-1.3 * lean, high - 0.18), 0.09), 0.04, sun);
    face.shape(&[vec2(-half, low), vec2(half, low), vec2(half, low + 0.2), vec2(lean, low + 0.48)], 0.045, far);
    face.shape(&[vec2(-half, low), vec2(half, low), vec2(-lean, low + 0.27), vec2(-half, low + 0.16)], 0.05, near);
}

pub(super) fn lantern(face: &mut Face) {
    face.block(either_side(0.03), [1.82, 1.88], 0.14, IRON);
    let base = face.at(vec2(0.0, 1.88), 0.12);
    face.facets.glowing(|facets| facets.lathe(base, &[(0.07, 0.0), (0.12, 0.24)], 4, FRAC_PI_4, rgb(0xffe9a8)));
    face.facets.lathe(base, &[(0.0, 0.24), (0.16, 0.24), (0.0, 0.36)], 4, FRAC_PI_4, IRON);
}

pub(super) fn disc(centre: Vec2, radius: f32) -> [Vec2; 10] {
    std::array::from_fn(|corner| centre + Vec2::from_angle(TAU * corner as f32 / 10.0) * radius)
}
