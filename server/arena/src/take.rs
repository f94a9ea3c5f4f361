//! Takes: recorded demonstrations of a game.

use courtyard_protocol::{Centimetres, TICKS_PER_SECOND, TakeLine, walk};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::actions::{Action, ActionSpace};
use crate::games::pyramid;
use crate::{Game, TakeError};

/// Minimum length of a take, counting only play on the move.
pub(crate) const MIN_SECONDS: u32 = 5;
/// Minimum number of boxes in a take of the pyramid that is not a correction.
pub(crate) const MIN_BOXES: usize = 2;
/// About how many points of a take's path are sent for drawing.
const TRACE_POINTS: usize = 240;

/// One recorded demonstration of a game, from which an agent can learn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Take {
    pub game: Game,
    /// The side that was played, or 0 if all the game's sides play alike. See [`Game::part`].
    pub part: u8,
    pub source: Source,
    pub(crate) runs: Runs,
}

/// How a take was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Source {
    /// Recorded by a person.
    Played,
    /// Recorded by a person after taking over from their agent.
    Correction,
    /// Read from a file of pedestrians.
    Imported,
    /// Recorded by a scripted demonstrator.
    Scripted,
}

/// The actions of a take, grouped into unbroken stretches of play. An agent never replays actions across the break
/// between two stretches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Runs(pub(crate) Vec<Vec<RecordedAction>>);

/// One action of a take. It is stored as a list of its three fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredAction", into = "StoredAction")]
pub(crate) struct RecordedAction {
    pub action: Action,
    /// How long the action took.
    pub ticks: u16,
    /// Where the action ended.
    pub end: Vec2,
}

type StoredAction = (Action, u16, Vec2);

impl From<StoredAction> for RecordedAction {
    fn from((action, ticks, end): StoredAction) -> Self {
        Self { action, ticks, end }
    }
}

impl From<RecordedAction> for StoredAction {
    fn from(recorded: RecordedAction) -> Self {
        (recorded.action, recorded.ticks, recorded.end)
    }
}

impl Source {
    const ALL: [Self; 4] = [Self::Played, Self::Correction, Self::Imported, Self::Scripted];

    /// Returns the name under which the source is stored and shown.
    pub fn name(self) -> &'static str {
        match self {
            Self::Played => "played",
            Self::Correction => "correction",
            Self::Imported => "imported",
            Self::Scripted => "scripted",
        }
    }

    /// Returns what a take from this source is called in a sentence.
    pub fn noun(self) -> &'static str {
        if self == Self::Correction { "correction" } else { "take" }
    }
}

impl Take {
    /// Maximum length of a take that is recorded or imported: five minutes.
    pub(crate) const MAX_TICKS: u32 = 5 * 60 * TICKS_PER_SECOND as u32;

    /// Creates a take from unbroken stretches of actions, dropping any that is shorter than the excerpts that agents
    /// replay. Fails if too little is left to learn from.
    pub(crate) fn new(
        game: Game,
        part: u8,
        source: Source,
        mut runs: Vec<Vec<RecordedAction>>,
    ) -> Result<Self, TakeError> {
        let spec = game.spec();
        let fixed_ticks = spec.action_space.fixed_ticks();
        runs.retain(|run| run.len() >= fixed_ticks.map_or(1, |_| spec.segment_length));
        let take = Self { game, part, source, runs: Runs(runs) };
        let actions = take.actions().count();
        let seconds = take.ticks() / TICKS_PER_SECOND as u32;
        if spec.action_space == ActionSpace::Placings {
            check_boxes(actions, source)?;
        } else if seconds < MIN_SECONDS {
            return Err(TakeError::TooShort { seconds });
        } else if take.actions().all(|recorded| recorded.action.is_still()) {
            return Err(TakeError::NoMovement);
        }
        Ok(take)
    }

