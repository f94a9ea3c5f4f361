//! Attitudes: the poses in the graph that a body can hold indefinitely.

use glam::Vec3;

use super::graph::{ClipId, PoseGraph};
use super::skeleton::Shape;

/// How near a pose's chest, hip and paw heights must be to those of plain standing for it to count as standing, in
/// metres. Such poses differ only in how the head is carried.
const STANDING_WITHIN: f32 = 0.04;
/// The effort of raising a front paw by a metre, relative to that of raising the trunk by a metre.
const PAW_EFFORT: f32 = 1.75;

/// A pose that can be held indefinitely, with the short idle loop that plays there.
#[derive(Debug)]
pub(super) struct Attitude {
    pub clip: ClipId,
    pub nose: Vec3,
    pub shape: Shape,
    /// Whether the body is on its feet, and could walk off at once.
    pub is_standing: bool,
}

impl Attitude {
    /// Makes an attitude (a pose that can be held indefinitely) from the first pose of a clip. The graph's first
    /// attitude defines what counts as standing.
    pub fn new(clip: ClipId, graph: &PoseGraph) -> Self {
        let node = &graph.nodes[graph.spans[clip.0].start];
        let own = graph.skeleton.shape(&node.pose);
        let standing = graph.attitudes.first().map_or(own, |first| first.shape);
        let is_standing = Vec3::from(own).distance(standing.into()) < STANDING_WITHIN;
        Self {
            clip,
            nose: graph.skeleton.nose_place(&node.pose),
            shape: if is_standing { standing } else { own },
            is_standing,
        }
    }

    /// The effort of holding this pose, which grows with the height of the trunk and of a raised front paw.
    pub fn effort(&self) -> f32 {
        let [chest, hips, paw] = self.shape;
        (chest + hips) / 2.0 + PAW_EFFORT * paw
    }

    /// The distance between this pose's shape (its chest, hip and paw heights) and another shape, in metres.
    pub fn distance_to(&self, shape: Shape) -> f32 {
        Vec3::from(self.shape).distance(shape.into())
    }
}
