//! Moves one body through the pose graph.

use super::graph::{ClipId, Edge, PoseGraph};

/// Times on a clip's grid of frames are equal when they are this near.
const SAME_SECONDS: f32 = 1e-3;
/// The most time that one call plays, so that an endless loop cannot be asked for.
const LONGEST_ADVANCE_SECONDS: f32 = 60.0;

/// A body's place in the pose graph, and where it is heading.
#[derive(Clone, Debug)]
pub struct Motor {
    graph: &'static PoseGraph,
    goal: ClipId,
    progress: Progress,
    edge: u16,
    phase: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Progress {
    Approaching,
    Playing,
    Finished,
}

impl Motor {
    /// A standing body.
    pub fn new(graph: &'static PoseGraph) -> Self {
        Self { graph, goal: ClipId(0), progress: Progress::Playing, edge: 0, phase: 0.0 }
    }

    /// Heads for a clip from wherever the body is. A looping clip that is already playing goes on,
    /// and any other starts anew.
    pub fn play(&mut self, clip: ClipId) {
        if clip != self.goal || !self.graph.clips[clip.0].looping {
            self.goal = clip;
            self.progress = Progress::Approaching;
        }
    }

    /// Lets time pass. Returns the sound that the clip made meanwhile, if any: `bark` or `crunch`.
    pub fn advance(&mut self, seconds: f32) -> Option<&'static str> {
        let mut left = if seconds > 0.0 { seconds.min(LONGEST_ADVANCE_SECONDS) } else { 0.0 };
        let mut sound = None;
        while self.progress != Progress::Finished {
            let edge_seconds = self.edge_seconds();
            let needed = (1.0 - self.phase) * edge_seconds;
            if left < needed {
                self.phase = (self.phase + left / edge_seconds).min(1.0);
                break;
            }
            left -= needed;
            sound = self.arrive().or(sound);
        }
        sound
    }

    /// Whether a clip that does not loop has played to its end. The body then holds still.
    pub fn finished(&self) -> bool {
        self.progress == Progress::Finished
    }

    /// How fast the legs carry the body in its present pose, in metres a second.
    pub fn travel_speed(&self) -> f32 {
        let Edge { from, to, .. } = *self.edge();
        let [from, to] = [from, to].map(|node| self.graph.ground_speed(self.graph.nodes[node].clip));
        from + (to - from) * self.phase
    }

    /// The edge that the body is on, and how far along it, from 0 to 1.
    pub fn stance(&self) -> (u16, f32) {
        (self.edge, self.phase)
    }

    fn edge(&self) -> &'static Edge {
        &self.graph.edges[usize::from(self.edge)]
    }

    fn edge_seconds(&self) -> f32 {
        let (edge, nodes) = (self.edge(), &self.graph.nodes);
        match self.progress {
            Progress::Approaching => edge.seconds,
            _ => (nodes[edge.to].time - nodes[edge.from].time).rem_euclid(self.graph.clips[self.goal.0].seconds),
        }
    }

    /// Reaches the end of the edge and takes the next. Returns the sound made at the node between them.
    fn arrive(&mut self) -> Option<&'static str> {
        let graph = self.graph;
        let (reached, clip) = (self.edge().to, &graph.clips[self.goal.0]);
        if self.progress == Progress::Approaching {
            if let Some(edge) = graph.routes[self.goal.0][reached] {
                (self.edge, self.phase) = (edge, 0.0);
                return None;
            }
            self.progress = Progress::Playing;
        }
        let node = &graph.nodes[reached];
        match node.onward.filter(|_| node.time < clip.seconds - SAME_SECONDS) {
            Some(edge) => (self.edge, self.phase) = (edge, 0.0),
            None => (self.progress, self.phase) = (Progress::Finished, 1.0),
        }
        clip.sound.as_ref().filter(|sound| (sound.at - node.time).abs() < SAME_SECONDS).map(|sound| sound.name.as_str())
    }
}
