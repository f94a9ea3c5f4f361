//! The ground that one leg crosses: the walls of its place, the landmarks, and whoever is standing about.

use std::f32::consts::{PI, TAU};
use std::iter::repeat;

use courtyard_imitation::Terrain;
use courtyard_protocol::internal::Barrier;
use courtyard_protocol::walk::{AVATAR_RADIUS, distance_to_stretch};
use courtyard_protocol::{Area, Door, Map, WALL_THICKNESS};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::ids::{GARDEN, PlaceId};
use crate::space::navigation::{self, Confines};

/// The metres by which an agent's walk may cut into the avatar's collision radius. People brush past things, and a
/// straight step between two of their recorded positions cuts a little nearer still.
const GRAZE: f32 = 0.02;
const REACH: f32 = AVATAR_RADIUS - GRAZE;
/// The extra metres that a new route leaves beside a landmark, in the order in which they are tried: a comfortable gap,
/// and then just enough.
const MARGINS: [f32; 2] = [GRAZE + 0.06, GRAZE + 0.002];
/// The metres outside an obstacle's edge at which a route's waypoints are put.
const BERTH: f32 = 0.06;
/// A gap between two round obstacles that is narrower than this, in metres, gets waypoints through its middle.
const NARROW: f32 = 0.3;
/// The most landmarks that one route search will try to get round before it gives up.
const MAX_IN_THE_WAY: usize = 64;
/// The least and the most metres beyond a door's line at which a walk through that door ends.
const PAST_THE_SILL: [f32; 2] = [0.03, 0.25];
/// The least distance in metres between a door's posts and the avatar's centre as it walks through.
const POST_BERTH: f32 = AVATAR_RADIUS + WALL_THICKNESS / 2.0 + GRAZE;

/// A round obstacle. Its radius includes the avatar's, so the avatar can be treated as a point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Disc {
    pub centre: Vec2,
    pub radius: f32,
}

impl Disc {
    pub fn is_crossed(&self, from: Vec2, to: Vec2) -> bool {
        distance_to_stretch(self.centre, from, to) < self.radius
    }

    /// Returns waypoints through the gap between two discs, if the gap is so narrow that the usual waypoints round each
    /// disc may not fit in it.
    fn gap_to(self, other: Self) -> impl Iterator<Item = Vec2> {
        let (way, distance) = (other.centre - self.centre).normalize_and_length();
        let width = distance - self.radius - other.radius;
        let middle = self.centre + way * (self.radius + width / 2.0);
        let along: &[f32] = if (0.0..NARROW).contains(&width) { &[-0.5, 0.0, 0.5] } else { &[] };
        along.iter().map(move |metres| middle + way.perp() * *metres)
    }

    /// Returns the corners of a polygon round the disc, as waypoints.
    fn ring(self) -> impl Iterator<Item = Vec2> {
        let corners = 8 + 4 * (self.radius as usize).min(4);
        let reach = (self.radius + BERTH) / (PI / corners as f32).cos();
        (0..corners).map(move |corner| self.centre + Vec2::from_angle(TAU * corner as f32 / corners as f32) * reach)
    }
}

/// The fixed part of a leg's ground: the walls, the door and the landmarks of its place.
#[derive(Serialize, Deserialize)]
pub(super) struct Floor {
    pub place: PlaceId,
    /// The door by which the leg leaves its place, if any, and the unit vector that leads out through it.
    door: Option<(Door, Vec2)>,
    confines: Confines,
    corners: Vec<Vec2>,
    landmarks: Vec<Disc>,
}

impl Floor {
    pub fn new(map: &Map, place: PlaceId, door: Option<usize>) -> Self {
        let world = Area::spanning([-map.half_size, map.half_size]);
        let landmarks = if place == GARDEN { &map.landmarks[..] } else { &[] };
        Self {
            place,
            door: door.and_then(|door| Some((map.doors[door], map.doors[door].leads_from(place)?.1))),
            confines: Confines::new(map, place, world, door, REACH + WALL_THICKNESS / 2.0),
            corners: navigation::waypoints(map, place).collect(),
            landmarks: landmarks.iter().map(|it| Disc { centre: it.position, radius: it.radius + REACH }).collect(),
        }
    }

