//! Keeping to the place of a person, through the doors that they have passed.

use std::collections::VecDeque;

use courtyard_protocol::walk::{self, heading_of};
use courtyard_protocol::{Id, Map, TICKS_PER_SECOND};

use super::{Dog, RADIUS, station};
use crate::SavedAvatar;
use crate::creatures::attention::Attention;
use crate::space::navigation;

/// Somebody who is this near a door's middle, just after changing places, has walked through it.
const JUST_THROUGH: f32 = 2.5;
/// A dog is cut off if it is more doors behind than this, or takes longer than this to reach the next.
const MOST_DOORS_BEHIND: usize = 6;
const PATIENCE_TICKS: u64 = 20 * TICKS_PER_SECOND;
/// How near it comes to each doorstep.
const ON_DOORSTEP: f32 = 0.45;

/// Somebody whom a dog may keep to.
#[derive(Clone, Copy)]
pub(crate) struct Leader {
    pub id: Id,
    pub place: u32,
    pub avatar: SavedAvatar,
}

#[derive(Default)]
pub(super) struct Heeling {
    /// None until the dog has first been placed.
    leader: Option<Id>,
    /// The places that the leader has entered since leaving the dog's.
    ahead: VecDeque<u32>,
    /// Whether it has come squarely before the next door.
    is_lined_up: bool,
    ticks: u64,
}

impl Heeling {
    pub fn is_behind(&self) -> bool {
        !self.ahead.is_empty()
    }
}

impl Dog {
    /// An index into the map's places.
    pub fn place(&self) -> u32 {
        self.legs.place
    }

    /// Takes note of where its people are. A guest leads it only from the place that it is in, or bound for.
    pub fn keep_to(&mut self, map: &Map, owner: Leader, trainer: Leader) {
        let bound_for = self.heeling.ahead.back().copied().unwrap_or(self.place());
        let leader =
            if trainer.place == bound_for || self.heeling.leader == Some(trainer.id) { trainer } else { owner };
        if leader.id != self.attention.trainer {
            self.attention = Attention::new(leader.id);
        }
        let last_leader = self.heeling.leader.replace(leader.id);
        if last_leader.is_none() {
            return self.settle(map, leader);
        }
        if leader.place != bound_for {
            let door = navigation::door_between(map, bound_for, leader.place).map(|door| map.doors[door].centre());
            let has_walked = door.is_some_and(|door| door.distance(leader.avatar.position) < JUST_THROUGH);
            if let Some(index) = self.heeling.ahead.iter().position(|place| *place == leader.place) {
                self.heeling.ahead.truncate(index + 1);
            } else if leader.place == self.place() {
                self.stop_heeling(map);
            } else if has_walked && last_leader == Some(leader.id) {
                self.heeling.ahead.push_back(leader.place);
            } else {
                self.put_beside(map, leader);
            }
        }
        if self.heeling.ahead.len() > MOST_DOORS_BEHIND || self.heeling.ticks > PATIENCE_TICKS {
            self.put_beside(map, leader);
        }
    }

    /// Hurries on toward the next door, and through it.
    pub(super) fn heel(&mut self, map: &Map, now: u64) {
        let heeling = &mut self.heeling;
        let legs = &mut self.legs;
        let Some(&next) = heeling.ahead.front() else { return };
        if legs.place == next {
            heeling.is_lined_up = false;
            heeling.ticks = 0;
            heeling.ahead.pop_front();
            return if heeling.is_behind() { self.heel(map, now) } else { self.stop_heeling(map) };
        }
        heeling.ticks += 1;
        legs.begin(None, now);
        let Some(door) = navigation::door_between(map, legs.place, next) else { return };
        let [before, beyond] = [legs.place, next].map(|side| navigation::doorstep(&map.doors[door], side));
        heeling.is_lined_up |= legs.position.distance(before) < ON_DOORSTEP;
        if heeling.is_lined_up {
            legs.hurry_through(door, beyond, now);
        } else {
            legs.hurry_to(map, before, now);
        }
    }

    /// A dog that has just woken may be where its owner is not, or in a wall that has since been built.
    fn settle(&mut self, map: &Map, leader: Leader) {
        let position = self.legs.position;
        if map.is_within(leader.place, position) && (leader.place == 0 || walk::is_clear(map, position, RADIUS)) {
            self.legs.place = leader.place;
        } else {
            self.put_beside(map, leader);
        }
    }

    fn put_beside(&mut self, map: &Map, leader: Leader) {
        let person = leader.avatar.position;
        let spot = station(map, leader.avatar, 0);
        let spot = if map.is_within(leader.place, spot) { spot } else { person };
        (self.legs.place, self.legs.position, self.legs.heading) = (leader.place, spot, heading_of(person - spot));
        self.stop_heeling(map);
    }

    /// Treats that lie in other places are given up.
    fn stop_heeling(&mut self, map: &Map) {
        self.heeling = Heeling { leader: self.heeling.leader, ..Heeling::default() };
        self.treats.retain(|treat| map.is_within(self.legs.place, treat.spot));
    }
}
