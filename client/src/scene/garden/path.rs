//! Flagstones: a ring round the first fountain, and paths that wind from there to the fence and to each front door.

use std::f32::consts::TAU;

use courtyard_protocol::{LandmarkKind, Map, walk};
use glam::{Vec2, Vec3};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::{FlatMesh, front_doors, horizontal_direction, is_open_ground};
use crate::scene::colour::rgb;

/// The approximate distance between neighbouring flagstones, centre to centre.
pub(super) const STONE_METRES: f32 = 0.7;
const STRIDE_METRES: f32 = 1.1 * STONE_METRES;
const MAX_DOORS: usize = 8;
/// The offset that raises flagstones above the lawn, in metres. It is tiny, since paws are placed as if the ground were
/// flat.
const LIFT: Vec3 = Vec3::new(0.0, 0.004, 0.0);

/// Adds the garden's flagstones to the mesh, and returns their centres.
pub(super) fn add(facets: &mut FlatMesh, map: &Map, rng: &mut ChaCha8Rng) -> Vec<Vec2> {
    let fountain = map.landmarks.iter().find(|landmark| landmark.kind() == Some(LandmarkKind::Fountain));
    let (hub, mut reach) = fountain.map_or((Vec2::ZERO, 0.0), |fountain| (fountain.position, fountain.radius));
    let mut stones = Vec::new();
    let mut lay = |corners: Vec<Vec3>, rng: &mut ChaCha8Rng| {
        let centre = corners.iter().sum::<Vec3>() / corners.len() as f32;
        let spot = Vec2::new(centre.x, centre.z);
        if is_open_ground(map, spot, 0.25) {
            let colour = rgb(0xd9cbae).lerp(rgb(0xbdb5a6), rng.random());
            let inset = corners.iter().map(|corner| corner.move_towards(centre, 0.035) + LIFT);
            facets.polygon(&inset.collect::<Vec<_>>(), colour);
            stones.push(spot);
        }
    };
    let rings = if fountain.is_some() { 2 } else { 0 };
    for _ in 0..rings {
        let count = (TAU * (reach + STONE_METRES / 2.0) / STONE_METRES).round();
        for stone in 0..count as usize {
            let corners = [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, 0.0)].map(|(round, out)| {
                walk::on_ground(hub)
                    + horizontal_direction(TAU * (stone as f32 + round) / count) * (reach + out * STONE_METRES)
            });
            lay(corners.into(), rng);
        }
        reach += STONE_METRES;
    }
    let doors: Vec<_> = front_doors(map).take(MAX_DOORS).collect();
    let leads_to_door = |way: &Vec2| doors.iter().any(|(door, _)| way.dot((*door - hub).normalize_or_zero()) > 0.8);
    let ways = [Vec2::X, Vec2::NEG_X, Vec2::NEG_Y].into_iter().filter(|way| !leads_to_door(way));
    let winding = ways.flat_map(|way| wander(map, hub + way * reach, way));
    let straight = doors.iter().flat_map(|&(door, out)| approach(hub, door, out));
    for centre in winding.chain(straight.filter(|spot| spot.distance(hub) > reach + 0.4)).map(walk::on_ground) {
        let twist = rng.random_range(0.0..TAU);
        let corner =
            |side: u8| horizontal_direction(twist + TAU * f32::from(side) / 7.0) * rng.random_range(0.35..0.42);
        lay((0..7).map(corner).map(|corner| centre + corner).collect(), rng);
    }
    stones
}

/// Returns the positions of flagstones on a path that winds from `start` in the direction `way`. It ends at a building,
/// or else runs past the fence, where the caller drops the stones.
fn wander(map: &Map, start: Vec2, way: Vec2) -> impl Iterator<Item = Vec2> {
    let steps = 0..(2.0 * map.half_size.max_element() / STRIDE_METRES) as usize;
    let stones = steps.map(move |step| {
        let gone = (step as f32 + 0.65) * STRIDE_METRES;
        start + way * gone + way.perp() * 1.1 * ((0.4 * gone).cos() - 1.0)
    });
    stones.take_while(|spot| !map.buildings.iter().any(|building| building.bounds.contains(*spot)))
}

/// Returns the positions of flagstones on a curve that leaves `door` in the direction `out` and ends at `hub`, where
/// the garden's paths meet.
fn approach(hub: Vec2, door: Vec2, out: Vec2) -> Vec<Vec2> {
    const SAMPLES: u16 = 4000;
    let bend = door + out * door.distance(hub) / 2.0;
    let shares = (0..=SAMPLES).map(|sample| f32::from(sample) / f32::from(SAMPLES));
    let mut stones: Vec<Vec2> = shares.map(|share| door.lerp(bend, share).lerp(bend.lerp(hub, share), share)).collect();
    stones.dedup_by(|next, laid| next.distance(*laid) < STRIDE_METRES * 1.05);
    stones
}
