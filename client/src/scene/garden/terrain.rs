//! The lawn, and beyond the fence the hills, woods and clouds.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use courtyard_protocol::walk;
use glam::{IVec2, Vec2, Vec3, vec3};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::{FlatMesh, horizontal_direction, plants, scatter};
use crate::scene::colour::rgb;

/// The usual width of a cell of the lawn's mesh.
const CELL_METRES: f32 = 3.0;
/// The least and the most cells that the ground's mesh has between the lawn's centre and the fence.
const LAWN_CELLS: RangeInclusive<i32> = 12..=40;
/// The number of terrain cells from the fence to the horizon.
const COUNTRY_CELLS: i32 = 11;
/// How far outside the fence the ground stays level, in metres.
const VERGE: f32 = 9.0;
const TREES: RangeInclusive<f32> = 76.0..=200.0;
const TREES_PER_METRE: f32 = 0.35;
const CLOUDS: usize = 14;

pub(super) fn add(facets: &mut FlatMesh, half_size: Vec2, rng: &mut ChaCha8Rng) {
    let trees = (4.0 * half_size.element_sum() * TREES_PER_METRE).clamp(*TREES.start(), *TREES.end());
    for tree in 0..trees as usize {
        let way = walk::facing(TAU * (tree as f32 + rng.random::<f32>()) / trees);
        let fence = way / (way / half_size).abs().max_element();
        let spot = fence + way * (5.0 + 40.0 * rng.random::<f32>().powi(2));
        let base = ground(spot, half_size) - Vec3::Y * 0.15;
        if rng.random_bool(0.4) {
            plants::pine(facets, base, rng.random_range(0.35..0.6), rng);
        } else {
            plants::leafy_tree(facets, base, rng.random_range(3.5..6.5), rng);
        }
    }
    land(facets, half_size, rng);
    for cloud in 0..CLOUDS {
        let way = horizontal_direction(TAU * (cloud as f32 + rng.random::<f32>()) / CLOUDS as f32);
        let centre = way * (half_size.length() + 260.0) + Vec3::Y * rng.random_range(38.0..95.0);
        add_cloud(facets, centre, way.cross(Vec3::Y), rng);
    }
}

pub(super) fn lawn_colour(spot: Vec2) -> Vec3 {
    rgb(0x6cad54).lerp(rgb(0x9ac664), 0.5 + 0.5 * undulation(spot * 0.35))
}

pub(super) fn rock(facets: &mut FlatMesh, base: Vec3, radius: f32, rng: &mut ChaCha8Rng) {
    facets.lump(base + Vec3::Y * 0.25 * radius, vec3(1.0, 0.8, 0.95) * radius, 8, rgb(0xa5a29c), rng);
}

/// Builds the ground's mesh: an even grid inside the fence, and outside it rectangular rings of cells that grow wider
/// toward the horizon.
fn land(facets: &mut FlatMesh, half_size: Vec2, rng: &mut ChaCha8Rng) {
    let lawn_cells = ((half_size.max_element() / CELL_METRES) as i32).clamp(*LAWN_CELLS.start(), *LAWN_CELLS.end());
    let reach = lawn_cells + COUNTRY_CELLS;
    let jitter = (half_size / lawn_cells as f32).min(Vec2::splat(1.5)) * 0.3;
    let mut corner = |cell: IVec2| {
        let ring = cell.abs().max_element().max(lawn_cells);
        let extent = half_size + 1.9 * (ring - lawn_cells).pow(2) as f32;
        ground(cell.as_vec2() / ring as f32 * extent + scatter(jitter, rng), half_size)
    };
    let row = |z| (-reach..=reach).map(|x| corner(IVec2::new(x, z))).collect();
    let rows: Vec<Vec<Vec3>> = (-reach..=reach).map(row).collect();
    for pair in rows.windows(2) {
        for (far, near) in pair[0].windows(2).zip(pair[1].windows(2)) {
            // Along the diagonals, only the split that points away from the centre gives sound triangles.
            let outward = (far[0].x + near[1].x) * (far[0].z + near[1].z) > 0.0;
            let [a, b, c, d] =
                if outward { [far[0], near[0], near[1], far[1]] } else { [near[0], near[1], far[1], far[0]] };
            for corners in [[a, b, c], [a, c, d]] {
                let centre = corners.into_iter().sum::<Vec3>() / 3.0;
                // The lawn's pattern is finer than the hills' facets, so it fades out with height.
                let pasture = (centre.y / 2.0).min(1.0);
                let hill = rgb(0x88bc60).lerp(rgb(0x559a5c), (centre.y / 22.0).min(1.0));
                let colour = lawn_colour(Vec2::new(centre.x, centre.z)).lerp(hill, pasture);
                facets.triangle(corners, colour * rng.random_range(0.988..1.012));
            }
        }
    }
}

fn ground(spot: Vec2, half_size: Vec2) -> Vec3 {
    let beyond = ((spot.abs() - half_size).max(Vec2::ZERO).length() - VERGE).max(0.0);
    let height = 0.15 * beyond * (beyond / 90.0).min(1.0) * (0.7 + 0.55 * undulation(spot * 0.03));
    walk::on_ground(spot).with_y(height)
}

/// Returns smooth 2D noise from -1 to 1, which does not visibly repeat.
fn undulation(at: Vec2) -> f32 {
    0.6 * (at.x + 1.3 * (0.7 * at.y).sin()).sin() + 0.4 * (1.3 * at.y + 1.7 * (0.9 * at.x).cos()).sin()
}

fn add_cloud(facets: &mut FlatMesh, centre: Vec3, along: Vec3, rng: &mut ChaCha8Rng) {
    let first = facets.vertices.len();
    let size = rng.random_range(9.0..16.0);
    for (offset, scale) in [(-1.2, 0.65), (0.0, 1.0), (1.25, 0.75)] {
        let radii = vec3(1.3, 0.6, 1.3) * size * scale;
        facets.lump(centre + along * offset * size + Vec3::Y * 0.4 * radii.y, radii, 8, Vec3::ONE, rng);
    }
    for vertex in &mut facets.vertices[first..] {
        // A cloud is lit through and through, and is too high for the haze, which alpha scales.
        vertex.normal = (vertex.normal + Vec3::Y * 2.2).normalize();
        vertex.colour = [255, 255, 255, 90];
    }
}
