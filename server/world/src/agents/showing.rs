//! An agent and its graph, as its person is shown them.

use courtyard_imitation::{Kept, Node};
use courtyard_protocol::{self as wire, GraphNode, GraphRecording, LearningGraph, OpenOrder};
use glam::Vec2;

use super::{Agent, acts, graph_file};

const OUTLINE_POINTS: usize = 48;

impl Agent {
    pub fn shown(&self, position: Vec2) -> wire::Agent {
        let orders = self.orders.iter().map(|order| OpenOrder {
            number: order.number,
            order: order.text(),
            is_errand: order.goal.errand_time().is_some(),
            expires: order.expires,
            lines: order.tally.notes().map(String::from).collect(),
        });
        let (drive, leg) = (self.drive.as_ref(), self.drive.as_ref().and_then(|drive| drive.leg.as_ref()));
        let plan = drive.into_iter().flat_map(|drive| &drive.plan.steps).flat_map(|step| acts(&step.deed));
        wire::Agent {
            is_paused: self.is_paused,
            revision: self.revision,
            orders: orders.collect(),
            doing: drive.map(|drive| drive.doing.clone()).unwrap_or_default(),
            is_improvising: leg.is_some_and(|leg| leg.is_improvised),
            plan: plan.map(|act| (act.message.clone(), self.graph.id_of(&act))).collect(),
            path: leg.map(|leg| leg.walk.outline(position, OUTLINE_POINTS)).unwrap_or_default(),
            reports: self.reports.iter().filter(|it| it.saved.is_told).map(|it| it.saved.shown()).collect(),
        }
    }

    pub fn graph_shown(&self) -> LearningGraph {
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

    pub fn graph_file(&self) -> String {
        graph_file::write(self.graph.memory())
    }
}
