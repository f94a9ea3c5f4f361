//! Transitions: the edges that no clip contains, which are short cuts between similar poses.

use super::graph::{ClipId, Edge, Node, PoseGraph};
use super::pose::Pose;
use super::skeleton::farthest_move;

/// The greatest `Pose::distance` that a single transition may cross.
const MAX_DISTANCE: f32 = 0.4;
/// How fast a transition changes the pose, in units of `Pose::distance` a second.
const POSE_SPEED: f32 = 2.1;
/// The fastest that a transition may move any one joint, in metres a second.
const JOINT_SPEED: f32 = 2.2;
const SHORTEST_SECONDS: f32 = 0.025;
/// The path cost, in seconds, of changing the body's speed by one metre a second.
const SECONDS_PER_JOLT: f32 = 0.02;
/// How far a transition may sink into the ground or leave it, in metres.
const GROUND_TOLERANCE: f32 = 0.012;
/// The most nodes of its own clip, spread from near to far, to which a node gets transition edges, so that a trick can
/// be broken off or undone.
const WITHIN_CLIP: usize = 6;

/// Returns the graph's transitions. Each node gets edges to the nearest node of each other clip, to each clip's nearest
/// entry node, and to some nodes of its own clip.
pub(super) fn find(graph: &PoseGraph) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (from, node) in graph.nodes.iter().enumerate() {
        let distances: Vec<f32> = graph.nodes.iter().map(|to| node.pose.distance(&to.pose, &graph.skeleton)).collect();
        let onward = node.onward.map(|edge| graph.edges[usize::from(edge)].to);
        let mut targets = Vec::new();
        for (clip, span) in graph.spans.iter().enumerate() {
            let clip = ClipId(clip);
            let mut near: Vec<usize> = span.clone().filter(|&to| to != from && distances[to] < MAX_DISTANCE).collect();
            near.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
            targets.extend(near.iter().find(|&&to| graph.joins(to, clip)));
            if clip == node.clip {
                // Spread from near to far, since the nearest are often all of one hold.
                targets.extend(near.iter().step_by(near.len().div_ceil(WITHIN_CLIP).max(1)));
                targets.extend(from.checked_sub(1).filter(|before| near.contains(before)));
            } else {
                targets.extend(near.first());
            }
        }
        targets.sort_unstable();
        targets.dedup();
        targets.retain(|&to| Some(to) != onward && stays_on_ground(from, to, graph));
        edges.extend(targets.into_iter().map(|to| edge(from, to, f32::INFINITY, graph)));
    }
    edges
}

/// Builds an edge with its cost. The edge is as quick as the speed limits allow, and takes no more than `most_seconds`.
pub(super) fn edge(from: usize, to: usize, most_seconds: f32, graph: &PoseGraph) -> Edge {
    let a = &graph.nodes[from];
    let b = &graph.nodes[to];
    let skeleton = &graph.skeleton;
    let shortest_seconds = |(a, b): (&Pose, &Pose)| {
        let travel = farthest_move(&skeleton.transforms(a), &skeleton.transforms(b));
        (a.distance(b, skeleton) / POSE_SPEED).max(travel / JOINT_SPEED).max(SHORTEST_SECONDS)
    };
    let keyed = shortest_seconds((&a.pose, &b.pose));
    let seconds = keyed.min(most_seconds);
    let mut example_seconds = [seconds; 2];
    for (example_seconds, ends) in example_seconds.iter_mut().zip(example_ends(a, b)) {
        *example_seconds *= shortest_seconds(ends) / keyed;
    }
    let velocity = a.pose.velocity_to(&b.pose, seconds, skeleton);
    let jolt = a.velocity.distance(&velocity) + velocity.distance(&b.velocity);
    Edge { from, to, seconds, example_seconds, cost: seconds + SECONDS_PER_JOLT * jolt }
}

/// An edge's end poses for each of the two extremes between which training shapes a clip. It is empty if neither clip
/// can be shaped.
fn example_ends<'a>(a: &'a Node, b: &'a Node) -> impl Iterator<Item = (&'a Pose, &'a Pose)> {
    let count = a.examples.len().max(b.examples.len());
    (0..count).map(|side| (a.examples.get(side).unwrap_or(&a.pose), b.examples.get(side).unwrap_or(&b.pose)))
}

/// Whether a blend between two nodes neither sinks into the ground nor floats above it.
fn stays_on_ground(from: usize, to: usize, graph: &PoseGraph) -> bool {
    let a = &graph.nodes[from];
    let b = &graph.nodes[to];
    let clearance = |pose: &Pose| graph.skeleton.clearance(&graph.skeleton.transforms(pose));
    [(&a.pose, &b.pose)].into_iter().chain(example_ends(a, b)).all(|(a, b)| {
        let allowed = -GROUND_TOLERANCE..clearance(a).max(clearance(b)) + GROUND_TOLERANCE;
        [0.5, 0.25, 0.75].iter().all(|&phase| allowed.contains(&clearance(&a.blend(b, phase))))
    })
}
