//! A graph as plain rows: restoring it, merging another into it, and what has changed in it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::{Census, Graph, Kept, MOST_ARCS, MOST_NODES, Node, START, next_id};

/// All that a graph knows, by id. Store it with serde, and give it to [`Graph::restore`].
///
/// Later versions read what this one writes in a self-describing format, such as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Memory {
    /// Every act that the person has taken, or could have.
    pub nodes: BTreeMap<u32, Node>,
    /// The ids of each two nodes that were taken one after the other. The first may be [`START`].
    pub arcs: BTreeSet<(u32, u32)>,
    /// By the id that [`Graph::forget`] takes.
    pub recordings: BTreeMap<u32, Kept>,
    /// The node of the last act.
    pub at: u32,
}

/// Why a [`Memory`] cannot be a graph's. It displays as a sentence that names the part at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct MemoryError(String);

/// The rows that have changed.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Revisions {
    /// Whether every row was deleted before these.
    pub is_cleared: bool,
    pub nodes: BTreeMap<u32, Node>,
    pub arcs: BTreeSet<(u32, u32)>,
    /// None for one that was deleted.
    pub recordings: BTreeMap<u32, Option<Kept>>,
    pub at: Option<u32>,
}

impl Revisions {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Lays later revisions over these.
    pub fn absorb(&mut self, later: Self) {
        if later.is_cleared {
            return *self = later;
        }
        self.nodes.extend(later.nodes);
        self.arcs.extend(later.arcs);
        self.recordings.extend(later.recordings);
        self.at = later.at.or(self.at);
    }
}

impl Graph {
    /// The graph that a memory was taken from.
    ///
    /// # Errors
    ///
    /// If it is too large, or its nodes, arcs and recordings do not fit together.
    pub fn restore(memory: Memory) -> Result<Self, MemoryError> {
        if memory.nodes.len() > MOST_NODES || memory.arcs.len() > MOST_ARCS {
            return Err(MemoryError(format!("it has more than {MOST_NODES} nodes or {MOST_ARCS} arcs")));
        }
        let mut by_act = HashMap::new();
        for (&id, Node { act, taken, possible, .. }) in &memory.nodes {
            if id == START || by_act.insert(act.clone(), id).is_some() {
                return Err(MemoryError(format!("node {id} is there twice")));
            } else if taken > possible {
                return Err(MemoryError(format!("node {id} was taken more often than it was possible")));
            } else if !act.is_usable() {
                return Err(MemoryError(format!("node {id} holds a name that cannot be used")));
            }
        }
        let is_node = |id: &u32| memory.nodes.contains_key(id);
        if let Some((from, to)) =
            memory.arcs.iter().find(|(from, to)| !((*from == START || is_node(from)) && is_node(to)))
        {
            return Err(MemoryError(format!("the arc from {from} to {to} does not join two nodes")));
        }
        let mut census = Census::default();
        for (id, kept) in &memory.recordings {
            if census.add(kept) == 1 && !memory.arcs.contains(&kept.arc) {
                return Err(MemoryError(format!("recording {id} is on no arc")));
            }
        }
        let at = Some(memory.at).filter(is_node).unwrap_or(START);
        Ok(Self { memory: Memory { at, ..memory }, by_act, census, revisions: Revisions::default() })
    }

    /// Adds somebody's routes, and never drops one to make room. Their counts are used for acts that this person has
    /// never taken. Returns how many recordings were added, and how many new ones found no room.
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
