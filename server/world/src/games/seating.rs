//! Taking and leaving a seat in a game, and passing its controls between a person and their agent.

use courtyard_arena::Game;
use courtyard_protocol::{Map, walk};
use serde::{Deserialize, Serialize};

use super::steering::Steering;
use super::{Games, find_arena, part_of};
use crate::avatars::Avatar;
use crate::ids::{GARDEN, PersonId};
use crate::outbox::Outbox;
use crate::refusal::Refusal;
use crate::space::arenas::arena_of;

/// How near to an arena's rim somebody must be to join in.
const JOINING_METRES: f32 = 1.2;

/// A person's request to join a game.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub game: Game,
    /// The side to play. With None, the world picks one.
    pub side: Option<u8>,
    /// Whether the person's play is to be recorded as a take.
    pub records: bool,
}

/// Whether an avatar is near enough to a game's arena to join in.
pub(crate) fn is_at_arena(avatar: &Avatar, map: &Map, game: Game) -> bool {
    let Some(arena) = arena_of(map, game) else { return false };
    avatar.place() == GARDEN && arena.centre.distance(avatar.position()) - arena.radius < JOINING_METRES
}

impl Games {
    pub fn is_seated(&self, person: PersonId) -> bool {
        self.players[person].seat.is_some()
    }

    /// Whether a person moves by ordinary walking. They do not while they are playing a game, or are drifting ashore
    /// from a pond.
    pub fn is_on_foot(&self, person: PersonId, avatar: &Avatar, map: &Map) -> bool {
        !self.is_seated(person) && !map.floats(avatar.position())
    }

    /// Returns the request of a person who is walking to a game.
    pub fn entry(&self, person: PersonId) -> Option<Entry> {
        self.players[person].entry
    }

    pub fn set_entry(&mut self, person: PersonId, entry: Option<Entry>) {
        self.players[person].entry = entry;
    }

    /// Adds a person who is at an arena to its game, under their own control, and starts to record a take if they asked
    /// for one.
    pub fn enter(
        &mut self,
        person: PersonId,
        entry: Entry,
        avatar: &Avatar,
        outbox: &mut Outbox,
    ) -> Result<(), Refusal> {
        let Entry { game, side, records } = entry;
        let side = side.or_else(|| self.best_side(person, game, |_| true)).unwrap_or(0);
        self.seat(person, game, side, avatar, outbox)?;
        let Some(arena) = find_arena(&mut self.arenas, game) else { return Ok(()) };
        arena.take_over(person.0, false);
        if records {
            self.players[person].takes.check_room(game, game.part(side))?;
            arena.record(person.0);
        }
        let doing = if records { "Recording" } else { "Playing" };
        let sides = game.arena().sides;
        let side = if sides.len() > 1 { format!(" as {}", sides[usize::from(side)]) } else { String::new() };
        outbox.notify(person, format!("{doing} {}{side}", game.name()));
        self.report_change(outbox);
        Ok(())
    }

    /// Adds a person who is at an arena to its game, under the control of their agent, which plays from what it has
    /// learned of their takes.
    pub fn hand_to_agent(
        &mut self,
        person: PersonId,
        game: Game,
        side: u8,
        avatar: &Avatar,
        outbox: &mut Outbox,
    ) -> Result<(), Refusal> {
        self.seat(person, game, side, avatar, outbox)?;
        if let Some(repertoire) = self.players[person].takes.repertoire(game, game.part(side))
            && let Some(arena) = find_arena(&mut self.arenas, game)
        {
            arena.hand_over(person.0, repertoire);
        }
        Ok(())
    }

    /// Gives a person the controls back, if their agent has them. With `records_correction`, what they play next is
    /// recorded as a correction.
    pub fn take_from_agent(&mut self, person: PersonId, records_correction: impl Fn() -> bool, outbox: &mut Outbox) {
        let player = &self.players[person];
        let Some(arena) = player.seat.and_then(|game| find_arena(&mut self.arenas, game)) else { return };
        if !arena.is_piloted(person.0) {
            return;
        }
        let room = player.takes.check_room(arena.game(), part_of(arena, person));
        arena.take_over(person.0, room.is_ok() && records_correction());
        if let Err(refusal) = room {
            outbox.refuse(person, refusal.of("record"));
        }
    }

    /// Picks a side of a game among those that pass `suits`: the one that the person is on, or else the one with the
    /// fewest people.
    pub fn best_side(&self, person: PersonId, game: Game, suits: impl Fn(u8) -> bool) -> Option<u8> {
        let arena = self.arena(game)?;
        let sides = (0..game.arena().sides.len() as u8).filter(|side| suits(*side));
        sides.min_by_key(|side| (arena.side_of(person.0) != Some(*side), arena.people_on(*side)))
    }

    /// Presses a player's action button in their game, as to lift or stack a box.
    pub fn use_hands(&mut self, person: PersonId) {
        if let Some(arena) = self.players[person].seat.and_then(|game| find_arena(&mut self.arenas, game)) {
            arena.use_hands(person.0);
        }
    }

    /// Takes a person out of the game that they are playing, and keeps any take that they were recording. Returns
    /// whether they were playing.
    pub fn leave(&mut self, person: PersonId, outbox: &mut Outbox) -> bool {
        let player = &mut self.players[person];
        player.entry = None;
        player.steering = Steering::default();
        let Some(arena) = player.seat.take().and_then(|game| find_arena(&mut self.arenas, game)) else { return false };
        arena.leave(person.0);
        self.report_change(outbox);
        true
    }

    fn seat(
        &mut self,
        person: PersonId,
        game: Game,
        side: u8,
        avatar: &Avatar,
        outbox: &mut Outbox,
    ) -> Result<(), Refusal> {
        let Some(arena) = find_arena(&mut self.arenas, game) else { return Ok(()) };
        let player = &mut self.players[person];
        arena.join(person.0, side, avatar.position(), walk::facing(avatar.heading())).map_err(Refusal::ArenaFull)?;
        arena.set_repertoire(person.0, player.takes.repertoire(game, game.part(side)));
        player.seat = Some(game);
        self.report_change(outbox);
        Ok(())
    }
}
