//! The parts of an answer that tell of a person's agent.

use courtyard_protocol::{Agent, LearningGraph, OpenOrder, OrderReport, seconds};
use serde_json::{Value, json};

use super::rounded;

pub(super) fn order(order: &OpenOrder) -> Value {
    json!({"number": order.number, "order": order.order, "expires": order.expires.map(seconds), "report": order.lines})
}

pub(crate) fn report(OrderReport { order, failure, lines }: &OrderReport) -> Value {
    match failure {
        None => json!({"kind": "done", "order": order, "report": lines}),
        Some(reason) => json!({"kind": "failed", "order": order, "reason": reason, "report": lines}),
    }
}

pub(super) fn agent(agent: &Agent, graph: &LearningGraph) -> Value {
    let place = |name: &String| if name.is_empty() { "garden".into() } else { name.clone() };
    let nodes = graph.nodes.iter().map(|node| {
        json!({"id": node.id, "institution": node.institution, "role": node.role, "message": node.message,
               "from": place(&node.from), "to": place(&node.to), "taken": node.taken, "possible": node.possible,
               "probability": rounded(node.probability())})
    });
    let recordings = graph.recordings.iter().map(|it| {
        json!({"id": it.id, "arc": it.arc, "seconds": seconds(it.ticks.into()), "times": it.times, "imported": it.is_imported,
               "in_view": Value::from_iter(it.in_view.iter().map(|(name, distance)| (name.as_str(), rounded(*distance)))),
               "outline": Value::from_iter(it.outline.iter().map(|point| json!(point.to_array().map(rounded))))})
    });
    json!({
        "recording": !agent.is_paused,
        "doing": agent.doing,
        "plan": Value::from_iter(agent.plan.iter().map(|(message, _)| message.as_str())),
        "orders": Value::from_iter(agent.orders.iter().map(order)),
        "reports": Value::from_iter(agent.reports.iter().map(report)),
        "nodes": Value::from_iter(nodes),
        "arcs": graph.arcs,
        "recordings": Value::from_iter(recordings),
    })
}
