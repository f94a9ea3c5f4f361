//! A hipped roof for each room, and a low one for each corridor.

use std::f32::consts::FRAC_PI_4;

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Area, Map, PlaceKind};
use glam::{Vec2, Vec3, vec2};

use super::style::{self, BRASS, EAVES, GLASS, TRIM};
use crate::scene::flat_mesh::FlatMesh;

const SLOPE: f32 = 0.62;
const FASCIA: f32 = 0.14;
/// The greatest horizontal distance from a room's eaves to the top of its roof's slope, in metres. A wider roof is flat
/// in the middle.
const WIDEST_SLOPE: f32 = 4.6;
const COURSE: f32 = 0.5;

pub(super) fn add(facets: &mut FlatMesh, map: &Map, place: u32, area: Area) {
    let is_room = style::finish(map, [place, 0]).kind == PlaceKind::Room;
    let overhang = if is_room { 0.5 } else { 0.3 };
    let tiles = style::tiles(map, place);
    let half = (area.max - area.min) / 2.0 + overhang;
    let ring = |inset: f32, height: f32| {
        let corners = [vec2(-1.0, -1.0), vec2(-1.0, 1.0), Vec2::ONE, vec2(1.0, -1.0)];
        corners.map(|corner| on_ground(area.centre() + corner * (half - inset)).with_y(EAVES + height))
    };
    let [a, b, c, d] = ring(0.0, 0.0);
    facets.polygon(&[d, c, b, a], TRIM);
    band(facets, ring(0.0, 0.0), ring(0.0, FASCIA), TRIM);

    // Corridors' roofs run into each other, so they all have one height and one shade.
    let reach = half.min_element().min(if is_room { WIDEST_SLOPE } else { 1.2 });
    let courses = if is_room { (reach / COURSE).ceil() } else { 1.0 };
    let edge = |course: u8| reach * f32::from(course) / courses;
    let level = |course: u8| ring(edge(course), FASCIA + SLOPE * edge(course));
    for course in 0..courses as u8 {
        band(facets, level(course), level(course + 1), tiles * if course % 2 == 0 { 0.93 } else { 1.0 });
    }
    facets.polygon(&level(courses as u8), tiles * 0.88);
    if is_room {
        cupola(facets, on_ground(area.centre()).with_y(EAVES + FASCIA + SLOPE * reach), tiles);
    }
}

fn band(facets: &mut FlatMesh, low: [Vec3; 4], high: [Vec3; 4], colour: Vec3) {
    for (side, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
        facets.polygon(&[low[side], low[next], high[next], high[side]], colour);
    }
}

fn cupola(facets: &mut FlatMesh, base: Vec3, tiles: Vec3) {
    facets.lathe(base, &[(0.8, -0.5), (0.8, 0.25), (0.0, 0.25)], 4, FRAC_PI_4, TRIM);
    facets.lathe(base, &[(0.62, 0.25), (0.62, 0.85)], 4, FRAC_PI_4, GLASS * 0.8);
    for corner in [vec2(-1.0, -1.0), vec2(-1.0, 1.0), Vec2::ONE, vec2(1.0, -1.0)] {
        facets.lathe(base + on_ground(corner * 0.43), &[(0.1, 0.25), (0.1, 0.85)], 4, FRAC_PI_4, TRIM);
    }
    facets.lathe(base, &[(0.0, 0.85), (0.95, 0.85), (0.95, 0.93)], 4, FRAC_PI_4, TRIM);
    facets.lathe(base, &[(0.95, 0.93), (0.3, 1.35), (0.0, 1.9)], 4, FRAC_PI_4, tiles);
    facets.lathe(base, &[(0.0, 1.8), (0.11, 1.95), (0.0, 2.15)], 6, 0.0, BRASS);
}
