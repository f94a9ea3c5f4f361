//! A dog's path round the walls of the place that it is in.

use courtyard_protocol::{Area, Map};
use glam::Vec2;

use crate::space::navigation;

/// How long a dog reuses a path before it searches again.
const FRESH_TICKS: u64 = 20;
/// The metres that a dog's goal may move before its path is searched for again.
const GOAL_SLACK: f32 = 1.0;
/// The distance in metres within which a dog counts as having reached a waypoint.
const REACHED: f32 = 0.3;

/// A dog's latest path, kept so that it is not searched for in every tick.
#[derive(Default)]
pub(super) struct Detour {
    /// The place and the goal that the path was found for, and the tick at which it was.
    found: Option<(u32, Vec2, u64)>,
    /// The waypoints that are still to come, last first. It is None if there is no path.
    turns: Option<Vec<Vec2>>,
}

impl Detour {
    /// Returns the next point to make for, and the length of the whole path. Returns None if the goal is beyond a door
    /// or in a wall.
    pub fn onward(&mut self, map: &Map, place: u32, from: Vec2, goal: Vec2, now: u64) -> Option<(Vec2, f32)> {
        if !map.is_built_on(Area::spanning([from, goal]).grown(GOAL_SLACK)) {
            return Some((goal, from.distance(goal)));
        } else if !map.is_within(place, goal) {
            return None;
        }
        let is_fresh = |(there, aim, then): (u32, Vec2, u64)| {
            there == place && aim.distance(goal) < GOAL_SLACK && now < then + FRESH_TICKS
        };
        if !self.found.is_some_and(is_fresh) {
            self.found = Some((place, goal, now));
            self.turns = navigation::path(map, place, from, goal).map(|path| path.into_iter().rev().skip(1).collect());
        }
        let turns = self.turns.as_mut()?;
        turns.pop_if(|turn| turn.distance(from) < REACHED);
        let way = || turns.iter().rev().copied().chain([goal]);
        let length = [from].into_iter().chain(way()).zip(way()).map(|(start, end)| start.distance(end)).sum();
        Some((turns.last().copied().unwrap_or(goal), length))
    }
}
