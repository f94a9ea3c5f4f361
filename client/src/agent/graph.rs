//! Draws the agent's learning graph for each role: a row for each node, with the arcs between nodes in the margin.

use std::collections::{BTreeMap, BTreeSet};

use courtyard_protocol::{Agent, GraphNode, LearningGraph};
use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{self, Color32, Pos2, Sense, Shape, Stroke, Ui, pos2, vec2};

use crate::institution::spaced;
use crate::theme::{FADED_INK, HONEY, INK, LAKE, SAND, SMALL};
use crate::widgets::{clipped, heading, note, paint_meter, percent, rows};

const ROW_HEIGHT: f32 = 21.0;
const MARGIN: f32 = 30.0;
const METER_WIDTH: f32 = 72.0;
const LEGEND: &str = "Each bar is how often you sent that message, of the times that you could have. A blue arc holds \
                      recordings. The plan is in yellow.";

/// Draws the graph. Returns the ids of the recordings that lead to the node under the pointer.
pub(super) fn show(ui: &mut Ui, graph: &LearningGraph, agent: &Agent) -> Vec<u32> {
    note(ui, if graph.nodes.is_empty() { "It is empty. Walk into a building, and it grows." } else { LEGEND });
    let unknown = rows(&agent.plan).iter().filter(|(_, node)| node.is_none());
    super::orders::show_steps(ui, "Planned, but not in the graph", unknown.map(|(message, _)| message.as_str()));
    let mut roles: BTreeMap<(&str, &str), Vec<&GraphNode>> = BTreeMap::new();
    for node in in_walking_order(graph) {
        roles.entry((&node.institution, &node.role)).or_default().push(node);
    }
    let mut roles = Vec::from_iter(roles.into_iter().filter(|(_, nodes)| nodes.iter().any(|node| node.taken > 0)));
    roles.sort_by_key(|(_, nodes)| std::cmp::Reverse(nodes.iter().map(|node| u64::from(node.taken)).sum::<u64>()));

    let mut pointed_at = None;
    for ((institution, role), nodes) in rows(&roles) {
        heading(ui, &format!("{}, as {}", spaced(institution), spaced(role)));
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let under = ui.painter().add(Shape::Noop);
            let mut dots = BTreeMap::new();
            for node in rows(nodes) {
                let (dot, is_pointed_at) = show_node(ui, node, agent.plan.iter().any(|(_, id)| *id == Some(node.id)));
                dots.insert(node.id, dot);
                pointed_at = pointed_at.or(is_pointed_at.then_some(node.id));
            }
            ui.painter().set(under, Shape::Vec(arcs(graph, &dots)));
        });
    }
    graph.recordings.iter().filter(|it| Some(it.arc.1) == pointed_at).map(|it| it.id).collect()
}

/// Sorts the learning graph's nodes depth first from the start, so that a usual route reads downward. Nodes that no arc
/// from the start leads to come last.
fn in_walking_order(graph: &LearningGraph) -> Vec<&GraphNode> {
    let mut unseen = BTreeMap::from_iter(graph.nodes.iter().map(|node| (node.id, node)));
    let arcs = BTreeSet::from_iter(graph.arcs.iter().copied());
    let mut ordered = Vec::new();
    let mut stack = vec![0];
    while let Some(id) = stack.pop() {
        let node = unseen.remove(&id);
        if node.is_some() || ordered.is_empty() {
            ordered.extend(node);
            let mut next = Vec::from_iter(arcs.range((id, 1)..=(id, u32::MAX)).filter_map(|(_, to)| unseen.get(to)));
            next.sort_by_key(|node| (node.from.is_empty(), node.taken));
            stack.extend(next.into_iter().map(|node| node.id));
        }
    }
    ordered.extend(unseen.into_values());
    ordered
}

/// Draws the row for one node of the learning graph. Returns the position of the dot at which its arcs meet, and
/// whether the pointer is on the row.
fn show_node(ui: &mut Ui, node: &GraphNode, is_planned: bool) -> (Pos2, bool) {
    let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    let dot = pos2(row.left() + MARGIN, row.center().y);
    let ink = if node.taken > 0 { INK } else { FADED_INK.gamma_multiply(0.7) };
    let label = format!("{}: {} of {}", node.message, node.taken, node.possible);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, &label));
    if is_planned || response.hovered() {
        ui.painter().rect_filled(
            row.with_min_x(dot.x + 7.0).shrink2(vec2(0.0, 1.0)),
            5,
            if is_planned { HONEY } else { SAND },
        );
    }
    ui.painter().circle(dot, 4.0, if node.taken > 0 { LAKE } else { Color32::WHITE }, Stroke::new(1.0, LAKE));
    let [from, to] = [&node.from, &node.to].map(|place| if place.is_empty() { "the garden" } else { place });
    let mut name = LayoutJob::simple_singleline(clipped(&node.message), SMALL, ink);
    // A room has a node for each of its doors, and so a message can have several.
    let is_leaving = node.message.starts_with("Exit") && node.message.ends_with(&format!("({from})"));
    if is_leaving {
        name.append(&clipped(&format!("to {to}")), 4.0, egui::TextFormat::simple(SMALL, FADED_INK));
    }
    name.wrap = TextWrapping::truncate_at_width(row.width() - MARGIN - METER_WIDTH - 14.0);
    let name = ui.painter().layout_job(name);
    ui.painter().galley(dot + vec2(11.0, -name.size().y / 2.0), name, ink);
    paint_meter(ui, row.with_min_x(row.right() - METER_WIDTH), node.probability(), &percent(node.probability()), LAKE);

    let place = if from == to { format!("in {to}") } else { format!("from {from} into {to}") };
    (dot, response.on_hover_text(clipped(&format!("{label} times, {place}"))).hovered())
}

/// Returns the lines for the graph's arcs. One between neighbouring rows is straight, and a longer one curves.
fn arcs(graph: &LearningGraph, dots: &BTreeMap<u32, Pos2>) -> Vec<Shape> {
    let recorded = BTreeSet::from_iter(graph.recordings.iter().map(|it| it.arc));
    let shapes = graph.arcs.iter().filter(|(from, to)| from != to).filter_map(|arc| {
        let to = *dots.get(&arc.1)?;
        let from = dots.get(&arc.0).copied().unwrap_or(to - vec2(MARGIN - 4.0, 0.0));
        let rows = (to.y - from.y).abs() / ROW_HEIGHT;
        let bow = vec2(if rows < 1.5 && from.y <= to.y { 0.0 } else { (12.0 + 2.0 * rows).min(1.25 * MARGIN) }, 0.0);
        let stroke = if recorded.contains(arc) { Stroke::new(2.5, LAKE) } else { Stroke::new(1.0, FADED_INK) };
        Some(
            CubicBezierShape::from_points_stroke([from, from - bow, to - bow, to], false, Color32::TRANSPARENT, stroke)
                .into(),
        )
    });
    shapes.collect()
}
