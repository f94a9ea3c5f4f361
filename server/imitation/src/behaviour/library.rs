//! The library of segments: the short excerpts of demonstrations from which an agent chooses what to do next.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use super::search::Search;
use super::{Action, MAX_SEGMENT_LENGTH, Task};

/// A store of demonstrations, cut into overlapping segments of equal length and clustered for fast search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Library<A> {
    /// The number of actions in each segment.
    length: usize,
    /// All the demonstrations, one after another.
    actions: Vec<A>,
    /// The index in `actions` at which each segment begins.
    starts: Vec<usize>,
    /// The feature vector of each segment.
    sketches: Vec<Vec<f32>>,
    /// Maps the checksum of a feature vector to the index of the latest segment that has it, for detecting duplicate
    /// segments.
    latest: BTreeMap<u64, usize>,
    pub(super) root: Arc<Cluster>,
}

impl<A: Action> Library<A> {
    /// Creates an empty library whose segments have `length` actions, clamped to between 1 and 20. That is how far a
    /// player looks ahead.
    pub fn new(length: usize) -> Self {
        Self {
            length: length.clamp(1, MAX_SEGMENT_LENGTH),
            actions: Vec::new(),
            starts: Vec::new(),
            sketches: Vec::new(),
            latest: BTreeMap::new(),
            root: Arc::default(),
        }
    }

    /// Adds one unbroken demonstration. A segment begins at each of its actions, and exact duplicates are skipped.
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

    /// Returns the number of segments (excerpts of demonstrations) in the library.
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Returns whether the library has no segments.
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    #[doc(hidden)]
    pub fn segments(&self) -> impl Iterator<Item = &[A]> {
        (0..self.len()).map(|index| self.segment(index))
    }

    /// Searches the cluster tree with the given number of greedy descents and no budget, and returns the fittest
    /// segment found. Returns `None` if the library is empty.
    pub fn choose<T: Task<Action = A>>(&self, task: &T, state: &T::State, descents: usize) -> Option<&[A]> {
        let mut search = Search::new(self, state.clone(), descents, None);
        let mut budget = usize::MAX;
        search.resume(self, task, &mut budget);
        search.best().map(|future| self.segment(future.segment))
    }

    pub(super) fn segment(&self, index: usize) -> &[A] {
        &self.actions[self.starts[index]..][..self.length]
    }

    /// Returns the index of the segment that begins `actions` actions later in the same demonstration than segment
    /// `index`, or `None` if the library has no such segment.
    pub(super) fn continuation(&self, index: usize, actions: usize) -> Option<usize> {
        self.starts.binary_search(&(self.starts[index] + actions)).ok()
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }
}
