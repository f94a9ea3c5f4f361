//! A walk through a list of places, one leg for each.

use std::collections::VecDeque;

use courtyard_protocol::walk::{self, AVATAR_RADIUS};
use courtyard_protocol::{Map, TICKS_PER_SECOND};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::STRIDE;
use crate::avatars::{Avatar, Doorkeeper};
use crate::ids::PlaceId;
use crate::space::building;
use crate::space::navigation;
use crate::space::steering;

/// How long somebody waits at a shut door that may open.
const PATIENCE_TICKS: u32 = 60 * TICKS_PER_SECOND as u32;
/// The most metres to either side of a door's middle at which a route passes through, so that a group of people do not
/// all walk on one line.
const DOOR_SPREAD: f32 = 0.45;

/// What is left of a walk through several places.
#[derive(Serialize, Deserialize)]
pub(super) struct Route {
    /// The indices of the doors that are still to be passed.
    doors: VecDeque<usize>,
    /// The remaining waypoints of the present leg. They are found when the leg begins, so that a walk costs at most one
    /// search in a tick.
    points: VecDeque<Vec2>,
    end: Vec2,
    last_heading: Option<f32>,
    aside: f32,
    waited: u32,
}

impl Route {
    /// Plans a walk through the places. Returns None unless they begin with `start` and doors join them.
    pub fn new(map: &Map, start: PlaceId, places: Vec<PlaceId>, name: &str, end: Option<Vec2>) -> Option<Self> {
        if places.first() != Some(&start) {
            return None;
        }
        let goal = *places.last()?;
        let doors = places.windows(2).map(|pair| navigation::door_between(map, pair[0], pair[1]));
        let spot = if end.is_none() { building::visitor_spot(map, goal, name) } else { None };
        Some(Self {
            doors: doors.collect::<Option<_>>()?,
            points: VecDeque::new(),
            end: spot.map_or(end.unwrap_or(map.spawn), |(position, _)| position),
            last_heading: spot.map(|(_, heading)| heading),
            aside: DOOR_SPREAD * building::scatter(name).x,
            waited: 0,
        })
    }

    /// Takes one stride along the route, and returns whether the walk goes on.
    pub fn advance(&mut self, avatar: &mut Avatar, map: &Map, keeper: &mut impl Doorkeeper) -> bool {
        let from = avatar.position;
        let place = avatar.place();
        let door = self.doors.front().copied();
        if self.points.is_empty() {
            self.points = self.leg(map, place, from).unwrap_or_default().into();
        }
        let Some(&point) = self.points.front() else { return false };
        let arrives = from.distance(point) <= STRIDE;
        let way = steering::direction(map, from, point, AVATAR_RADIUS);
        if from != point {
            avatar.heading = walk::heading_of(way);
        }
        let next = if arrives { point } else { from + way * STRIDE };
        let attempt = avatar.attempt(map, keeper, next, |each| Some(each) == door);
        avatar.carry_out(map, keeper, attempt);

        if avatar.place() != place {
            self.doors.pop_front();
            self.points.clear();
            self.waited = 0;
            avatar.walking.ticks = 0;
        } else if arrives {
            self.points.pop_front();
            if self.points.is_empty() {
                avatar.heading = self.last_heading.unwrap_or(avatar.heading);
                return false;
            }
        } else if let Some(bump) = avatar.walking.bump {
            self.waited += 1;
            return bump.may_open && self.waited <= PATIENCE_TICKS;
        } else {
            return avatar.position != from;
        }
        true
    }

    /// Returns the waypoints to the next door and squarely through it, or in the last place, to the end.
    fn leg(&self, map: &Map, place: PlaceId, from: Vec2) -> Option<Vec<Vec2>> {
        let Some(&door) = self.doors.front() else { return navigation::path(map, place, from, self.end) };
        let door = map.doors.get(door)?;
        let (beyond, through) = door.leads_from(place)?;
        let [before, after] =
            [place, beyond].map(|side| navigation::doorstep(door, side) + through.perp() * self.aside);
        let mut points = navigation::path(map, place, from, before)?;
        points.push(after);
        Some(points)
    }
}
