//! One demonstration.

use courtyard_protocol::{Centimetres, TICKS_PER_SECOND, TakeLine, walk};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Game;
use crate::actions::{Action, Vocabulary};
use crate::games::pyramid;

const SHORTEST_SECONDS: u32 = 5;
const FEWEST_BOXES: usize = 2;
const TRACE_POINTS: usize = 240;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Take {
    pub game: Game,
    /// As [`Game::part`] gives it.
    pub part: u8,
    pub source: Source,
    pub(crate) runs: Runs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Source {
    Played,
    /// Played after taking over from the agent.
    Correction,
    Imported,
    Scripted,
}

/// Unbroken stretches of play. No segment spans two.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Runs(pub(crate) Vec<Vec<Deed>>);

/// An action, the ticks that it took, and where it ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deed(pub Action, pub u16, pub Vec2);

impl Source {
    const ALL: [Self; 4] = [Self::Played, Self::Correction, Self::Imported, Self::Scripted];

    pub fn name(self) -> &'static str {
        ["played", "correction", "imported", "scripted"][self as usize]
    }

    /// What a take from it is called in a sentence.
    pub fn noun(self) -> &'static str {
        if self == Self::Correction { "correction" } else { "take" }
    }
}

impl Take {
    /// The longest that is recorded or imported.
    pub(crate) const MOST_TICKS: u32 = 5 * 60 * TICKS_PER_SECOND as u32;

    /// Refuses one that is too short to learn from, with the reason.
    pub(crate) fn new(game: Game, part: u8, source: Source, mut runs: Vec<Vec<Deed>>) -> Result<Self, String> {
        let about = game.about();
        let beat = about.vocabulary.beat();
        runs.retain(|run| run.len() >= beat.map_or(1, |_| about.segment));
        let take = Self { game, part, source, runs: Runs(runs) };
        let deeds = take.deeds().count();
        let seconds = take.ticks() / TICKS_PER_SECOND as u32;
        if about.vocabulary == Vocabulary::Placings {
            check_boxes(deeds, source)?;
        } else if seconds < SHORTEST_SECONDS {
            return Err(format!(
                "it is too short: it has {seconds} s of play on the move, and needs {SHORTEST_SECONDS}"
            ));
        } else if take.deeds().all(|deed| deed.0.is_still()) {
            return Err("it shows nothing but standing still".into());
        }
        Ok(take)
    }

    /// From what a store has kept: the names of its game, its side and its source, and its runs.
    pub fn restore([game, side, source]: [&str; 3], runs: Runs) -> Result<Self, String> {
        let game = Game::named(game).ok_or(format!("{game:?} is no game"))?;
        let part = game.parts().into_iter().find(|(_, name)| *name == side).ok_or(format!("{side:?} is no side"))?.0;
        let source =
            Source::ALL.into_iter().find(|it| it.name() == source).ok_or(format!("{source:?} is no source"))?;
        let take = Self { game, part, source, runs };
        let is_sound = take.deeds().all(|Deed(action, _, at)| action.suits(game.about()) && at.is_finite());
        if is_sound { Ok(take) } else { Err(format!("it holds an action that {} does not have", game.name())) }
    }

    /// Empty where the sides play alike.
    pub fn side_name(&self) -> &'static str {
        self.game.parts()[usize::from(self.part)].1
    }

    pub fn runs(&self) -> &Runs {
        &self.runs
    }

    pub fn ticks(&self) -> u32 {
        self.deeds().fold(0, |sum, deed| sum.saturating_add(deed.1.into()))
    }

    /// With only the actions whose middles lie between two of its ticks.
    pub fn trimmed(&self, from: u32, to: u32) -> Result<Self, String> {
        let mut clock = 0_u32;
        let mut is_kept = |deed: &&Deed| {
            clock = clock.saturating_add(deed.1.into());
            (from..=to).contains(&(clock - u32::from(deed.1) / 2))
        };
        let runs = self.runs.0.iter().map(|run| run.iter().filter(&mut is_kept).copied().collect());
        let take = Self::new(self.game, self.part, self.source, runs.collect())?;
        let slots = |take: &Self| Vec::from_iter(take.deeds().filter_map(|deed| Some(deed.0.placing()?.0)));
        let before = slots(self);
        let after = slots(&take);
        let is_cut = |slot: u8| before.contains(&slot) && !after.contains(&slot);
        match after.iter().any(|slot| pyramid::supports(*slot).any(is_cut)) {
            true => Err("a box would have nothing to stand on".into()),
            false => Ok(take),
        }
    }

    /// As its person is shown it, in an arena with this centre.
    pub fn line(&self, number: u32, centre: Vec2) -> TakeLine {
        let mut trace = Vec::new();
        let mut clock = 0_u32;
        let step = self.deeds().count().div_ceil(TRACE_POINTS).max(1);
        for run in &self.runs.0 {
            for (index, &Deed(_, ticks, at)) in run.iter().enumerate() {
                clock = clock.saturating_add(ticks.into());
                let point = (clock, Centimetres::new(walk::on_ground(centre + at)), index == 0);
                trace.extend(index.is_multiple_of(step).then_some(point));
            }
        }
        let game = self.game.name().into();
        let side = self.side_name().into();
        let source = self.source.name().into();
        TakeLine { number, game, side, source, ticks: clock, trace }
    }

    pub(crate) fn deeds(&self) -> impl Iterator<Item = &Deed> {
        self.runs.0.iter().flatten()
    }
}

pub(crate) fn check_boxes(stacked: usize, source: Source) -> Result<(), String> {
    match (source, stacked) {
        (Source::Correction, 0) => Err("it stacks no box; to leave one out, trim the take or record another".into()),
        (Source::Correction, _) | (_, FEWEST_BOXES..) => Ok(()),
        _ => Err(format!("it is too short: stack at least {FEWEST_BOXES} of the boxes")),
    }
}
