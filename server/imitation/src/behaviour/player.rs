use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::search::{Future, Search, simulate};
use super::{Action, Library, Task};

/// How a player deliberates. Start from the default, and set its fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Temper {
    /// Greedy descents for one choice. Each later one begins at the fittest cluster that was passed over.
    pub descents: usize,
    /// It chooses again after so many actions of a segment, since the far end of a forecast is the least sure.
    pub follows: usize,
    /// The segment that goes on with the same demonstration is credited with this much more mean fitness. Long
    /// stretches of a demonstration carry its style, and have no seams.
    pub loyalty: f32,
    /// A segment is dropped when the mean fitness of its rest is this much below what was foreseen.
    pub tolerance: f32,
}

impl Default for Temper {
    fn default() -> Self {
        Self { descents: 2, follows: 3, loyalty: 0.1, tolerance: 0.5 }
    }
}

/// A character that plays from a library. `S` is its task's state.
#[derive(Serialize, Deserialize)]
pub struct Player<A, S> {
    library: Arc<Library<A>>,
    temper: Temper,
    running: Option<Running>,
    search: Option<Search<S>>,
    futures: Vec<Future<S>>,
}

#[derive(Serialize, Deserialize)]
struct Running {
    segment: usize,
    done: usize,
    foreseen: Vec<f32>,
}

impl<A: Action, S: Clone> Player<A, S> {
    /// A player that has yet to choose. Many can share one library.
    pub fn new(library: Arc<Library<A>>, temper: Temper) -> Self {
        Self { library, temper, running: None, search: None, futures: Vec::new() }
    }

    /// Chooses a segment if one is due, taking simulated steps from the budget. A choice that the budget does not cover
    /// goes on in the next call, and so does the old segment. Returns whether a new one has begun.
    pub fn deliberate(&mut self, task: &impl Task<State = S, Action = A>, state: &S, budget: &mut usize) -> bool {
        if self.running.as_ref().is_some_and(|running| running.done < self.temper.follows.max(1)) {
            return false;
        }
        let sequel = self.running.as_ref().and_then(|running| self.library.sequel(running.segment, running.done));
        let favourite = sequel.map(|segment| (segment, self.temper.loyalty));
        let new = || Search::new(&self.library, state.clone(), self.temper.descents, favourite);
        let mut search = self.search.take().unwrap_or_else(new);
        if !search.go_on(&self.library, task, budget) {
            self.search = Some(search);
            return false;
        }
        self.running =
            search.best().map(|best| Running { segment: best.segment, done: 0, foreseen: best.steps.clone() });
        self.futures = search.futures;
        self.running.is_some()
    }

    /// What to do now. None until a segment has been chosen.
    pub fn action(&self) -> Option<&A> {
        self.running.as_ref().map(|running| &self.library.segment(running.segment)[running.done])
    }

    /// Says that [`Player::action`] has been carried out, and moves on to the next.
    pub fn finish_action(&mut self) {
        self.running.take_if(|running| {
            running.done += 1;
            running.done == running.foreseen.len()
        });
    }

    /// Simulates the rest of the running segment from how things stand now, if the budget allows, and drops it if its
    /// mean fitness is too low. Returns whether it was dropped.
    pub fn review(&mut self, task: &impl Task<State = S, Action = A>, state: &S, budget: &mut usize) -> bool {
        let is_too_low = |Running { segment, done, foreseen }: &mut Running| {
            let rest = &self.library.segment(*segment)[*done..];
            let Some(left) = budget.checked_sub(rest.len()) else { return false };
            *budget = left;
            let loss = foreseen[*done..].iter().sum::<f32>() - simulate(task, state, rest).1.iter().sum::<f32>();
            loss / rest.len() as f32 > self.temper.tolerance
        };
        self.running.take_if(is_too_low).is_some()
    }

    /// Forgets the running segment and any choice under way, as when the goal has changed.
    pub fn start_afresh(&mut self) {
        self.running = None;
        self.search = None;
    }

    /// All that were weighed for the latest choice, from the top of the hierarchy down. The fittest was chosen.
    pub fn futures(&self) -> &[Future<S>] {
        &self.futures
    }
}
