//! The pose graph: nodes sampled from clips, and the directed edges between them.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{Quat, Vec3};

use super::adverbs::Adverbs;
use super::attitude::Attitude;
use super::clip::Clip;
use super::clip_file::{self, NamedPoses, named_pose};
use super::pose::{Pose, Velocity};
use super::sampling::{Sample, sample};
use super::skeleton::{Joint, Shape, Skeleton};
use super::{posing, puppy, routes, transitions};
use crate::{Amount, Talent, motion};

/// The tolerance within which two times in a clip count as equal, in seconds.
pub(super) const TIME_EPSILON: f32 = 1e-3;

/// The id of one of a graph's clips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClipId(pub(super) usize);

/// A node of the pose graph: one pose sampled from a clip.
#[doc(hidden)]
#[derive(Debug)]
pub struct Node {
    pub(super) pose: Pose,
    /// The poses that the clip's low and high variants have at this node's time. Empty if the clip has no variants.
    pub(super) examples: Vec<Pose>,
    pub(super) velocity: Velocity,
    pub(super) clip: ClipId,
    pub(super) time: f32,
    /// The edge to the next node of the same clip.
    pub(super) onward: Option<u16>,
    /// The edge that loops back to repeat the clip's hold, which is the stretch that prolongs a pose. Only the node at
    /// the end of a hold has one.
    pub(super) again: Option<u16>,
    leeway: Vec<[u8; 4]>,
    clip_name: &'static str,
    posture: &'static str,
}

/// A directed edge of the pose graph: a blend from one node to another.
#[derive(Debug)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    /// The seconds that the edge takes while the body is on its way to a clip. While a clip plays, the times of its
    /// nodes apply instead.
    pub seconds: f32,
    /// The seconds that the edge takes on the way to a clip, when the body is blended fully to the low variant of its
    /// poses, and to the high one.
    pub example_seconds: [f32; 2],
    /// The edge's cost in path search: its time, plus a penalty for the acceleration that it needs.
    pub cost: f32,
}

/// Every pose that a body can take, and the ways from each to others.
#[derive(Debug)]
pub struct PoseGraph {
    pub(super) skeleton: Skeleton,
    pub(super) clips: Vec<Clip>,
    /// The range of `nodes` that belongs to each clip.
    pub(super) spans: Vec<Range<usize>>,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    /// Routing table: for each clip and node, the first edge of the cheapest path into the clip. None where the node is
    /// itself an entry to the clip.
    pub(super) routes: Vec<Vec<Option<u16>>>,
    pub(super) attitudes: Vec<Attitude>,
    pub(super) adverbs: Adverbs,
}

impl Node {
    /// The translation of the whole body.
    pub fn shift(&self) -> Vec3 {
        self.pose.shift
    }

    /// The rotation of each joint, relative to its parent.
    pub fn rotations(&self) -> &[Quat] {
        &self.pose.rotations
    }

    /// The whole-body translation and the joint rotations of this pose in the clip's low variant, and then in its high
    /// one. Empty if the clip has no variants.
    pub fn examples(&self) -> impl Iterator<Item = (Vec3, &[Quat])> {
        self.examples.iter().map(|pose| (pose.shift, pose.rotations.as_slice()))
    }

    /// For each joint and mood, how much of the mood's rotation in [`PoseGraph::adverbs`] may be added to this pose,
    /// out of 255. The limit keeps body parts out of the ground.
    pub fn leeway(&self) -> &[[u8; 4]] {
        &self.leeway
    }

    /// The name of the posture nearest to this pose: `stand`, `sit`, `down` or `beg`.
    pub fn posture(&self) -> &str {
        self.posture
    }

    /// The name of the clip that the node was sampled from.
    pub fn clip(&self) -> &str {
        self.clip_name
    }

