//! Conditions: specialising an action tuple on a circumstance or a place that predicts its rewards.
//!
//! A tuple applies when its cue and all of its conditions hold together. It finds one condition at a time, among the
//! performances that met those it has, so conjunctions grow as the evidence comes.

use std::collections::VecDeque;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::chain::{SequenceCounts, fisher_p_value};
use crate::circumstance::{Circumstance, Context};
use crate::memory::Rate;

pub(crate) const MAX_CONDITIONS: usize = 3;
/// How many of a tuple's latest performances are searched for a condition.
const EPISODES: usize = 40;
/// The fewest performances that must have met a condition, and the fewest that must have failed it, for it to be adopted.
const MIN_EPISODES: u32 = 6;
/// The p-value below which the link between a condition and reward is not put down to luck. It is small because some
/// twenty conditions are tested at every reward.
const MAX_P_VALUE: f64 = 0.0002;
/// The highest rate of reward where a condition fails, as a share of the rate where it holds.
const MAX_RATE_RATIO: f32 = 0.3;
/// The least distance in metres between the middles of two places that a creature tells apart. It shuffles about
/// within less.
const MIN_SEPARATION: f32 = 3.0;
/// The share of the rewards that must have come near one point for them to count as all in one place.
const ONE_PLACE_SHARE: f32 = 0.55;
/// The chance of obeying a cue whose conditions fail. These tries are how the creature finds that a rule has changed.
const PROBING_CHANCE: f32 = 0.12;
/// The share of the way that doubt in a tuple's conditions moves toward 1 when it is rewarded though they fail, and
/// toward 0 when it is not.
const DOUBT_RATE: f32 = 0.4;
/// The doubt at which the conditions that failed are given up. Two rewards in a row reach it.
const MAX_DOUBT: f32 = 0.6;

/// Something besides its cue that must hold for an action tuple to apply.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Present(Circumstance),
    Absent(Circumstance),
    /// The creature is within this many metres of a point.
    Near(Vec2, f32),
    /// The creature is more than this many metres from a point.
    Beyond(Vec2, f32),
}

impl Condition {
    pub(crate) fn holds_in(self, context: Context) -> bool {
        match self {
            Self::Present(circumstance) => context.present.contains(circumstance),
            Self::Absent(circumstance) => !context.present.contains(circumstance),
            Self::Near(centre, radius) => context.position.distance(centre) <= radius,
            Self::Beyond(centre, radius) => context.position.distance(centre) > radius,
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        match self {
            Self::Present(_) | Self::Absent(_) => true,
            Self::Near(centre, radius) | Self::Beyond(centre, radius) => centre.is_finite() && radius.is_finite(),
        }
    }

    /// The condition in words that can follow "only when".
    pub(crate) fn clause(self) -> String {
        match self {
            Self::Present(circumstance) => circumstance.clause(true).into(),
            Self::Absent(circumstance) => circumstance.clause(false).into(),
            Self::Near(Vec2 { x, y }, radius) => format!("it is within {radius:.0} m of {x:.0}, {y:.0}"),
            Self::Beyond(Vec2 { x, y }, radius) => format!("it is over {radius:.0} m from {x:.0}, {y:.0}"),
        }
    }
}

/// The context of one performance, and whether it was rewarded.
#[derive(Clone, Copy)]
struct Episode {
    context: Context,
    is_rewarded: bool,
}

/// Where a tuple applies: its conditions, and the evidence for adding or dropping one. Only the conditions are saved.
#[derive(Default)]
pub(crate) struct Scope {
    pub conditions: Vec<Condition>,
    /// The latest performances that met the conditions, oldest first.
    episodes: VecDeque<Episode>,
    /// How much recent rewards speak against the conditions, from 0 to 1.
    doubt: f32,
}

impl Scope {
    pub fn new(conditions: Vec<Condition>) -> Self {
        Self { conditions, ..Self::default() }
    }

    pub fn covers(&self, context: Context) -> bool {
        self.conditions.iter().all(|condition| condition.holds_in(context))
    }

    /// The chance of trying the tuple in a context that it does not cover.
    pub fn probing_chance(&self) -> f32 {
        PROBING_CHANCE + self.doubt
    }

