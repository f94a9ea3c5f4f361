//! The movement rule. The server applies it, and a client predicts its own walk with it.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::{Map, TICK_SECONDS};

/// An avatar's walking speed.
pub const WALK_SPEED: f32 = 2.0;
/// An avatar's running speed.
pub const RUN_SPEED: f32 = 4.0;
/// How near an avatar's centre comes to an obstacle.
pub const AVATAR_RADIUS: f32 = 0.3;

/// Where an avatar is after one tick of walking along `direction`, sliding along what it meets.
/// A direction shorter than 1 walks more slowly.
pub fn step(map: &Map, from: Vec2, direction: Vec2, run: bool) -> Vec2 {
    let speed = if run { RUN_SPEED } else { WALK_SPEED };
    let direction = direction.clamp(-Vec2::ONE, Vec2::ONE).clamp_length_max(1.0);
    slide(map, from, from + direction * speed * TICK_SECONDS, AVATAR_RADIUS)
}

/// Where a body of this radius ends when it moves a short way from `from` toward `to`.
pub fn slide(map: &Map, from: Vec2, to: Vec2, radius: f32) -> Vec2 {
    let end = pushed_clear(map, to, radius);
    // Between two obstacles, leaving one can mean entering the other.
    if is_clear(map, end, radius) || !is_clear(map, from, radius) { end } else { from }
}

/// `point`, moved inside the fence and out of each obstacle in turn.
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

/// Whether a body of this radius can stand at `point`.
pub fn is_clear(map: &Map, point: Vec2, radius: f32) -> bool {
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
pub fn turn_between(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}

/// A point on the ground, as a point of the world.
pub fn on_ground(point: Vec2) -> Vec3 {
    Vec3::new(point.x, 0.0, point.y)
}
