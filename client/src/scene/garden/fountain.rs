//! A stone fountain with two bowls, its pools, and its spray.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::{FlatMesh, Garden, horizontal_direction};
use crate::scene::colour::rgb;

const STONE: Vec3 = rgb(0xdcd2c0);
const SIDES: usize = 12;
/// The gravity on a fountain's drops, in metres a second squared. It must match the value in `water.wgsl`. It is less
/// than real gravity, so that the eye can follow a drop.
const GRAVITY: f32 = 4.0;
/// The vertex budget for spray. On a map full of fountains, the later ones have none.
const MAX_SPRAY_VERTICES: usize = 60_000;

// Profiles are (radius, height), for a fountain whose radius is 1.
const BASIN: [(f32, f32); 8] =
    [(0.97, 0.0), (0.95, 0.18), (1.0, 0.19), (1.0, 0.235), (0.98, 0.25), (0.86, 0.25), (0.85, 0.235), (0.85, 0.1)];
const PEDESTAL: [(f32, f32); 9] = [
    (0.2, 0.1),
    (0.18, 0.24),
    (0.09, 0.3),
    (0.075, 0.48),
    (0.13, 0.54),
    (0.36, 0.62),
    (0.41, 0.7),
    (0.37, 0.7),
    (0.35, 0.65),
];
const SPOUT: [(f32, f32); 6] = [(0.08, 0.65), (0.04, 0.78), (0.045, 0.88), (0.1, 0.94), (0.04, 0.97), (0.0, 1.02)];

pub(super) fn add(garden: &mut Garden, base: Vec3, radius: f32, rng: &mut ChaCha8Rng) {
    for profile in [&BASIN[..], &PEDESTAL, &SPOUT] {
        let scaled: Vec<_> = profile.iter().map(|&(out, up)| (out * radius, up * radius)).collect();
        garden.props.lathe(base, &scaled, SIDES, 0.0, STONE);
    }
    for (out, up) in [(0.86, 0.18), (0.37, 0.685)] {
        let first = garden.pools.vertices.len();
        garden.pools.lathe(base, &[(out * radius, up * radius), (0.0, up * radius)], SIDES, 0.0, rgb(0x4fb4d4));
        for vertex in &mut garden.pools.vertices[first..] {
            vertex.normal = vec3(vertex.position.x - base.x, 0.0, vertex.position.z - base.z);
        }
    }
    if garden.spray.vertices.len() < MAX_SPRAY_VERTICES {
        for jet in 0..SIDES / 2 {
            let out = horizontal_direction(2.0 * TAU * jet as f32 / SIDES as f32) * radius;
            let top = base + Vec3::Y * radius;
            stream(&mut garden.spray, top, out * 0.27 - Vec3::Y * 0.33 * radius, rng);
            stream(
                &mut garden.spray,
                top + out * 0.4 - Vec3::Y * 0.3 * radius,
                out * 0.27 - Vec3::Y * 0.54 * radius,
                rng,
            );
        }
    }
}

/// Adds one jet of a fountain: a stream of drops that leave `start` and land at `start + travel`.
fn stream(spray: &mut FlatMesh, start: Vec3, travel: Vec3, rng: &mut ChaCha8Rng) {
    const DROPS: u8 = 26;
    // A drop flies for three times as long as it rises.
    let rise = (-travel.y * GRAVITY / 1.5).sqrt();
    let velocity = (travel * GRAVITY / (3.0 * rise)).with_y(rise);
    for drop in 0..DROPS {
        let size = travel.length() * rng.random_range(0.018..0.03);
        let first = spray.vertices.len();
        spray.lathe(start, &[(0.0, -1.5 * size), (size, 0.0), (0.0, 1.5 * size)], 3, 0.0, Vec3::ONE);
        let stray = horizontal_direction(rng.random_range(0.0..TAU)) * 0.025 * rise;
        let tint = rgb(0xa8def2).lerp(Vec3::ONE, rng.random()).to_array().map(|channel| (channel * 255.0) as u8);
        for vertex in &mut spray.vertices[first..] {
            vertex.normal = velocity + stray;
            vertex.colour = [tint[0], tint[1], tint[2], (256 * u16::from(drop) / u16::from(DROPS)) as u8];
        }
    }
}
