//! Trees, shrubs, flowers and tufts of grass.

use std::f32::consts::TAU;

use courtyard_protocol::{Map, walk};
use glam::{Vec2, Vec3, vec3};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::path::STONE_METRES;
use super::{FlatMesh, horizontal_direction, is_open_ground, scatter, terrain};
use crate::scene::colour::{pick, rgb};

const BARK: Vec3 = rgb(0x80593c);
const PETALS: [u32; 5] = [0xffffff, 0xffd84a, 0xf58fb4, 0xa58cf0, 0xf2684e];
const TUFTS_PER_SQUARE_METRE: f32 = 0.9;
/// The most tufts of grass scattered over the whole lawn. A larger lawn is sparser.
const MAX_TUFTS: usize = 8000;
/// Half the width of the square round the spawn point in which the grass keeps its full density, even on a lawn so
/// large that the rest is thinned.
const LUSH_METRES: f32 = 20.0;
const FLOWER_BEDS: usize = 64;

/// Adds a pine tree. `radius` is that of the ground that its trunk takes up. Its boughs spread wider, above a person's
/// head.
pub(super) fn pine(facets: &mut FlatMesh, base: Vec3, radius: f32, rng: &mut ChaCha8Rng) {
    const TIERS: u8 = 4;
    let trunk = [(0.8 * radius, -0.1), (0.5 * radius, 0.6 * radius), (0.38 * radius, 5.0 * radius)];
    facets.lathe(base, &trunk, 6, 0.0, BARK);
    let green = rgb(0x2f7a52).lerp(rgb(0x488c4a), rng.random());
    for tier in (0..TIERS).map(f32::from) {
        let spread = (3.7 - 0.75 * tier) * radius;
        let low = (3.9 + 2.1 * tier) * radius;
        let profile = [(0.0, low + 0.4 * radius), (spread, low), (0.0, low + (4.4 - 0.3 * tier) * radius)];
        facets.lathe(base, &profile, 7, rng.random_range(0.0..TAU), green * (1.0 + 0.06 * tier));
    }
}

pub(super) fn leafy_tree(facets: &mut FlatMesh, base: Vec3, height: f32, rng: &mut ChaCha8Rng) {
    facets.lathe(base, &[(0.05 * height, -0.3), (0.03 * height, 0.5 * height)], 4, 0.0, BARK);
    let green = rgb(0x5da046).lerp(rgb(0x9cba4a), rng.random());
    facets.lump(base + Vec3::Y * 0.63 * height, vec3(0.36, 0.38, 0.36) * height, 8, green, rng);
}

pub(super) fn shrub(facets: &mut FlatMesh, base: Vec3, radius: f32, rng: &mut ChaCha8Rng) {
    let green = rgb(0x448f42).lerp(rgb(0x62a444), rng.random());
    let crown = base + Vec3::Y * 0.6 * radius;
    let crown_radius = 0.78 * radius;
    facets.lump(crown, Vec3::splat(crown_radius), 10, green, rng);
    let twist = rng.random_range(0.0..TAU);
    for side in [0.0, 1.5, 3.1, 4.6] {
        let centre = base + (horizontal_direction(twist + side) * 0.55 + Vec3::Y * 0.3) * radius;
        facets.lump(centre, Vec3::splat(radius * rng.random_range(0.4..0.52)), 8, green * 0.94, rng);
    }
    let blossom = rgb(pick(&PETALS[..4], rng.random()));
    for _ in 0..16 {
        let out = (horizontal_direction(rng.random_range(0.0..TAU)) + Vec3::Y * rng.random_range(0.1..1.6)).normalize();
        facets.lump(crown + out * crown_radius, Vec3::splat(0.075 * radius), 4, blossom, rng);
    }
}

