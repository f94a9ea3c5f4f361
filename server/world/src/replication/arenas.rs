//! Replicating the games: the arenas in sight, a person's takes, and the moves that their agent considers as it plays.

use std::sync::Arc;

use courtyard_protocol::{Piece, ToClient};

use super::{WorldView, replace_if_changed};
use crate::games::ArenaSnapshot;
use crate::ids::PersonId;
use crate::space::VIEW_METRES;

/// What one client has been sent of the games.
#[derive(Default)]
pub(super) struct SentGames {
    arenas: Vec<Arc<ArenaSnapshot>>,
    takes_version: Option<u64>,
    /// How many choices this client's agent had made in its game at the client's last frame, or `None` if it was not
    /// playing.
    agent_choices: Option<u32>,
}

impl SentGames {
    /// Adds the messages that bring the client up to date. An arena that is out of sight stays as it was last seen.
    pub fn update(&mut self, person: PersonId, world: &WorldView, messages: &mut Vec<ToClient>) {
        let map = world.context.map();
        let position = world.avatars[person].position();
        let snapshots = world.games.snapshots();
        self.arenas.resize_with(snapshots.len(), Arc::default);
        for (index, latest) in snapshots.iter().enumerate() {
            let site = &map.arenas[index];
            let sent = &mut self.arenas[index];
            if !Arc::ptr_eq(sent, latest) && site.centre.distance(position) <= VIEW_METRES + site.radius {
                add_differences(index, sent, latest, messages);
                *sent = latest.clone();
            }
        }

        let takes = world.games.takes(person);
        if replace_if_changed(&mut self.takes_version, Some(takes.version())) {
            messages.push(ToClient::Takes(takes.lines(map)));
        }

        let (choices, arena) = world.games.agent_choices(person).unzip();
        if replace_if_changed(&mut self.agent_choices, choices) {
            messages.push(ToClient::Futures(arena.map(|arena| arena.futures(person.0)).unwrap_or_default()));
        }
    }
}

fn add_differences(index: usize, sent: &ArenaSnapshot, latest: &ArenaSnapshot, messages: &mut Vec<ToClient>) {
    let arena = index as _;
    if sent.round != latest.round {
        messages.push(ToClient::Round { arena, round: latest.round.clone() });
    }
    let is_new = |(index, piece): &(u8, Piece)| sent.pieces.get(usize::from(*index)) != Some(piece);
    let changed = Vec::from_iter((0..).zip(latest.pieces.iter().copied()).filter(is_new));
    if !changed.is_empty() || sent.pieces.len() != latest.pieces.len() {
        messages.push(ToClient::Pieces { arena, count: latest.pieces.len() as u8, changed });
    }
}
