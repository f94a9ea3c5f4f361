//! What a person asks for about games and takes.

use courtyard_arena::Take;
use courtyard_protocol::{Event, GameOrder, Id, OrderReport, TICKS_PER_SECOND};

use super::grounds::{arena_of, game_called};
use super::seating::Entry;
use crate::World;

impl World {
    /// A refusal names its command.
    pub(crate) fn obey_player(&mut self, id: Id, order: GameOrder) -> Result<(), (&'static str, String)> {
        let (command, result) = match order {
            GameOrder::Play { game, side, records } => {
                (if records { "record" } else { "play" }, self.go_and_play(id, &game, side.as_deref(), records))
            }
            GameOrder::Leave => ("play", self.stop_playing(id)),
            GameOrder::Use => ("use", self.use_hands(id)),
            GameOrder::EndTake { keeps } => {
                ("record", self.end_take(id, keeps).then_some(()).ok_or("nothing is being recorded".into()))
            }
            GameOrder::Trim { take, from, to } => ("take", self.edit_take(id, take, Some((from, to)))),
            GameOrder::Delete { take } => ("take", self.edit_take(id, take, None)),
            _ => return Ok(()),
        };
        result.map_err(|reason| (command, reason))
    }

    pub(crate) fn keep_take(&mut self, id: Id, take: Take) {
        let Some(person) = self.people.get_mut(&id) else { return };
        let noun = take.source.noun();
        let game = take.game.name();
        let seconds = u64::from(take.ticks()) / TICKS_PER_SECOND;
        let number = person.takes.add(take);
        person.viewer.tell(Event::Notice { text: format!("Kept {noun} {number}: {seconds} s of {game}") });
        self.pass_on_takes(id);
    }

    fn go_and_play(&mut self, id: Id, game: &str, side: Option<&str>, records: bool) -> Result<(), String> {
        let map = self.garden.map();
        let game = game_called(map, game)?;
        let entry = Entry {
            game,
            side: side.map(|side| game.side(side)).transpose().map_err(|error| error.to_string())?,
            records,
        };
        let (Some(person), Some(arena)) = (self.people.get(&id), arena_of(map, game)) else { return Ok(()) };
        let is_there = person.is_at(map, game);
        let gate = arena.gate;
        self.end_orders(id, OrderReport::TAKEN_OVER);
        if is_there {
            return self.enter(id, entry);
        }
        self.walk_out_to(id, gate)?;
        self.people.edit(id, |person| person.seating.entry = Some(entry));
        Ok(())
    }

    fn stop_playing(&mut self, id: Id) -> Result<(), String> {
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let was_on_the_way = person.seating.entry.is_some() || person.agent.game().is_some();
        if was_on_the_way {
            person.stop();
            self.end_orders(id, OrderReport::STOPPED);
        }
        (self.leave_game(id) || was_on_the_way).then_some(()).ok_or("you are not in a game".into())
    }

    fn use_hands(&mut self, id: Id) -> Result<(), String> {
        let game = self.people.get(&id).and_then(|person| person.seating.game());
        let game = game.ok_or("you are not in a game; join one with: play GAME")?;
        self.take_over_game(id);
        self.end_orders(id, OrderReport::TAKEN_OVER);
        if let Some(arena) = self.games.arena_of(game) {
            arena.use_hands(id);
        }
        Ok(())
    }

    /// With no ticks to keep, it is deleted.
    fn edit_take(&mut self, id: Id, number: u32, kept: Option<(u32, u32)>) -> Result<(), String> {
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let take = person.takes.get(number).ok_or(format!("you have no take {number}; `takes` lists them"))?;
        let trimmed = kept.map(|(from, to)| take.trimmed(from, to)).transpose();
        let trimmed = trimmed.map_err(|reason| format!("take {number} was not trimmed, since then {reason}"))?;
        person.spend_file(self.state.tick).map_err(|_| "too many edits at once; wait a few seconds")?;
        let text = match &trimmed {
            Some(take) => format!("Trimmed take {number} to {} s", u64::from(take.ticks()) / TICKS_PER_SECOND),
            None => format!("Deleted take {number}"),
        };
        person.takes.replace(number, trimmed);
        person.viewer.tell(Event::Notice { text });
        self.pass_on_takes(id);
        Ok(())
    }

    /// Lets an arena know that the takes of somebody who is in it have changed.
    fn pass_on_takes(&mut self, id: Id) {
        let Some(person) = self.people.get_mut(&id) else { return };
        let Some(arena) = person.seating.game().and_then(|game| self.games.arena_of(game)) else { return };
        let part = arena.game().part(arena.side_of(id).unwrap_or(0));
        arena.set_repertoire(id, person.takes.repertoire(arena.game(), part));
    }
}
