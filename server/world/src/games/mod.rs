//! The arenas in the world: getting into one, steering in it, and getting out.

pub(crate) mod grounds;
mod orders;
mod seating;
mod showing;
mod takes;

use std::sync::Arc;

use courtyard_arena::{Arena, ArenaEvent, Game, Take};
use courtyard_protocol::{Event, Id, Map};

use crate::{SavedWorld, World};
pub(crate) use seating::Seating;
pub(crate) use showing::{ArenaSnapshot, Shown};
pub(crate) use takes::Takes;

/// In the order of the map's arenas.
pub(crate) struct Games {
    arenas: Vec<Arena>,
    /// Made once a tick, for all who are in sight.
    shown: Vec<Arc<ArenaSnapshot>>,
}

impl Games {
    pub fn open(map: &Map, world: SavedWorld) -> Self {
        let games = map.arenas.iter().filter_map(|it| Some((Game::named(&it.name)?, it.centre)));
        // No dog's id is so high.
        let arena = |(game, centre)| Arena::new(game, centre, world.generator(1 << 47 | game as Id));
        Self::of(games.map(arena).collect(), world.tick)
    }

    pub fn of(arenas: Vec<Arena>, now: u64) -> Self {
        if !arenas.is_empty() {
            // They are made now, and not in the middle of somebody's tick.
            Take::shipped().for_each(drop);
        }
        let shown = arenas.iter().map(|arena| ArenaSnapshot::of(arena, now).into()).collect();
        Self { shown, arenas }
    }

    pub fn show(&mut self, now: u64) {
        for (shown, arena) in self.shown.iter_mut().zip(&self.arenas) {
            if !(arena.is_empty() && shown.is_deserted()) {
                *shown = ArenaSnapshot::of(arena, now).into();
            }
        }
    }

    pub fn arenas(&self) -> &[Arena] {
        &self.arenas
    }

    pub fn arena_of(&mut self, game: Game) -> Option<&mut Arena> {
        self.arenas.iter_mut().find(|arena| arena.game() == game)
    }
}

impl World {
    pub(crate) fn tick_games(&mut self) {
        for (&id, person) in self.people.iter_mut() {
            let here = person.avatar.position;
            if let Some(arena) = person.seating.game().and_then(|game| self.games.arena_of(game)) {
                arena.steer(id, person.seating.take_wish(here));
                if person.agent.game() != Some(arena.game()) {
                    arena.take_over(id, false);
                }
            }
        }
        self.games.arenas.iter_mut().for_each(Arena::tick);
        for (&id, person) in self.people.iter_mut() {
            let arena = person.seating.game().and_then(|game| self.games.arena_of(game));
            if let Some(footing) = arena.and_then(|arena| arena.pose_of(id)) {
                (person.avatar.position, person.avatar.heading) = footing;
            }
        }
        self.hear_from_arenas();
        self.games.show(self.state.tick);
    }

    pub(crate) fn hear_from_arenas(&mut self) {
        for index in 0..self.games.arenas.len() {
            let game = self.games.arenas[index].game();
            for (id, news) in self.games.arenas[index].take_events() {
                let Some(person) = self.people.get_mut(&id) else { continue };
                match news {
                    ArenaEvent::RoundEnded { score, summary, was_piloted } => {
                        let by_agent = person.agent.game() == Some(game);
                        let text = format!("{} {summary}", if by_agent { "Your agent" } else { "You" });
                        person.viewer.tell(Event::RoundEnded {
                            game: game.name().into(),
                            score,
                            text: text.clone(),
                            by_agent,
                        });
                        if was_piloted {
                            self.finish_playing(id, text);
                        }
                    }
                    ArenaEvent::TakeEnded(_, Ok(take)) => self.keep_take(id, take),
                    ArenaEvent::TakeEnded(source, Err(reason)) => {
                        person.refuse("record", format!("that {} was not kept, as {reason}", source.noun()));
                    }
                    ArenaEvent::Refused(reason) => person.refuse("use", reason.to_string()),
                }
            }
        }
    }
}
