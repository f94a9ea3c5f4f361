use std::sync::LazyLock;

use courtyard_brain::body::{Node, PoseGraph};
use courtyard_protocol::{Joint, Pose, PoseNode, Rig};

/// The puppy's skeleton and pose graph, as clients get them.
pub fn puppy_rig() -> &'static Rig {
    static RIG: LazyLock<Rig> = LazyLock::new(|| {
        let graph = PoseGraph::puppy();
        let joints = graph.joints().iter();
        let node = |node: &Node| {
            let mut examples = node.examples().map(|(shift, rotations)| Pose { shift, rotations: rotations.to_vec() });
            PoseNode {
                pose: Pose { shift: node.shift(), rotations: node.rotations().to_vec() },
                posture: node.posture().into(),
                examples: examples.next().zip(examples.next()).map(Into::into),
                leeway: node.leeway().to_vec(),
            }
        };
        Rig {
            joints: joints
                .map(|joint| Joint { name: joint.name.clone(), parent: joint.parent, offset: joint.offset })
                .collect(),
            nodes: graph.nodes().iter().map(node).collect(),
            edges: graph.edges().collect(),
            adverbs: graph.adverbs().to_vec(),
        }
    });
    &RIG
}
