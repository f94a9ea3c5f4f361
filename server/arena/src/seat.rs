//! Seats: who controls each character in an arena, and what is recorded of their play.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::field::{Control, Field};
use crate::perception::Perception;
use crate::pilot::Pilot;
use crate::recorder::TakeRecorder;
use crate::script::Script;
use crate::{Game, Random, Repertoire};

/// The state of one player that is not part of their body: who controls it, what they know, and any recording.
#[derive(Serialize, Deserialize)]
pub(crate) struct Seat {
    pub driver: Driver,
    /// Whether this is a non-player character that the arena provides, as opposed to a person.
    pub is_house: bool,
    /// What this seat's person has taught their agent. In the Pyramid game, the non-player helper builds from it too.
    pub repertoire: Option<Arc<Repertoire>>,
    /// The recorder of the take that is being made, if there is one.
    pub recorder: Option<TakeRecorder>,
    /// The number of ticks in this round for which an agent has been in control.
    pub piloted_ticks: u32,
    /// Whether this seat's agent has filled every slot of the pyramid that its person demonstrated.
    pub has_finished: bool,
    perception: Perception,
}

/// Who or what controls a character in an arena.
#[derive(Serialize, Deserialize)]
pub(crate) enum Driver {
    /// A person, with the input that they have given since the last tick.
    Person(Control),
    /// An agent that plays from demonstrations.
    Agent(Box<Pilot>),
    /// A fixed script.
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
            repertoire: None,
            recorder: None,
            piloted_ticks: 0,
            has_finished: false,
            perception: Perception::default(),
        }
    }

    pub fn pilot(&self) -> Option<&Pilot> {
        if let Driver::Agent(pilot) = &self.driver { Some(pilot) } else { None }
    }

    /// Returns the controls for a tick between rounds, when only people move.
    pub fn idle_control(&mut self) -> Control {
        if let Driver::Person(control) = &mut self.driver { std::mem::take(control) } else { Control::default() }
    }

    /// Returns the controls for a tick of a round, and adds them to any take that is being recorded.
    pub fn control(
        &mut self,
        game: Game,
        field: &Field,
        index: usize,
        budget: &mut usize,
        random: &mut Random,
    ) -> Control {
        let observed = self.perception.observe(game.spec(), field, index);
        let control = match &mut self.driver {
            Driver::Person(control) => std::mem::take(control),
            Driver::Script(script) => script.control(game.rules(), &observed, random),
            Driver::Agent(pilot) => {
                self.piloted_ticks += 1;
                self.has_finished = pilot.has_finished(&observed);
                pilot.control(&observed, &self.perception, budget)
            }
        };
        if let Some(recorder) = &mut self.recorder {
            recorder.watch(&observed, control);
        }
        control
    }
}
