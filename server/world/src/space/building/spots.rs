//! Where people stand in a place, and which way they face.

use courtyard_protocol::walk::heading_of;
use courtyard_protocol::{Area, Map, PlaceKind};
use glam::Vec2;

use crate::space::navigation::doorstep;

/// The metres from a room's walls at which its staff stand.
const STAFF_INSET: f32 = 1.3;
/// The metres between members of staff who stand along one wall.
const STAFF_SPACING: f32 = 1.2;
/// The least metres between a visitor's standing spot and a room's walls.
const ROOM_INSET: f32 = 2.2;
/// The least metres between a visitor's standing spot and a room's head: the wall farthest from its doors, where staff
/// stand.
const HEAD_INSET: f32 = 3.6;
/// The least metres between a visitor's standing spot and a corridor's walls.
const CORRIDOR_INSET: f32 = 0.8;
/// Where somebody stands who is put out of a building: the metres beyond the doorstep, and the most to either side.
const PUT_OUT: (f32, f32) = (0.8, 1.5);

/// Returns a pseudo-random point from -1 to 1 on each axis, which depends only on a name.
pub(crate) fn scatter(name: &str) -> Vec2 {
    // A checksum is linear, so without the multiplication, names that differ by a digit would stand in a pattern.
    let hash = u64::from(crc32fast::hash(name.as_bytes())).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    Vec2::new((hash >> 48) as f32, ((hash >> 32) & 0xffff) as f32) / 32768.0 - 1.0
}

/// Returns where the visitor of this name stands in a place, and their heading, which is toward the side farthest from
/// its doors. Returns `None` for the garden.
pub(crate) fn visitor_spot(map: &Map, place: u32, name: &str) -> Option<(Vec2, f32)> {
    let main = MainArea::of(map, place)?;
    let scatter = scatter(name);
    let is_room = map.places[place as usize].kind == PlaceKind::Room;
    let (inset, head_inset) = if is_room { (ROOM_INSET, HEAD_INSET) } else { (CORRIDOR_INSET, CORRIDOR_INSET) };
    let back = inset - main.half.x;
    let front = main.half.x - head_inset;
    let ahead = back + (front - back) * (scatter.y + 1.0) / 2.0;
    let position = main.point(ahead, scatter.x * (main.half.y - inset));
    Some((position, heading_of(main.head() - position)))
}

/// Returns where one of a room's staff stands, and their heading toward its centre. The first stands at the wall
/// farthest from the doors, and the others along the side walls.
pub(crate) fn staff_spot(map: &Map, place: u32, index: usize) -> (Vec2, f32) {
    let Some(main) = MainArea::of(map, place) else { return (map.spawn, 0.0) };
    let reach = (main.half - STAFF_INSET).max(Vec2::ZERO);
    let rows = 1..=(2.0 * reach.x / STAFF_SPACING) as usize;
    let sides =
        rows.flat_map(|row| [reach.y, -reach.y].map(|aside| main.point(reach.x - row as f32 * STAFF_SPACING, aside)));
    let sides: Vec<Vec2> = sides.filter(|spot| door_distance(map, place, *spot) > 1.5 * STAFF_INSET).collect();
    let beside = index.checked_sub(1).and_then(|index| index.checked_rem(sides.len()));
    let position = beside.map_or(main.head(), |index| sides[index]);
    (position, heading_of(main.centre - position))
}

/// Returns a spot just outside the front door of the building that `place` is in, and the heading away from it. Returns
/// None for the garden.
pub(crate) fn spot_before(map: &Map, place: u32, name: &str) -> Option<(Vec2, f32)> {
    let building = |place: u32| map.places.get(place as usize)?.building;
    let wanted = building(place)?;
    map.doors.iter().find_map(|door| {
        let (_, inward) = door.leads_from(0).filter(|(entrance, _)| building(*entrance) == Some(wanted))?;
        let position = doorstep(door, 0) - inward * PUT_OUT.0 + inward.perp() * PUT_OUT.1 * scatter(name).x;
        Some((position, heading_of(-inward)))
    })
}

/// Returns the rectangle of a place's floor that has the most of its doors, so that a straight walk from there reaches
/// them.
pub(super) fn main_area(map: &Map, place: u32) -> Option<Area> {
    let doors = |area: &Area| {
        let own = map.doors.iter().filter(|door| door.leads_from(place).is_some());
        own.filter(|door| area.contains(doorstep(door, place))).count()
    };
    let size = |area: &Area| (area.max - area.min).element_product();
    let floor = map.places.get(place as usize)?.floor.iter().copied();
    floor.max_by(|a, b| doors(a).cmp(&doors(b)).then(size(a).total_cmp(&size(b))))
}

/// The main rectangle of a place, and its head: the side whose middle is farthest from any door.
struct MainArea {
    centre: Vec2,
    toward_head: Vec2,
    /// Half the room's size: toward its head, which is the wall farthest from the doors, and across.
    half: Vec2,
}

impl MainArea {
    fn of(map: &Map, place: u32) -> Option<Self> {
        let area = main_area(map, place)?;
        let candidates = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y].map(|toward_head| {
            let half = toward_head.rotate(area.max - area.centre()).abs();
            Self { centre: area.centre(), toward_head, half }
        });
        let door_gap = |main: &Self| door_distance(map, place, main.head());
        candidates.into_iter().max_by(|a, b| door_gap(a).total_cmp(&door_gap(b)))
    }

    fn point(&self, ahead: f32, aside: f32) -> Vec2 {
        self.centre + self.toward_head.rotate(Vec2::new(ahead, aside))
    }

    fn head(&self) -> Vec2 {
        self.point((self.half.x - STAFF_INSET).max(0.0), 0.0)
    }
}

fn door_distance(map: &Map, place: u32, point: Vec2) -> f32 {
    let doors = map.doors.iter().filter(|door| door.leads_from(place).is_some());
    doors.map(|door| door.centre().distance(point)).fold(f32::INFINITY, f32::min)
}
