//! Collision with walls and shut doors.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::walk::distance_to_stretch;
use crate::{Area, Door, Map, WALL_THICKNESS, Wall};

/// The metres by which, in one tick, a body is moved out of a door that has shut on it.
const EASING: f32 = 0.1;
/// The allowance for rounding in distances to a barrier, in metres.
const TOLERANCE: f32 = 0.001;

/// The line of a wall or of a door.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Barrier {
    line: Area,
    /// The unit normal of the barrier's line. A point exactly on the line counts as being on the side that this points
    /// to.
    front: Vec2,
}

impl From<&Wall> for Barrier {
    fn from(Wall { ends }: &Wall) -> Self {
        Self { line: Area::spanning(*ends), front: if ends[0].x == ends[1].x { Vec2::X } else { Vec2::Y } }
    }
}

impl From<&Door> for Barrier {
    fn from(door: &Door) -> Self {
        Self { line: Area::spanning(door.ends), front: door.through }
    }
}

impl Barrier {
    /// Returns the walls and shut doors that reach into an area. `is_open` is called only for doors that reach into it.
    pub fn within(map: &Map, area: Area, mut is_open: impl FnMut(usize) -> bool) -> Vec<Self> {
        if !map.is_built_on(area) {
            return Vec::new();
        }
        let reaches = |ends: [Vec2; 2]| Area::spanning(ends).touches(area);
        let walls = map.walls.iter().filter(|wall| reaches(wall.ends)).map(Self::from);
        let doors = map.doors.iter().enumerate().filter(|(index, door)| reaches(door.ends) && !is_open(*index));
        walls.chain(doors.map(|(_, door)| door.into())).collect()
    }

    pub fn touches(&self, area: Area) -> bool {
        self.line.touches(area)
    }

    /// Returns the metres from a point to the nearest part of this wall or door.
    pub fn distance(&self, point: Vec2) -> f32 {
        self.line.nearest(point).distance(point)
    }

    /// Returns the fraction of the way from `from` to `to` at which a straight move crosses this barrier, or `None` if
    /// it does not.
    pub fn crossing(&self, from: Vec2, to: Vec2) -> Option<f32> {
        let [before, after] = [from, to].map(|point| (point - self.line.min).dot(self.front));
        if (before >= 0.0) == (after >= 0.0) {
            return None;
        }
        let share = before / (before - after);
        (self.distance(from.lerp(to, share)) <= TOLERANCE).then_some(share)
    }

    /// Whether a straight move from `from` to `to` crosses this barrier, or comes within `clearance` metres of it.
    pub fn obstructs(&self, from: Vec2, to: Vec2, clearance: f32) -> bool {
        if !self.touches(Area::spanning([from, to]).grown(clearance)) {
            return false;
        }
        let is_passed = |end: Vec2| distance_to_stretch(end, from, to) < clearance;
        self.crossing(from, to).is_some()
            || self.distance(from).min(self.distance(to)) < clearance
            || is_passed(self.line.min)
            || is_passed(self.line.max)
    }

    /// Returns `point`, moved if need be to at least `clearance` metres from this barrier, on the side that `from` is
    /// on.
    fn repel(&self, from: Vec2, point: Vec2, clearance: f32) -> Vec2 {
        let nearest = self.line.nearest(point);
        let own_side = if (from - self.line.min).dot(self.front) >= 0.0 { self.front } else { -self.front };
        if self.crossing(from, point).is_some() {
            nearest + own_side * clearance
        } else if nearest.distance(point) < clearance {
            nearest + (point - nearest).normalize_or(own_side) * clearance
        } else {
            point
        }
    }
}

/// Where a body ends that moves from `from` toward `to`, sliding along walls and shut doors.
pub(crate) fn slide(map: &Map, is_open: impl FnMut(usize) -> bool, from: Vec2, to: Vec2, radius: f32) -> Vec2 {
    let reach = radius + WALL_THICKNESS / 2.0;
    // Sliding and easing can carry a body to one side of the way that it meant to go.
    let surroundings = Area::spanning([from, from]).grown(from.distance(to) + reach + EASING);
    let barriers = Barrier::within(map, surroundings, is_open);
    let mut end = to;
    // In a corner, leaving one barrier can mean entering another.
    for barrier in barriers.iter().cycle().take(3 * barriers.len()) {
        end = barrier.repel(from, end, reach.min(barrier.distance(from) + EASING));
    }
    let is_respected = |barrier: &Barrier| {
        barrier.crossing(from, end).is_none() && barrier.distance(end) >= barrier.distance(from).min(reach) - TOLERANCE
    };
    if barriers.iter().all(is_respected) { end } else { from }
}
