//! How an avatar gets about: by steps, straight to a point, or along a route through doors.

mod doorways;
mod route;
#[cfg(test)]
mod tests;

use courtyard_protocol::walk::{self, AVATAR_RADIUS, WALK_SPEED};
use courtyard_protocol::{Map, TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Avatar, Doorkeeper, Placement};
use crate::ids::{GARDEN, Location, PlaceId};
use crate::space::building;
use doorways::Bump;
use route::Route;

/// The metres that an avatar walks in one tick.
const STRIDE: f32 = WALK_SPEED * TICK_SECONDS;
/// How long a walk may take to reach its next door or its end. A walk that takes longer is going in circles, and is
/// stopped.
const LONGEST_WALK_TICKS: u32 = 10 * 60 * TICKS_PER_SECOND as u32;

/// The state of a walk that the server carries out for a person, tick by tick.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Walking {
    walk: Option<Walk>,
    /// The ticks since the walk began or last passed a door.
    ticks: u32,
    /// The shut door that the person last bumped into and was told about. It is kept while they stay by that door, so
    /// that they are told only once.
    bump: Option<Bump>,
}

#[derive(Serialize, Deserialize)]
enum Walk {
    Straight(Vec2),
    Route(Route),
}

impl Walking {
    fn new(walk: Option<Walk>) -> Self {
        Self { walk, ticks: 0, bump: None }
    }
}

impl Avatar {
    /// Whether a walk to a point or along a route is under way.
    pub fn is_walking(&self) -> bool {
        self.walking.walk.is_some()
    }

    /// Counts a step against the rate limit, and returns whether it may be taken.
    pub fn allow_step(&mut self, now: u64) -> bool {
        self.step_limit.spend(now)
    }

    /// Takes one tick's step in a direction, and ends any walk.
    pub fn step(&mut self, map: &Map, keeper: &mut impl Doorkeeper, direction: Vec2, run: bool) {
        self.stop();
        let stride = walk::stride(direction, run);
        let attempt = self.attempt(map, keeper, self.position + stride, |_| true);
        self.carry_out(map, keeper, attempt);
        if stride != Vec2::ZERO {
            self.heading = walk::heading_of(direction);
        }
    }

    /// Adds the present placement to [`Self::steps_taken`].
    pub fn note_step(&mut self) {
        self.steps_taken.push(self.placement());
    }

    /// Returns where each step has ended since [`Self::clear_steps`]. A network can deliver several in one tick.
    pub fn steps_taken(&self) -> &[Placement] {
        &self.steps_taken
    }

    pub fn clear_steps(&mut self) {
        self.steps_taken.clear();
    }

    /// Sets off straight toward a point. Whatever is in the way ends the walk.
    pub fn walk_to(&mut self, goal: Vec2) {
        self.walking = Walking::new(Some(Walk::Straight(goal)));
    }

    /// Starts a walk through these places, the first of which is the present one. The walk ends at `end`, or if that is
    /// `None`, at a spot in the last place that is chosen by a hash of `name`.
    pub fn walk_route(&mut self, map: &Map, places: Vec<PlaceId>, name: &str, end: Option<Vec2>) {
        let route = Route::new(map, self.place(), places, name, end);
        self.walking = Walking::new(route.map(Walk::Route));
    }

    /// Ends any walk.
    pub fn stop(&mut self) {
        self.walking.walk = None;
    }

    /// Carries a walk on for one tick. With no walk, it eases the avatar out of a door that has shut on it.
    pub fn advance(&mut self, map: &Map, keeper: &mut impl Doorkeeper) {
        let Some(mut walk) = self.walking.walk.take() else {
            // A step eases it out too, and both together would be a jolt.
            if self.steps_taken.is_empty() {
                self.ease_out_of_door(map, keeper);
            }
            return;
        };
        self.walking.ticks += 1;
        let goes_on = match &mut walk {
            Walk::Straight(goal) => self.go_straight(map, keeper, *goal),
            Walk::Route(route) => route.advance(self, map, keeper),
        };
        if goes_on && self.walking.ticks <= LONGEST_WALK_TICKS {
            self.walking.walk = Some(walk);
        }
    }

    /// Moves an avatar that is afloat on a pond one step toward the nearest shore.
    pub fn make_for_shore(&mut self, map: &Map) {
        let Some(pond) = map.arenas.iter().find(|arena| arena.floats(self.position)) else { return };
        let way = (self.position - pond.centre).normalize_or(Vec2::Y);
        let next = self.position + way * WALK_SPEED * TICK_SECONDS;
        self.position = if pond.floats(next) { next } else { walk::pushed_clear(map, next, AVATAR_RADIUS) };
        self.heading = walk::heading_of(way);
    }

    /// Moves the avatar within its place, with no check of the way. An arena moves its players like this.
    pub fn set_placement(&mut self, Placement { position, heading }: Placement) {
        self.position = position;
        self.heading = heading;
    }

    /// Puts the avatar in a location without asking a doorkeeper. If it does not stand in that place already, it is
    /// moved to a clear spot there. In the garden, that spot is outside the front door of the building that it was in.
    pub fn put_in(&mut self, map: &Map, Location { place, instance }: Location, name: &str) {
        self.location.instance = instance;
        if map.is_within(place, self.position) {
            self.location.place = place;
            return;
        }
        let spot =
            if place == GARDEN { Some(self.spot_outside(map, name)) } else { building::visitor_spot(map, place, name) };
        if let Some((position, heading)) = spot {
            self.location.place = place;
            self.set_placement(Placement { position, heading });
            self.walking = Walking::default();
        }
    }

    fn spot_outside(&self, map: &Map, name: &str) -> (Vec2, f32) {
        // Somebody who has just joined has a position, but no place yet.
        let inside = if self.place() == GARDEN { map.place_at(self.position) } else { self.place() };
        if let Some(spot) = building::spot_before(map, inside, name) {
            spot
        } else if walk::is_clear(map, self.position, AVATAR_RADIUS) {
            (self.position, self.heading)
        } else {
            (walk::pushed_clear(map, map.spawn, AVATAR_RADIUS), self.heading)
        }
    }

    /// Takes one stride straight toward a goal, and returns whether the walk goes on.
    fn go_straight(&mut self, map: &Map, keeper: &mut impl Doorkeeper, goal: Vec2) -> bool {
        let from = self.position;
        let Some(way) = (goal - from).try_normalize() else { return false };
        let arrives = from.distance(goal) <= STRIDE;
        let next = if arrives { goal } else { from + way * STRIDE };
        self.heading = walk::heading_of(way);
        let mut attempt = self.attempt(map, keeper, next, |_| true);
        let is_pushed_back = (attempt.end - next).dot(way) < -0.001;
        if is_pushed_back || !walk::is_clear(map, next, AVATAR_RADIUS) {
            attempt.end = from;
        }
        self.carry_out(map, keeper, attempt);
        !arrives && self.position != from
    }
}
