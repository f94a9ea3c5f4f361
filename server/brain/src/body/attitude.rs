//! The places in the graph where a body can stay for as long as it likes.

use glam::Vec3;

use super::graph::{ClipId, PoseGraph};
use super::skeleton::Shape;

/// Shapes this near to plain standing, in metres, differ only in how the head is carried.
const STANDING_WITHIN: f32 = 0.04;
/// Balancing on fewer paws is this much harder than carrying the trunk, for each metre of height.
const PAW_EFFORT: f32 = 1.75;

/// A holdable node, with the short loop that keeps the body alive there.
#[derive(Debug)]
pub(super) struct Attitude {
    pub clip: ClipId,
    pub nose: Vec3,
    pub shape: Shape,
    /// Whether the body could walk straight off.
    pub is_standing: bool,
}

impl Attitude {
    /// The graph's first attitude sets what standing is.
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

    /// The work of staying here: how high the trunk is carried, and how far a front paw is from helping.
    pub fn effort(&self) -> f32 {
        let [chest, hips, paw] = self.shape;
        (chest + hips) / 2.0 + PAW_EFFORT * paw
    }

    pub fn unlikeness(&self, shape: Shape) -> f32 {
        Vec3::from(self.shape).distance(shape.into())
    }
}
