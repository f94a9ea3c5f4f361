//! The learning graph: what a person has done, how often they could have, and how they got from one act to the next.

mod memory;
mod route;
mod variety;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Recording;
use crate::view::NAME_CHARS;
pub use memory::{Memory, MemoryError, Revisions};
pub use route::Choice;
use variety::Census;

/// The node from which a person's first act leads. It has no message.
pub const START: u32 = 0;
const MOST_NODES: usize = 4096;
const MOST_ARCS: usize = 8192;

/// Something that a person does at the end of a walk, such as passing a door or speaking to somebody. Each role's acts
/// are its own, so they make a graph for each role.
///
/// A graph does not learn one with a name that has over 200 characters, or a control character.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Act {
    /// The building that it belongs to. It may be empty.
    pub institution: String,
    /// What the person is acting as. It may be empty.
    pub role: String,
    /// What is done, such as `EnterScene(Meeting)`.
    pub message: String,
    /// The place before the door. For a message that is spoken, it is the room.
    pub from: String,
    /// The place beyond the door, or that room again.
    pub to: String,
}

impl Act {
    /// An act of no institution or role.
    pub fn new(message: impl Into<String>, from: impl Into<String>, to: impl Into<String>) -> Self {
        Self { message: message.into(), from: from.into(), to: to.into(), ..Self::default() }
    }

    /// The same act, as a role in an institution takes it.
    pub fn within(self, institution: impl Into<String>, role: impl Into<String>) -> Self {
        Self { institution: institution.into(), role: role.into(), ..self }
    }

    fn is_usable(&self) -> bool {
        let is_name = |name: &String| name.chars().count() <= NAME_CHARS && !name.contains(char::is_control);
        [&self.institution, &self.role, &self.message, &self.from, &self.to].into_iter().all(is_name)
    }
}

/// An act, and how often the person chose it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Node {
    /// What it stands for.
    pub act: Act,
    /// How many times they took it.
    pub taken: u32,
    /// How many times they could have.
    pub possible: u32,
    /// For a spoken message, how it was last written. It must hold no secret.
    pub said: String,
}

impl Node {
    #[doc(hidden)]
    pub fn new(act: Act, taken: u32, possible: u32, said: String) -> Self {
        Self { act, taken, possible, said }
    }

    /// P(node): the share of their chances at which the person took it.
    pub fn probability(&self) -> f32 {
        self.taken as f32 / self.possible.max(1) as f32
    }
}

/// A recording on an arc.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kept {
    /// The nodes that it leads from and to.
    pub arc: (u32, u32),
    /// How many walks it stands for: itself, and those like it that made room.
    pub times: u32,
    /// Whether it came from somebody's file.
    pub is_imported: bool,
    /// The walk itself.
    pub recording: Arc<Recording>,
}

impl Kept {
    #[doc(hidden)]
    pub fn new(arc: (u32, u32), times: u32, is_imported: bool, recording: Arc<Recording>) -> Self {
        Self { arc, times, is_imported, recording }
    }
}

/// One person's acts, and the walks between them. It starts empty, as the default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    memory: Memory,
    by_act: HashMap<Act, u32>,
    census: Census,
    revisions: Revisions,
}