    /// Rebuilds a stored take from the names of its game, its side and its source, and its actions.
    pub fn restore([game, side, source]: [&str; 3], runs: Runs) -> Result<Self, TakeError> {
        let game = Game::named(game).ok_or_else(|| TakeError::UnknownGame(game.into()))?;
        let part = game.parts().into_iter().find(|(_, name)| *name == side);
        let (part, _) = part.ok_or_else(|| TakeError::UnknownSide(side.into()))?;
        let known = Source::ALL.into_iter().find(|it| it.name() == source);
        let source = known.ok_or_else(|| TakeError::UnknownSource(source.into()))?;
        let take = Self { game, part, source, runs };
        let is_valid =
            take.actions().all(|recorded| recorded.action.is_valid_for(game.spec()) && recorded.end.is_finite());
        if is_valid { Ok(take) } else { Err(TakeError::InvalidAction(game)) }
    }

    /// Returns the name of the side that was played, which is empty if the game's sides play alike.
    pub fn side_name(&self) -> &'static str {
        self.game.parts()[usize::from(self.part)].1
    }

    pub fn runs(&self) -> &Runs {
        &self.runs
    }

    pub fn ticks(&self) -> u32 {
        self.actions().fold(0, |sum, recorded| sum.saturating_add(recorded.ticks.into()))
    }

    /// Returns a copy with only the actions whose midpoints lie between `from` and `to`, in ticks since the take began.
    /// Fails if too little is left, or a box would lose its support.
    pub fn trimmed(&self, from: u32, to: u32) -> Result<Self, TakeError> {
        let mut clock = 0_u32;
        let mut is_kept = |recorded: &&RecordedAction| {
            clock = clock.saturating_add(recorded.ticks.into());
            (from..=to).contains(&(clock - u32::from(recorded.ticks) / 2))
        };
        let runs = self.runs.0.iter().map(|run| run.iter().filter(&mut is_kept).copied().collect());
        let take = Self::new(self.game, self.part, self.source, runs.collect())?;
        let slots =
            |take: &Self| Vec::from_iter(take.actions().filter_map(|recorded| Some(recorded.action.placing()?.0)));
        let before = slots(self);
        let after = slots(&take);
        let is_cut = |slot: u8| before.contains(&slot) && !after.contains(&slot);
        if after.iter().any(|slot| pyramid::supports(*slot).any(is_cut)) {
            return Err(TakeError::UnsupportedBox);
        }
        Ok(take)
    }

    /// Returns the summary that a client shows in a person's list of takes. It includes the path that was played,
    /// placed in an arena centred at `centre`.
    pub fn line(&self, number: u32, centre: Vec2) -> TakeLine {
        let mut trace = Vec::new();
        let mut clock = 0_u32;
        let step = self.actions().count().div_ceil(TRACE_POINTS).max(1);
        for run in &self.runs.0 {
            for (index, &RecordedAction { ticks, end, .. }) in run.iter().enumerate() {
                clock = clock.saturating_add(ticks.into());
                if index.is_multiple_of(step) {
                    let starts_run = index == 0;
                    trace.push((clock, Centimetres::new(walk::on_ground(centre + end)), starts_run));
                }
            }
        }
        let game = self.game.name().into();
        let side = self.side_name().into();
        let source = self.source.name().into();
        TakeLine { number, game, side, source, ticks: clock, trace }
    }

    pub(crate) fn actions(&self) -> impl Iterator<Item = &RecordedAction> {
        self.runs.0.iter().flatten()
    }
}

/// Checks that a take of the pyramid stacks enough boxes to learn from.
pub(crate) fn check_boxes(stacked: usize, source: Source) -> Result<(), TakeError> {
    match (source, stacked) {
        (Source::Correction, 0) => Err(TakeError::EmptyCorrection),
        (Source::Correction, _) | (_, MIN_BOXES..) => Ok(()),
        _ => Err(TakeError::TooFewBoxes),
    }
}
