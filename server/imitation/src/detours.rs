//! Detours: rerouting the parts of a walk that obstacles block.

use glam::Vec2;

use crate::Walk;
use crate::path::Path;
use crate::walk::{Step, Waypoint};

/// How far before an obstacle a detour leaves the route.
const LEAD_METRES: f32 = 2.0;
/// How far beyond an obstacle a detour rejoins the route.
const TAIL_METRES: f32 = 1.2;

/// The game's collision tests and pathfinding, for the ground that one leg crosses.
pub trait Terrain {
    /// Returns whether an avatar can go straight from one point to the other. If the points are the same, returns
    /// whether it can stand there.
    fn is_clear(&self, from: Vec2, to: Vec2) -> bool;

    /// Finds a path, as the corners after `from`, of which the last is `to`. Returns `None` if there is no path.
    fn way(&self, from: Vec2, to: Vec2) -> Option<Vec<Vec2>>;

    /// Returns `end` if an avatar can stand there, or else an unobstructed point nearby at which a walk can end
    /// instead. Returns `None` if there is no such point.
    fn end_near(&self, end: Vec2) -> Option<Vec2>;
}

/// A [`Terrain`] with no obstacles.
pub struct Lawn;

impl Terrain for Lawn {
    fn is_clear(&self, _: Vec2, _: Vec2) -> bool {
        true
    }

    fn way(&self, _: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        Some(vec![to])
    }

    fn end_near(&self, end: Vec2) -> Option<Vec2> {
        Some(end)
    }
}

impl Walk {
    /// Replaces each blocked stretch within the next `metres` with a detour that keeps the stretch's pace and pauses.
    /// `from` is the avatar's position. Returns false if some stretch has no way round.
    pub fn mend(&mut self, from: Vec2, metres: f32, terrain: &impl Terrain) -> bool {
        let mut index = 0;
        let mut travelled = 0.0;
        while index < self.waypoints.len() && travelled < metres {
            let here = self.before(index, from);
            let next = self.waypoints[index].position;
            travelled += here.distance(next);
            if here == next || terrain.is_clear(here, next) {
                index += 1;
            } else if let Some(after) = self.insert_detour(index, from, terrain) {
                index = after;
            } else {
                return false;
            }
        }
        true
    }

    /// Returns the position of the waypoint before the given one, or `from` for the first.
    fn before(&self, index: usize, from: Vec2) -> Vec2 {
        index.checked_sub(1).map_or(from, |index| self.waypoints[index].position)
    }

    /// Replaces the waypoints round a blocked one with a detour. Returns the index of the first waypoint after it.
    fn insert_detour(&mut self, blocked: usize, from: Vec2, terrain: &impl Terrain) -> Option<usize> {
        let gap = |index: usize| self.before(index, from).distance(self.waypoints[index].position);
        let mut first = blocked;
        let mut lead = 0.0;
        while first > 0 && lead < LEAD_METRES {
            first -= 1;
            lead += gap(first);
        }
        let mut last = blocked;
        let mut tail = 0.0;
        while last + 1 < self.waypoints.len() && tail < TAIL_METRES {
            last += 1;
            tail = if terrain.is_clear(self.before(last, from), self.waypoints[last].position) {
                tail + gap(last)
            } else {
                0.0
            };
        }
        let start = self.before(first, from);
        let mut end = self.waypoints[last].position;
        if last + 1 == self.waypoints.len() {
            end = terrain.end_near(end)?;
        }
        let way = Path::new([start].into_iter().chain(terrain.way(start, end)?));
        if first == 0 {
            self.passed = from;
        }
        let rest = self.waypoints.split_off(last + 1);
        let stretch = Vec::from(self.waypoints.split_off(first));
        let detour = Self::along_path(&stretch, start, &way);
        let facing = stretch[0].position - start;
        let detour = if self.is_keyed { detour.with_keys(facing.normalize_or(Vec2::Y), terrain) } else { detour };
        self.waypoints.extend(detour.waypoints);
        let after = self.waypoints.len();
        self.waypoints.extend(rest);
        Some(after)
    }

    /// Makes a walk by moving waypoints that lead on from `start` onto another path. Each keeps its fraction of the
    /// total length, and a waypoint is added at each corner.
    pub(crate) fn along_path(waypoints: &[Waypoint], start: Vec2, way: &Path) -> Self {
        let old = Path::new([start].into_iter().chain(waypoints.iter().map(|waypoint| waypoint.position)));
        let mut corners = way.metres.iter().zip(&way.points).skip(1).peekable();
        let mut laid = Vec::new();
        for (waypoint, metres) in waypoints.iter().zip(&old.metres[1..]) {
            let metres = way.length() * (metres / old.length().max(f32::EPSILON));
            while let Some((_, &position)) = corners.next_if(|(at, _)| **at < metres && !waypoint.is_pause()) {
                laid.push(Waypoint { position, pose: Step { jumps: false, ..waypoint.pose }, ..*waypoint });
            }
            laid.push(Waypoint { position: way.at(metres), ..*waypoint });
        }
        Self::new(way.at(0.0), laid)
    }
}