    /// Learns from a performance in a context that the tuple does not cover.
    pub fn count_outside(&mut self, context: Context, is_rewarded: bool) {
        self.doubt += DOUBT_RATE * (f32::from(is_rewarded) - self.doubt);
        if self.doubt >= MAX_DOUBT {
            self.conditions.retain(|condition| condition.holds_in(context));
            self.episodes.clear();
            self.doubt = 0.0;
        }
    }

    /// Learns from a performance in a context that the tuple covers. If this brings a new condition to light, returns
    /// the rate of reward where that holds.
    pub fn count_inside(&mut self, context: Context, is_rewarded: bool) -> Option<Rate> {
        if self.episodes.len() == EPISODES {
            self.episodes.pop_front();
        }
        if is_rewarded || !self.episodes.is_empty() {
            self.episodes.push_back(Episode { context, is_rewarded });
        }
        // Only a reward can show a condition. Without one, the trainer may simply have stopped paying.
        if !is_rewarded || self.conditions.len() == MAX_CONDITIONS {
            return None;
        }
        let condition = self.best_condition(context)?;
        self.conditions.push(condition);
        self.episodes.retain(|episode| condition.holds_in(episode.context));
        let mut rate = Rate::default();
        for episode in &self.episodes {
            rate.count(episode.is_rewarded);
        }
        Some(rate)
    }

    /// Returns the condition that best predicts reward, among those that hold in `context` and pass the tests of evidence.
    fn best_condition(&self, context: Context) -> Option<Condition> {
        let all = self.tally(|_| true);
        if all.unrewarded < MIN_EPISODES - 1 {
            return None;
        }
        let as_now = |it| if context.present.contains(it) { Condition::Present(it) } else { Condition::Absent(it) };
        // A circumstance that explains as much as a place is preferred, since the mat can be moved.
        let candidates = Circumstance::ALL.map(as_now).into_iter().chain(self.places());
        let tested = candidates.filter(|condition| condition.holds_in(context)).filter_map(|condition| {
            let inside = self.tally(|episode| condition.holds_in(episode.context));
            let outside = all.without(inside);
            let is_telling =
                inside.total().min(outside.total()) >= MIN_EPISODES && outside.rate() <= MAX_RATE_RATIO * inside.rate();
            is_telling.then(|| (condition, fisher_p_value(inside, all)))
        });
        let (best, p_value) = tested.min_by(|a, b| a.1.total_cmp(&b.1))?;
        (p_value < MAX_P_VALUE).then_some(best)
    }

    /// Returns the two conditions of place that might fit: near where the rewards came, and away from where they did not.
    /// Each reaches halfway to the other kind of performance. The second needs rewards in more than one place.
    fn places(&self) -> impl Iterator<Item = Condition> {
        let circle = |is_rewarded: bool| {
            let positions = |wanted| self.episodes.iter().filter(move |it| it.is_rewarded == wanted);
            let median = |of: &dyn Fn(Vec2) -> f32, wanted| median(positions(wanted).map(|it| of(it.context.position)));
            let centre = Vec2::new(median(&|it| it.x, is_rewarded)?, median(&|it| it.y, is_rewarded)?);
            let separation = median(&|it| it.distance(centre), !is_rewarded)?;
            (separation >= MIN_SEPARATION).then_some((centre, separation / 2.0))
        };
        let near = circle(true).map(|(centre, radius)| Condition::Near(centre, radius));
        let rewards_near = near.map_or(0, |near| self.tally(|it| near.holds_in(it.context)).rewarded);
        let is_one_place = rewards_near as f32 >= ONE_PLACE_SHARE * self.tally(|_| true).rewarded as f32;
        let beyond = circle(false).filter(|_| !is_one_place).map(|(centre, radius)| Condition::Beyond(centre, radius));
        near.into_iter().chain(beyond)
    }

    fn tally(&self, is_counted: impl Fn(&Episode) -> bool) -> SequenceCounts {
        let count =
            |wanted| self.episodes.iter().filter(|it| it.is_rewarded == wanted && is_counted(it)).count() as u32;
        SequenceCounts { rewarded: count(true), unrewarded: count(false) }
    }
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
