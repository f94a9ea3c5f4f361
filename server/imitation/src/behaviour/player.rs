//! The player: an agent that chooses excerpts of demonstrations (segments) from a library, follows them, and replans
//! when they go badly.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::search::{Continuation, Future, Search, simulate};
use super::{Action, Library, Task};

/// The tuning parameters of a [`Player`]'s search. Start from the default, and set its fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Temper {
    /// How many times the search goes greedily down the tree of clustered segments, to choose one segment. Each descent
    /// after the first begins at the fittest cluster that has not been explored.
    pub descents: usize,
    /// How many actions of a segment to carry out before choosing again, since the far end of a prediction is the least
    /// reliable.
    pub follows: usize,
    /// A bonus in mean fitness for the segment that continues the current demonstration. Long unbroken stretches of a
    /// demonstration preserve its style.
    pub loyalty: f32,
    /// How far the mean fitness of the rest of a segment may fall below its prediction before the segment is dropped.
    pub tolerance: f32,
}

impl Default for Temper {
    fn default() -> Self {
        Self { descents: 2, follows: 3, loyalty: 0.1, tolerance: 0.5 }
    }
}

/// An agent that plays a game by following segments from a [`Library`]. `S` is the state of its [`Task`].
#[derive(Serialize, Deserialize)]
pub struct Player<A, S> {
    library: Arc<Library<A>>,
    temper: Temper,
    active: Option<ActiveSegment>,
    /// A search that ran out of budget, to be resumed at the next call.
    search: Option<Search<S>>,
    futures: Vec<Future<S>>,
}

/// The excerpt of a demonstration that an agent is carrying out, with its progress and its predicted fitness.
#[derive(Serialize, Deserialize)]
struct ActiveSegment {
    segment: usize,
    /// How many of the segment's actions have been carried out.
    done: usize,
    /// The fitness after each action, as predicted when the segment was chosen.
    predicted: Vec<f32>,
}

impl<A: Action, S: Clone> Player<A, S> {
    /// Creates a player with no segment chosen. Many players can share one library.
    pub fn new(library: Arc<Library<A>>, temper: Temper) -> Self {
        Self { library, temper, active: None, search: None, futures: Vec::new() }
    }

    /// Searches for a new segment to follow, if the player has none or has carried out [`Temper::follows`] actions of
    /// its current one. Each simulated action is subtracted from `budget`. If that runs out, the search resumes at the
    /// next call, and the old segment continues meanwhile. Returns whether a new segment has begun.
    pub fn deliberate(&mut self, task: &impl Task<State = S, Action = A>, state: &S, budget: &mut usize) -> bool {
        if self.active.as_ref().is_some_and(|active| active.done < self.temper.follows.max(1)) {
            return false;
        }
        let next = self.active.as_ref().and_then(|active| self.library.continuation(active.segment, active.done));
        let continuation = next.map(|segment| Continuation { segment, bonus: self.temper.loyalty });
        let mut search = match self.search.take() {
            Some(unfinished) => unfinished,
            None => Search::new(&self.library, state.clone(), self.temper.descents, continuation),
        };
        if !search.resume(&self.library, task, budget) {
            self.search = Some(search);
            return false;
        }
        self.active =
            search.best().map(|best| ActiveSegment { segment: best.segment, done: 0, predicted: best.steps.clone() });
        self.futures = search.futures;
        self.active.is_some()
    }

    /// Returns the action to carry out now, or `None` if no segment is being followed.
    pub fn action(&self) -> Option<&A> {
        self.active.as_ref().map(|active| &self.library.segment(active.segment)[active.done])
    }

    /// Moves on to the next action of the segment. Call it once [`Player::action`] has been carried out.
    pub fn finish_action(&mut self) {
        let Some(active) = &mut self.active else { return };
        active.done += 1;
        if active.done == active.predicted.len() {
            self.active = None;
        }
    }

    /// Simulates the rest of the current segment from the given state, if the budget allows, and drops the segment if
    /// it now looks much worse than predicted. Returns whether it was dropped.
    pub fn review(&mut self, task: &impl Task<State = S, Action = A>, state: &S, budget: &mut usize) -> bool {
        let Some(active) = &self.active else { return false };
        let rest = &self.library.segment(active.segment)[active.done..];
        if *budget < rest.len() {
            return false;
        }
        *budget -= rest.len();
        let (_, steps) = simulate(task, state, rest);
        let loss = active.predicted[active.done..].iter().sum::<f32>() - steps.iter().sum::<f32>();
        let is_too_low = loss / rest.len() as f32 > self.temper.tolerance;
        if is_too_low {
            self.active = None;
        }
        is_too_low
    }

    /// Drops the current segment and any unfinished search. Call it when the goal changes.
    pub fn start_afresh(&mut self) {
        self.active = None;
        self.search = None;
    }

    /// Returns the rollouts that were compared for the latest choice, from the top of the cluster tree down. The
    /// fittest was chosen.
    pub fn futures(&self) -> &[Future<S>] {
        &self.futures
    }
}
