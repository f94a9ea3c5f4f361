//! The dogs' skeleton and pose graph, in the protocol's form.

use std::sync::{Arc, LazyLock};

use courtyard_brain::body::PoseGraph;
use courtyard_brain::internal::Node;
use courtyard_protocol::{Joint, Pose, PoseNode, Rig};

/// Returns the puppy's skeleton and pose graph, as clients get them. They are built at the first call.
pub fn puppy_rig() -> &'static Arc<Rig> {
    static RIG: LazyLock<Arc<Rig>> = LazyLock::new(|| {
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
        Arc::new(Rig {
            joints: joints
                .map(|joint| Joint { name: joint.name.clone(), parent: joint.parent, offset: joint.offset })
                .collect(),
            nodes: graph.nodes().iter().map(node).collect(),
            edges: graph.edges().collect(),
            adverbs: graph.adverbs().to_vec(),
        })
    });
    &RIG
}

#[cfg(test)]
mod tests {
    use courtyard_brain::body::Motor;
    use courtyard_protocol::{Stance, TICK_SECONDS};

    use super::*;

    fn stance(clip: &str, seconds: f32) -> Stance {
        let mut motor = Motor::new(PoseGraph::puppy());
        motor.play(PoseGraph::puppy().clip(clip).unwrap());
        motor.advance(seconds);
        let (edge, phase) = motor.stance();
        Stance { edge, phase: (phase * 255.0) as u8, ..Stance::default() }
    }

    fn height(stance: Stance, joint: &str) -> f32 {
        let rig = puppy_rig();
        rig.transforms(&rig.pose(stance).unwrap())[rig.joint(joint).unwrap()].translation.y
    }

    #[test]
    fn the_blend_sets_the_height_of_the_paw() {
        let paws = [-128, 0, 127].map(|blend| height(Stance { blend, ..stance("shake", 2.0) }, "paw_front_right"));
        assert!(paws[0] < 0.08 && (0.2..0.26).contains(&paws[1]) && paws[2] > 0.46, "{paws:?}");
    }

    #[test]
    fn moods_show_in_the_tail_and_head() {
        for plain in [stance("stand", TICK_SECONDS), stance("walk", 1.0)] {
            for joint in ["tail_tip", "nose"] {
                let by_valence = [-127, 0, 127].map(|valence| height(Stance { valence, ..plain }, joint));
                let by_arousal = [-127, 0, 127].map(|arousal| height(Stance { arousal, ..plain }, joint));
                for [low, middle, high] in [by_valence, by_arousal] {
                    assert!(low < middle - 0.05 && high > middle, "{joint}: {low}, {middle}, {high}");
                }
            }
        }
    }

    #[test]
    fn no_mood_takes_the_nose_from_a_treat() {
        let plain = stance("eat", 0.4);
        for mood in [-127, 127] {
            let moved = height(Stance { valence: mood, arousal: mood, ..plain }, "nose") - height(plain, "nose");
            assert!(moved.abs() < 0.01, "{moved}");
        }
    }
}
