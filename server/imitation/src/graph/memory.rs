//! The saved form of a graph: restoring it, merging another graph into it, and tracking its changes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::{Graph, Kept, MAX_ARCS, MAX_NODES, Node, RecordingCounts, START, next_id};

/// The saved form of a [`Graph`]: its nodes, arcs and recordings. Store it with serde, and give it to
/// [`Graph::restore`].
///
/// Later versions read what this one writes in a self-describing format, such as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Memory {
    /// A node for every act that the person has taken or could have taken, by id.
    pub nodes: BTreeMap<u32, Node>,
    /// The graph's arcs: the node ids of each pair of acts that the person did one after the other. The first may be
    /// [`START`].
    pub arcs: BTreeSet<(u32, u32)>,
    /// The recorded walks, by the id that [`Graph::forget`] takes.
    pub recordings: BTreeMap<u32, Kept>,
    /// The id of the node of the person's last act.
    pub at: u32,
}

/// Why a [`Memory`] is not a valid graph. It displays as a sentence that names the part at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MemoryError {
    /// There are more nodes or arcs than a graph may have.
    #[error("it has more than {MAX_NODES} nodes or {MAX_ARCS} arcs")]
    TooLarge,
    /// The node with this id has the same act as another, or has the id of [`START`].
    #[error("node {0} is there twice")]
    DuplicateNode(u32),
    /// The node with this id says that its act was taken more often than it was possible.
    #[error("node {0} was taken more often than it was possible")]
    ImpossibleCount(u32),
    /// The node with this id has a name that is too long, or that holds a control character.
    #[error("node {0} holds a name that cannot be used")]
    InvalidName(u32),
    /// The arc between these ids starts or ends at a node that does not exist.
    #[error("the arc from {0} to {1} does not join two nodes")]
    DanglingArc(u32, u32),
    /// The recording with this id is on an arc that does not exist.
    #[error("recording {0} is on no arc")]
    OrphanRecording(u32),
}

/// The parts of a [`Memory`] that have changed since the last save.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Revisions {
    /// Whether the graph was emptied before these changes.
    pub is_cleared: bool,
    pub nodes: BTreeMap<u32, Node>,
    pub arcs: BTreeSet<(u32, u32)>,
    /// The changed recordings, by id. `None` means that the recording was deleted.
    pub recordings: BTreeMap<u32, Option<Kept>>,
    pub at: Option<u32>,
}

impl Revisions {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Merges a later set of unsaved changes to a graph into this set. A later value replaces an earlier one.
    pub fn absorb(&mut self, later: Self) {
        if later.is_cleared {
            *self = later;
            return;
        }
        self.nodes.extend(later.nodes);
        self.arcs.extend(later.arcs);
        self.recordings.extend(later.recordings);
        self.at = later.at.or(self.at);
    }
}

impl Graph {
    /// Rebuilds a graph from its saved form.
    ///
    /// # Errors
    ///
    /// If it is too large, or its nodes, arcs and recordings do not fit together.
    pub fn restore(memory: Memory) -> Result<Self, MemoryError> {
        if memory.nodes.len() > MAX_NODES || memory.arcs.len() > MAX_ARCS {
            return Err(MemoryError::TooLarge);
        }
        let mut by_act = HashMap::new();
        for (&id, Node { act, taken, possible, .. }) in &memory.nodes {
            if id == START || by_act.insert(act.clone(), id).is_some() {
                return Err(MemoryError::DuplicateNode(id));
            } else if taken > possible {
                return Err(MemoryError::ImpossibleCount(id));
            } else if !act.is_valid() {
                return Err(MemoryError::InvalidName(id));
            }
        }
        let is_node = |id: u32| memory.nodes.contains_key(&id);
        for &(from, to) in &memory.arcs {
            if !((from == START || is_node(from)) && is_node(to)) {
                return Err(MemoryError::DanglingArc(from, to));
            }
        }
        let mut counts = RecordingCounts::default();
        for (&id, kept) in &memory.recordings {
            let is_first_on_arc = counts.add(kept) == 1;
            if is_first_on_arc && !memory.arcs.contains(&kept.arc) {
                return Err(MemoryError::OrphanRecording(id));
            }
        }
        let at = if is_node(memory.at) { memory.at } else { START };
        Ok(Self { memory: Memory { at, ..memory }, by_act, counts, revisions: Revisions::default() })
    }

    /// Adds another person's graph to this one, without evicting any recording. The other person's counts of how often
    /// they chose an act are copied only for acts that this person has never taken. Returns how many recordings were
    /// added, and how many did not fit.
    pub fn merge(&mut self, other: &Self) -> (usize, usize) {
        let mut ids = BTreeMap::from([(START, START)]);
        for (&their_id, theirs) in &other.memory.nodes {
            let Some(id) = self.node_for(&theirs.act) else { continue };
            ids.insert(their_id, id);
            self.edit_node(id, |mine| {
                if mine.taken == 0 {
                    mine.taken = theirs.taken;
                    mine.possible = theirs.possible.max(mine.possible);
                }
            });
        }
        let as_mine = |(from, to): &(u32, u32)| ids.get(from).copied().zip(ids.get(to).copied());
        for arc in other.memory.arcs.iter().filter_map(as_mine) {
            self.add_arc(arc);
        }

        let mut added = 0;
        let mut left_out = 0;
        for theirs in other.memory.recordings.values().rev() {
            if self.memory.recordings.values().any(|mine| mine.recording == theirs.recording) {
                continue;
            }
            let arc = as_mine(&theirs.arc).filter(|arc| self.memory.arcs.contains(arc));
            match arc.filter(|arc| self.has_room_for(*arc, &theirs.recording)) {
                Some(arc) => {
                    self.put_recording(
                        next_id(&self.memory.recordings),
                        Kept { arc, is_imported: true, ..theirs.clone() },
                    );
                    added += 1;
                }
                None => left_out += 1,
            }
        }
        (added, left_out)
    }
}
