use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::limits::WORLD_HALF_WIDTH;

/// The part of a world that does not move.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    /// The fence runs this far from the centre, along X and along Z.
    pub half_size: Vec2,
    pub spawn: Vec2,
    pub places: Vec<Place>,
    pub landmarks: Vec<Landmark>,
}

/// Somewhere that a person can go by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub name: String,
    pub centre: Vec2,
}

/// A round obstacle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landmark {
    /// What to draw: `fountain`, `pine`, `shrub`, `rock` or `kennel`. A kennel's door faces the spawn point.
    pub kind: String,
    pub position: Vec2,
    /// Nothing walks within this distance of its centre.
    pub radius: f32,
}

impl Map {
    /// The most landmarks in one map.
    pub const LANDMARKS: usize = 2000;

    /// What makes this map unusable, if anything.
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
