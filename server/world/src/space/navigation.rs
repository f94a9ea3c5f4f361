//! Pathfinding: from place to place by doors, and within a place round its corners. Landmarks are left to steering.

use courtyard_protocol::internal::Barrier;
use courtyard_protocol::{Area, Door, Map};
use glam::Vec2;
use pathfinding::prelude::astar;
use serde::{Deserialize, Serialize};

/// The metres from a wall's corner, along each axis, at which a path turns round it.
const CORNER_BERTH: f32 = 0.7;
/// The metres that a path keeps from a wall's centre line. Collision keeps a body a little farther off, so one that
/// leans on a wall still has a path.
const CLEARANCE: f32 = 0.35;
/// The metres from a door's centre to the point squarely before it, where walkers line up to pass through.
const DOORSTEP: f32 = 0.9;
const DIAGONALS: [Vec2; 4] = [Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::NEG_ONE, Vec2::new(-1.0, 1.0)];

/// Returns the places on the way from one to another by the fewest doors, open or not. Both ends are included.
#[cfg(test)]
pub(crate) fn route(map: &Map, from: u32, to: u32) -> Option<Vec<u32>> {
    let neighbours = |&place: &u32| map.doors.iter().filter_map(move |door| Some(door.leads_from(place)?.0));
    pathfinding::prelude::bfs(&from, neighbours, |place| *place == to)
}

/// Returns the index of the door between two places. There is at most one.
pub(crate) fn door_between(map: &Map, from: u32, to: u32) -> Option<usize> {
    map.doors.iter().position(|door| door.leads_from(from).is_some_and(|(beyond, _)| beyond == to))
}

/// Returns the point squarely before a door, on the side of `place`.
pub(crate) fn doorstep(door: &Door, place: u32) -> Vec2 {
    door.centre() + door.through * if door.between[0] == place { -DOORSTEP } else { DOORSTEP }
}

/// Returns the waypoints of a walk from `from` to `to` that stays in `place`. The last is `to`.
pub(crate) fn path(map: &Map, place: u32, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
    if Confines::new(map, place, Area::spanning([from, to]), None, CLEARANCE).allow(from, to) {
        return Some(vec![to]);
    }
    let turns = Vec::from_iter(waypoints(map, place));
    let extent = turns.iter().fold(Area::spanning([from, to]), |area, point| area.joined(Area::spanning([*point; 2])));
    let confines = Confines::new(map, place, extent, None, CLEARANCE);
    shortest(from, to, turns, |from, to| confines.allow(from, to))
}

/// Returns the points at which a path through a place may have to turn: beside its corners, and before its doors.
pub(crate) fn waypoints(map: &Map, place: u32) -> impl Iterator<Item = Vec2> {
    let doors = map.doors.iter().filter(move |door| door.leads_from(place).is_some());
    turning_points(map, place).chain(doors.map(move |door| doorstep(door, place)))
}

/// Finds the shortest path from `from` to `to` that bends only at points in `turns`, and whose every straight segment
/// passes `allow`. It returns the waypoints, the last of which is `to`.
pub(crate) fn shortest(
    from: Vec2,
    to: Vec2,
    turns: impl IntoIterator<Item = Vec2>,
    allow: impl Fn(Vec2, Vec2) -> bool,
) -> Option<Vec<Vec2>> {
    if allow(from, to) {
        return Some(vec![to]);
    }
    let points = &Vec::from_iter([from, to].into_iter().chain(turns));
    let allow = &allow;
    let centimetres = |a: usize, b: usize| (points[a].distance(points[b]) * 100.0) as u64;
    let in_sight = |&here: &usize| {
        let reachable = (1..points.len()).filter(move |&next| allow(points[here], points[next]));
        reachable.map(move |next| (next, centimetres(here, next) + 1))
    };
    let (indices, _) = astar(&0, in_sight, |&here| centimetres(here, 1), |&here| here == 1)?;
    Some(indices.into_iter().skip(1).map(|index| points[index]).collect())
}

/// The walls and doors that keep a path inside one place, within some area.
#[derive(Serialize, Deserialize)]
pub(crate) struct Confines {
    walls: Vec<Barrier>,
    /// The doors out of the place. A path may not cross them, but needs no clearance from them, since it may begin in a
    /// doorway.
    exits: Vec<Barrier>,
    clearance: f32,
}

impl Confines {
    /// Collects the barriers of a place within an area. A path may pass through the door `way_out`, and through no
    /// other.
    pub fn new(map: &Map, place: u32, area: Area, way_out: Option<usize>, clearance: f32) -> Self {
        let mut exits = Vec::new();
        let mut walls = Barrier::within(map, area.grown(clearance), |index| {
            let door = &map.doors[index];
            if door.leads_from(place).is_some() && way_out != Some(index) {
                exits.push(Barrier::from(door));
            }
            door.between.contains(&place)
        });
        if let Some(floor) = map.places.get(place as usize).map(|it| &it.floor).filter(|floor| !floor.is_empty()) {
            walls.retain(|wall| floor.iter().any(|area| wall.touches(*area)));
        }
        Self { walls, exits, clearance }
    }

    pub fn allow(&self, from: Vec2, to: Vec2) -> bool {
        self.exits.iter().all(|exit| exit.crossing(from, to).is_none())
            && !self.walls.iter().any(|wall| wall.obstructs(from, to, self.clearance))
    }
}

/// Returns a point beside each corner that juts into a place. A shortest path turns nowhere else.
fn turning_points(map: &Map, place: u32) -> impl Iterator<Item = Vec2> {
    let shaping = map.places.iter().enumerate().filter(move |(index, _)| place == 0 || *index == place as usize);
    let corners = shaping
        .flat_map(|(_, place)| &place.floor)
        .flat_map(|&Area { min, max }| [min, max, min.with_x(max.x), max.with_x(min.x)]);
    corners.filter_map(move |corner| {
        let mut outside = DIAGONALS.into_iter().filter(|way| !map.is_within(place, corner + way * CORNER_BERTH));
        let (Some(only), None) = (outside.next(), outside.next()) else { return None };
        Some(corner - only * CORNER_BERTH)
    })
}
