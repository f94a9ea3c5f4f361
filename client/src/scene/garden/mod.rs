//! The low-poly garden that a map describes, and the country round it.

mod arena;
mod fence;
mod fountain;
mod kennel;
mod path;
mod plants;
mod terrain;

use courtyard_protocol::{Area, Landmark, LandmarkKind, Map, walk};
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::flat_mesh::{FlatMesh, horizontal_direction};

/// The width of the strip along a building's walls where no plants or flagstones are put, in metres.
const EAVES_DRIP: f32 = 0.2;
/// The radius round a doorstep within which no plants or flagstones are put.
const DOORSTEP_METRES: f32 = 2.1;

/// The garden's static meshes, sorted by how they are drawn.
#[derive(Default)]
pub(super) struct Garden {
    /// The mesh of the scenery that casts shadows, such as the trees, the fountain and the fence.
    pub props: FlatMesh,
    /// The mesh of the scenery that casts no shadow: the ground, and whatever is too small or too far to need one.
    pub backdrop: FlatMesh,
    /// Grass and flowers, which are not drawn from afar.
    pub undergrowth: FlatMesh,
    pub pools: FlatMesh,
    pub spray: FlatMesh,
}

/// Builds the garden. The same map always gives the same one, so that everyone in a world sees the same flowers.
pub(super) fn build(map: &Map) -> Garden {
    let mut garden = Garden::default();
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for landmark @ Landmark { position, radius, .. } in &map.landmarks {
        let base = walk::on_ground(*position);
        match landmark.kind() {
            Some(LandmarkKind::Fountain) => fountain::add(&mut garden, base, *radius, rng),
            Some(LandmarkKind::Kennel) => {
                let door_way = walk::on_ground((map.spawn - *position).normalize_or(Vec2::Y));
                kennel::add(&mut garden.props, base, *radius, door_way);
            }
            Some(LandmarkKind::Pond) => {}
            Some(LandmarkKind::Pine) => plants::pine(&mut garden.props, base, *radius, rng),
            Some(LandmarkKind::Shrub) => plants::shrub(&mut garden.props, base, *radius, rng),
            _ => terrain::rock(&mut garden.props, base, *radius, rng),
        }
    }
    for arena in &map.arenas {
        arena::add(&mut garden, arena, rng);
    }
    fence::add(&mut garden.props, map.half_size);
    let stones = path::add(&mut garden.backdrop, map, rng);
    plants::sow(&mut garden.undergrowth, map, &stones, rng);
    terrain::add(&mut garden.backdrop, map.half_size, rng);
    garden
}

/// Returns whether a plant or a flagstone of this radius fits at `spot`: inside the fence, and clear of buildings,
/// doorsteps, arenas and landmarks.
fn is_open_ground(map: &Map, spot: Vec2, radius: f32) -> bool {
    let around = Area::spanning([spot; 2]).grown(radius + EAVES_DRIP);
    let is_built_on = map.is_built_on(around.grown(2.0 * DOORSTEP_METRES))
        && (map.places.iter().flat_map(|place| &place.floor).any(|floor| floor.touches(around))
            || front_doors(map).any(|(door, out)| spot.distance(door + out) < DOORSTEP_METRES));
    !is_built_on
        && map.arenas.iter().all(|arena| arena.centre.distance(spot) >= arena.radius + radius + 0.3)
        && spot.abs().cmple(map.half_size - radius).all()
        && map.landmarks.iter().all(|landmark| landmark.position.distance(spot) >= landmark.radius + radius)
}

/// The middle of each door to the garden, and the direction that leads out of it.
fn front_doors(map: &Map) -> impl Iterator<Item = (Vec2, Vec2)> {
    map.doors.iter().filter_map(|door| Some((door.centre(), -door.leads_from(0)?.1)))
}

fn scatter(half_size: Vec2, rng: &mut ChaCha8Rng) -> Vec2 {
    half_size * Vec2::new(rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::flat_mesh::FlatVertex;

    fn vertices(half_size: f32, kind: &str, count: usize, radius: f32) -> Vec<FlatVertex> {
        let landmarks = vec![Landmark { kind: kind.into(), position: Vec2::ZERO, radius }; count];
        let garden = build(&Map { half_size: Vec2::splat(half_size), landmarks, ..Map::default() });
        [garden.props, garden.backdrop, garden.undergrowth, garden.pools, garden.spray]
            .into_iter()
            .flat_map(|part| part.vertices)
            .collect()
    }

    #[test]
    fn an_unknown_landmark_is_drawn_as_something() {
        let stands_there = |vertex: &FlatVertex| vertex.position.y > 0.5 && vertex.position.length() < 2.0;
        assert!(vertices(18.0, "gnome", 1, 1.0).iter().any(stands_there));
        assert!(!vertices(18.0, "gnome", 0, 1.0).iter().any(stands_there));
    }

    #[test]
    fn the_most_extreme_maps_fit_in_a_buffer() {
        for (half_size, count, radius) in [(3.0, 1, 10.0), (3.0, 1, 0.1), (300.0, Map::LANDMARKS, 10.0)] {
            for kind in ["fountain", "kennel", "pine", "shrub", "rock"] {
                let vertices = vertices(half_size, kind, count, radius);
                assert!(size_of_val(vertices.as_slice()) < 256 << 20, "{} vertices of {kind}", vertices.len());
                assert!(vertices.iter().all(|vertex| vertex.position.is_finite() && vertex.normal.is_finite()));
            }
        }
    }
}
