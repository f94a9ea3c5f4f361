//! The order to play a game.

use courtyard_arena::Game;
use courtyard_call::Call;
use courtyard_protocol::{GoalForm, Map, name_key};
use serde::{Deserialize, Serialize};

use super::{AgentView, Failure};
use crate::refusal::Refusal;
use crate::space::arenas::game_called;

const VERB: &str = "Play";

/// An order to play one round of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Play {
    pub game: Game,
    /// The index of the side to play. `None` means any side that the person has recorded a take of.
    side: Option<u8>,
}

impl Play {
    /// Parses `Play(Crowd)`, `Play(PredatorPrey, prey)` or `play crowd`. Returns None for another kind of order.
    pub fn parse(typed: &str, map: &Map) -> Option<Result<Self, Refusal>> {
        let call = Call::parse(typed);
        // With no brackets, the values follow the verb after a space.
        let (verb, values) = match call.typed_so_far() {
            Some(values) => (call.name, values.trim()),
            None => call.name.split_once(' ').unwrap_or((call.name, "")),
        };
        if !Self::is_verb(verb) {
            return None;
        }
        let parted = values.split_once([',', '，', '、']).or_else(|| values.rsplit_once(" as "));
        let (game, side) = parted.map_or((values, None), |(game, side)| (game, Some(side)));
        let play = |game: Game| {
            let side = side.map(|side| game.side(side)).transpose().map_err(Refusal::UnknownSide)?;
            Ok(Self { game, side })
        };
        Some(game_called(map, game.trim()).and_then(play))
    }

    /// Whether a typed name is `Play`, the verb of an order to play a game. Case is ignored.
    pub fn is_verb(name: &str) -> bool {
        name_key(name) == name_key(VERB)
    }

    pub fn text(self) -> String {
        let side = self.side.map(|side| format!(", {}", self.game.arena().sides[usize::from(side)]));
        format!("{VERB}({}{})", self.game.name(), side.unwrap_or_default())
    }

    /// Lists the orders to play each of the map's games: on any side, and on each side where there are several.
    pub fn forms(map: &Map) -> Vec<GoalForm> {
        let mut forms = Vec::new();
        for arena in &map.arenas {
            let Some(game) = Game::named(&arena.name) else { continue };
            let form =
                |side| GoalForm { text: Self { game, side }.text(), about: arena.about.clone(), ..GoalForm::default() };
            forms.push(form(None));
            if arena.sides.len() > 1 {
                forms.extend((0..arena.sides.len() as u8).map(|side| form(Some(side))));
            }
        }
        forms
    }

    /// Picks a side that suits the order, and that the person has recorded a take of.
    pub fn choose_side(self, view: &AgentView) -> Result<u8, Failure> {
        let Self { game, side: wanted } = self;
        let takes = view.games.takes(view.person);
        let suits = |side: u8| takes.has_any(game, game.part(side)) && wanted.is_none_or(|wanted| wanted == side);
        view.games.best_side(view.person, game, suits).ok_or_else(|| {
            let game = match wanted {
                Some(side) if game.parts().len() > 1 => {
                    format!("{} as {}", game.name(), game.arena().sides[usize::from(side)])
                }
                _ => game.name().into(),
            };
            Failure::NeverShown { game }
        })
    }
}
