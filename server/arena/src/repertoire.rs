//! What an agent has learned about a game from its person's takes.

use std::sync::Arc;

use courtyard_imitation::behaviour::{Aim, Library};
use serde::{Deserialize, Serialize};

use crate::actions::Action;
use crate::stride_histogram::StrideHistogram;
use crate::{Game, Source, Take};

/// All that an agent has learned about one side of one game: excerpts of its person's play to choose from, a pyramid to
/// build, and the velocities at which the person usually moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repertoire {
    pub(crate) game: Game,
    pub(crate) library: Arc<Library<Action>>,
    /// The colour that each of the pyramid's slots should have.
    pub(crate) aim: Aim<u8, u8>,
    pub(crate) strides: StrideHistogram,
}

impl Repertoire {
    /// Returns whether two repertoires are equal. The addresses are compared first, because that is fast and usually
    /// enough.
    pub(crate) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self == other
    }

    /// Learns a repertoire from takes of one game, given oldest first.
    pub fn new<'a>(game: Game, takes: impl IntoIterator<Item = &'a Take>) -> Self {
        let mut repertoire = Self {
            game,
            library: Library::new(game.spec().segment_length).into(),
            aim: Aim::default(),
            strides: StrideHistogram::default(),
        };
        for take in takes {
            repertoire.learn(take);
        }
        repertoire
    }

    /// Learns from one more take. In the Pyramid game, the take's pyramid replaces the one learned before, unless the
    /// take is a correction, which changes only the slots that it fills.
    pub fn learn(&mut self, take: &Take) {
        let spec = self.game.spec();
        for run in &take.runs.0 {
            // Long actions are few, so a run is padded to let each of them begin a segment.
            let padding = if spec.action_space.fixed_ticks().is_some() { 0 } else { spec.segment_length - 1 };
            let actions = run.iter().chain(run.last().into_iter().cycle().take(padding));
            Arc::make_mut(&mut self.library).learn(&Vec::from_iter(actions.map(|recorded| recorded.action)));
        }
        for recorded in take.actions() {
            if let Action::Stride(stride) = recorded.action {
                self.strides.add(stride);
            }
        }
        if take.source != Source::Correction {
            self.aim = Aim::default();
        }
        self.aim.learn(take.actions().filter_map(|recorded| recorded.action.placing()));
    }

    /// Returns the number of segments, or short excerpts of takes, that the agent can choose from.
    pub fn segments(&self) -> usize {
        self.library.len()
    }
}
