//! The games in the world: the arenas, each person's seat in one, and the takes that they have recorded.

mod seating;
mod snapshot;
mod steering;
mod takes;

use std::collections::BTreeMap;
use std::sync::Arc;

use courtyard_arena::{Arena, ArenaEvent, Game, Take};
use courtyard_protocol::{Event, Footing, Id};
use serde::{Deserialize, Serialize};

use crate::avatars::{Avatars, Placement, ScriptedAvatar};
use crate::context::Context;
use crate::ids::{Location, PersonId};
use crate::outbox::Outbox;
use crate::refusal::Refusal;
use crate::saved::Changes;
use crate::table::Table;
pub(crate) use seating::{Entry, is_at_arena};
pub(crate) use snapshot::ArenaSnapshot;
use steering::Steering;
pub(crate) use takes::Takes;

/// The lowest stream number for the arenas' random generators. A dog's stream number is its id, and no id is this high.
const FIRST_STREAM: Id = 1 << 47;

/// Every arena, and each person's part in the games.
#[derive(Serialize, Deserialize)]
pub(crate) struct Games {
    /// The arenas, in the map's order.
    arenas: Vec<Arena>,
    players: Table<PersonId, Player>,
    /// Each arena as it looked at the last [`Self::refresh_snapshots`].
    #[serde(skip)]
    snapshots: Vec<Arc<ArenaSnapshot>>,
}

/// One person's part in the games, whether or not they are playing now.
#[derive(Default, Serialize, Deserialize)]
struct Player {
    /// The game that the person is playing, if any. While they play, its arena moves their avatar.
    seat: Option<Game>,
    /// The person's request to join a game, while they are walking to its arena.
    entry: Option<Entry>,
    steering: Steering,
    takes: Takes,
}

/// A round that an agent has played to its end.
pub(crate) struct AgentRound {
    pub person: PersonId,
    /// A sentence on how the round went, for the report on the agent's order.
    pub result: String,
}

impl Games {
    /// Opens an empty arena for each of the map's games.
    pub fn open(context: &Context) -> Self {
        let arenas = context.map().arenas.iter().filter_map(|site| {
            let game = Game::named(&site.name)?;
            Some(Arena::new(game, site.centre, context.generator(FIRST_STREAM | game as Id)))
        });
        Self { arenas: arenas.collect(), players: Table::default(), snapshots: Vec::new() }
    }

    /// Does the slow work that would otherwise fall in somebody's first tick. Call it once, before any tick or frame.
    pub fn prepare(&mut self, now: u64) {
        if !self.arenas.is_empty() {
            Take::shipped().for_each(drop);
        }
        self.snapshots = self.arenas.iter().map(|arena| ArenaSnapshot::of(arena, now).into()).collect();
    }

    pub fn add_person(&mut self, person: PersonId, takes: BTreeMap<u32, Take>) {
        self.players.insert(person, Player { takes: Takes::restore(takes), ..Player::default() });
    }

    pub fn remove_person(&mut self, person: PersonId) {
        self.players.remove(person);
    }

    pub fn takes(&self, person: PersonId) -> &Takes {
        &self.players[person].takes
    }

    /// Returns the scripted avatars that the games themselves provide, as players and passers-by.
    pub fn house_players(&self) -> impl Iterator<Item = ScriptedAvatar<'_>> {
        self.arenas.iter().flat_map(Arena::npcs).map(|npc| ScriptedAvatar {
            id: PersonId(npc.id),
            name: npc.name,
            role: "house",
            footing: Footing::new(npc.position, npc.heading),
            location: Location::GARDEN,
        })
    }

    /// Steers the players, ticks the arenas, and moves the players' avatars. `agent_game` returns the game that a
    /// person's agent has been told to play. Returns the rounds that agents have finished.
    pub fn tick(
        &mut self,
        avatars: &mut Avatars,
        agent_game: impl Fn(PersonId) -> Option<Game>,
        outbox: &mut Outbox,
    ) -> Vec<AgentRound> {
        let mut seated = Vec::new();
        for (person, player) in self.players.iter_mut() {
            let Some(arena) = player.seat.and_then(|game| find_arena(&mut self.arenas, game)) else { continue };
            arena.steer(person.0, player.steering.take_velocity(avatars[person].position()));
            if agent_game(person) != Some(arena.game()) {
                arena.take_over(person.0, false);
            }
            seated.push((person, arena.game()));
        }
        for arena in &mut self.arenas {
            arena.tick();
        }
        for (person, game) in seated {
            if let Some((position, heading)) = self.arena(game).and_then(|arena| arena.pose_of(person.0)) {
                avatars[person].set_placement(Placement { position, heading });
            }
        }
        self.report_events(agent_game, outbox)
    }

    /// Adds every take that has changed to `changes`.
    pub fn collect_changes(&mut self, changes: &mut Changes) {
        for (person, player) in self.players.iter_mut() {
            player.takes.collect_changes(person, changes);
        }
    }

    /// Adds one person's changed takes to `changes`.
    pub fn collect_changes_of(&mut self, person: PersonId, changes: &mut Changes) {
        self.players[person].takes.collect_changes(person, changes);
    }

    /// Tells people the arenas' events, and keeps their finished takes. Returns the rounds that agents have finished.
    fn report_events(&mut self, agent_game: impl Fn(PersonId) -> Option<Game>, outbox: &mut Outbox) -> Vec<AgentRound> {
        let mut rounds = Vec::new();
        for index in 0..self.arenas.len() {
            let game = self.arenas[index].game();
            for (id, event) in self.arenas[index].take_events() {
                let person = PersonId(id);
                if !self.players.contains(person) {
                    continue;
                }
                match event {
                    ArenaEvent::RoundEnded { score, summary, was_piloted } => {
                        let by_agent = agent_game(person) == Some(game);
                        let text = format!("{} {summary}", if by_agent { "Your agent" } else { "You" });
                        if was_piloted {
                            rounds.push(AgentRound { person, result: text.clone() });
                        }
                        outbox.tell(person, Event::RoundEnded { game: game.name().into(), score, text, by_agent });
                    }
                    ArenaEvent::TakeEnded(_, Ok(take)) => self.keep_take(person, take, outbox),
                    ArenaEvent::TakeEnded(source, Err(cause)) => {
                        outbox.refuse(person, Refusal::TakeNotKept { kind: source.noun(), cause }.of("record"));
                    }
                    ArenaEvent::Refused(cause) => outbox.refuse(person, Refusal::CannotUse(cause).of("use")),
                }
            }
        }
        rounds
    }

    /// Reports the arenas' events after a change between two ticks, such as a player leaving. None can be the end of a
    /// round, which happens only in a tick.
    fn report_change(&mut self, outbox: &mut Outbox) {
        self.report_events(|_| None, outbox);
    }

    fn arena(&self, game: Game) -> Option<&Arena> {
        self.arenas.iter().find(|arena| arena.game() == game)
    }
}

/// Finds a game's arena. It is a free function so that a player can be borrowed at the same time.
fn find_arena(arenas: &mut [Arena], game: Game) -> Option<&mut Arena> {
    arenas.iter_mut().find(|arena| arena.game() == game)
}

/// Returns the part that a seated person plays in an arena's game, such as predator or prey.
fn part_of(arena: &Arena, person: PersonId) -> u8 {
    arena.game().part(arena.side_of(person.0).unwrap_or(0))
}
