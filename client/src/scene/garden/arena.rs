//! The ground of an arena, and the kerb round it.

use std::f32::consts::TAU;

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Arena, Surface};
use glam::{Vec3, vec3};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::{FlatMesh, Garden, horizontal_direction};
use crate::scene::colour::rgb;

const SECTORS: usize = 48;
const RING_METRES: f32 = 1.4;
const GROUND_HEIGHT: f32 = 0.004;
/// The height of a pond's surface above the ground, in metres. It is just enough to cover any part of a figure that is
/// drawn flattened against the ground.
const WATER_HEIGHT: f32 = 0.04;
/// The cross-section of the kerb round an arena, as pairs of distance beyond the arena's edge and height, in metres. It
/// is low enough to step over.
const KERB: [(f32, f32); 4] = [(0.3, 0.0), (0.26, 0.07), (0.04, 0.07), (0.0, 0.0)];
const RIPPLES_PER_METRE: f32 = 0.3;

pub(super) fn add(garden: &mut Garden, arena: &Arena, rng: &mut ChaCha8Rng) {
    let centre = on_ground(arena.centre);
    let kerb = KERB.map(|(out, up)| (arena.radius + out, up));
    garden.props.lathe(centre, &kerb, SECTORS, 0.0, rgb(0xdcd2c0));
    if arena.floats(arena.centre) {
        return pond(&mut garden.pools, centre, arena.radius + KERB[2].0);
    }
    let rings = (arena.radius / RING_METRES).ceil().max(1.0) as usize;
    let corner = |ring: usize, sector: usize| {
        let out =
            horizontal_direction(TAU * sector as f32 / SECTORS as f32) * arena.radius * ring as f32 / rings as f32;
        centre + out + Vec3::Y * GROUND_HEIGHT
    };
    for (ring, slab) in (0..rings).flat_map(|ring| (0..SECTORS).step_by(2).map(move |slab| (ring, slab))) {
        let is_east = slab < SECTORS / 2;
        let (colour, mottling) = match (arena.surface(), ring % 2) {
            (Some(Surface::Paving), _) => (rgb(0xcfc7b8), 0.045),
            (Some(Surface::Sand), _) => (rgb(0xe9d5a0), 0.012),
            (Some(Surface::Halves), _) => (if is_east { rgb(0x9cc0d6) } else { rgb(0xdfb09a) }, 0.015),
            (_, 0) => (rgb(0xa8cf72), 0.008),
            _ => (rgb(0x9bc668), 0.008),
        };
        let colour = colour * (1.0 + rng.random_range(-mottling..mottling));
        for sector in [slab, slab + 1] {
            let corners = [(ring + 1, sector), (ring + 1, sector + 1), (ring, sector + 1), (ring, sector)];
            garden.backdrop.polygon(&corners.map(|(ring, sector)| corner(ring, sector)), colour);
        }
    }
}

fn pond(pools: &mut FlatMesh, centre: Vec3, radius: f32) {
    let first = pools.vertices.len();
    pools.lathe(centre, &[(radius, WATER_HEIGHT), (0.0, WATER_HEIGHT)], SECTORS, 0.0, rgb(0x4aa3c8));
    for vertex in &mut pools.vertices[first..] {
        vertex.normal = (vertex.position - centre) * vec3(RIPPLES_PER_METRE, 0.0, RIPPLES_PER_METRE);
    }
}
