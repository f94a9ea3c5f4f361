//! Finds the cheapest path through the pose graph from every node into a clip.

use pathfinding::directed::dijkstra::dijkstra_all;

use super::graph::{ClipId, Edge, PoseGraph};

/// The cost added to a path through the pose graph each time that it enters a clip other than its goal, since that can
/// look like the start of another trick.
const DETOUR_SECONDS: f32 = 0.06;

/// Returns, for each node, the first edge of the cheapest path into `clip`, or None where the clip can be entered.
pub(super) fn toward(clip: ClipId, graph: &PoseGraph) -> Result<Vec<Option<u16>>, String> {
    let mut arriving = vec![Vec::new(); graph.nodes.len()];
    let mut leaving = vec![Vec::new(); graph.nodes.len()];
    for (index, edge) in graph.edges.iter().enumerate() {
        if let Some(cost) = microseconds(edge, clip, graph) {
            arriving[edge.to].push((Some(edge.from), cost));
            leaving[edge.from].push((edge.to, index as u16));
        }
    }
    // The search runs backward, from a goal (None) that lies behind every node where the clip can be joined.
    let joins: Vec<_> = (0..graph.nodes.len()).filter(|&at| graph.joins(at, clip)).map(|at| (Some(at), 0)).collect();
    let next = dijkstra_all(&None, |node: &Option<usize>| node.map_or(&joins, |node| &arriving[node]).iter().copied());
    let first_edges = graph.nodes.iter().enumerate().map(|(index, node)| {
        let name = graph.clips[clip.0].name;
        let stranded = || format!("no path leads from {} at {} s to {name}", node.clip(), node.time);
        let (next, _) = next.get(&Some(index)).ok_or_else(stranded)?;
        Ok(leaving[index].iter().find(|(to, _)| Some(*to) == *next).map(|(_, edge)| *edge))
    });
    first_edges.collect()
}

/// An edge's cost on a path to `goal`, in microseconds. None if such a path must not use the edge.
fn microseconds(edge: &Edge, goal: ClipId, graph: &PoseGraph) -> Option<u32> {
    let left = graph.nodes[edge.from].clip;
    let entered = graph.nodes[edge.to].clip;
    let detour = entered != left && entered != goal;
    // A gait would carry the body off its spot.
    if detour && graph.ground_speed(entered) > graph.ground_speed(goal) {
        return None;
    }
    // The amount is set for the goal, and could make a passing paw or leap a large one.
    if detour && graph.amount_name(entered).is_some() {
        return None;
    }
    Some(((edge.cost + if detour { DETOUR_SECONDS } else { 0.0 }) * 1e6) as u32)
}
