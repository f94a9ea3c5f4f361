//! Moves one body through the pose graph.

use std::ops::RangeInclusive;

use glam::{Affine3A, Vec3};

use super::attitude::Attitude;
use super::graph::{ClipId, Edge, PoseGraph, TIME_EPSILON};
use super::pose::Pose;
use super::skeleton::Shape;

/// The most time that one call to `advance` plays, so that no input can make it loop for ever.
const LONGEST_ADVANCE_SECONDS: f32 = 60.0;
const EXTRA_HOLD_SECONDS: RangeInclusive<f32> = -0.6..=crate::duration::LONGEST_SECONDS;
/// The most that the blend between a clip's low (-1) and high (1) variants changes in a second. It is quick enough to
/// cross from one to the other before a raised paw or a leap peaks.
const BLEND_PER_SECOND: f32 = 4.0;

/// The animation player for one body: its place in the pose graph, and the clip that it is heading for.
#[derive(Clone, Debug)]
pub struct Motor {
    graph: &'static PoseGraph,
    goal: ClipId,
    progress: Progress,
    edge: u16,
    phase: f32,
    blend: f32,
    wanted_blend: f32,
    /// The seconds still to be added to the clip's normal length, or if negative to be cut from it. Each repeat of the
    /// clip's held stretch uses some of this up.
    extra_seconds: f32,
}

/// How far a motor has got with its goal clip.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Progress {
    Approaching,
    Playing,
    Finished,
}

impl Motor {
    /// Creates the motor of a standing body.
    pub fn new(graph: &'static PoseGraph) -> Self {
        Self {
            graph,
            goal: ClipId(0),
            progress: Progress::Playing,
            edge: 0,
            phase: 0.0,
            blend: 0.0,
            wanted_blend: 0.0,
            extra_seconds: 0.0,
        }
    }

    /// Heads for a clip from wherever the body is. A looping clip that is already playing goes on,
    /// and any other starts anew.
    pub fn play(&mut self, clip: ClipId) {
        self.extra_seconds = 0.0;
        if clip != self.goal || !self.graph.clips[clip.0].looping {
            self.goal = clip;
            self.progress = Progress::Approaching;
        }
    }

    /// Heads for the pose nearest to `shape` that the body can stay in, and stays there. Asking again changes nothing.
    pub fn assume(&mut self, shape: Shape) {
        let attitudes = self.graph.attitudes.iter();
        if let Some(nearest) = attitudes.min_by(|a, b| a.distance_to(shape).total_cmp(&b.distance_to(shape))) {
            self.play(nearest.clip);
        }
    }

    /// Sets the size of a trick, such as the height of a jump: 0 plays a clip's low variant, 0.5 the plain clip, and 1
    /// its high variant. The amount lasts until it is set again.
    pub fn set_amount(&mut self, amount: f32) {
        self.wanted_blend = if amount.is_nan() { 0.0 } else { amount.clamp(0.0, 1.0) * 2.0 - 1.0 };
    }

    /// Lengthens the clip last given to [`play`](Self::play) by `extra_seconds`, if it has a pose that can be held. The
    /// change is limited to between 0.6 s shorter and three minutes longer.
    pub fn set_hold(&mut self, extra_seconds: f32) {
        if self.graph.can_hold(self.goal) && !extra_seconds.is_nan() {
            self.extra_seconds = extra_seconds.clamp(*EXTRA_HOLD_SECONDS.start(), *EXTRA_HOLD_SECONDS.end());
        }
    }

    /// Holds the present pose for `extra_seconds` longer than a fresh playing of its clip would, without getting up first.
    /// Returns false, and changes nothing, unless the clip is playing and has yet to leave its held pose.
    pub fn prolong(&mut self, extra_seconds: f32) -> bool {
        let time = self.graph.nodes[self.edge().from].time;
        let is_in_pose = self.graph.clips[self.goal.0].hold.is_some_and(|[_, end]| time <= end);
        let is_held = self.progress == Progress::Playing && is_in_pose;
        if is_held {
            self.set_hold(extra_seconds + time);
        }
        is_held
    }

