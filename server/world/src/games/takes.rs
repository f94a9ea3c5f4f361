//! Takes: a person's recorded demonstrations of the games, from which their agent learns to play.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use courtyard_arena::{Game, Repertoire, Take};
use courtyard_protocol::limits::{TAKE_MINUTES_PER_GAME, TAKES_PER_GAME};
use courtyard_protocol::{Map, TICKS_PER_SECOND, TakeLine};
use serde::{Deserialize, Serialize};

use super::{Games, find_arena, part_of};
use crate::ids::PersonId;
use crate::outbox::Outbox;
use crate::refusal::Refusal;
use crate::saved::Changes;
use crate::space::arenas::arena_of;

/// One person's takes.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Takes {
    /// The takes by number, which is the order in which they were made.
    kept: BTreeMap<u32, Take>,
    /// What the agent has learned from the takes, for each game and each part in it, such as predator or prey. An entry
    /// is built when it is first needed.
    repertoires: BTreeMap<(Game, u8), Arc<Repertoire>>,
    /// The numbers of the takes that have changed since they were last saved.
    unsaved: BTreeSet<u32>,
    version: u64,
}

impl Takes {
    pub(super) fn restore(kept: BTreeMap<u32, Take>) -> Self {
        Self { kept, ..Self::default() }
    }

    /// Returns a number that rises with every change to the takes.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn has_any(&self, game: Game, part: u8) -> bool {
        self.of(game, part).next().is_some()
    }

    /// Checks that the person may keep another take of this part in a game. Call it before recording begins, so that no
    /// take is played and then lost.
    pub fn check_room(&self, game: Game, part: u8) -> Result<(), Refusal> {
        let minutes = self.of(game, part).map(|take| u64::from(take.ticks())).sum::<u64>() / (60 * TICKS_PER_SECOND);
        let has_room = self.of(game, part).count() < TAKES_PER_GAME && minutes < TAKE_MINUTES_PER_GAME.into();
        if has_room { Ok(()) } else { Err(Refusal::TooManyTakes { game: game.name() }) }
    }

    /// Returns a take by its number.
    pub fn get(&self, number: u32) -> Result<&Take, Refusal> {
        self.kept.get(&number).ok_or(Refusal::NoSuchTake(number))
    }

    /// Summarises the person's takes, and then those that ship with the games. The shipped ones have no path, to keep
    /// small what everybody is sent on joining.
    pub fn lines(&self, map: &Map) -> Vec<TakeLine> {
        let centre = |take: &Take| arena_of(map, take.game).map(|arena| arena.centre);
        let own = self.kept.iter().map(|(number, take)| take.line(*number, centre(take).unwrap_or_default()));
        let mut lines = Vec::from_iter(own);
        if !map.arenas.is_empty() {
            let line = |take: &Take| Some(TakeLine { trace: Vec::new(), ..take.line(0, centre(take)?) });
            lines.extend(Take::shipped().filter_map(line));
        }
        lines
    }

    /// Returns what the agent has learned of a game's part, or None if there is no take of it.
    pub(super) fn repertoire(&mut self, game: Game, part: u8) -> Option<Arc<Repertoire>> {
        if self.has_any(game, part) && !self.repertoires.contains_key(&(game, part)) {
            self.repertoires.insert((game, part), Repertoire::new(game, self.of(game, part)).into());
        }
        self.repertoires.get(&(game, part)).cloned()
    }

    pub(super) fn collect_changes(&mut self, person: PersonId, changes: &mut Changes) {
        while let Some(number) = self.unsaved.pop_first() {
            changes.takes.insert((person.0, number), self.kept.get(&number).cloned());
        }
    }

    /// Adds a take, and returns its number. If the agent has already learned from the earlier takes of this game and
    /// part, it learns from this one too.
    fn add(&mut self, take: Take) -> u32 {
        let number = self.kept.last_key_value().map_or(1, |(last, _)| last.saturating_add(1));
        if let Some(repertoire) = self.repertoires.get_mut(&(take.game, take.part)) {
            Arc::make_mut(repertoire).learn(&take);
        }
        self.kept.insert(number, take);
        self.mark_changed(number);
        number
    }

    /// Replaces a take, or with None deletes it.
    fn replace(&mut self, number: u32, take: Option<Take>) {
        if let Some(old) = self.kept.remove(&number) {
            self.repertoires.remove(&(old.game, old.part));
        }
        if let Some(take) = take {
            self.kept.insert(number, take);
        }
        self.mark_changed(number);
    }

    fn of(&self, game: Game, part: u8) -> impl Iterator<Item = &Take> {
        self.kept.values().filter(move |take| (take.game, take.part) == (game, part))
    }

    fn mark_changed(&mut self, number: u32) {
        self.unsaved.insert(number);
        self.version += 1;
    }
}

impl Games {
    /// Adds a take to a person's own, and tells them its number.
    pub fn keep_take(&mut self, person: PersonId, take: Take, outbox: &mut Outbox) {
        let kind = take.source.noun();
        let game = take.game.name();
        let seconds = whole_seconds(&take);
        let number = self.players[person].takes.add(take);
        outbox.notify(person, format!("Kept {kind} {number}: {seconds} s of {game}"));
        self.update_repertoire(person);
    }

    /// Replaces a take with a trimmed copy, or with None deletes it.
    pub fn replace_take(&mut self, person: PersonId, number: u32, trimmed: Option<Take>, outbox: &mut Outbox) {
        match &trimmed {
            Some(take) => outbox.notify(person, format!("Trimmed take {number} to {} s", whole_seconds(take))),
            None => outbox.notify(person, format!("Deleted take {number}")),
        }
        self.players[person].takes.replace(number, trimmed);
        self.update_repertoire(person);
    }

    /// Ends the take that a person is recording, and keeps it or drops it.
    pub fn end_take(&mut self, person: PersonId, keeps: bool, outbox: &mut Outbox) -> Result<(), Refusal> {
        let was_recording = self.arenas.iter_mut().any(|arena| arena.end_take(person.0, keeps));
        self.report_change(outbox);
        if was_recording { Ok(()) } else { Err(Refusal::NotRecording) }
    }

    /// Ends and keeps a take of one game, if the person is recording one.
    pub fn keep_take_under_way(&mut self, person: PersonId, game: Game, outbox: &mut Outbox) {
        if let Some(arena) = find_arena(&mut self.arenas, game) {
            arena.end_take(person.0, true);
        }
        self.report_change(outbox);
    }

    /// If a person is playing a game, gives its arena what their agent has learned from their takes. Call it after
    /// those takes change.
    fn update_repertoire(&mut self, person: PersonId) {
        let player = &mut self.players[person];
        if let Some(arena) = player.seat.and_then(|game| find_arena(&mut self.arenas, game)) {
            arena.set_repertoire(person.0, player.takes.repertoire(arena.game(), part_of(arena, person)));
        }
    }
}

fn whole_seconds(take: &Take) -> u64 {
    u64::from(take.ticks()) / TICKS_PER_SECOND
}
