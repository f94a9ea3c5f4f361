use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use super::search::Search;
use super::{Action, LONGEST_SEGMENT, Task};

/// Demonstrations, cut into segments of one length and clustered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Library<A> {
    length: usize,
    actions: Vec<A>,
    /// Where each segment begins among the actions, and its sketch.
    starts: Vec<usize>,
    sketches: Vec<Vec<f32>>,
    /// The latest segment with each sketch, by its checksum.
    latest: BTreeMap<u64, usize>,
    pub(super) root: Arc<Cluster>,
}

impl<A: Action> Library<A> {
    /// For segments of so many actions, which is brought to between 1 and 20. That is how far a player looks ahead.
    pub fn new(length: usize) -> Self {
        Self {
            length: length.clamp(1, LONGEST_SEGMENT),
            actions: Default::default(),
            starts: Default::default(),
            sketches: Default::default(),
            latest: Default::default(),
            root: Default::default(),
        }
    }

    /// Adds the segment that begins at each action of one unbroken demonstration, but for exact repeats.
    pub fn learn(&mut self, demonstration: &[A]) {
        let first = self.actions.len();
        let known = self.len();
        self.actions.extend_from_slice(demonstration);
        for (offset, segment) in demonstration.windows(self.length).enumerate() {
            let sketch = A::sketch(segment);
            let checksum =
                sketch.iter().fold(0_u64, |sum, it| sum.wrapping_mul(0x100_0000_01b3) ^ u64::from(it.to_bits()));
            if self.latest.get(&checksum).is_none_or(|index| self.segment(*index) != segment) {
                self.latest.insert(checksum, self.len());
                self.starts.push(first + offset);
                self.sketches.push(sketch);
            }
        }
        Arc::make_mut(&mut self.root).grow((known..self.starts.len()).collect(), &self.sketches);
    }

    /// The number of segments.
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Whether it has yet to be shown a whole segment.
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    #[doc(hidden)]
    pub fn segments(&self) -> impl Iterator<Item = &[A]> {
        (0..self.len()).map(|index| self.segment(index))
    }

    /// The fittest segment that so many greedy descents meet, with no budget. None if the library is empty.
    pub fn choose<T: Task<Action = A>>(&self, task: &T, state: &T::State, descents: usize) -> Option<&[A]> {
        let mut search = Search::new(self, state.clone(), descents, None);
        let mut budget = usize::MAX;
        search.go_on(self, task, &mut budget);
        search.best().map(|future| self.segment(future.segment))
    }

    pub(super) fn segment(&self, index: usize) -> &[A] {
        &self.actions[self.starts[index]..][..self.length]
    }

    /// The one that begins so many actions into another.
    pub(super) fn sequel(&self, index: usize, actions: usize) -> Option<usize> {
        self.starts.binary_search(&(self.starts[index] + actions)).ok()
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }
}
