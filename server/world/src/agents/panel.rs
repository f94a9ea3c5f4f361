//! Converting an agent's state and its learning graph to the protocol's types, for its person's client to show.

use courtyard_imitation::{Kept, Node};
use courtyard_protocol::{self as wire, GraphNode, GraphRecording, LearningGraph, OpenOrder};
use glam::Vec2;

use super::orders::Report;
use super::{Agent, acts, graph_file};

/// The most points in the outline of a walk.
const OUTLINE_POINTS: usize = 48;

impl Agent {
    /// Returns what the agent's panel shows. `position` is the avatar's, from which the path ahead is drawn.
    pub fn panel(&self, position: Vec2) -> wire::Agent {
        let orders = self.orders.iter().map(|order| OpenOrder {
            number: order.number,
            order: order.text(),
            is_errand: order.goal.errand_time().is_some(),
            expires: order.expires,
            lines: order.tally.notes().map(String::from).collect(),
        });
        let drive = self.drive.as_deref();
        let leg = drive.and_then(|drive| drive.leg.as_ref());
        let steps = drive.map_or(&[][..], |drive| &drive.plan.steps);
        let plan = steps.iter().flat_map(|step| acts(&step.deed));
        wire::Agent {
            is_paused: self.is_paused,
            revision: self.graph_revision,
            orders: orders.collect(),
            doing: drive.map(|drive| drive.doing.clone()).unwrap_or_default(),
            is_improvising: leg.is_some_and(|leg| leg.is_improvised),
            plan: plan.map(|act| (act.message.clone(), self.graph.id_of(&act))).collect(),
            path: leg.map(|leg| leg.walk.outline(position, OUTLINE_POINTS)).unwrap_or_default(),
            reports: self.reports.iter().filter(|report| report.saved.is_told).map(Report::shown).collect(),
        }
    }

    /// Returns the learning graph, with an outline of each recording.
    pub fn learning_graph(&self) -> LearningGraph {
        let memory = self.graph.memory();
        let nodes = memory.nodes.iter().map(|(&id, Node { act, taken, possible, .. })| GraphNode {
            id,
            institution: act.institution.clone(),
            role: act.role.clone(),
            message: act.message.clone(),
            from: act.from.clone(),
            to: act.to.clone(),
            taken: *taken,
            possible: *possible,
        });
        let recordings = memory.recordings.iter().map(|(&id, Kept { arc, times, is_imported, recording, .. })| {
            let view = &recording.views()[0].1;
            let avatars = view.avatars.iter().map(|it| match it.role.as_str() {
                "" => (it.name.clone(), it.distance),
                role => (format!("{} as {role}", it.name), it.distance),
            });
            GraphRecording {
                id,
                arc: *arc,
                ticks: recording.samples().len() as u32 - 1,
                times: *times,
                is_imported: *is_imported,
                in_view: avatars.chain(view.objects.iter().cloned()).collect(),
                outline: recording.outline(OUTLINE_POINTS),
            }
        });
        LearningGraph {
            nodes: nodes.collect(),
            arcs: memory.arcs.iter().copied().collect(),
            recordings: recordings.collect(),
        }
    }

    /// Returns the text of a graph file.
    pub fn graph_file(&self) -> String {
        graph_file::write(self.graph.memory())
    }
}
