//! The learning graph: what a person has done, how often they could have, and how they got from one act to the next.

mod eviction;
mod memory;
mod route;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Recording;
use crate::view::MAX_NAME_CHARS;
use eviction::RecordingCounts;
pub use memory::{Memory, MemoryError, Revisions};
pub use route::Choice;

/// The id of the start node, from which the arc to a person's first act leads. It has no act of its own.
pub const START: u32 = 0;
const MAX_NODES: usize = 4096;
const MAX_ARCS: usize = 8192;

/// Something that a person does at the end of a walk, such as passing a door or speaking to somebody. The role is part
/// of the act, so each role has a subgraph of its own.
///
/// A graph ignores an act if any of its names has over 200 characters, or a control character.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Act {
    /// The name of the institution in which the act is done. It may be empty.
    pub institution: String,
    /// The role that the person is playing. It may be empty.
    pub role: String,
    /// The message that the act sends, such as `EnterScene(Meeting)`.
    pub message: String,
    /// The place in which the person is before the act: the near side of a door, or the room in which they speak.
    pub from: String,
    /// The place in which the person is after the act: the far side of a door, or the room in which they speak.
    pub to: String,
}

impl Act {
    /// Creates an act with no institution or role.
    pub fn new(message: impl Into<String>, from: impl Into<String>, to: impl Into<String>) -> Self {
        Self { message: message.into(), from: from.into(), to: to.into(), ..Self::default() }
    }

    /// Returns the same act with the given institution and role.
    pub fn within(self, institution: impl Into<String>, role: impl Into<String>) -> Self {
        Self { institution: institution.into(), role: role.into(), ..self }
    }

    fn is_valid(&self) -> bool {
        let is_name = |name: &String| name.chars().count() <= MAX_NAME_CHARS && !name.contains(char::is_control);
        [&self.institution, &self.role, &self.message, &self.from, &self.to].into_iter().all(is_name)
    }
}

/// A node of the learning graph: an act, and how often the person chose it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Node {
    /// The act that the node stands for.
    pub act: Act,
    /// How many times the person took the act.
    pub taken: u32,
    /// How many times the person could have taken the act.
    pub possible: u32,
    /// The full text of the message when the person last said it, or empty if the act is not spoken. It must hold no
    /// secret.
    pub said: String,
}

impl Node {
    #[doc(hidden)]
    pub fn new(act: Act, taken: u32, possible: u32, said: String) -> Self {
        Self { act, taken, possible, said }
    }

    /// Returns P(node), the fraction of their opportunities at which the person took the act.
    pub fn probability(&self) -> f32 {
        self.taken as f32 / self.possible.max(1) as f32
    }
}

/// A recording that is stored in a graph, with the arc that it belongs to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kept {
    /// The ids of the nodes at the start and the end of the walk.
    pub arc: (u32, u32),
    /// How many of the person's walks this recording represents: itself, and the similar ones that were evicted in its
    /// favour.
    pub times: u32,
    /// Whether the recording was imported from another person's graph.
    pub is_imported: bool,
    /// The recorded walk.
    pub recording: Arc<Recording>,
}

impl Kept {
    #[doc(hidden)]
    pub fn new(arc: (u32, u32), times: u32, is_imported: bool, recording: Arc<Recording>) -> Self {
        Self { arc, times, is_imported, recording }
    }
}

/// One person's learning graph: a node for each act, an arc between acts that followed each other, and recorded walks
/// on the arcs. The default is an empty graph.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    memory: Memory,
    by_act: HashMap<Act, u32>,
    counts: RecordingCounts,
    revisions: Revisions,
}

impl Graph {
    /// Returns the graph's contents, for drawing or saving.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Records what the person has just done. `taken` holds the messages that they sent, in order, and `possible` all
    /// that they could have sent. `said` is stored as [`Node::said`], and may be empty. `recording` is the walk since
    /// their last act.
    pub fn learn(&mut self, taken: &[Act], possible: &[Act], said: &str, mut recording: Option<Recording>) {
        for act in BTreeSet::from_iter(possible.iter().chain(taken)) {
            let Some(id) = self.node_for(act) else { continue };
            self.edit_node(id, |node| {
                node.possible = node.possible.saturating_add(1);
                if taken.contains(act) {
                    node.taken = node.taken.saturating_add(1);
                    node.said = said.into();
                }
            });
        }
        for act in taken {
            let from = self.memory.at;
            if let Some(to) = self.id_of(act) {
                let arc = (from, to);
                if self.add_arc(arc)
                    && let Some(recording) = recording.take()
                {
                    self.add_recording(Kept { arc, times: 1, is_imported: false, recording: recording.into() });
                }
            }
            // The walk led to the first message only.
            recording = None;
            self.move_to(Some(act));
        }
    }

