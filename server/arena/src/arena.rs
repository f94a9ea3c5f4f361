//! The mechanism that the games share: seats, rounds, recording, and the budget for deliberation.

use std::sync::Arc;

use courtyard_protocol::{Id, TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::actions::Vocabulary;
use crate::field::{Body, Field};
use crate::games::pyramid;
use crate::notes::Notes;
use crate::seat::{Driver, Seat};
use crate::{Game, Random, Repertoire, Source, Take};

pub(crate) const SECOND: u32 = TICKS_PER_SECOND as u32;
pub(crate) const PAUSE_TICKS: u32 = 3 * SECOND;
/// Agents that stack nothing for this long can do no more.
const STALLED_TICKS: u32 = 40 * SECOND;
const MOST_PEOPLE: usize = 8;
/// Simulated actions in one tick, for all of an arena's agents together. A run is a dozen times the work of a stride.
const BUDGET: usize = 3000;
const BUDGET_OF_RUNS: usize = 300;

#[derive(Serialize, Deserialize)]
pub struct Arena {
    pub(crate) game: Game,
    pub(crate) centre: Vec2,
    pub(crate) field: Field,
    /// One for each body.
    pub(crate) seats: Vec<Seat>,
    pub(crate) is_on: bool,
    /// Of the round, or of the pause before it.
    pub(crate) ticks_left: u32,
    /// The sum of the scores, and the ticks for which it has stood.
    progress: (i32, u32),
    #[serde(with = "crate::dice")]
    pub(crate) random: Random,
    pub(crate) has_scripted_house: bool,
    #[serde(skip)]
    news: Vec<(Id, News)>,
}

/// Something that one person is to be told.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum News {
    RoundEnded {
        score: i32,
        /// Such as `scored 7, where 6 completes the game`.
        summary: String,
        /// Whether their agent played most of it, and ended it.
        was_piloted: bool,
    },
    /// A recording has ended. An error says why it cannot be kept.
    Took(Source, Result<Take, String>),
    Refused(&'static str),
}

impl Arena {
    pub fn new(game: Game, centre: Vec2, random: Random) -> Self {
        let ticks_left = PAUSE_TICKS;
        let mut arena = Self {
            game,
            centre,
            field: Default::default(),
            seats: Default::default(),
            is_on: Default::default(),
            ticks_left,
            progress: Default::default(),
            random,
            has_scripted_house: Default::default(),
            news: Default::default(),
        };
        game.rules().lay_out(&mut arena.field, &mut arena.random);
        arena
    }

    pub fn game(&self) -> Game {
        self.game
    }

    pub fn is_empty(&self) -> bool {
        self.seats.is_empty()
    }

    /// The side that a person is on.
    pub fn side_of(&self, id: Id) -> Option<u8> {
        self.field.bodies[self.index_of(id)?].side
    }

    /// The people on a side.
    pub fn people_on(&self, side: u8) -> usize {
        self.people().filter(|(body, _)| body.side == Some(side)).count()
    }

    /// Seats a person where they stand, at their own controls. If they are seated, it may change their side.
    pub fn join(&mut self, id: Id, side: u8, position: Vec2, facing: Vec2) -> Result<(), String> {
        if self.side_of(id) == Some(side) {
            return Ok(());
        }
        self.leave(id);
        if self.people().count() >= MOST_PEOPLE {
            return Err(format!("{MOST_PEOPLE} are playing {} already", self.game.name()));
        }
        let mut body = Body { id, side: Some(side), position: position - self.centre, facing, ..Body::default() };
        // A latecomer cannot begin beside the other team's flag.
        body.is_out = self.is_on && self.game.about().vocabulary == Vocabulary::Runs;
        self.field.bodies.push(body);
        self.seats.push(Seat::new(Driver::Person(Default::default()), false));
        Ok(())
    }

    /// Any take under way is kept.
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

    /// In metres a second, for the next tick.
    pub fn steer(&mut self, id: Id, wish: Vec2) {
        if let Some(Seat { driver: Driver::Person(control), .. }) = self.seat(id).filter(|_| wish.is_finite()) {
            control.wish = wish;
        }
    }

    pub fn use_hands(&mut self, id: Id) {
        if let Some(Seat { driver: Driver::Person(control), .. }) = self.seat(id) {
            control.uses = true;
        }
    }

    /// Says what a person has taught their agent, so that a helper builds the same.
    pub fn know(&mut self, id: Id, repertoire: Option<Arc<Repertoire>>) {
        if let Some(seat) = self.seat(id) {
            seat.repertoire.clone_from(&repertoire);
        }
    }

    /// Gives a person's seat to their agent. Unless it has played in this round, somebody who is alone gets a new one.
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

    /// Gives it back, and begins a correction if asked to.
    pub fn take_over(&mut self, id: Id, corrects: bool) {
        let notes = (corrects && self.is_on).then(|| Notes::new(self.game, Source::Correction, &self.field));
        if let Some(seat) = self.seat(id).filter(|seat| seat.pilot().is_some()) {
            seat.driver = Driver::Person(Default::default());
            seat.notes = notes;
        }
    }

    pub fn is_piloted(&self, id: Id) -> bool {
        self.index_of(id).is_some_and(|index| self.seats[index].pilot().is_some())
    }

    /// Begins a take, and keeps any that was under way. Somebody who is alone gets a new round.
    pub fn record(&mut self, id: Id) {
        self.end_take(id, true);
        let notes = Notes::new(self.game, Source::Played, &self.field);
        if let Some(seat) = self.seat(id) {
            seat.notes = Some(notes);
        }
        self.start_again_if_alone();
    }

    /// Returns whether one was under way.
    pub fn end_take(&mut self, id: Id, keeps: bool) -> bool {
        let side = self.side_of(id).unwrap_or(0);
        let Some(notes) = self.seat(id).and_then(|seat| seat.notes.take()) else { return false };
        self.news.extend(keeps.then(|| (id, News::Took(notes.source, notes.finish(side)))));
        true
    }

    pub fn take_news(&mut self) -> Vec<(Id, News)> {
        std::mem::take(&mut self.news)
    }

    /// Moves the game on by 50 ms. With nobody in it, that costs nothing.
    pub fn tick(&mut self) {
        if self.seats.is_empty() {
            return;
        }
        self.make_up_numbers();
        self.play();
        self.ticks_left -= 1;
        let is_full = |seat: &Seat| seat.notes.as_ref().is_some_and(|notes| notes.ticks >= Take::MOST_TICKS);
        for id in Vec::from_iter(self.people().filter(|(_, seat)| is_full(seat)).map(|(body, _)| body.id)) {
            self.end_take(id, true);
        }
        if self.is_on && (self.ticks_left == 0 || self.seats.iter().all(|seat| self.is_done(seat))) {
            self.end_round();
        } else if self.ticks_left == 0 {
            self.begin_round();
        } else if self.is_on && self.people().count() > 1 {
            // Others may go on building for as long as they like.
            for index in (0..self.seats.len()).filter(|index| !self.seats[*index].is_house).collect::<Vec<_>>() {
                let result = self.is_done(&self.seats[index]).then(|| self.result(index, true));
                self.news.extend(result);
            }
        }
    }

    fn play(&mut self) {
        let rules = self.game.rules();
        let count = self.seats.len();
        let mut budget = if rules.about().vocabulary == Vocabulary::Runs { BUDGET_OF_RUNS } else { BUDGET };
        // Each has the first call on the budget in turn.
        let order = (0..count).map(|index| (index + self.ticks_left as usize) % count);
        let controls = Vec::from_iter(order.map(|index| match self.is_on {
            true => (index, self.seats[index].control(self.game, &self.field, index, &mut budget, &mut self.random)),
            false => (index, self.seats[index].idle_control().wish.into()),
        }));
        for (index, control) in controls {
            let body = self.field.bodies[index];
            let refusal = (control.uses && body.held <= 0.0).then(|| rules.handle(&mut self.field, index).err());
            let is_person = matches!(self.seats[index].driver, Driver::Person(_));
            self.news.extend(refusal.flatten().filter(|_| is_person).map(|reason| (body.id, News::Refused(reason))));
            self.field.move_body(rules, index, control.wish, TICK_SECONDS);
        }
        self.field.part_bodies(0.05);
        if !self.is_on {
            return;
        }
        rules.referee(&mut self.field, TICK_SECONDS);
        for index in 0..count {
            let body = self.field.bodies[index];
            self.field.bodies[index].goal = body.goal.or_else(|| rules.next_goal(&self.field, &body, &mut self.random));
        }
        let sum = self.field.bodies.iter().map(|body| body.score).sum();
        self.progress = (sum, if sum == self.progress.0 { self.progress.1 + 1 } else { 0 });
    }

    /// Whether an agent is building, and has nothing more to add.
    fn is_done(&self, seat: &Seat) -> bool {
        let is_building = self.game.about().vocabulary == Vocabulary::Placings && seat.pilot().is_some();
        is_building && (seat.has_finished || self.progress.1.min(seat.piloted_ticks) > STALLED_TICKS)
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
        self.ticks_left = self.game.about().round_seconds * SECOND;
        self.progress = (0, 0);
    }

    fn end_round(&mut self) {
        let about = self.game.about();
        let is_early = self.ticks_left > 0;
        for index in (0..self.seats.len()).filter(|index| !self.seats[*index].is_house).collect::<Vec<_>>() {
            let id = self.field.bodies[index].id;
            let seat = &mut self.seats[index];
            let has_played_most = is_early || seat.piloted_ticks > about.round_seconds * SECOND * 3 / 4;
            let was_piloted = seat.pilot().is_some() && has_played_most;
            let goes_on = about.vocabulary != Vocabulary::Placings;
            match seat.notes.as_mut().filter(|notes| goes_on && notes.source != Source::Correction) {
                Some(notes) => notes.break_off(),
                None => drop(self.end_take(id, true)),
            }
            self.news.push(self.result(index, was_piloted));
        }
        self.is_on = false;
        self.ticks_left = PAUSE_TICKS;
    }

    fn result(&self, index: usize, was_piloted: bool) -> (Id, News) {
        let Body { id, side, score, .. } = self.field.bodies[index];
        let summary = match (self.game.about().sides[usize::from(side.unwrap_or(0))].par, self.seats[index].pilot()) {
            (Some(par), _) => format!("scored {score}, where {par} completes the game"),
            (None, None) => format!("stacked {score} of the boxes"),
            (None, Some(pilot)) => {
                let aim = &pilot.repertoire.aim;
                let right = pyramid::standing(&self.field).filter(|fact| aim.fitness([*fact]) > 0.0).count();
                format!("built {right} of the {} boxes that you showed", aim.wanted().count())
            }
        };
        (id, News::RoundEnded { score, summary, was_piloted })
    }

    fn start_again_if_alone(&mut self) {
        if self.is_on && self.people().count() == 1 {
            self.is_on = false;
            self.ticks_left = PAUSE_TICKS;
        }
    }

    pub(crate) fn unseat(&mut self, index: usize) {
        let id = self.field.bodies.remove(index).id;
        let _ = self.seats.remove(index);
        for piece in self.field.pieces.iter_mut().filter(|piece| piece.holder == Some(id)) {
            piece.holder = None;
            piece.height = piece.slot.map_or(0.0, |slot| pyramid::place_of(slot).y);
        }
        for seat in &mut self.seats {
            if let Driver::Agent(pilot) = &mut seat.driver {
                pilot.forget(id);
            }
        }
    }

    pub(crate) fn people(&self) -> impl Iterator<Item = (&Body, &Seat)> {
        self.field.bodies.iter().zip(&self.seats).filter(|(_, seat)| !seat.is_house)
    }

    pub(crate) fn index_of(&self, id: Id) -> Option<usize> {
        self.field.bodies.iter().position(|body| body.id == id)
    }

    fn seat(&mut self, id: Id) -> Option<&mut Seat> {
        self.index_of(id).map(|index| &mut self.seats[index])
    }
}
