//! Greedy search of the cluster tree for the fittest segment. A search can be spread over several ticks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use super::{Action, Library, Task};

/// A rollout: the simulated result of following one segment (an excerpt of a demonstration).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Future<S> {
    /// The state after the segment's last action.
    pub state: S,
    /// The sum of the fitness after each action, plus any bonus from [`Temper::loyalty`](super::Temper::loyalty).
    pub fitness: f32,
    /// The fitness after each action.
    pub(super) steps: Vec<f32>,
    pub(super) segment: usize,
}

/// The segment that carries on from where the agent is in the demonstration that it is following. A search always
/// evaluates it, and gives it a bonus.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Continuation {
    pub segment: usize,
    /// The fitness that is added for each action of the continuing segment, to favour staying with one demonstration.
    pub bonus: f32,
}

/// The state of one search of the cluster tree for the fittest segment to follow. It can be paused and resumed.
#[derive(Serialize, Deserialize)]
pub(super) struct Search<S> {
    start: S,
    pub futures: Vec<Future<S>>,
    /// The children of the cluster being explored that have yet to be evaluated.
    pending: Vec<Arc<Cluster>>,
    /// The children of the cluster being explored that have been simulated, each with the fitness of its representative
    /// segment.
    evaluated: Vec<(f32, Arc<Cluster>)>,
    /// Clusters that were scored but passed over for a fitter sibling, each with its fitness. A later descent of the
    /// tree may begin at one.
    unexplored: Vec<(f32, Arc<Cluster>)>,
    /// How many more times the search may go down the cluster tree, including the descent that is under way.
    descents: usize,
    /// The segment that would carry on the demonstration that the agent is following. It becomes `None` once it has
    /// been simulated.
    continuation: Option<Continuation>,
}

impl<S: Clone> Search<S> {
    pub fn new<A: Action>(library: &Library<A>, start: S, descents: usize, continuation: Option<Continuation>) -> Self {
        let pending = if library.len() == 1 { vec![library.root.clone()] } else { library.root.children.clone() };
        Self {
            start,
            futures: Vec::new(),
            pending,
            evaluated: Vec::new(),
            unexplored: Vec::new(),
            descents,
            continuation,
        }
    }

    /// Continues the search until it ends or the budget of simulated steps runs out. Returns whether it has ended.
    pub fn resume<T: Task<State = S>>(&mut self, library: &Library<T::Action>, task: &T, budget: &mut usize) -> bool {
        if let Some(Continuation { segment, bonus }) = self.continuation {
            let Some(future) = self.evaluate(segment, library, task, budget) else { return false };
            future.fitness += bonus * library.length() as f32;
            self.continuation = None;
        }
        loop {
            while let Some(segment) = self.pending.last().map(|cluster| cluster.prototype) {
                let Some(&mut Future { fitness, .. }) = self.evaluate(segment, library, task, budget) else {
                    return false;
                };
                if let Some(cluster) = self.pending.pop() {
                    self.evaluated.push((fitness, cluster));
                }
            }
            let mut next = take_fittest(&mut self.evaluated).filter(|cluster| !cluster.children.is_empty());
            self.unexplored.extend(self.evaluated.drain(..).filter(|(_, cluster)| !cluster.children.is_empty()));
            if next.is_none() && self.descents > 1 {
                self.descents -= 1;
                next = take_fittest(&mut self.unexplored);
            }
            let Some(cluster) = next else { return true };
            self.pending.clone_from(&cluster.children);
        }
    }

    /// Returns a segment's rollout, simulating it if that has not been done. Returns `None` if the budget is too small.
    fn evaluate<T: Task<State = S>>(
        &mut self,
        segment: usize,
        library: &Library<T::Action>,
        task: &T,
        budget: &mut usize,
    ) -> Option<&mut Future<S>> {
        if let Some(known) = self.futures.iter().position(|future| future.segment == segment) {
            return self.futures.get_mut(known);
        }
        *budget = budget.checked_sub(library.length())?;
        let (state, steps) = simulate(task, &self.start, library.segment(segment));
        self.futures.push(Future { state, fitness: steps.iter().sum(), steps, segment });
        self.futures.last_mut()
    }

    /// Returns the fittest rollout so far. It need not come from a leaf of the cluster tree, since each cluster is
    /// scored by simulating one of its real segments.
    pub fn best(&self) -> Option<&Future<S>> {
        self.futures.iter().max_by(|a, b| a.fitness.total_cmp(&b.fitness))
    }
}

fn take_fittest(clusters: &mut Vec<(f32, Arc<Cluster>)>) -> Option<Arc<Cluster>> {
    let fittest = (0..clusters.len()).max_by(|a, b| clusters[*a].0.total_cmp(&clusters[*b].0))?;
    Some(clusters.swap_remove(fittest).1)
}

/// Simulates some actions, and returns the final state and the fitness after each action.
pub(super) fn simulate<T: Task>(task: &T, start: &T::State, actions: &[T::Action]) -> (T::State, Vec<f32>) {
    /// Bound on the size of a fitness, so that the sum over a segment stays finite.
    const MAX_FITNESS: f32 = 1e30;
    let mut state = start.clone();
    let mut steps = Vec::with_capacity(actions.len());
    for action in actions {
        task.step(&mut state, action);
        let fitness = task.fitness(&state);
        steps.push(if fitness.is_nan() { -MAX_FITNESS } else { fitness.clamp(-MAX_FITNESS, MAX_FITNESS) });
    }
    (state, steps)
}
