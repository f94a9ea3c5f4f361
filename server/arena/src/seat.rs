//! Whoever is behind one body.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::eyes::Eyes;
use crate::field::{Control, Field};
use crate::notes::Notes;
use crate::pilot::Pilot;
use crate::script::Script;
use crate::{Game, Random, Repertoire};

#[derive(Serialize, Deserialize)]
pub(crate) struct Seat {
    pub driver: Driver,
    /// Whether the arena has seated it, to make up the numbers.
    pub is_house: bool,
    /// The person's own, from which a helper builds.
    pub repertoire: Option<Arc<Repertoire>>,
    pub notes: Option<Notes>,
    /// Of this round, with an agent at the controls.
    pub piloted_ticks: u32,
    pub has_finished: bool,
    eyes: Eyes,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Driver {
    /// With what they have asked for since the last tick.
    Person(Control),
    Agent(Box<Pilot>),
    Script(Script),
}

impl Driver {
    pub fn agent(repertoire: Arc<Repertoire>) -> Self {
        Self::Agent(Pilot::new(repertoire).into())
    }
}

impl Seat {
    pub fn new(driver: Driver, is_house: bool) -> Self {
        Self {
            driver,
            is_house,
            repertoire: Default::default(),
            notes: Default::default(),
            piloted_ticks: Default::default(),
            has_finished: Default::default(),
            eyes: Default::default(),
        }
    }

    pub fn pilot(&self) -> Option<&Pilot> {
        if let Driver::Agent(pilot) = &self.driver { Some(pilot) } else { None }
    }

    /// Between rounds only people move.
    pub fn idle_control(&mut self) -> Control {
        if let Driver::Person(control) = &mut self.driver { std::mem::take(control) } else { Control::default() }
    }

    pub fn control(
        &mut self,
        game: Game,
        field: &Field,
        index: usize,
        budget: &mut usize,
        random: &mut Random,
    ) -> Control {
        let sight = self.eyes.look(game.about(), field, index);
        let control = match &mut self.driver {
            Driver::Person(control) => std::mem::take(control),
            Driver::Script(script) => script.control(game.rules(), &sight, random),
            Driver::Agent(pilot) => {
                self.piloted_ticks += 1;
                self.has_finished = pilot.has_finished(&sight);
                pilot.control(&sight, &self.eyes, budget)
            }
        };
        if let Some(notes) = &mut self.notes {
            notes.watch(&sight, control);
        }
        control
    }
}
