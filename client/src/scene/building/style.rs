//! The colours and heights of buildings. The colour scheme of each building and room is chosen by its index in the map.

use courtyard_protocol::{Map, PlaceKind};
use glam::Vec3;

use crate::scene::colour::{pick, rgb};

/// The height of the stub that is left when a wall is cut away for the camera, in metres. It is also the height of the
/// plinth outside and the panelling inside.
pub(super) const STUB: f32 = 0.5;
pub(super) const LINTEL: f32 = 2.25;
pub(super) const EAVES: f32 = 3.1;

pub(super) const TRIM: Vec3 = rgb(0xf7f2e6);
pub(super) const STONE: Vec3 = rgb(0xbdb5a6);
pub(super) const WOOD: Vec3 = rgb(0xa8703f);
pub(super) const BRASS: Vec3 = rgb(0xf0b73e);
pub(super) const IRON: Vec3 = rgb(0x4a5260);
pub(super) const GLASS: Vec3 = rgb(0xa9d6f2);

/// The colours of one side of a wall.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    pub kind: PlaceKind,
    pub plaster: Vec3,
    pub base: Vec3,
    /// The colour of shutters, curtains and rugs.
    pub accent: Vec3,
}

/// The colour schemes of buildings' outsides: plaster, shutters and roof.
const OUTSIDES: [[u32; 3]; 3] =
    [[0xf8e3b8, 0x4f8a86, 0xd0684a], [0xf6cdbb, 0x4f7396, 0x587ca0], [0xe9eedb, 0xc75a48, 0x5b8f78]];
/// The colour schemes of rooms: plaster, panelling and accent.
const ROOMS: [[u32; 3]; 5] = [
    [0xfbe9c4, 0xc08a55, 0xc4523f],
    [0xd3e8cf, 0x7fa883, 0x3f8578],
    [0xd2e3f4, 0x7f9cc0, 0x41699f],
    [0xf9d9c6, 0xb9795a, 0xa8434e],
    [0xe6dcf2, 0x9a88b8, 0x6f58a6],
];
const CORRIDOR: [u32; 3] = [0xf5e8d0, 0xc9a677, 0xd99a3d];

/// The colours of a wall as seen from `place`, when `behind` is on its other side.
pub(super) fn finish(map: &Map, [place, behind]: [u32; 2]) -> Finish {
    let kind = map.places.get(place as usize).map_or(PlaceKind::Garden, |place| place.kind);
    let [plaster, base, accent] = match kind {
        PlaceKind::Room => pick(&ROOMS, room_number(map, place)).map(rgb),
        PlaceKind::Corridor => CORRIDOR.map(rgb),
        PlaceKind::Garden => {
            let [plaster, shutters, _] = outside(map, behind);
            [plaster, STONE, shutters]
        }
    };
    Finish { kind, plaster, base, accent }
}

pub(super) fn tiles(map: &Map, place: u32) -> Vec3 {
    outside(map, place)[2]
}

/// The index of a place among the rooms alone, so that consecutive rooms get different styles.
pub(super) fn room_number(map: &Map, place: u32) -> u64 {
    map.places.iter().take(place as usize).filter(|place| place.kind == PlaceKind::Room).count() as u64
}

pub(super) fn building_of(map: &Map, place: u32) -> Option<u32> {
    map.places.get(place as usize)?.building
}

fn outside(map: &Map, place: u32) -> [Vec3; 3] {
    pick(&OUTSIDES, building_of(map, place).unwrap_or(0).into()).map(rgb)
}
