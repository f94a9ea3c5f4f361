//! Keeping balls, lures and dogs' strolls from ending up on the far side of a wall or a door.

use courtyard_protocol::internal::Barrier;
use courtyard_protocol::{Area, Map, WALL_THICKNESS, walk};
use glam::Vec2;

/// How many times a body is nudged out of a wall. Each nudge moves it a tenth of a metre.
const NUDGES: usize = 6;

/// Whether a wall or a door, open or not, lies between two points.
pub(crate) fn is_walled_off(map: &Map, from: Vec2, to: Vec2) -> bool {
    Barrier::within(map, Area::spanning([from, to]), |_| false).iter().any(|it| it.crossing(from, to).is_some())
}

/// Returns where a body of this radius comes to rest if it goes straight from `from` toward `to`: short of the first
/// wall or door, and outside every landmark.
pub(crate) fn resting_point(map: &Map, from: Vec2, to: Vec2, radius: f32) -> Vec2 {
    let to = walk::pushed_clear(map, to, radius);
    let clearance = radius + WALL_THICKNESS / 2.0;
    let barriers = Barrier::within(map, Area::spanning([from, to]).grown(clearance), |_| false);
    let first_hit = barriers.iter().filter_map(|barrier| barrier.crossing(from, to)).min_by(f32::total_cmp);
    let end = first_hit.map_or(to, |share| from.move_towards(to, (share * from.distance(to) - clearance).max(0.0)));
    if barriers.iter().all(|barrier| barrier.distance(end) >= clearance) {
        return end;
    }
    (0..NUDGES).fold(end, |point, _| walk::slide(map, |_| false, point, point, radius))
}
