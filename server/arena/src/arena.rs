//! The arena, which runs any of the games: seats, rounds, recording, and the agents' budget for planning.

use std::sync::Arc;

use courtyard_protocol::{Id, TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::actions::ActionSpace;
use crate::field::{Body, Control, Field};
use crate::games::pyramid;
use crate::recorder::TakeRecorder;
use crate::seat::{Driver, Seat};
use crate::{ArenaEvent, ArenaFull, Game, Random, Repertoire, RoundSummary, Source, Take};

pub(crate) const SECOND: u32 = TICKS_PER_SECOND as u32;
/// Length of the pause before each round.
pub(crate) const PAUSE_TICKS: u32 = 3 * SECOND;
/// In the Pyramid game, an agent gives up if no box has been added or removed for this many ticks.
const STALLED_TICKS: u32 = 40 * SECOND;
/// Maximum number of people in one arena, not counting non-player characters.
pub(crate) const MAX_PEOPLE: usize = 8;
/// Maximum number of actions that all of an arena's agents together may simulate in one tick.
const BUDGET: usize = 3000;
/// Maximum number of actions that an arena's agents together may simulate in one tick, in a game whose actions are runs
/// of several seconds. Simulating a run takes about a dozen times the work of a short stride.
const BUDGET_OF_RUNS: usize = 300;

/// One running game, with its field, its players and the current round.
#[derive(Serialize, Deserialize)]
pub struct Arena {
    pub(crate) game: Game,
    /// The arena's position in the world. Positions in the field are relative to it.
    pub(crate) centre: Vec2,
    pub(crate) field: Field,
    /// Who controls each player or passer-by, in the same order as `field.bodies`.
    pub(crate) seats: Vec<Seat>,
    /// Whether a round is being played, as opposed to the pause before one.
    pub(crate) is_on: bool,
    /// The ticks that remain of the round, or of the pause.
    pub(crate) ticks_left: u32,
    /// The sum of all players' scores.
    total_score: i32,
    /// The number of ticks since `total_score` last changed.
    stalled_ticks: u32,
    #[serde(with = "crate::serde_rng")]
    pub(crate) random: Random,
    /// Whether the arena's own opponents and helpers follow fixed scripts. Otherwise they are agents that learned from
    /// the built-in takes.
    pub(crate) has_scripted_house: bool,
    #[serde(skip)]
    events: Vec<(Id, ArenaEvent)>,
}

impl Arena {
    /// Creates an empty arena for a game, centred at a point in the world.
    pub fn new(game: Game, centre: Vec2, mut random: Random) -> Self {
        let mut field = Field::default();
        game.rules().lay_out(&mut field, &mut random);
        Self {
            game,
            centre,
            field,
            seats: Vec::new(),
            is_on: false,
            ticks_left: PAUSE_TICKS,
            total_score: 0,
            stalled_ticks: 0,
            random,
            has_scripted_house: false,
            events: Vec::new(),
        }
    }

    pub fn game(&self) -> Game {
        self.game
    }

    pub fn is_empty(&self) -> bool {
        self.seats.is_empty()
    }

    /// Returns the side that a person is on, or `None` if they are not seated.
    pub fn side_of(&self, id: Id) -> Option<u8> {
        self.field.bodies[self.index_of(id)?].side
    }

    /// Returns the number of people on a side, not counting non-player characters.
    pub fn people_on(&self, side: u8) -> usize {
        self.people().filter(|(body, _)| body.side == Some(side)).count()
    }

    /// Seats a person at a position in the world, under their own control. If they are seated on another side, they
    /// change sides.
    pub fn join(&mut self, id: Id, side: u8, position: Vec2, facing: Vec2) -> Result<(), ArenaFull> {
        if self.side_of(id) == Some(side) {
            return Ok(());
        }
        self.leave(id);
        if self.people().count() >= MAX_PEOPLE {
            return Err(ArenaFull(self.game));
        }
        let mut body = Body { id, side: Some(side), position: position - self.centre, facing, ..Body::default() };
        // A latecomer cannot begin beside the other team's flag.
        body.is_out = self.is_on && self.game.spec().action_space == ActionSpace::Runs;
        self.field.bodies.push(body);
        self.seats.push(Seat::new(Driver::Person(Control::default()), false));
        Ok(())
    }

    /// Removes a person from the game, and keeps any take that they were recording. The non-player characters leave
    /// with the last person.
    pub fn leave(&mut self, id: Id) {
        self.end_take(id, true);
        let Some(index) = self.index_of(id) else { return };
        self.unseat(index);
        if self.people().next().is_none() {
            for _ in 0..self.seats.len() {
                self.unseat(0);
            }
            self.is_on = false;
            self.ticks_left = PAUSE_TICKS;
        }
    }

    /// Sets the velocity that a person asks for in the next tick, in metres a second.
    pub fn steer(&mut self, id: Id, wish: Vec2) {
        if wish.is_finite()
            && let Some(Seat { driver: Driver::Person(control), .. }) = self.seat(id)
        {
            control.wish = wish;
        }
    }

    /// Presses a person's use key for the next tick.
    pub fn use_hands(&mut self, id: Id) {
        if let Some(Seat { driver: Driver::Person(control), .. }) = self.seat(id) {
            control.uses = true;
        }
    }

    /// Tells the arena what a person has taught their agent, so that the non-player helper in the Pyramid game builds
    /// that person's pyramid.
    pub fn set_repertoire(&mut self, id: Id, repertoire: Option<Arc<Repertoire>>) {
        if let Some(seat) = self.seat(id) {
            seat.repertoire = repertoire;
        }
    }

    /// Gives control of a person's seat to their agent. If the person is alone and the agent has not yet played in this
    /// round, a new round starts.
    pub fn hand_over(&mut self, id: Id, repertoire: Arc<Repertoire>) {
        let Some(seat) = self.seat(id) else { return };
        let goes_on = seat.pilot().is_some() || seat.piloted_ticks > 0;
        if seat.pilot().is_none_or(|pilot| !pilot.repertoire.is(&repertoire)) {
            seat.driver = Driver::agent(repertoire);
        }
        if !goes_on {
            self.start_again_if_alone();
        }
    }

    /// Takes control of a person's avatar from their agent, and gives it back to them. If `corrects` is true and a
    /// round is on, what they do next is recorded as a take that corrects the agent.
    pub fn take_over(&mut self, id: Id, corrects: bool) {
        let recorder = (corrects && self.is_on).then(|| TakeRecorder::new(self.game, Source::Correction, &self.field));
        if let Some(seat) = self.seat(id)
            && seat.pilot().is_some()
        {
            seat.driver = Driver::Person(Control::default());
            seat.recorder = recorder;
        }
    }

    /// Returns whether a person's agent is in control of their seat.
    pub fn is_piloted(&self, id: Id) -> bool {
        self.index_of(id).is_some_and(|index| self.seats[index].pilot().is_some())
    }

    /// Starts recording a take, and keeps any that was being recorded. If the person is alone, a new round starts.
    pub fn record(&mut self, id: Id) {
        self.end_take(id, true);
        let recorder = TakeRecorder::new(self.game, Source::Played, &self.field);
        if let Some(seat) = self.seat(id) {
            seat.recorder = Some(recorder);
        }
        self.start_again_if_alone();
    }

    /// Stops recording, and reports the take in an event if `keeps` is true. Returns whether a take was being recorded.
    pub fn end_take(&mut self, id: Id, keeps: bool) -> bool {
        let side = self.side_of(id).unwrap_or(0);
        let Some(recorder) = self.seat(id).and_then(|seat| seat.recorder.take()) else { return false };
        if keeps {
            self.events.push((id, ArenaEvent::TakeEnded(recorder.source, recorder.finish(side))));
        }
        true
    }

    /// Returns the events since the last call, each with the person who must be told.
    pub fn take_events(&mut self) -> Vec<(Id, ArenaEvent)> {
        std::mem::take(&mut self.events)
    }

    /// Advances the game by 50 ms. It does nothing if the arena is empty.
    pub fn tick(&mut self) {
        if self.seats.is_empty() {
            return;
        }
        self.update_house_players();
        self.play();
        self.ticks_left -= 1;
        let is_full = |seat: &Seat| seat.recorder.as_ref().is_some_and(|recorder| recorder.ticks >= Take::MAX_TICKS);
        for id in Vec::from_iter(self.people().filter(|(_, seat)| is_full(seat)).map(|(body, _)| body.id)) {
            self.end_take(id, true);
        }
        if self.is_on && (self.ticks_left == 0 || self.seats.iter().all(|seat| self.is_done(seat))) {
            self.end_round();
        } else if self.ticks_left == 0 {
            self.begin_round();
        } else if self.is_on && self.people().count() > 1 {
            // Others may go on building for as long as they like.
            for index in self.people_indices() {
                if self.is_done(&self.seats[index]) {
                    self.events.push(self.result(index, true));
                }
            }
        }
    }

    /// Collects every player's controls, moves the bodies, and scores the result.
    fn play(&mut self) {
        let rules = self.game.rules();
        let count = self.seats.len();
        let mut budget = if rules.spec().action_space == ActionSpace::Runs { BUDGET_OF_RUNS } else { BUDGET };
        let mut controls = Vec::with_capacity(count);
        for turn in 0..count {
            // The order rotates, so that each agent in turn has the first call on the budget.
            let index = (turn + self.ticks_left as usize) % count;
            let seat = &mut self.seats[index];
            let control = if self.is_on {
                seat.control(self.game, &self.field, index, &mut budget, &mut self.random)
            } else {
                seat.idle_control().wish.into()
            };
            controls.push((index, control));
        }
        for (index, control) in controls {
            let body = self.field.bodies[index];
            if control.uses && body.frozen_seconds <= 0.0 {
                let outcome = rules.use_hands(&mut self.field, index);
                if let Err(error) = outcome
                    && matches!(self.seats[index].driver, Driver::Person(_))
                {
                    self.events.push((body.id, ArenaEvent::Refused(error)));
                }
            }
            self.field.move_body(rules, index, control.wish, TICK_SECONDS);
        }
        self.field.resolve_overlaps(0.05);
        if !self.is_on {
            return;
        }
        rules.referee(&mut self.field, TICK_SECONDS);
        for index in 0..count {
            let body = self.field.bodies[index];
            self.field.bodies[index].goal = body.goal.or_else(|| rules.next_goal(&self.field, &body, &mut self.random));
        }
        let sum = self.field.bodies.iter().map(|body| body.score).sum();
        if sum == self.total_score {
            self.stalled_ticks += 1;
        } else {
            self.total_score = sum;
            self.stalled_ticks = 0;
        }
    }

    /// Returns whether a seat is played by an agent in the Pyramid game that has finished its pyramid, or has been
    /// stuck for too long.
    fn is_done(&self, seat: &Seat) -> bool {
        let is_building = self.game.spec().action_space == ActionSpace::Placings && seat.pilot().is_some();
        is_building && (seat.has_finished || self.stalled_ticks.min(seat.piloted_ticks) > STALLED_TICKS)
    }

    pub(crate) fn begin_round(&mut self) {
        self.field.pieces.clear();
        for (body, seat) in self.field.bodies.iter_mut().zip(&mut self.seats) {
            let Body { id, side, position, velocity, facing, .. } = *body;
            *body = Body { id, side, position, velocity, facing, ..Body::default() };
            seat.piloted_ticks = 0;
            seat.has_finished = false;
        }
        self.game.rules().lay_out(&mut self.field, &mut self.random);
        self.is_on = true;
        self.ticks_left = self.game.spec().round_seconds * SECOND;
        self.total_score = 0;
        self.stalled_ticks = 0;
    }

    fn end_round(&mut self) {
        let spec = self.game.spec();
        let is_early = self.ticks_left > 0;
        for index in self.people_indices() {
            let id = self.field.bodies[index].id;
            let seat = &mut self.seats[index];
            let has_played_most = is_early || seat.piloted_ticks > spec.round_seconds * SECOND * 3 / 4;
            let was_piloted = seat.pilot().is_some() && has_played_most;
            let goes_on = spec.action_space != ActionSpace::Placings;
            match &mut seat.recorder {
                Some(recorder) if goes_on && recorder.source != Source::Correction => recorder.end_stretch(),
                _ => {
                    self.end_take(id, true);
                }
            }
            self.events.push(self.result(index, was_piloted));
        }
        self.is_on = false;
        self.ticks_left = PAUSE_TICKS;
    }

    /// Builds the event that tells a seat's person how their round went.
    fn result(&self, index: usize, was_piloted: bool) -> (Id, ArenaEvent) {
        let Body { id, side, score, .. } = self.field.bodies[index];
        let summary = match (self.game.spec().sides[usize::from(side.unwrap_or(0))].par, self.seats[index].pilot()) {
            (Some(par), _) => RoundSummary::Scored { score, par },
            (None, None) => RoundSummary::Stacked(score),
            (None, Some(pilot)) => {
                let aim = &pilot.repertoire.aim;
                let correct = pyramid::stacked_boxes(&self.field).filter(|fact| aim.fitness([*fact]) > 0.0).count();
                RoundSummary::Copied { correct, shown: aim.wanted().count() }
            }
        };
        (id, ArenaEvent::RoundEnded { score, summary, was_piloted })
    }

    fn start_again_if_alone(&mut self) {
        if self.is_on && self.people().count() == 1 {
            self.is_on = false;
            self.ticks_left = PAUSE_TICKS;
        }
    }

    /// Removes the player or passer-by at an index, and releases any box or flag that they were holding.
    pub(crate) fn unseat(&mut self, index: usize) {
        let id = self.field.bodies.remove(index).id;
        self.seats.remove(index);
        for piece in self.field.pieces.iter_mut().filter(|piece| piece.holder == Some(id)) {
            piece.holder = None;
            piece.height = piece.slot.map_or(0.0, |slot| pyramid::slot_position(slot).y);
        }
        for seat in &mut self.seats {
            if let Driver::Agent(pilot) = &mut seat.driver {
                pilot.forget(id);
            }
        }
    }

    /// Returns the body and seat of each person, leaving out non-player characters.
    pub(crate) fn people(&self) -> impl Iterator<Item = (&Body, &Seat)> {
        self.field.bodies.iter().zip(&self.seats).filter(|(_, seat)| !seat.is_house)
    }

    fn people_indices(&self) -> Vec<usize> {
        (0..self.seats.len()).filter(|index| !self.seats[*index].is_house).collect()
    }

    pub(crate) fn index_of(&self, id: Id) -> Option<usize> {
        self.field.bodies.iter().position(|body| body.id == id)
    }

    fn seat(&mut self, id: Id) -> Option<&mut Seat> {
        self.index_of(id).map(|index| &mut self.seats[index])
    }
}
