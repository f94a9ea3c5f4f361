//! One person's place in a game. While they have one, the arena moves their avatar.

use std::collections::VecDeque;

use courtyard_arena::Game;
use courtyard_protocol::walk::{self, AVATAR_RADIUS, WALK_SPEED};
use courtyard_protocol::{Event, Id, Map, TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::grounds::arena_of;
use crate::World;
use crate::world::person::Person;

/// Somebody this near to an arena's rim can join in.
const JOINING_METRES: f32 = 1.2;
/// Steps that a network delivered together are taken one in each tick.
const MOST_WISHES: usize = 3;
/// A walk to a point ends this near to it, or after so long, since a submarine can circle one for ever.
const ARRIVED_METRES: f32 = 0.12;
const LONGEST_WALK_TICKS: u32 = 20 * TICKS_PER_SECOND as u32;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Seating {
    game: Option<Game>,
    /// The game that they are walking to.
    pub entry: Option<Entry>,
    wishes: VecDeque<Vec2>,
    /// With the ticks that are left for getting there.
    bound_for: Option<(Vec2, u32)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub game: Game,
    pub side: Option<u8>,
    pub records: bool,
}

impl Seating {
    pub fn game(&self) -> Option<Game> {
        self.game
    }

    pub fn is_under_way(&self) -> bool {
        self.bound_for.is_some()
    }

    pub fn step(&mut self, direction: Vec2, run: bool) {
        self.bound_for = None;
        self.wishes.drain(..self.wishes.len().saturating_sub(MOST_WISHES - 1));
        self.wishes.push_back(walk::stride(direction, run) / TICK_SECONDS);
    }

    pub fn walk_to(&mut self, point: Vec2) {
        self.bound_for = Some((point, LONGEST_WALK_TICKS));
    }

    pub fn stop(&mut self) {
        self.entry = None;
        self.bound_for = None;
    }

    /// The velocity that they ask for in this tick.
    pub(super) fn take_wish(&mut self, here: Vec2) -> Vec2 {
        let walk = self.bound_for.filter(|(point, ticks)| *ticks > 0 && point.distance(here) > ARRIVED_METRES);
        self.bound_for = walk.map(|(point, ticks)| (point, ticks - 1));
        let walking = walk.map(|(point, _)| (point - here).normalize_or_zero() * WALK_SPEED);
        self.wishes.pop_front().or(walking).unwrap_or_default()
    }
}

impl Person {
    /// Whether they are in a game, or still on their way out of a pond.
    pub fn is_off_their_feet(&self, map: &Map) -> bool {
        self.seating.game.is_some() || map.floats(self.avatar.position)
    }

    pub fn is_at(&self, map: &Map, game: Game) -> bool {
        let metres_off = |arena: &courtyard_protocol::Arena| arena.centre.distance(self.avatar.position) - arena.radius;
        self.place == 0 && arena_of(map, game).is_some_and(|arena| metres_off(arena) < JOINING_METRES)
    }

    /// Takes somebody who has left a game on a pond a step toward the nearest shore.
    pub fn make_for_shore(&mut self, map: &Map) {
        let here = self.avatar.position;
        let Some(pond) = map.arenas.iter().find(|it| it.floats(here) && self.seating.game.is_none()) else { return };
        let way = (here - pond.centre).normalize_or(Vec2::Y);
        let next = here + way * WALK_SPEED * TICK_SECONDS;
        self.avatar.position = if pond.floats(next) { next } else { walk::pushed_clear(map, next, AVATAR_RADIUS) };
        self.avatar.heading = walk::heading_of(way);
    }
}

impl World {
    /// Seats somebody who has got to the game that they were walking to.
    pub(crate) fn seat_on_arrival(&mut self, id: Id) {
        let Some(person) = self.people.get_mut(&id) else { return };
        let Some(entry) = person.seating.entry else { return };
        if person.is_at(self.garden.map(), entry.game) {
            if let Err(reason) = self.enter(id, entry) {
                self.people.edit(id, |person| person.refuse("play", reason));
            }
        } else if !person.walking.is_under_way() {
            person.seating.entry = None;
            person.refuse("play", format!("you did not get as far as {}", entry.game.name()));
        }
    }

    /// Seats somebody who is at an arena, at their own controls.
    pub(super) fn enter(&mut self, id: Id, Entry { game, side, records }: Entry) -> Result<(), String> {
        self.people.get_mut(&id).into_iter().for_each(Person::stop);
        let side = side.unwrap_or_else(|| self.side_for(id, game, |_| true).unwrap_or(0));
        self.seat(id, game, side)?;
        let (Some(person), Some(arena)) = (self.people.get_mut(&id), self.games.arena_of(game)) else { return Ok(()) };
        arena.take_over(id, false);
        if records {
            person.takes.check_room(game, game.part(side))?;
            arena.record(id);
        }
        let doing = if records { "Recording" } else { "Playing" };
        let sides = game.arena().sides;
        let side = if sides.len() > 1 { format!(" as {}", sides[usize::from(side)]) } else { String::new() };
        person.viewer.tell(Event::Notice { text: format!("{doing} {}{side}", game.name()) });
        self.hear_from_arenas();
        Ok(())
    }

    /// Of the sides that suit, the one that they are on, or else the one with the fewest people.
    pub(crate) fn side_for(&mut self, id: Id, game: Game, suits: impl Fn(u8) -> bool) -> Option<u8> {
        let arena = self.games.arena_of(game)?;
        let sides = 0..game.arena().sides.len() as u8;
        sides.filter(|side| suits(*side)).min_by_key(|side| (arena.side_of(id) != Some(*side), arena.people_on(*side)))
    }

    pub(crate) fn seat(&mut self, id: Id, game: Game, side: u8) -> Result<(), String> {
        let (Some(person), Some(arena)) = (self.people.get_mut(&id), self.games.arena_of(game)) else { return Ok(()) };
        arena
            .join(id, side, person.avatar.position, walk::facing(person.avatar.heading))
            .map_err(|error| error.to_string())?;
        arena.set_repertoire(id, person.takes.repertoire(game, game.part(side)));
        person.seating.game = Some(game);
        self.hear_from_arenas();
        Ok(())
    }

    /// Any take under way is kept. Returns whether they were in a game.
    pub(crate) fn leave_game(&mut self, id: Id) -> bool {
        let seating = self.people.get_mut(&id).map(|person| std::mem::take(&mut person.seating));
        let Some(arena) = seating.and_then(|seating| self.games.arena_of(seating.game?)) else { return false };
        arena.leave(id);
        self.hear_from_arenas();
        true
    }

    /// Gives somebody their own controls back. What they play next corrects their agent, unless it is not to learn.
    pub(crate) fn take_over_game(&mut self, id: Id) {
        let Some(person) = self.people.get_mut(&id) else { return };
        let arena = person.seating.game.and_then(|game| self.games.arena_of(game));
        let Some(arena) = arena.filter(|arena| arena.is_piloted(id)) else { return };
        let room = person.takes.check_room(arena.game(), arena.game().part(arena.side_of(id).unwrap_or(0)));
        arena.take_over(id, room.is_ok() && !person.agent.is_paused());
        if let Some(reason) = room.err() {
            person.refuse("record", reason);
        }
    }

    /// Returns whether a take was under way.
    pub(crate) fn end_take(&mut self, id: Id, keeps: bool) -> bool {
        let had_one = self.games.arenas.iter_mut().any(|arena| arena.end_take(id, keeps));
        self.hear_from_arenas();
        had_one
    }
}
