//! The movement rule. The server applies it, and a client predicts its own walk with it.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::barrier::{self, Barrier};
use crate::{Area, Map, TICK_SECONDS, WALL_THICKNESS};

/// An avatar's walking speed, in metres a second.
pub const WALK_SPEED: f32 = 2.0;
/// An avatar's running speed, in metres a second.
pub const RUN_SPEED: f32 = 4.0;
/// How long an avatar's jump lasts, from the crouch to the end of the landing.
pub const JUMP_SECONDS: f32 = 0.7;
/// An avatar's collision radius: the least distance in metres between its centre and an obstacle.
pub const AVATAR_RADIUS: f32 = 0.3;

/// Where an avatar is after one tick of walking along `direction`, sliding along what it meets.
/// A direction shorter than 1 walks more slowly. `is_open` is asked only about doors within reach.
pub fn step(map: &Map, is_open: impl FnMut(usize) -> bool, from: Vec2, direction: Vec2, run: bool) -> Vec2 {
    slide(map, is_open, from, from + stride(direction, run), AVATAR_RADIUS)
}

/// How far one tick of walking along `direction` goes, with nothing in the way.
#[doc(hidden)]
pub fn stride(direction: Vec2, run: bool) -> Vec2 {
    if direction.is_nan() {
        return Vec2::ZERO;
    }
    let speed = if run { RUN_SPEED } else { WALK_SPEED };
    direction.clamp(-Vec2::ONE, Vec2::ONE).clamp_length_max(1.0) * speed * TICK_SECONDS
}

/// Returns where a body of this radius ends up after a short move from `from` toward `to`, sliding along obstacles. A
/// body that overlaps a shut door is eased out, on the side that its centre is on.
#[doc(hidden)]
pub fn slide(map: &Map, is_open: impl FnMut(usize) -> bool, from: Vec2, to: Vec2, radius: f32) -> Vec2 {
    let end = barrier::slide(map, is_open, from, pushed_clear(map, to, radius), radius);
    // Between two obstacles, leaving one can mean entering the other.
    if is_clear_of_landmarks(map, end, radius) || !is_clear_of_landmarks(map, from, radius) { end } else { from }
}

/// If a short move from `from` to `to` leaves `place` through a door, returns the door's index and the place that the
/// move enters.
pub fn door_crossed(map: &Map, place: u32, from: Vec2, to: Vec2) -> Option<(usize, u32)> {
    if !map.is_built_on(Area::spanning([from, to])) {
        return None;
    }
    map.doors.iter().enumerate().find_map(|(index, door)| {
        let (beyond, _) = door.leads_from(place)?;
        Barrier::from(door).crossing(from, to).map(|_| (index, beyond))
    })
}

/// `point`, moved inside the fence and out of each landmark in turn.
#[doc(hidden)]
pub fn pushed_clear(map: &Map, mut point: Vec2, radius: f32) -> Vec2 {
    for landmark in &map.landmarks {
        let offset = point - landmark.position;
        let reach = landmark.radius + radius;
        if offset.length_squared() < reach * reach {
            point = landmark.position + offset.normalize_or(Vec2::Y) * reach;
        }
    }
    let limit = (map.half_size - radius).max(Vec2::ZERO);
    point.clamp(-limit, limit)
}

/// Whether a body of this radius can stand at `point`, with every door open.
#[doc(hidden)]
pub fn is_clear(map: &Map, point: Vec2, radius: f32) -> bool {
    let reach = radius + WALL_THICKNESS / 2.0 - 0.002;
    let walls = Barrier::within(map, Area::spanning([point; 2]).grown(reach), |_| true);
    is_clear_of_landmarks(map, point, radius) && walls.iter().all(|wall| wall.distance(point) >= reach)
}

fn is_clear_of_landmarks(map: &Map, point: Vec2, radius: f32) -> bool {
    let radius = radius - 0.001;
    point.abs().cmple(map.half_size - radius).all()
        && map.landmarks.iter().all(|landmark| landmark.position.distance(point) >= landmark.radius + radius)
}

/// The unit vector that a heading faces along.
pub fn facing(heading: f32) -> Vec2 {
    Vec2::new(heading.sin(), heading.cos())
}

/// The heading that faces along `direction`.
pub fn heading_of(direction: Vec2) -> f32 {
    direction.x.atan2(direction.y)
}

/// The shorter turn from one heading to another, from -π to π.
#[doc(hidden)]
pub fn turn_between(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}

/// A point on the ground, as a point of the world.
#[doc(hidden)]
pub fn on_ground(point: Vec2) -> Vec3 {
    Vec3::new(point.x, 0.0, point.y)
}

/// Returns the distance from a point to the line segment between `from` and `to`.
#[doc(hidden)]
#[inline]
pub fn distance_to_stretch(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let (way, length) = (to - from).normalize_and_length();
    (from + way * (point - from).dot(way).max(0.0).min(length)).distance(point)
}
