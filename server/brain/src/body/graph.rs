//! The pose graph: nodes sampled from clips, and the directed edges between them.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{Quat, Vec3};

use super::clip::{Clip, NamedPoses, named_pose};
use super::pose::{Pose, Velocity};
use super::sampling::{Sample, sample};
use super::skeleton::{Joint, Skeleton};
use super::{posing, puppy, routes, transitions};

/// One of a graph's clips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClipId(pub(super) usize);

/// A pose that the body can take, and where in which clip it came from.
#[derive(Debug)]
pub struct Node {
    pub(super) pose: Pose,
    pub(super) velocity: Velocity,
    pub(super) clip: ClipId,
    pub(super) time: f32,
    /// The edge to the next node of the same clip.
    pub(super) onward: Option<u16>,
    clip_name: &'static str,
    posture: &'static str,
}

#[derive(Debug)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    /// The time that it takes on the way to a clip. Playing a clip follows the nodes' own times.
    pub seconds: f32,
    /// Those seconds, plus a charge for the acceleration that it needs.
    pub cost: f32,
}

/// Every pose that a body can take, and the ways from each to others.
#[derive(Debug)]
pub struct PoseGraph {
    pub(super) skeleton: Skeleton,
    pub(super) clips: Vec<Clip>,
    /// The nodes of each clip.
    pub(super) spans: Vec<Range<usize>>,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    /// For each clip and node, the first edge of the cheapest path there. None once the clip can be joined.
    pub(super) routes: Vec<Vec<Option<u16>>>,
}

impl Node {
    /// Moves the whole body.
    pub fn shift(&self) -> Vec3 {
        self.pose.shift
    }

    /// One for each joint, relative to its parent.
    pub fn rotations(&self) -> &[Quat] {
        &self.pose.rotations
    }

    /// The nearest of `stand`, `sit`, `down` and `beg`.
    pub fn posture(&self) -> &str {
        self.posture
    }

    /// The name of the clip that it was sampled from.
    pub fn clip(&self) -> &str {
        self.clip_name
    }
}

impl PoseGraph {
    /// The puppy's graph, built on first use.
    pub fn puppy() -> &'static Self {
        static PUPPY: LazyLock<PoseGraph> = LazyLock::new(|| {
            PoseGraph::build_puppy().unwrap_or_else(|fault| panic!("the embedded puppy is faulty: {fault}"))
        });
        &PUPPY
    }

    pub fn joints(&self) -> &[Joint] {
        &self.skeleton.joints
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The node that each edge leaves, and the node that it reaches.
    pub fn edges(&self) -> impl Iterator<Item = [u16; 2]> {
        self.edges.iter().map(|edge| [edge.from as u16, edge.to as u16])
    }

    /// The names of the inborn tricks.
    pub fn tricks(&self) -> impl Iterator<Item = &str> {
        self.clips[puppy::ACTIVITIES.len()..].iter().map(|clip| clip.name)
    }

    pub fn clip(&self, name: &str) -> Option<ClipId> {
        self.clips.iter().position(|clip| clip.name == name).map(ClipId)
    }

    /// The speed in metres a second at which a clip's paws do not slide: 0 for a clip that stays put.
    pub fn ground_speed(&self, clip: ClipId) -> f32 {
        self.clips[clip.0].ground_speed
    }

    /// Whether a body at this node can start playing `clip`.
    pub(super) fn joins(&self, node: usize, clip: ClipId) -> bool {
        self.nodes[node].clip == clip && self.nodes[node].time <= self.clips[clip.0].join_by
    }

    fn build_puppy() -> Result<Self, String> {
        let skeleton = Skeleton::parse(puppy::SKELETON)?;
        let poses: NamedPoses = toml::from_str(puppy::POSES).map_err(|error| error.to_string())?;
        let mut postures = Vec::new();
        for name in puppy::POSTURES {
            postures.push((name, posing::solve(&named_pose(name, &poses, &skeleton)?, &skeleton)));
        }
        let mut graph = Self { skeleton, clips: vec![], spans: vec![], nodes: vec![], edges: vec![], routes: vec![] };
        for (name, text) in puppy::ACTIVITIES.into_iter().chain(puppy::TRICKS) {
            let clip = Clip::parse(name, text, &poses, &graph.skeleton).map_err(|fault| format!("{name}: {fault}"))?;
            graph.add(clip, &postures);
        }
        let transitions = transitions::find(&graph);
        graph.edges.extend(transitions);
        graph.routes =
            (0..graph.clips.len()).map(|clip| routes::toward(ClipId(clip), &graph)).collect::<Result<_, _>>()?;
        Ok(graph)
    }

    fn add(&mut self, clip: Clip, postures: &[(&'static str, Pose)]) {
        let (id, first) = (ClipId(self.clips.len()), self.nodes.len());
        for Sample { time, pose, velocity } in sample(&clip, &self.skeleton) {
            let distances = postures.iter().map(|(name, posture)| (*name, pose.distance(posture, &self.skeleton)));
            let posture = distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or("", |(name, _)| name);
            self.nodes.push(Node { pose, velocity, clip: id, time, onward: None, clip_name: clip.name, posture });
        }
        let span = first..self.nodes.len();
        for (from, to) in span.clone().zip(span.clone().skip(1).chain(clip.looping.then_some(first))) {
            let keyed_seconds = (self.nodes[to].time - self.nodes[from].time).rem_euclid(clip.seconds);
            self.nodes[from].onward = Some(self.edges.len() as u16);
            self.edges.push(transitions::edge(from, to, keyed_seconds, self));
        }
        self.spans.push(span);
        self.clips.push(clip);
    }
}
