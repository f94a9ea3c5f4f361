//! The order to play a game.

use courtyard_arena::Game;
use courtyard_protocol::{GoalForm, Id, Map, name_key};
use serde::{Deserialize, Serialize};

use crate::World;
use crate::games::grounds::game_called;

const VERB: &str = "Play";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Play {
    pub game: Game,
    /// With none, any that it has been shown.
    pub side: Option<u8>,
}

impl Play {
    /// Reads `Play(Crowd)`, `Play(PredatorPrey, prey)` or `play crowd`. None if it is another kind of order.
    pub fn read(typed: &str, map: &Map) -> Option<Result<Self, String>> {
        let (verb, rest) = typed.trim().split_once(['(', '（', ' ']).unwrap_or((typed, ""));
        if name_key(verb.trim()) != name_key(VERB) {
            return None;
        }
        let values = rest.trim_matches(|it: char| it.is_whitespace() || "(（)）".contains(it));
        let parted = values.split_once([',', '，', '、']).or_else(|| values.rsplit_once(" as "));
        let (game, side) = parted.map_or((values, None), |(game, side)| (game, Some(side)));
        let play = |game: Game| {
            Ok(Self { game, side: side.map(|side| game.side(side)).transpose().map_err(|error| error.to_string())? })
        };
        Some(game_called(map, game).and_then(play))
    }

    pub fn text(self) -> String {
        let side = self.side.map(|side| format!(", {}", self.game.arena().sides[usize::from(side)]));
        format!("{VERB}({}{})", self.game.name(), side.unwrap_or_default())
    }

    pub fn forms(map: &Map) -> impl Iterator<Item = GoalForm> {
        map.arenas.iter().flat_map(|arena| {
            let sides = (0..arena.sides.len() as u8).filter(|_| arena.sides.len() > 1).map(Some);
            let plays =
                [None].into_iter().chain(sides).filter_map(|side| Some(Self { game: Game::named(&arena.name)?, side }));
            plays.map(|play| GoalForm { text: play.text(), about: arena.about.clone(), ..GoalForm::default() })
        })
    }
}

impl World {
    /// The side that an agent is to play, or what its person must record first. A take of that game is kept first.
    pub(super) fn side_to_play(&mut self, id: Id, Play { game, side }: Play) -> Result<u8, String> {
        if let Some(arena) = self.games.arena_of(game) {
            arena.end_take(id, true);
        }
        self.hear_from_arenas();
        let sides = game.arena().sides;
        let is_shown = |side: &u8| self.people.get(&id).is_some_and(|me| me.takes.has_any(game, game.part(*side)));
        let shown = Vec::from_iter((0..sides.len() as u8).filter(is_shown));
        let suits = |it: u8| shown.contains(&it) && side.is_none_or(|side| side == it);
        self.side_for(id, game, suits).ok_or_else(|| {
            let side = side.filter(|_| game.parts().len() > 1).map(|side| format!(" as {}", sides[usize::from(side)]));
            let what = format!("{}{}", game.name(), side.unwrap_or_default());
            format!("it has never been shown how to play {what}; show it first, with: record {what}")
        })
    }

    /// Seats a person who is at the arena, with their agent at the controls and all their takes behind it.
    pub(super) fn hand_over(&mut self, id: Id, game: Game, side: u8) -> Result<(), String> {
        self.seat(id, game, side)?;
        let repertoire = self.people.get_mut(&id).and_then(|me| me.takes.repertoire(game, game.part(side)));
        if let Some((arena, repertoire)) = self.games.arena_of(game).zip(repertoire) {
            arena.hand_over(id, repertoire);
        }
        Ok(())
    }

    /// The agent has played its round. It gives up the seat, unless its next order is for the same game.
    pub(crate) fn finish_playing(&mut self, id: Id, result: String) {
        let Some(agent) = self.people.get_mut(&id).map(|me| &mut me.agent) else { return };
        let (game, Some(order)) = (agent.game(), agent.orders.front_mut().filter(|it| it.play.is_some())) else {
            return;
        };
        order.tally.note(result);
        self.end_order(id, 0, None);
        if self.people.get(&id).is_some_and(|me| me.agent.game() != game) {
            self.leave_game(id);
        }
    }
}
