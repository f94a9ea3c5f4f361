//! Trailing: a dog follows its person from room to room, through the doors that they have passed.

use std::collections::VecDeque;

use courtyard_protocol::walk::{self, heading_of};
use courtyard_protocol::{Map, TICKS_PER_SECOND};

use super::{Dog, RADIUS, station};
use crate::avatars::{Avatar, Placement};
use crate::creatures::attention::Attention;
use crate::ids::{GARDEN, PersonId, PlaceId};
use crate::space::navigation;

/// A person who has just changed places, and is within this many metres of the door between them, counts as having
/// walked through it. Otherwise they were put there.
const JUST_THROUGH: f32 = 2.5;
/// The most doors that a dog may fall behind its person before it is moved straight to their side.
const MAX_DOORS_BEHIND: usize = 6;
/// The longest that a following dog may take to get through the next door before it is moved straight to its person's
/// side.
const PATIENCE_TICKS: u64 = 20 * TICKS_PER_SECOND;
/// How near, in metres, a dog must come to the point squarely before a door before it runs through.
const ON_DOORSTEP: f32 = 0.45;

/// A person whom a dog may follow, and where they are.
#[derive(Clone, Copy)]
pub(in crate::creatures) struct Leader {
    id: PersonId,
    place: PlaceId,
    placement: Placement,
}

impl Leader {
    pub fn new(id: PersonId, avatar: &Avatar) -> Self {
        Self { id, place: avatar.place(), placement: avatar.placement() }
    }
}

#[derive(Default)]
pub(super) struct Trailing {
    /// The person whom the dog follows. It is None until the dog has first been placed.
    leader: Option<PersonId>,
    /// The places that the dog's leader has entered since leaving the place that the dog is in, oldest first.
    ahead: VecDeque<PlaceId>,
    /// Whether the dog has come squarely before the next door.
    is_lined_up: bool,
    ticks: u64,
}

impl Trailing {
    pub fn is_behind(&self) -> bool {
        !self.ahead.is_empty()
    }
}

impl Dog {
    pub fn place(&self) -> PlaceId {
        self.body.place
    }

    /// Chooses whom the dog follows, and notes any door that they have passed. A trainer who is not the owner can start
    /// to lead the dog only from the place that it is in or is heading for. Otherwise it follows its owner.
    pub(in crate::creatures) fn keep_to(&mut self, map: &Map, owner: Leader, trainer: Leader) {
        let bound_for = self.trailing.ahead.back().copied().unwrap_or(self.place());
        let leader =
            if trainer.place == bound_for || self.trailing.leader == Some(trainer.id) { trainer } else { owner };
        if leader.id != self.attention.trainer {
            self.attention = Attention::new(leader.id);
        }
        let last_leader = self.trailing.leader.replace(leader.id);
        if last_leader.is_none() {
            return self.settle(map, leader);
        }
        if leader.place != bound_for {
            let door = navigation::door_between(map, bound_for, leader.place).map(|door| map.doors[door].centre());
            let has_walked = door.is_some_and(|door| door.distance(leader.placement.position) < JUST_THROUGH);
            if let Some(index) = self.trailing.ahead.iter().position(|place| *place == leader.place) {
                self.trailing.ahead.truncate(index + 1);
            } else if leader.place == self.place() {
                self.stop_trailing(map);
            } else if has_walked && last_leader == Some(leader.id) {
                self.trailing.ahead.push_back(leader.place);
            } else {
                self.put_beside(map, leader);
            }
        }
        if self.trailing.ahead.len() > MAX_DOORS_BEHIND || self.trailing.ticks > PATIENCE_TICKS {
            self.put_beside(map, leader);
        }
    }

    /// Moves a dog that has fallen behind its person, for one tick, toward the next door on their trail and through it.
    pub(super) fn trail(&mut self, map: &Map, now: u64) {
        let trailing = &mut self.trailing;
        let body = &mut self.body;
        let Some(&next) = trailing.ahead.front() else { return };
        if body.place == next {
            trailing.is_lined_up = false;
            trailing.ticks = 0;
            trailing.ahead.pop_front();
            return if trailing.is_behind() { self.trail(map, now) } else { self.stop_trailing(map) };
        }
        trailing.ticks += 1;
        body.begin(None, now);
        let Some(door) = navigation::door_between(map, body.place, next) else { return };
        let [before, beyond] = [body.place, next].map(|side| navigation::doorstep(&map.doors[door], side));
        trailing.is_lined_up |= body.position.distance(before) < ON_DOORSTEP;
        if trailing.is_lined_up {
            body.hurry_through(door, beyond, now);
        } else {
            body.hurry_to(map, before, now);
        }
    }

    /// Places a dog that has just woken. It may have been saved where its owner is not, or where a wall has since been
    /// built.
    fn settle(&mut self, map: &Map, leader: Leader) {
        let position = self.body.position;
        if map.is_within(leader.place, position) && (leader.place == GARDEN || walk::is_clear(map, position, RADIUS)) {
            self.body.place = leader.place;
        } else {
            self.put_beside(map, leader);
        }
    }

    fn put_beside(&mut self, map: &Map, leader: Leader) {
        let person = leader.placement.position;
        let spot = station(map, leader.placement, 0);
        let spot = if map.is_within(leader.place, spot) { spot } else { person };
        self.body.place = leader.place;
        self.body.position = spot;
        self.body.heading = heading_of(person - spot);
        self.stop_trailing(map);
    }

    /// Stops the dog from hurrying after its person, and drops any of its uneaten treats that lie in other places.
    fn stop_trailing(&mut self, map: &Map) {
        self.trailing = Trailing { leader: self.trailing.leader, ..Trailing::default() };
        self.treats.retain(|treat| map.is_within(self.body.place, treat.spot));
    }
}