    /// Returns the point just beyond the leg's exit door that is nearest to `near`, or `None` if the leg ends at no
    /// door.
    pub fn threshold(&self, near: Vec2) -> Option<Vec2> {
        let (door, through) = self.door?;
        let offset = near - door.centre();
        let room = (door.ends[0].distance(door.ends[1]) / 2.0 - POST_BERTH).max(0.0);
        let depth = offset.dot(through).clamp(PAST_THE_SILL[0], PAST_THE_SILL[1]);
        Some(door.centre() + through * depth + through.perp() * offset.dot(through.perp()).clamp(-room, room))
    }
}

/// The terrain on which an agent's walks are searched for and checked: a place's fixed obstacles, and the bodies that
/// stand there now.
pub(super) struct Ground<'a> {
    pub map: &'a Map,
    pub floor: &'a Floor,
    pub bodies: &'a [Disc],
}

impl Ground<'_> {
    /// Whether a point is inside the fence, and either in the leg's place or in the doorway by which the leg leaves it.
    fn holds(&self, point: Vec2) -> bool {
        let is_in_doorway = |(door, _): (Door, Vec2)| Barrier::from(&door).distance(point) <= PAST_THE_SILL[1] + GRAZE;
        point.abs().cmple(self.map.half_size - REACH).all()
            && (self.map.is_within(self.floor.place, point) || self.floor.door.is_some_and(is_in_doorway))
    }

    /// Whether a straight line misses the walls and these discs.
    fn is_open(&self, from: Vec2, to: Vec2, discs: &[Disc]) -> bool {
        !discs.iter().any(|disc| disc.is_crossed(from, to)) && self.floor.confines.allow(from, to)
    }

    /// Finds a route that keeps a margin from landmarks. A garden can have thousands, so one is added to the search
    /// only once a route has run into it.
    fn way_with(&self, margin: f32, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        // A way may begin or end nearer to a landmark than the margin.
        let widened = |disc: &Disc| {
            let nearer_end = disc.centre.distance(from).min(disc.centre.distance(to)) - 0.001;
            Disc { radius: (disc.radius + margin).min(nearer_end).max(disc.radius), ..*disc }
        };
        let mut discs = self.bodies.to_vec();
        let landmarks = Vec::from_iter(self.floor.landmarks.iter().map(widened));
        while discs.len() <= self.bodies.len() + MAX_IN_THE_WAY {
            let rings = discs.iter().flat_map(|disc| disc.ring());
            let pairs =
                (self.bodies.len()..discs.len()).flat_map(|index| discs[..index].iter().zip(repeat(discs[index])));
            let turns = rings.chain(pairs.flat_map(|(a, b)| a.gap_to(b))).chain(self.floor.corners.iter().copied());
            let turns = turns.filter(|it| self.holds(it + it.signum() * margin) && self.is_open(*it, *it, &discs));
            let way = navigation::shortest(from, to, turns, |a, b| self.is_open(a, b, &discs))?;
            let is_hit = |disc: &&Disc| [from].iter().chain(&way).zip(&way).any(|(a, b)| disc.is_crossed(*a, *b));
            let hit = Vec::from_iter(landmarks.iter().filter(is_hit).copied());
            if hit.is_empty() {
                return Some(way);
            }
            discs.extend(hit);
        }
        None
    }
}

impl Terrain for Ground<'_> {
    fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        self.holds(to)
            && self.is_open(from, to, self.bodies)
            && !self.floor.landmarks.iter().any(|disc| disc.is_crossed(from, to))
    }

    fn way(&self, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let margins = if self.floor.landmarks.is_empty() { &MARGINS[..1] } else { &MARGINS };
        margins.iter().find_map(|margin| self.way_with(*margin, from, to))
    }

    fn end_near(&self, end: Vec2) -> Option<Vec2> {
        let rings = (1..=8).flat_map(|ring| Disc { centre: end, radius: 0.2 * ring as f32 - BERTH }.ring());
        let mut spots = [end].into_iter().chain(rings).map(|spot| self.floor.threshold(spot).unwrap_or(spot));
        spots.find(|spot| self.is_clear(*spot, *spot))
    }
}