    /// Returns this node's pose, blended toward the clip's low variant (`blend` of -1) or its high one (1).
    pub(super) fn blended(&self, blend: f32) -> Pose {
        let example = self.examples.get(if blend > 0.0 { 1 } else { 0 });
        example.map_or_else(|| self.pose.clone(), |example| self.pose.blend(example, blend.abs()))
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

    /// The skeleton, in the order of [`Motor::transforms`](super::Motor::transforms).
    pub fn joints(&self) -> &[Joint] {
        &self.skeleton.joints
    }

    #[doc(hidden)]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The node that each edge leaves, and the node that it reaches.
    #[doc(hidden)]
    pub fn edges(&self) -> impl Iterator<Item = [u16; 2]> {
        self.edges.iter().map(|edge| [edge.from as u16, edge.to as u16])
    }

    /// The names of the inborn tricks.
    pub fn tricks(&self) -> impl Iterator<Item = &str> {
        self.clips[puppy::ACTIVITIES.len() + puppy::ATTITUDES.len()..].iter().map(|clip| clip.name)
    }

    /// The inborn tricks in the form that [`Brain::new`](crate::Brain::new) takes, so that they can be lured and
    /// shaped.
    pub fn talents(&self) -> impl Iterator<Item = Talent> {
        self.tricks().filter_map(|name| Some((name, self.clip(name)?))).map(|(name, clip)| Talent {
            shape: self.held_shape(clip).and_then(|shape| self.departure(shape)),
            turn: self.turn(clip),
            amount: self.amount_name(clip).map(|name| Amount::new(name, 0.42, 0.12)),
            holds: self.can_hold(clip),
            ..Talent::from(name)
        })
    }

    /// Converts a body's shape (its chest, hip and paw heights) to the form that a brain uses, which is its difference
    /// from standing. None if it is standing.
    pub fn departure(&self, shape: Shape) -> Option<motion::Shape> {
        let departure = Vec3::from(shape) - Vec3::from(self.standing_shape());
        (departure != Vec3::ZERO).then_some(departure.into())
    }

    /// Converts a brain's description of a pose, which is its difference from standing, to the heights of the chest,
    /// hips and paw. It is the reverse of [`PoseGraph::departure`].
    pub fn shape(&self, departure: motion::Shape) -> Shape {
        (Vec3::from(departure) + Vec3::from(self.standing_shape())).into()
    }

    /// The clip of this name: one of the [tricks](Self::tricks), or `stand`, `walk`, `run`, `eat`,
    /// `look_for_food`, `nuzzle`, `cower`, `rest`, `sniff` or `pick_up`.
    pub fn clip(&self, name: &str) -> Option<ClipId> {
        self.clips.iter().position(|clip| clip.name == name).map(ClipId)
    }

    /// The speed in metres a second at which a clip's paws do not slide: 0 for a clip that stays put.
    pub(crate) fn ground_speed(&self, clip: ClipId) -> f32 {
        self.clips[clip.0].ground_speed
    }

    /// For each joint, the turn that is added when miserable, happy, sleepy and excited, as an axis times radians.
    #[doc(hidden)]
    pub fn adverbs(&self) -> &[[Vec3; 4]] {
        &self.adverbs.turns
    }

    pub(crate) fn standing_shape(&self) -> Shape {
        self.attitudes[0].shape
    }

    /// The chest, hip and paw heights of the pose that a trick's clip holds, midway between its low and high variants.
    /// None if it holds no pose.
    pub(crate) fn held_shape(&self, clip: ClipId) -> Option<Shape> {
        let clip = &self.clips[clip.0];
        clip.held_at.map(|time| self.skeleton.shape(&posing::pose_at(clip, time, &self.skeleton)))
    }

    /// How far left a clip turns the body within its own poses, in radians.
    pub(crate) fn turn(&self, clip: ClipId) -> f32 {
        self.clips[clip.0].keys.last().map_or(0.0, |(_, controls)| controls.turn())
    }

    /// The name of the quantity that [`Motor::set_amount`](super::Motor::set_amount) varies in a clip, if it can be
    /// shaped.
    pub(crate) fn amount_name(&self, clip: ClipId) -> Option<&str> {
        self.clips[clip.0].amount.as_deref()
    }

    /// Whether [`Motor::set_hold`](super::Motor::set_hold) changes a clip's length.
    pub(crate) fn can_hold(&self, clip: ClipId) -> bool {
        self.clips[clip.0].hold.is_some()
    }

    /// The cost of the cheapest path from a node into a clip, in seconds.
    pub(super) fn path_cost(&self, node: usize, clip: ClipId) -> f32 {
        let step = |node: usize| self.routes[clip.0][node].map(|edge| &self.edges[usize::from(edge)]);
        std::iter::successors(step(node), |edge| step(edge.to)).map(|edge| edge.cost).sum()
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
        let adverbs = Adverbs::parse(puppy::ADVERBS, &skeleton)?;
        let mut graph = Self {
            skeleton,
            adverbs,
            attitudes: vec![],
            clips: vec![],
            spans: vec![],
            nodes: vec![],
            edges: vec![],
            routes: vec![],
        };
        for (name, text) in puppy::ACTIVITIES.into_iter().chain(puppy::ATTITUDES).chain(puppy::TRICKS) {
            let clip =
                clip_file::parse(name, text, &poses, &graph.skeleton).map_err(|fault| format!("{name}: {fault}"))?;
            if let Some(part) = clip.leeway.keys().find(|&part| !graph.adverbs.parts.contains_key(part)) {
                return Err(format!("{name}: there is no part {part:?}"));
            }
            graph.add(clip, &postures);
        }
        for clip in (puppy::ACTIVITIES.len()..).take(puppy::ATTITUDES.len()) {
            graph.attitudes.push(Attitude::new(ClipId(clip), &graph));
        }
        let transitions = transitions::find(&graph);
        graph.edges.extend(transitions);
        graph.routes =
            (0..graph.clips.len()).map(|clip| routes::toward(ClipId(clip), &graph)).collect::<Result<_, _>>()?;
        Ok(graph)
    }

    /// Samples a clip into nodes, and adds them with the edges that play it.
    fn add(&mut self, clip: Clip, postures: &[(&'static str, Pose)]) {
        let id = ClipId(self.clips.len());
        let first = self.nodes.len();
        for Sample { time, pose, examples, velocity } in sample(&clip, &self.skeleton) {
            let distances = postures.iter().map(|(name, posture)| (*name, pose.distance(posture, &self.skeleton)));
            let posture = distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or("", |(name, _)| name);
            let versions: Vec<&Pose> = examples.iter().chain([&pose]).collect();
            let leeway = self.adverbs.leeway(&versions, &clip.leeway, &self.skeleton);
            self.nodes.push(Node {
                pose,
                examples,
                leeway,
                velocity,
                clip: id,
                time,
                onward: None,
                again: None,
                clip_name: clip.name,
                posture,
            });
        }
        let span = first..self.nodes.len();
        for (from, to) in span.clone().zip(span.clone().skip(1).chain(clip.looping.then_some(first))) {
            let keyed_seconds = (self.nodes[to].time - self.nodes[from].time).rem_euclid(clip.seconds);
            self.nodes[from].onward = Some(self.edges.len() as u16);
            self.edges.push(transitions::edge(from, to, keyed_seconds, self));
        }
        if let Some(hold) = clip.hold {
            let [start, end] =
                hold.map(|time| first + self.nodes[first..].partition_point(|node| node.time < time - TIME_EPSILON));
            // The hold ends in the pose that it starts with, so it goes on to the node after that.
            self.nodes[end].again = Some(self.edges.len() as u16);
            self.edges.push(transitions::edge(end, start + 1, self.nodes[start + 1].time - hold[0], self));
        }
        self.spans.push(span);
        self.clips.push(clip);
    }
}
