//! The arenas as clients are shown them.

use std::sync::Arc;

use courtyard_arena::Arena;
use courtyard_protocol::{Piece, Round};

use super::Games;
use crate::ids::PersonId;

/// One arena at one tick. It is made once, for all the clients that are in sight.
#[derive(Default)]
pub(crate) struct ArenaSnapshot {
    pub round: Round,
    pub pieces: Vec<Piece>,
}

impl ArenaSnapshot {
    pub(super) fn of(arena: &Arena, now: u64) -> Self {
        Self { round: arena.round(now), pieces: arena.pieces() }
    }
}

impl Games {
    /// Returns each arena's snapshot, in the map's order. An arena that has stayed empty keeps the same `Arc`, so
    /// comparing pointers shows that it has not changed.
    pub fn snapshots(&self) -> &[Arc<ArenaSnapshot>] {
        &self.snapshots
    }

    pub fn refresh_snapshots(&mut self, now: u64) {
        for (snapshot, arena) in self.snapshots.iter_mut().zip(&self.arenas) {
            let has_stayed_empty = arena.is_empty() && snapshot.round.players.is_empty();
            if !has_stayed_empty {
                *snapshot = ArenaSnapshot::of(arena, now).into();
            }
        }
    }

    /// Returns the arena in which a person's agent is playing, with the number of choices that it has made there.
    pub fn agent_choices(&self, person: PersonId) -> Option<(u32, &Arena)> {
        self.arenas.iter().find_map(|arena| Some((arena.choices_of(person.0)?, arena)))
    }
}