/// Scatters grass over the lawn, and flowers along the fence and round the landmarks.
pub(super) fn sow(facets: &mut FlatMesh, map: &Map, stones: &[Vec2], rng: &mut ChaCha8Rng) {
    let is_lawn = |spot: Vec2| {
        is_open_ground(map, spot, 0.1) && stones.iter().all(|stone| stone.distance(spot) > 0.75 * STONE_METRES)
    };
    let tufts = (4.0 * map.half_size.element_product() * TUFTS_PER_SQUARE_METRE) as usize;
    let thinning = 1.0 - (MAX_TUFTS as f32 / tufts as f32).min(1.0);
    let extra = (thinning * 4.0 * LUSH_METRES * LUSH_METRES * TUFTS_PER_SQUARE_METRE) as usize;
    for count in 0..extra + tufts.min(MAX_TUFTS) {
        let spot = if count < extra {
            map.spawn + scatter(Vec2::splat(LUSH_METRES), rng)
        } else {
            scatter(map.half_size, rng)
        };
        if is_lawn(spot) {
            tuft(facets, spot, rng.random_range(0.07..0.13), rng);
            if rng.random_bool(0.14) {
                flower(facets, spot, 0.06, rgb(pick(&PETALS[..2], rng.random())), rng);
            }
        }
    }
    for bed in 0..FLOWER_BEDS {
        let anywhere = scatter(map.half_size, rng);
        let landmark = if bed < FLOWER_BEDS / 2 { map.landmarks.get(bed) } else { None };
        let centre = match landmark {
            Some(landmark) => landmark.position + anywhere.normalize_or(Vec2::X) * (landmark.radius + 0.5),
            None => anywhere / (anywhere / (map.half_size - 0.7)).abs().max_element().max(0.01),
        };
        let petals = rgb(pick(&PETALS, rng.random()));
        for _ in 0..7 {
            let spot = centre + scatter(Vec2::splat(0.6), rng);
            if is_lawn(spot) {
                tuft(facets, spot, 0.17, rng);
                flower(facets, spot, rng.random_range(0.2..0.36), petals, rng);
            }
        }
    }
}

fn tuft(facets: &mut FlatMesh, spot: Vec2, height: f32, rng: &mut ChaCha8Rng) {
    let twist = rng.random_range(0.0..TAU);
    for turn in [0.0, 2.1, 4.2] {
        let out = horizontal_direction(twist + turn);
        let root = walk::on_ground(spot) + out * 0.015;
        let colour = terrain::lawn_colour(spot);
        let tip = root + (Vec3::Y * rng.random_range(0.7..1.2) + out * 0.5) * height;
        blade(facets, root, tip, out.cross(Vec3::Y) * 0.2 * height, colour * rng.random_range(0.78..0.98));
    }
}

/// Adds a thin triangle for a blade of grass, a stem or a petal. It shows from both sides, and is lit like the lawn so
/// that it does not flicker against it.
fn blade(facets: &mut FlatMesh, root: Vec3, tip: Vec3, half_width: Vec3, colour: Vec3) {
    for side in [half_width, -half_width] {
        facets.lit_as(Vec3::Y, [root - side, root + side, tip], colour);
    }
}

fn flower(facets: &mut FlatMesh, spot: Vec2, height: f32, petals: Vec3, rng: &mut ChaCha8Rng) {
    let root = walk::on_ground(spot);
    let twist = rng.random_range(0.0..TAU);
    let head = root + Vec3::Y * height;
    let size = 0.035 + 0.17 * height;
    blade(facets, root, head, horizontal_direction(twist) * 0.012, rgb(0x4c9440));
    for petal in 0..5_u8 {
        let out = horizontal_direction(twist + TAU * f32::from(petal) / 5.0);
        blade(facets, head + (out + Vec3::Y * 0.6) * size, head, out.cross(Vec3::Y) * 0.58 * size, petals);
    }
    facets.lathe(head, &[(0.35 * size, 0.15 * size), (0.0, 0.4 * size)], 4, twist, rgb(0xf5b32e));
}
