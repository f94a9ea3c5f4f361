//! A walk through a list of places, one leg for each.

use std::collections::VecDeque;

use courtyard_protocol::walk::{self, AVATAR_RADIUS};
use courtyard_protocol::{Map, TICKS_PER_SECOND};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::STRIDE;
use crate::avatars::doorkeeper::Doorkeeper;
use crate::space::building;
use crate::space::navigation;
use crate::space::steering;
use crate::world::person::Person;

/// How long somebody waits at a shut door that may open.
const PATIENCE_TICKS: u32 = 60 * TICKS_PER_SECOND as u32;
/// People pass up to this far from the middle of a door, so that a class does not walk as one body.
const DOOR_SPREAD: f32 = 0.45;

#[derive(Serialize, Deserialize)]
pub(super) struct Route {
    /// The doors still to pass.
    doors: VecDeque<usize>,
    /// The rest of the present leg. It is found when the leg begins, so that orders cost at most one search a tick.
    points: VecDeque<Vec2>,
    end: Vec2,
    last_heading: Option<f32>,
    aside: f32,
    waited: u32,
}

impl Route {
    /// None unless the places begin with `start`, and doors join them.
    pub fn new(map: &Map, start: u32, places: Vec<u32>, name: &str, end: Option<Vec2>) -> Option<Self> {
        let goal = *places.last().filter(|_| places[0] == start)?;
        let doors = places.windows(2).map(|pair| navigation::door_between(map, pair[0], pair[1]));
        let spot = building::visitor_spot(map, goal, name).filter(|_| end.is_none());
        Some(Self {
            doors: doors.collect::<Option<_>>()?,
            points: VecDeque::new(),
            end: spot.map_or(end.unwrap_or(map.spawn), |(position, _)| position),
            last_heading: spot.map(|(_, heading)| heading),
            aside: DOOR_SPREAD * building::scatter(name).x,
            waited: 0,
        })
    }

    /// Returns whether the walk goes on.
    pub fn advance(&mut self, person: &mut Person, map: &Map, keeper: &mut impl Doorkeeper) -> bool {
        let from = person.avatar.position;
        let place = person.place;
        let door = self.doors.front().copied();
        if self.points.is_empty() {
            self.points = self.leg(map, place, from).unwrap_or_default().into();
        }
        let Some(&point) = self.points.front() else { return false };
        let arrives = from.distance(point) <= STRIDE;
        let way = steering::direction(map, from, point, AVATAR_RADIUS);
        if from != point {
            person.avatar.heading = walk::heading_of(way);
        }
        let next = if arrives { point } else { from + way * STRIDE };
        let attempt = person.attempt(map, keeper, next, |each| Some(each) == door);
        person.carry_out(map, keeper, attempt);

        if person.place != place {
            self.doors.pop_front();
            self.points.clear();
            self.waited = 0;
            person.walking.ticks = 0;
        } else if arrives {
            self.points.pop_front();
            if self.points.is_empty() {
                person.avatar.heading = self.last_heading.unwrap_or(person.avatar.heading);
                return false;
            }
        } else if let Some(bump) = person.walking.bump {
            self.waited += 1;
            return bump.may_open && self.waited <= PATIENCE_TICKS;
        } else {
            return person.avatar.position != from;
        }
        true
    }

    /// To the next door and squarely through it, or to the end.
    fn leg(&self, map: &Map, place: u32, from: Vec2) -> Option<Vec<Vec2>> {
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
