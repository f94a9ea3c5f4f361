//! One person's demonstrations, and what their agent has made of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use courtyard_arena::{Game, Repertoire, Take};
use courtyard_protocol::limits::{TAKE_MINUTES_PER_GAME, TAKES_PER_GAME};
use courtyard_protocol::{Map, TICKS_PER_SECOND, TakeLine};
use serde::{Deserialize, Serialize};

use super::grounds::arena_of;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Takes {
    /// By number, which is the order in which they were made.
    kept: BTreeMap<u32, Take>,
    /// For a game and a part in it. Each is made when it is first needed.
    repertoires: BTreeMap<(Game, u8), Arc<Repertoire>>,
    unsaved: BTreeSet<u32>,
    /// Counts the changes.
    pub version: u64,
}

impl Takes {
    pub fn restore(kept: BTreeMap<u32, Take>) -> Self {
        Self { kept, ..Self::default() }
    }

    pub fn get(&self, number: u32) -> Option<&Take> {
        self.kept.get(&number)
    }

    pub fn has_any(&self, game: Game, part: u8) -> bool {
        self.of(game, part).next().is_some()
    }

    /// It is asked before a take begins, so that none is played for nothing.
    pub fn check_room(&self, game: Game, part: u8) -> Result<(), String> {
        let minutes = self.of(game, part).map(|take| u64::from(take.ticks())).sum::<u64>() / (60 * TICKS_PER_SECOND);
        if self.of(game, part).count() < TAKES_PER_GAME && minutes < TAKE_MINUTES_PER_GAME.into() {
            return Ok(());
        }
        let limits = format!("{TAKES_PER_GAME} takes or {TAKE_MINUTES_PER_GAME} minutes");
        Err(format!("{} has room for no more than {limits}; trim or delete a take first", game.name()))
    }

    /// Returns its number. The hierarchy that there is grows by its segments.
    pub fn add(&mut self, take: Take) -> u32 {
        let number = self.kept.last_key_value().map_or(1, |(last, _)| last.saturating_add(1));
        self.repertoires.entry((take.game, take.part)).and_modify(|it| Arc::make_mut(it).learn(&take));
        self.kept.insert(number, take);
        self.note(number);
        number
    }

    /// With None, it is deleted.
    pub fn replace(&mut self, number: u32, take: Option<Take>) {
        if let Some(old) = self.kept.remove(&number) {
            self.repertoires.remove(&(old.game, old.part));
        }
        self.kept.extend(take.map(|take| (number, take)));
        self.note(number);
    }

    /// None without a take.
    pub fn repertoire(&mut self, game: Game, part: u8) -> Option<Arc<Repertoire>> {
        if self.has_any(game, part) && !self.repertoires.contains_key(&(game, part)) {
            self.repertoires.insert((game, part), Repertoire::new(game, self.of(game, part)).into());
        }
        self.repertoires.get(&(game, part)).cloned()
    }

    /// Those that have changed since the last call. One that is None has been deleted.
    pub fn take_unsaved(&mut self) -> impl Iterator<Item = (u32, Option<Take>)> {
        std::mem::take(&mut self.unsaved).into_iter().map(|number| (number, self.kept.get(&number).cloned()))
    }

    /// The shipped ones come with no trace, since everybody who joins is sent them.
    pub fn lines(&self, map: &Map) -> Vec<TakeLine> {
        let centre = |take: &Take| arena_of(map, take.game).map(|arena| arena.centre);
        let own = self.kept.iter().map(|(number, take)| take.line(*number, centre(take).unwrap_or_default()));
        let shipped = (!map.arenas.is_empty()).then(Take::shipped).into_iter().flatten();
        let shipped = shipped.filter_map(|take| Some(TakeLine { trace: Vec::new(), ..take.line(0, centre(take)?) }));
        own.chain(shipped).collect()
    }

    fn of(&self, game: Game, part: u8) -> impl Iterator<Item = &Take> {
        self.kept.values().filter(move |take| (take.game, take.part) == (game, part))
    }

    fn note(&mut self, number: u32) {
        self.unsaved.insert(number);
        self.version += 1;
    }
}
