//! Steering a body round landmarks.

use courtyard_protocol::Map;
use courtyard_protocol::walk::turn_between;
use glam::Vec2;

/// The gap in metres that a body leaves between itself and a landmark that it steers round.
const BERTH: f32 = 0.15;

/// Returns the direction in which to go from `from` toward `to`: straight, or along the edge of the first landmark in
/// the way.
pub(crate) fn direction(map: &Map, from: Vec2, to: Vec2, radius: f32) -> Vec2 {
    let (straight, length) = (to - from).normalize_and_length();
    let in_the_way = map.landmarks.iter().filter_map(|landmark| {
        let offset = landmark.position - from;
        let reach = landmark.radius + radius;
        let ahead = offset.dot(straight);
        let aside = straight.perp_dot(offset);
        (ahead > 0.0 && ahead < length && aside.abs() < reach).then_some((ahead, aside, offset, reach))
    });
    let Some((_, aside, offset, reach)) = in_the_way.min_by(|a, b| a.0.total_cmp(&b.0)) else { return straight };
    let tangent = ((reach + BERTH) / offset.length()).min(1.0).asin();
    Vec2::from_angle(-tangent.copysign(aside)).rotate(offset.normalize())
}

/// Returns `heading` turned toward `goal` by at most `limit` radians.
pub(crate) fn turned(heading: f32, goal: f32, limit: f32) -> f32 {
    turn_between(0.0, heading + turn_between(heading, goal).clamp(-limit, limit))
}

/// Maps 0, 1, 2, 3, 4 to 0, 1, -1, 2, -2, and so on: the spots in a row, from the middle outward.
pub(crate) fn fanned(index: usize) -> f32 {
    index.div_ceil(2) as f32 * if index.is_multiple_of(2) { -1.0 } else { 1.0 }
}