    /// Sets which act the person or their agent did last, so that the next arc starts there. No count changes. With
    /// `None`, the next arc starts at [`START`].
    pub fn move_to(&mut self, act: Option<&Act>) {
        let at = act.and_then(|act| self.id_of(act)).unwrap_or(START);
        if self.memory.at != at {
            self.memory.at = at;
            self.revisions.at = Some(at);
        }
    }

    /// Returns the person's last act, if it is in the graph.
    pub fn last_act(&self) -> Option<&Act> {
        self.memory.nodes.get(&self.memory.at).map(|node| &node.act)
    }

    /// Returns the node of an act, if the person has ever had the opportunity to take it.
    pub fn node(&self, act: &Act) -> Option<&Node> {
        self.memory.nodes.get(&self.id_of(act)?)
    }

    /// Returns the recorded walks from the person's last act to the given one, each with how many walks it represents.
    /// If there are none, returns those that lead to it from any act, unless it is a message that the person has said
    /// after that last act without walking.
    pub fn recordings_to(&self, act: &Act) -> Vec<(&Recording, u32)> {
        let Some(to) = self.id_of(act) else { return Vec::new() };
        let mut leading = Vec::from_iter(self.memory.recordings.values().filter(|kept| kept.arc.1 == to));
        let is_said_on_the_spot = act.from == act.to && self.memory.arcs.contains(&(self.memory.at, to));
        if is_said_on_the_spot || leading.iter().any(|kept| kept.arc.0 == self.memory.at) {
            leading.retain(|kept| kept.arc.0 == self.memory.at);
        }
        leading.into_iter().map(|kept| (&*kept.recording, kept.times)).collect()
    }

    /// Returns the walks that the person has been recorded making after the act that they did last.
    #[doc(hidden)]
    pub fn recordings_onward(&self) -> Vec<&Recording> {
        let onward = self.memory.recordings.values().filter(|kept| kept.arc.0 == self.memory.at && kept.arc.0 != START);
        onward.map(|kept| &*kept.recording).collect()
    }

    /// Returns the person's own recordings, or their imported ones if they have made none.
    pub fn own_recordings(&self) -> Vec<&Recording> {
        let kept = || self.memory.recordings.values();
        let has_own = kept().any(|kept| !kept.is_imported);
        kept().filter(|kept| kept.is_imported != has_own).map(|kept| &*kept.recording).collect()
    }

    /// Deletes the recording with this id. Returns whether there was one.
    pub fn forget(&mut self, recording: u32) -> bool {
        let Some(kept) = self.memory.recordings.remove(&recording) else { return false };
        self.counts.remove(&kept);
        self.revisions.recordings.insert(recording, None);
        true
    }

    /// Empties the graph.
    pub fn forget_all(&mut self) {
        *self = Self {
            revisions: Revisions { is_cleared: true, at: Some(START), ..Revisions::default() },
            ..Self::default()
        };
    }

    /// Returns the changes since the last call, for saving.
    #[doc(hidden)]
    pub fn take_revisions(&mut self) -> Revisions {
        std::mem::take(&mut self.revisions)
    }

    #[doc(hidden)]
    pub fn id_of(&self, act: &Act) -> Option<u32> {
        self.by_act.get(act).copied()
    }

    /// Returns the id of an act's node, adding the node if it is new. Returns `None` if a new act is invalid or the
    /// graph is full.
    fn node_for(&mut self, act: &Act) -> Option<u32> {
        if !self.by_act.contains_key(act) && self.memory.nodes.len() < MAX_NODES && act.is_valid() {
            let id = next_id(&self.memory.nodes);
            self.by_act.insert(act.clone(), id);
            self.memory.nodes.insert(id, Node { act: act.clone(), ..Node::default() });
            self.edit_node(id, |_| {});
        }
        self.id_of(act)
    }

    /// Changes a node, and marks it as needing to be saved.
    fn edit_node(&mut self, id: u32, edit: impl FnOnce(&mut Node)) {
        if let Some(node) = self.memory.nodes.get_mut(&id) {
            edit(node);
            self.revisions.nodes.insert(id, node.clone());
        }
    }

    /// Adds an arc if there is room. Returns whether the graph has the arc afterwards.
    fn add_arc(&mut self, arc: (u32, u32)) -> bool {
        if self.memory.arcs.len() < MAX_ARCS && self.memory.arcs.insert(arc) {
            self.revisions.arcs.insert(arc);
        }
        self.memory.arcs.contains(&arc)
    }

    /// Stores a recording under an id, replacing any that has it. Nothing is evicted.
    fn put_recording(&mut self, id: u32, kept: Kept) {
        self.revisions.recordings.insert(id, Some(kept.clone()));
        self.counts.add(&kept);
        if let Some(replaced) = self.memory.recordings.insert(id, kept) {
            self.counts.remove(&replaced);
        }
    }
}

fn next_id<T>(rows: &BTreeMap<u32, T>) -> u32 {
    rows.last_key_value().map_or(START, |(id, _)| *id).saturating_add(1)
}
