//! One move of an avatar, in which the doorkeeper decides at any door that it meets.

use courtyard_protocol::internal::Barrier;
use courtyard_protocol::walk::{self, AVATAR_RADIUS};
use courtyard_protocol::{Area, Door, Map, WALL_THICKNESS};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::avatars::{Avatar, Doorkeeper};
use crate::space::navigation;

/// The metres from a door's line to an avatar's centre when the avatar just touches the door.
const TOUCHING: f32 = AVATAR_RADIUS + WALL_THICKNESS / 2.0;
/// The metres that somebody must back away from a shut door before another bump into it tells them again why it is
/// shut.
const BACKED_OFF: f32 = 1.0;
/// The least share of a move that must be toward a door to count as pressing on it. Less is only brushing past.
const HEAD_ON: f32 = 0.3;

/// A shut door that has stopped an avatar, and whether it may open after a wait.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Bump {
    pub door: usize,
    pub may_open: bool,
}

/// Where a move would end, and the shut door that it would press on.
pub(super) struct Attempt {
    pub end: Vec2,
    pressed: Option<usize>,
}

impl Avatar {
    /// Works out where a move toward a point would end, without making it. A door for which `is_wanted` is false counts
    /// as a wall, and the doorkeeper is not asked about it.
    pub(super) fn attempt(
        &self,
        map: &Map,
        keeper: &mut impl Doorkeeper,
        to: Vec2,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Attempt {
        let from = self.position;
        let mut pressed = None;
        let is_open = |index: usize| {
            let door = &map.doors[index];
            let Some((beyond, through)) = door.leads_from(self.place()) else {
                return door.between == [self.place(); 2];
            };
            if !is_wanted(index) {
                return false;
            }
            let is_open = keeper.is_open(self.place(), beyond);
            if !is_open && presses_on(door, through, from, to) {
                pressed = Some(index);
            }
            is_open
        };
        let end = walk::slide(map, is_open, from, to, AVATAR_RADIUS);
        Attempt { end, pressed }
    }

    /// Makes a move that [`Self::attempt`] worked out. If it crosses a door, the avatar moves only if the doorkeeper
    /// lets it pass.
    pub(super) fn carry_out(&mut self, map: &Map, keeper: &mut impl Doorkeeper, Attempt { end, pressed }: Attempt) {
        let from = self.position;
        let is_by = |door: &Door| Barrier::from(door).distance(from) < BACKED_OFF;
        self.walking.bump.take_if(|bump| !map.doors.get(bump.door).is_some_and(is_by));

        if let Some((door, _)) = walk::door_crossed(map, self.place(), from, end) {
            if self.knock(map, keeper, door) {
                self.position = end;
            }
            return;
        }
        self.position = end;
        let unexplained = pressed.filter(|door| self.walking.bump.is_none_or(|bump| bump.door != *door));
        // If the keeper relents, the body must follow, or place and position would disagree.
        if let Some(door) = unexplained
            && self.knock(map, keeper, door)
        {
            self.position = navigation::doorstep(&map.doors[door], self.place());
        }
    }

    /// Nudges an avatar that stands in a shut door out of it.
    pub(super) fn ease_out_of_door(&mut self, map: &Map, keeper: &mut impl Doorkeeper) {
        let here = self.position;
        let is_in = |door: &Door| !door.is_gate() && Barrier::from(door).distance(here) < TOUCHING - 0.001;
        if map.is_built_on(Area::spanning([here; 2]).grown(TOUCHING)) && map.doors.iter().any(is_in) {
            self.position = self.attempt(map, keeper, here, |_| true).end;
        }
    }

    /// Asks to pass a door, and returns whether the avatar is now in the place beyond. A refusal is explained once.
    fn knock(&mut self, map: &Map, keeper: &mut impl Doorkeeper, door: usize) -> bool {
        let Some((beyond, _)) = map.doors[door].leads_from(self.place()) else { return false };
        let Err(refused) = keeper.pass(self.place(), beyond) else {
            self.location.place = beyond;
            self.walking.bump = None;
            return true;
        };
        let before = self.walking.bump.replace(Bump { door, may_open: refused.reason.is_temporary() });
        if before.is_none_or(|before| before.door != door) {
            keeper.explain(refused);
        }
        false
    }
}

fn presses_on(door: &Door, through: Vec2, from: Vec2, to: Vec2) -> bool {
    let is_before_it = (to - door.centre()).perp_dot(through).abs() < door.ends[0].distance(door.ends[1]) / 2.0;
    is_before_it
        && (to - from).normalize_or_zero().dot(through) > HEAD_ON
        && Barrier::from(door).distance(to) < TOUCHING
}
