//! What people are shown of the games.

use std::sync::Arc;

use courtyard_arena::Arena;
use courtyard_protocol::{Footing, Id, Piece, Round, ToClient};

use super::Games;
use crate::replication::{AvatarState, FrameSource, VIEW_METRES};

/// One arena at one tick.
#[derive(Default)]
pub(crate) struct ArenaSnapshot {
    round: Round,
    pieces: Vec<Piece>,
}

impl ArenaSnapshot {
    pub(super) fn of(arena: &Arena, now: u64) -> Self {
        Self { round: arena.round(now), pieces: arena.pieces() }
    }

    pub(super) fn is_deserted(&self) -> bool {
        self.round.players.is_empty()
    }
}

impl Games {
    /// The house's players and passers-by.
    pub fn extras(&self) -> impl Iterator<Item = (Id, AvatarState<'_>)> {
        self.arenas.iter().flat_map(Arena::npcs).map(|it| {
            let footing = Footing::new(it.position, it.heading);
            (it.id, AvatarState { name: it.name, footing, place: 0, role: Some("house"), scripted: true })
        })
    }
}

/// What one client has been told.
#[derive(Default)]
pub(crate) struct Shown {
    arenas: Vec<Arc<ArenaSnapshot>>,
    takes: Option<u64>,
    choices: Option<u32>,
}

impl Shown {
    pub fn prefetch(&self) {
        courtyard_brain::internal::prefetch(self.arenas.as_slice());
    }

    /// An arena that is out of sight stays as it was last seen.
    pub fn catch_up(
        &mut self,
        FrameSource { id, map, you, games, takes, .. }: &FrameSource,
        messages: &mut Vec<ToClient>,
    ) {
        self.arenas.resize_with(games.shown.len(), Arc::default);
        for (((arena, known), now), site) in (0..).zip(&mut self.arenas).zip(&games.shown).zip(&map.arenas) {
            let is_in_sight = site.centre.distance(you.position) <= VIEW_METRES + site.radius;
            if Arc::ptr_eq(known, now) || !is_in_sight {
                continue;
            }
            messages.extend((known.round != now.round).then(|| ToClient::Round { arena, round: now.round.clone() }));
            let is_new = |(index, piece): &(u8, Piece)| known.pieces.get(usize::from(*index)) != Some(piece);
            let changed = Vec::from_iter((0..).zip(now.pieces.iter().copied()).filter(is_new));
            if !changed.is_empty() || known.pieces.len() != now.pieces.len() {
                messages.push(ToClient::Pieces { arena, count: now.pieces.len() as u8, changed });
            }
            *known = now.clone();
        }
        if self.takes.replace(takes.version) != self.takes {
            messages.push(ToClient::Takes(takes.lines(map)));
        }
        let playing = games.arenas.iter().find_map(|arena| Some((arena.choices_of(*id)?, arena)));
        if std::mem::replace(&mut self.choices, playing.unzip().0) != self.choices {
            messages.push(ToClient::Futures(playing.map(|(_, arena)| arena.futures(*id)).unwrap_or_default()));
        }
    }
}