    /// Lets time pass. Returns the sound that the clip made meanwhile, if any: `bark` or `crunch`.
    pub fn advance(&mut self, seconds: f32) -> Option<&'static str> {
        let mut left = if seconds > 0.0 { seconds.min(LONGEST_ADVANCE_SECONDS) } else { 0.0 };
        let slew = BLEND_PER_SECOND * left;
        self.blend += (self.wanted_blend - self.blend).clamp(-slew, slew);
        let mut sound = None;
        while self.progress != Progress::Finished {
            let edge_seconds = self.edge_seconds();
            let needed = (1.0 - self.phase) * edge_seconds;
            if let Some(to_end) = self.early_end(needed).filter(|&to_end| to_end <= left) {
                self.progress = Progress::Finished;
                self.phase = (self.phase + to_end / edge_seconds).min(1.0);
                break;
            }
            if left < needed {
                self.phase = (self.phase + left / edge_seconds).min(1.0);
                break;
            }
            left -= needed;
            sound = self.arrive().or(sound);
        }
        sound
    }

    /// Whether a clip that does not loop has played to its end, so that the body holds still. After
    /// [`assume`](Self::assume), whether the body has reached the pose.
    pub fn finished(&self) -> bool {
        self.progress == Progress::Finished || (self.progress == Progress::Playing && self.attitude().is_some())
    }

    /// The present blend between the clip's low variant (-1) and its high variant (1), which sets the size of a trick.
    #[doc(hidden)]
    pub fn blend(&self) -> f32 {
        self.blend
    }

    /// Where the nose is in the body's frame, leaving out mood and gaze.
    pub fn nose(&self) -> Vec3 {
        self.graph.skeleton.nose_place(&self.pose())
    }

    /// For drawing: the transform of each of [`PoseGraph::joints`], from its own space to the body's. Mood and gaze are
    /// left out.
    pub fn transforms(&self) -> Vec<Affine3A> {
        self.graph.skeleton.transforms(&self.pose())
    }

    /// How fast the legs carry the body in its present pose, in metres a second.
    pub fn travel_speed(&self) -> f32 {
        let Edge { from, to, .. } = *self.edge();
        let [from, to] = [from, to].map(|node| self.graph.ground_speed(self.graph.nodes[node].clip));
        from + (to - from) * self.phase
    }

    /// The index of the pose graph's edge that the body is on, and how far along it the body is, from 0 to 1.
    #[doc(hidden)]
    pub fn stance(&self) -> (u16, f32) {
        (self.edge, self.phase)
    }

    pub(super) fn pose(&self) -> Pose {
        let [from, to] = [self.edge().from, self.edge().to].map(|node| self.graph.nodes[node].blended(self.blend));
        from.blend(&to, self.phase)
    }

    pub(super) fn graph(&self) -> &'static PoseGraph {
        self.graph
    }

    /// The attitude (a pose that can be held indefinitely) that the body is in or heading for. None if its goal is any
    /// other clip.
    pub(super) fn attitude(&self) -> Option<&'static Attitude> {
        self.graph.attitudes.iter().find(|attitude| attitude.clip == self.goal)
    }

    /// The cost of the cheapest path through the pose graph from the body's next node into a clip, in seconds. It is 0
    /// for the clip that is already the goal.
    pub(super) fn cost_to(&self, clip: ClipId) -> f32 {
        if clip == self.goal { 0.0 } else { self.graph.path_cost(self.edge().to, clip) }
    }

    fn edge(&self) -> &'static Edge {
        &self.graph.edges[usize::from(self.edge)]
    }

    fn edge_seconds(&self) -> f32 {
        let edge = self.edge();
        let nodes = &self.graph.nodes;
        if self.progress == Progress::Approaching {
            return self.blended(edge.seconds, edge.example_seconds);
        }
        let clip = &self.graph.clips[self.goal.0];
        let from = &nodes[edge.from];
        let start = match clip.hold {
            Some([hold_start, _]) if from.again == Some(self.edge) => hold_start,
            _ => from.time,
        };
        let tempo = clip.tempo.filter(|tempo| (tempo.during[0]..tempo.during[1]).contains(&(start + TIME_EPSILON)));
        let rate = tempo.map_or(1.0, |tempo| self.blended(1.0, [tempo.low, tempo.high]));
        (nodes[edge.to].time - start).rem_euclid(clip.seconds) / rate
    }

    fn blended(&self, keyed: f32, [low, high]: [f32; 2]) -> f32 {
        keyed + (if self.blend < 0.0 { low } else { high } - keyed) * self.blend.abs()
    }

    /// The time until a shortened clip ends, if it ends on the present edge. `needed` is the time left on that edge.
    fn early_end(&self, needed: f32) -> Option<f32> {
        let end = self.graph.clips[self.goal.0].seconds + self.extra_seconds;
        let overrun = self.graph.nodes[self.edge().to].time - end;
        let ends_on_this_edge = self.progress == Progress::Playing && self.extra_seconds < 0.0 && overrun >= 0.0;
        ends_on_this_edge.then(|| (needed - overrun).max(0.0))
    }

    /// Moves the body to the end of its present edge of the pose graph, and onto the next edge if there is one. Returns
    /// any sound that the clip makes at the node reached.
    fn arrive(&mut self) -> Option<&'static str> {
        let graph = self.graph;
        let reached = self.edge().to;
        let clip = &graph.clips[self.goal.0];
        if self.progress == Progress::Approaching {
            if let Some(edge) = graph.routes[self.goal.0][reached] {
                self.edge = edge;
                self.phase = 0.0;
                return None;
            }
            self.progress = Progress::Playing;
        }
        let node = &graph.nodes[reached];
        let again = if self.extra_seconds > 0.0 { node.again } else { None };
        if let (Some(_), Some([start, end])) = (again, clip.hold) {
            self.extra_seconds -= end - start;
        }
        let onward = if node.time < clip.seconds - TIME_EPSILON { node.onward } else { None };
        if let Some(edge) = again.or(onward) {
            self.edge = edge;
            self.phase = 0.0;
        } else {
            self.progress = Progress::Finished;
            self.phase = 1.0;
        }
        clip.sound.as_ref().filter(|sound| (sound.at - node.time).abs() < TIME_EPSILON).map(|sound| sound.name.as_str())
    }
}
