//! A dog's way round the walls of the place that it is in.

use courtyard_protocol::{Area, Map};
use glam::Vec2;

use crate::space::navigation;

/// A way is kept for this long, unless its goal moves this far.
const FRESH_TICKS: u64 = 20;
const GOAL_SLACK: f32 = 1.0;
/// A turning point that is this near has been reached.
const REACHED: f32 = 0.3;

#[derive(Default)]
pub(super) struct Detour {
    /// The place and the goal that it was found for, and when.
    found: Option<(u32, Vec2, u64)>,
    /// The turns still to take, last first. None if there is no way.
    turns: Option<Vec<Vec2>>,
}

impl Detour {
    /// The point to make for, and the length of the whole way. None if the goal is beyond a door or in a wall.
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
