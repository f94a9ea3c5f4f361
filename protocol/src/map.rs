use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::limits::WORLD_HALF_WIDTH;
use crate::{Area, Arena, Building, Door, LandmarkKind, PlaceKind, Wall};

/// The part of a world that does not move.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    /// The distance from the centre to the fence, along X and along Z.
    pub half_size: Vec2,
    pub spawn: Vec2,
    /// The garden, and then every room and corridor.
    pub places: Vec<Place>,
    pub landmarks: Vec<Landmark>,
    pub buildings: Vec<Building>,
    pub walls: Vec<Wall>,
    pub doors: Vec<Door>,
    pub arenas: Vec<Arena>,
}

/// Somewhere that a person can go by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The place's name, which no other place in its building has.
    pub name: String,
    /// A point on the place's floor.
    pub centre: Vec2,
    pub kind: PlaceKind,
    pub about: String,
    /// The building that the place is in, as an index into the map's buildings. It is `None` for the garden.
    pub building: Option<u32>,
    /// The rectangles of the place's floor, up to the centre lines of the walls. A room has one, a corridor several,
    /// and the garden none.
    pub floor: Vec<Area>,
}

/// A round obstacle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landmark {
    /// What it is: `fountain`, `pine`, `shrub`, `rock`, `kennel` or `pond`. See [`LandmarkKind`].
    pub kind: String,
    pub position: Vec2,
    /// The landmark's radius in metres. Nothing walks within this distance of its centre.
    pub radius: f32,
}

impl Landmark {
    /// Returns its kind, or None if it is one that this version does not know.
    pub fn kind(&self) -> Option<LandmarkKind> {
        self.kind.parse().ok()
    }
}

impl Map {
    /// The most landmarks in one map.
    #[doc(hidden)]
    pub const LANDMARKS: usize = 2000;

    /// Whether any building's bounds reach into an area. Where none do, there is no wall, door or floor.
    #[doc(hidden)]
    pub fn is_built_on(&self, area: Area) -> bool {
        self.buildings.iter().any(|building| building.bounds.touches(area))
    }

    /// Returns the index of the place whose floor a point is on, or 0 for the garden. Where two corridors cross, it
    /// returns the lower index.
    pub fn place_at(&self, point: Vec2) -> u32 {
        if !self.is_built_on(Area::spanning([point; 2])) {
            return 0;
        }
        self.places.iter().position(|place| place.floor.iter().any(|area| area.contains(point))).unwrap_or(0) as u32
    }

    /// Whether a point is on a place's floor. A point is within the garden if it is on no building's floor.
    pub fn is_within(&self, place: u32, point: Vec2) -> bool {
        match self.places.get(place as usize) {
            Some(indoors) if place != 0 => indoors.floor.iter().any(|area| area.contains(point)),
            _ => place == 0 && self.place_at(point) == 0,
        }
    }

    /// Whether a point is on a pond.
    pub fn floats(&self, point: Vec2) -> bool {
        self.arenas.iter().any(|arena| arena.floats(point))
    }

    /// Returns what makes this map unusable, if anything.
    #[doc(hidden)]
    pub fn fault(&self) -> Option<String> {
        let sides = 3.0..=WORLD_HALF_WIDTH;
        if !self.half_size.to_array().iter().all(|side| sides.contains(side)) {
            return Some(format!("each side of the garden must be from 6 to {} m long", 2.0 * WORLD_HALF_WIDTH));
        }
        if self.landmarks.len() > Self::LANDMARKS {
            return Some(format!("a garden holds at most {} landmarks", Self::LANDMARKS));
        }
        let outside = |point: Vec2| !point.abs().cmple(self.half_size).all();
        if outside(self.spawn) {
            return Some(format!("the spawn point {} is outside the fence", self.spawn));
        }
        if let Some(place) = self.places.iter().find(|place| outside(place.centre)) {
            return Some(format!("the place {:?} is outside the fence", place.name));
        }
        let is_unsound = |it: &&Arena| outside(it.centre) || outside(it.gate) || !(1.0..=30.0).contains(&it.radius);
        if let Some(arena) = self.arenas.iter().find(is_unsound) {
            return Some(format!("the arena {:?} does not fit inside the fence", arena.name));
        }
        self.landmarks.iter().find_map(|Landmark { kind, position, radius }| {
            let fault = if outside(*position) {
                "is outside the fence"
            } else if !(0.1..=10.0).contains(radius) {
                "needs a radius from 0.1 to 10 m"
            } else if position.distance(self.spawn) < *radius {
                "covers the spawn point"
            } else {
                return None;
            };
            Some(format!("the {} at {position} {fault}", kind.escape_debug()))
        })
    }
}
