//! Builds the floors of rooms and corridors: boards, tiles and rugs.

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Area, Map, PlaceKind};
use glam::{IVec2, Vec2, Vec3, vec2};

use super::style::{self, TRIM};
use crate::scene::colour::{pick, rgb};
use crate::scene::flat_mesh::FlatMesh;

/// The height of floors above the lawn, in metres. It is tiny, since feet are placed as if the ground were flat.
const FLOOR_LIFT: f32 = 0.003;
pub(super) const MAT_LIFT: f32 = 0.0055;
/// The approximate limit on the number of tiles in one floor. A larger floor gets larger tiles.
const MAX_TILES: f32 = 900.0;

#[derive(Clone, Copy)]
enum Pattern {
    Boards(u32),
    Chequer(u32, u32),
    Flags(u32),
}

const ROOMS: [Pattern; 4] = [
    Pattern::Chequer(0xeee2c8, 0xcf9c78),
    Pattern::Boards(0xd6ab74),
    Pattern::Boards(0xb5804f),
    Pattern::Chequer(0xe6e4d8, 0xa9bcb8),
];
const CORRIDOR: Pattern = Pattern::Flags(0xd2b796);

pub(super) fn add(facets: &mut FlatMesh, map: &Map, place: u32, area: Area) {
    let finish = style::finish(map, [place, 0]);
    if finish.kind == PlaceKind::Room {
        let number = style::room_number(map, place);
        lay(facets, area, pick(&ROOMS, number));
        rug(facets, area, finish.accent, number.is_multiple_of(2));
    } else {
        lay(facets, area, CORRIDOR);
    }
}

/// Tiles a floor. Tiles keep to one grid for the whole world, so that floors agree where two corridors cross.
fn lay(facets: &mut FlatMesh, area: Area, pattern: Pattern) {
    let (size, stagger) = match pattern {
        Pattern::Boards(_) => (vec2(2.4, 0.3), 0.37),
        Pattern::Chequer(..) => (Vec2::splat(0.9), 0.0),
        Pattern::Flags(_) => (vec2(1.2, 0.8), 0.5),
    };
    let size = size * (((area.max - area.min) / size).element_product() / MAX_TILES).sqrt().max(1.0);
    let first = (area.min / size).floor().as_ivec2();
    let last = (area.max / size).floor().as_ivec2();
    for cell in (first.y..=last.y).flat_map(|y| (first.x - 1..=last.x).map(move |x| IVec2::new(x, y))) {
        let corner = (cell.as_vec2() + Vec2::X * (cell.y as f32 * stagger).rem_euclid(1.0)) * size;
        let min = corner.max(area.min);
        let max = (corner + size).min(area.max);
        let grain = ((cell.x * 7 + cell.y * 3 + cell.x * cell.y).rem_euclid(5) - 2) as f32;
        let colour = match pattern {
            Pattern::Boards(wood) => rgb(wood) * (1.0 + 0.022 * grain),
            Pattern::Flags(stone) => {
                rgb(stone) * (0.93 + 0.06 * (cell.x + cell.y.rem_euclid(2) * 2).rem_euclid(3) as f32)
            }
            Pattern::Chequer(light, dark) => rgb(if (cell.x + cell.y) % 2 == 0 { light } else { dark }),
        };
        if min.cmplt(max).all() {
            let corners = [min, vec2(min.x, max.y), max, vec2(max.x, min.y)];
            facets.polygon(&corners.map(|corner| on_ground(corner).with_y(FLOOR_LIFT)), colour);
        }
    }
}

/// Adds a rug of concentric bands of colour.
fn rug(facets: &mut FlatMesh, room: Area, colour: Vec3, is_round: bool) {
    let half = (room.max - room.min) * 0.27;
    let (sides, half, twist) = if is_round { (40, Vec2::splat(half.min_element()), 0.0) } else { (4, half * 1.4, 0.5) };
    let corner = |side: u8, share: f32| {
        let way = Vec2::from_angle(-std::f32::consts::TAU * (f32::from(side) + twist) / f32::from(sides));
        on_ground(room.centre() + way * half * share).with_y(MAT_LIFT)
    };
    let pale = colour.lerp(TRIM, 0.3);
    let edges = [1.0, 0.93, 0.89, 0.8, 0.77, 0.3, 0.26, 0.0];
    let colours = [colour * 0.85, TRIM * 0.95, colour, TRIM * 0.95, pale, TRIM * 0.95, colour];
    for (band, colour) in edges.windows(2).zip(colours) {
        for side in 0..sides {
            let corners = [(side, band[0]), (side + 1, band[0]), (side + 1, band[1]), (side, band[1])];
            facets.polygon(&corners.map(|(side, share)| corner(side, share)), colour);
        }
    }
}
