//! How a person gets about: by steps, straight to a point, or along a route through doors.

mod doorways;
mod route;
#[cfg(test)]
mod tests;

use courtyard_protocol::walk::{self, AVATAR_RADIUS, WALK_SPEED};
use courtyard_protocol::{Map, TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::avatars::doorkeeper::Doorkeeper;
use crate::space::building;
use crate::world::person::Person;
use doorways::Bump;
use route::Route;

const STRIDE: f32 = WALK_SPEED * TICK_SECONDS;
/// A walk that has not reached its next door or its end by then is going in circles.
const LONGEST_WALK_TICKS: u32 = 10 * 60 * TICKS_PER_SECOND as u32;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Walking {
    walk: Option<Walk>,
    ticks: u32,
    /// The shut door that they have been told about, for as long as they stay by it.
    bump: Option<Bump>,
}

#[derive(Serialize, Deserialize)]
enum Walk {
    Straight(Vec2),
    Route(Route),
}

impl Walking {
    pub fn is_under_way(&self) -> bool {
        self.walk.is_some()
    }

    fn begin(&mut self, walk: Option<Walk>) {
        self.walk = walk;
        self.ticks = 0;
        self.bump = None;
    }
}

impl Person {
    pub fn step(&mut self, map: &Map, keeper: &mut impl Doorkeeper, direction: Vec2, run: bool) {
        if self.seating.game().is_some() {
            return self.seating.step(direction, run);
        } else if map.floats(self.avatar.position) {
            return;
        }
        self.stop();
        let stride = walk::stride(direction, run);
        let attempt = self.attempt(map, keeper, self.avatar.position + stride, |_| true);
        self.carry_out(map, keeper, attempt);
        if stride != Vec2::ZERO {
            self.avatar.heading = walk::heading_of(direction);
        }
    }

    /// Sets off straight toward a point. Whatever is in the way ends the walk.
    pub fn walk_to(&mut self, goal: Vec2) {
        self.stop();
        match self.seating.game() {
            Some(_) => self.seating.walk_to(goal),
            None => self.walking.begin(Some(Walk::Straight(goal))),
        }
    }

    /// Sets off through these places, from the present one to a spot in the last. With none, it is their usual one.
    pub fn walk_route(&mut self, map: &Map, places: Vec<u32>, end: Option<Vec2>) {
        let route = Route::new(map, self.place, places, &self.name, end);
        self.walking.begin(route.map(Walk::Route));
    }

    pub fn stop(&mut self) {
        self.walking.walk = None;
        self.seating.stop();
    }

    /// Carries a walk on for one tick, or eases them out of a door that has shut on them.
    pub fn advance(&mut self, map: &Map, keeper: &mut impl Doorkeeper) {
        let Some(mut walk) = self.walking.walk.take() else {
            // A step eases them out by itself, and both together would be a jolt.
            if self.steps_taken.is_empty() {
                self.ease(map, keeper);
            }
            return;
        };
        self.walking.ticks += 1;
        let goes_on = match &mut walk {
            Walk::Straight(goal) => self.go_straight(map, keeper, *goal),
            Walk::Route(route) => route.advance(self, map, keeper),
        };
        self.walking.walk = (goes_on && self.walking.ticks <= LONGEST_WALK_TICKS).then_some(walk);
    }

    /// Moves them at once to a clear spot of a place, with no doorkeeper asked. For the garden, that is
    /// before the building that they were in.
    pub fn put_in(&mut self, map: &Map, place: u32) {
        let spot =
            if place == 0 { Some(self.spot_outside(map)) } else { building::visitor_spot(map, place, &self.name) };
        let Some((position, heading)) = spot else { return };
        (self.place, self.avatar.position, self.avatar.heading) = (place, position, heading);
        self.walking.begin(None);
    }

    /// Whether their position is on that place's floor, or for the garden, on none.
    pub fn is_within(&self, map: &Map, place: u32) -> bool {
        map.is_within(place, self.avatar.position)
    }

    fn spot_outside(&self, map: &Map) -> (Vec2, f32) {
        let position = self.avatar.position;
        let heading = self.avatar.heading;
        let is_clear = walk::is_clear(map, position, AVATAR_RADIUS);
        // Somebody who has just joined has a position, but no place yet.
        let inside = if self.place == 0 { map.place_at(position) } else { self.place };
        building::spot_before(map, inside, &self.name)
            .or(is_clear.then_some((position, heading)))
            .unwrap_or_else(|| (walk::pushed_clear(map, map.spawn, AVATAR_RADIUS), heading))
    }

    /// Returns whether the walk goes on.
    fn go_straight(&mut self, map: &Map, keeper: &mut impl Doorkeeper, goal: Vec2) -> bool {
        let from = self.avatar.position;
        let Some(way) = (goal - from).try_normalize() else { return false };
        let arrives = from.distance(goal) <= STRIDE;
        let next = if arrives { goal } else { from + way * STRIDE };
        self.avatar.heading = walk::heading_of(way);

        let mut attempt = self.attempt(map, keeper, next, |_| true);
        let is_pushed_back = (attempt.end - next).dot(way) < -0.001;
        if is_pushed_back || !walk::is_clear(map, next, AVATAR_RADIUS) {
            attempt.end = from;
        }
        self.carry_out(map, keeper, attempt);
        !arrives && self.avatar.position != from
    }
}
