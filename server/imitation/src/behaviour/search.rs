//! One choice of a segment, which can be spread over several ticks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use super::{Action, Library, Task};

/// Where one segment would lead.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Future<S> {
    /// After its last action.
    pub state: S,
    /// Summed over its actions, with any credit for loyalty.
    pub fitness: f32,
    /// After each action.
    pub(super) steps: Vec<f32>,
    pub(super) segment: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Search<S> {
    start: S,
    pub futures: Vec<Future<S>>,
    /// The children of the cluster that was opened last, before and after they are weighed.
    unweighed: Vec<Arc<Cluster>>,
    weighed: Vec<(f32, Arc<Cluster>)>,
    /// Where another descent may begin.
    passed_over: Vec<(f32, Arc<Cluster>)>,
    descents: usize,
    /// A segment that is weighed whatever the descents meet, and what is added to its fitness at each action.
    favourite: Option<(usize, f32)>,
}

impl<S: Clone> Search<S> {
    pub fn new<A: Action>(library: &Library<A>, start: S, descents: usize, favourite: Option<(usize, f32)>) -> Self {
        let unweighed = if library.len() == 1 { vec![library.root.clone()] } else { library.root.children.clone() };
        Self {
            start,
            futures: Vec::new(),
            unweighed,
            weighed: Vec::new(),
            passed_over: Vec::new(),
            descents,
            favourite,
        }
    }

    /// Takes simulated steps from the budget, a whole segment at a time. Returns whether the choice is made.
    pub fn go_on<T: Task<State = S>>(&mut self, library: &Library<T::Action>, task: &T, budget: &mut usize) -> bool {
        if let Some((segment, credit)) = self.favourite {
            let Some(future) = self.weigh(segment, library, task, budget) else { return false };
            future.fitness += credit * library.length() as f32;
            self.favourite = None;
        }
        loop {
            while let Some(segment) = self.unweighed.last().map(|cluster| cluster.prototype) {
                let Some(&mut Future { fitness, .. }) = self.weigh(segment, library, task, budget) else {
                    return false;
                };
                self.weighed.extend(self.unweighed.pop().map(|cluster| (fitness, cluster)));
            }
            let mut next = take_fittest(&mut self.weighed).filter(|cluster| !cluster.children.is_empty());
            self.passed_over.extend(self.weighed.drain(..).filter(|(_, cluster)| !cluster.children.is_empty()));
            if next.is_none() && self.descents > 1 {
                self.descents -= 1;
                next = take_fittest(&mut self.passed_over);
            }
            let Some(cluster) = next else { return true };
            self.unweighed.clone_from(&cluster.children);
        }
    }

    /// None if it has yet to be simulated, and the budget is too small.
    fn weigh<T: Task<State = S>>(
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

    /// A prototype is a segment too, so it may be one from high in the hierarchy.
    pub fn best(&self) -> Option<&Future<S>> {
        self.futures.iter().max_by(|a, b| a.fitness.total_cmp(&b.fitness))
    }
}

fn take_fittest(clusters: &mut Vec<(f32, Arc<Cluster>)>) -> Option<Arc<Cluster>> {
    let fittest = (0..clusters.len()).max_by(|a, b| clusters[*a].0.total_cmp(&clusters[*b].0))?;
    Some(clusters.swap_remove(fittest).1)
}

/// The state after some actions, and the fitness after each.
pub(super) fn simulate<T: Task>(task: &T, start: &T::State, actions: &[T::Action]) -> (T::State, Vec<f32>) {
    /// Small enough that a segment's sum stays finite.
    const EXTREME: f32 = 1e30;
    let mut state = start.clone();
    let steps = actions.iter().map(|action| {
        task.step(&mut state, action);
        let fitness = task.fitness(&state);
        if fitness.is_nan() { -EXTREME } else { fitness.clamp(-EXTREME, EXTREME) }
    });
    let steps = steps.collect();
    (state, steps)
}
