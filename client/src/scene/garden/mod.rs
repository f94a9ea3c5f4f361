//! The low-poly garden that a map describes, and the country round it.

mod facets;
mod fence;
mod fountain;
mod kennel;
mod path;
mod plants;
mod terrain;

use courtyard_protocol::{Landmark, Map, walk};
use glam::{Vec2, Vec3};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub(super) use facets::{FacetVertex, Facets};

/// Everything that stays put, sorted by how it is drawn.
#[derive(Default)]
pub(super) struct Garden {
    /// What casts a shadow.
    pub props: Facets,
    /// What does not: the ground, and things too small or too far to need one.
    pub backdrop: Facets,
    pub pools: Facets,
    pub spray: Facets,
}

/// The same map always gives the same garden, so that everyone in a world sees the same flowers.
pub(super) fn build(map: &Map) -> Garden {
    let mut garden = Garden::default();
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for Landmark { kind, position, radius } in &map.landmarks {
        let base = walk::on_ground(*position);
        match kind.as_str() {
            "fountain" => fountain::add(&mut garden, base, *radius, rng),
            "kennel" => {
                let door_way = walk::on_ground((map.spawn - *position).normalize_or(Vec2::Y));
                kennel::add(&mut garden.props, base, *radius, door_way);
            }
            "pine" => plants::pine(&mut garden.props, base, *radius, rng),
            "shrub" => plants::shrub(&mut garden.props, base, *radius, rng),
            _ => terrain::rock(&mut garden.props, base, *radius, rng),
        }
    }
    fence::add(&mut garden.props, map.half_size);
    let stones = path::add(&mut garden.backdrop, map, rng);
    plants::sow(&mut garden.backdrop, map, &stones, rng);
    terrain::add(&mut garden.backdrop, map.half_size, rng);
    garden
}

fn level_direction(angle: f32) -> Vec3 {
    walk::on_ground(walk::facing(angle))
}

fn scatter(half_size: Vec2, rng: &mut ChaCha8Rng) -> Vec2 {
    half_size * Vec2::new(rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vertices(half_size: f32, kind: &str, count: usize, radius: f32) -> Vec<FacetVertex> {
        let landmarks = vec![Landmark { kind: kind.into(), position: Vec2::ZERO, radius }; count];
        let garden = build(&Map { half_size: Vec2::splat(half_size), landmarks, ..Map::default() });
        [garden.props, garden.backdrop, garden.pools, garden.spray].into_iter().flat_map(|part| part.vertices).collect()
    }

    #[test]
    fn an_unknown_landmark_is_drawn_as_something() {
        let stands_there = |vertex: &FacetVertex| vertex.position.y > 0.5 && vertex.position.length() < 2.0;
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