impl Graph {
    /// All that it knows, to draw or to save.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Learns from what the person has done: the messages of one act, in order, and all that were possible beside them.
    /// `said` is kept as [`Node::said`], and may be empty. `recording` is the way there from their last act.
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
            let to = self.id_of(act);
            let arc = to.map(|to| (from, to)).filter(|arc| self.add_arc(*arc));
            if let Some((arc, recording)) = arc.zip(recording.take()) {
                self.keep(Kept { arc, times: 1, is_imported: false, recording: recording.into() });
            }
            self.move_to(Some(act));
        }
    }

    /// Follows an act without learning from it. With none, the next act leads from [`START`].
    pub fn move_to(&mut self, act: Option<&Act>) {
        let at = act.and_then(|act| self.id_of(act)).unwrap_or(START);
        if std::mem::replace(&mut self.memory.at, at) != at {
            self.revisions.at = Some(at);
        }
    }

    /// The last act, if it is in the graph.
    pub fn last_act(&self) -> Option<&Act> {
        self.memory.nodes.get(&self.memory.at).map(|node| &node.act)
    }

    /// The node of an act, if the person has ever had the chance of it.
    pub fn node(&self, act: &Act) -> Option<&Node> {
        self.memory.nodes.get(&self.id_of(act)?)
    }

    /// The recordings that lead from the last act to this one, or with none, those that lead to it from anywhere.
    /// Each comes with how many walks it stands for.
    pub fn recordings_to(&self, act: &Act) -> Vec<(&Recording, u32)> {
        let Some(to) = self.id_of(act) else { return Vec::new() };
        let mut leading = Vec::from_iter(self.memory.recordings.values().filter(|kept| kept.arc.1 == to));
        let is_said_on_the_spot = act.from == act.to && self.memory.arcs.contains(&(self.memory.at, to));
        if is_said_on_the_spot || leading.iter().any(|kept| kept.arc.0 == self.memory.at) {
            leading.retain(|kept| kept.arc.0 == self.memory.at);
        }
        leading.into_iter().map(|kept| (&*kept.recording, kept.times)).collect()
    }

    /// The recordings that lead on from the last act.
    #[doc(hidden)]
    pub fn recordings_onward(&self) -> Vec<&Recording> {
        let onward = self.memory.recordings.values().filter(|kept| kept.arc.0 == self.memory.at && kept.arc.0 != START);
        onward.map(|kept| &*kept.recording).collect()
    }

    /// The person's own recordings, or with none, those that they have imported.
    pub fn own_recordings(&self) -> Vec<&Recording> {
        let kept = || self.memory.recordings.values();
        let has_own = kept().any(|kept| !kept.is_imported);
        kept().filter(|kept| kept.is_imported != has_own).map(|kept| &*kept.recording).collect()
    }

    /// Deletes the recording with this id. Returns whether there was one.
    pub fn forget(&mut self, recording: u32) -> bool {
        let Some(kept) = self.memory.recordings.remove(&recording) else { return false };
        self.census.remove(&kept);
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

    /// What must be saved.
    #[doc(hidden)]
    pub fn take_revisions(&mut self) -> Revisions {
        std::mem::take(&mut self.revisions)
    }

    #[doc(hidden)]
    pub fn id_of(&self, act: &Act) -> Option<u32> {
        self.by_act.get(act).copied()
    }

    /// None if the act is new, and cannot be used or finds no room.
    fn node_for(&mut self, act: &Act) -> Option<u32> {
        if !self.by_act.contains_key(act) && self.memory.nodes.len() < MOST_NODES && act.is_usable() {
            let id = next_id(&self.memory.nodes);
            self.by_act.insert(act.clone(), id);
            self.memory.nodes.insert(id, Node { act: act.clone(), ..Node::default() });
            self.edit_node(id, |_| {});
        }
        self.id_of(act)
    }

    fn edit_node(&mut self, id: u32, edit: impl FnOnce(&mut Node)) {
        if let Some(node) = self.memory.nodes.get_mut(&id) {
            edit(node);
            self.revisions.nodes.insert(id, node.clone());
        }
    }

    /// Returns whether the graph now has it.
    fn add_arc(&mut self, arc: (u32, u32)) -> bool {
        if self.memory.arcs.len() < MOST_ARCS && self.memory.arcs.insert(arc) {
            self.revisions.arcs.insert(arc);
        }
        self.memory.arcs.contains(&arc)
    }

    fn put_recording(&mut self, id: u32, kept: Kept) {
        self.revisions.recordings.insert(id, Some(kept.clone()));
        self.census.add(&kept);
        if let Some(replaced) = self.memory.recordings.insert(id, kept) {
            self.census.remove(&replaced);
        }
    }
}

fn next_id<T>(rows: &BTreeMap<u32, T>) -> u32 {
    rows.last_key_value().map_or(START, |(id, _)| *id).saturating_add(1)
}
