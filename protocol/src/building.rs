//! The shape of a building. Floors, walls and doors all run along X or along Z.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Map, Passage};

/// The thickness of a wall in metres. Half of it lies on each side of the wall's centre line.
pub const WALL_THICKNESS: f32 = 0.2;

/// A rectangle on the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub min: Vec2,
    pub max: Vec2,
}

impl Area {
    /// Returns the smallest area that holds both points.
    #[doc(hidden)]
    pub fn spanning([a, b]: [Vec2; 2]) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// Returns the smallest area that holds both areas.
    #[doc(hidden)]
    pub fn joined(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns this area with a margin added on every side.
    #[doc(hidden)]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Whether two areas share a point, if only on an edge.
    #[doc(hidden)]
    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Returns the area's nearest point to a given one.
    #[doc(hidden)]
    pub fn nearest(self, point: Vec2) -> Vec2 {
        point.max(self.min).min(self.max)
    }

    pub fn contains(self, point: Vec2) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    pub fn centre(self) -> Vec2 {
        self.min.midpoint(self.max)
    }
}

/// One institution's rooms and corridors.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Building {
    pub name: String,
    pub about: String,
    /// The rectangle that holds the whole building. Any part of it that is not floor is garden.
    pub bounds: Area,
}

/// Whether a place is the garden, a room or a corridor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlaceKind {
    #[default]
    Garden,
    /// A room, which is a scene of the institution.
    Room,
    /// A corridor, which is a transition between scenes.
    Corridor,
}

/// A straight stretch of wall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wall {
    pub ends: [Vec2; 2],
}

/// A gap in a wall, which is open or shut for each person.
///
/// Where two corridors cross, each has a door on either side of the crossing with itself on both
/// sides. Such a gate is open for those in that corridor, and is a wall for those in the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Door {
    pub ends: [Vec2; 2],
    /// The places on the door's two sides, as indices into the map's places.
    pub between: [u32; 2],
    /// The unit vector that leads through the door, from the first place in `between` into the second.
    pub through: Vec2,
}

impl Door {
    pub fn centre(&self) -> Vec2 {
        self.ends[0].midpoint(self.ends[1])
    }

    pub fn is_gate(&self) -> bool {
        self.between[0] == self.between[1]
    }

    /// Returns the place that the door leads to from `place`, and the unit vector that leads there. Returns None for a
    /// gate.
    pub fn leads_from(&self, place: u32) -> Option<(u32, Vec2)> {
        match self.between {
            _ if self.is_gate() => None,
            [first, second] if first == place => Some((second, self.through)),
            [first, second] if second == place => Some((first, -self.through)),
            _ => None,
        }
    }
}

/// For each of a map's doors, whether one person may pass it from its first place into its second, and whether they may
/// pass back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Doors(pub Vec<[Passage; 2]>);

impl Doors {
    /// Whether somebody in `place` could walk through a door. A door that does not adjoin `place` counts as open if it
    /// is open in either direction.
    pub fn is_open(&self, map: &Map, door: usize, place: u32) -> bool {
        let Some(shape) = map.doors.get(door) else { return false };
        if shape.is_gate() {
            return shape.between[0] == place;
        }
        let side = shape.between.iter().position(|each| *each == place);
        self.0
            .get(door)
            .is_some_and(|ways| side.map_or(ways.contains(&Passage::Open), |side| ways[side] == Passage::Open))
    }
}
