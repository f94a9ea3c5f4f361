use std::sync::Arc;

use courtyard_imitation::behaviour::{Aim, Library};
use serde::{Deserialize, Serialize};

use crate::actions::Action;
use crate::habit::Habit;
use crate::{Game, Source, Take};

/// All that an agent has learned about one side of one game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repertoire {
    pub(crate) game: Game,
    pub(crate) library: Arc<Library<Action>>,
    /// The colour that each of the pyramid's slots should have.
    pub(crate) aim: Aim<u8, u8>,
    pub(crate) habit: Habit,
}

impl Repertoire {
    /// One that has been through a restart is at a new address, and is still the same.
    pub(crate) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self == other
    }

    /// From takes of that game, oldest first.
    pub fn new<'a>(game: Game, takes: impl IntoIterator<Item = &'a Take>) -> Self {
        let mut repertoire = Self {
            game,
            library: Library::new(game.about().segment).into(),
            aim: Aim::default(),
            habit: Habit::default(),
        };
        for take in takes {
            repertoire.learn(take);
        }
        repertoire
    }

    /// A new pyramid takes the place of the last, and a correction changes only its own boxes.
    pub fn learn(&mut self, take: &Take) {
        let about = self.game.about();
        for run in &take.runs.0 {
            // Long actions are few, so the last of a run begin segments too.
            let padding = if about.vocabulary.beat().is_some() { 0 } else { about.segment - 1 };
            let deeds = run.iter().chain(run.last().into_iter().cycle().take(padding));
            Arc::make_mut(&mut self.library).learn(&Vec::from_iter(deeds.map(|deed| deed.0)));
        }
        for deed in take.deeds() {
            if let Action::Stride(stride) = deed.0 {
                self.habit.note(stride);
            }
        }
        if take.source != Source::Correction {
            self.aim = Aim::default();
        }
        self.aim.learn(take.deeds().filter_map(|deed| deed.0.placing()));
    }

    pub fn segments(&self) -> usize {
        self.library.len()
    }
}
