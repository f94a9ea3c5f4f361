//! Tests that moods keep the body above the ground.

use glam::Quat;

use super::*;
use crate::body::graph::Node;
use crate::body::skeleton::lowest;

#[test]
fn no_mood_pushes_a_part_into_the_ground() {
    let skeleton = &graph().skeleton;
    for edge in &graph().edges {
        let from = &graph().nodes[edge.from];
        let to = &graph().nodes[edge.to];
        for (phase, blend) in [(0.0, -1.0), (0.0, 1.0), (0.3, 0.0), (0.7, 0.0)] {
            let plain = from.blended(blend).blend(&to.blended(blend), phase);
            let before = skeleton.transforms(&plain);
            for moods in [&[0][..], &[1], &[2], &[3], &[0, 2], &[0, 3], &[1, 2], &[1, 3]] {
                let mut pose = plain.clone();
                for (joint, rotation) in pose.rotations.iter_mut().enumerate() {
                    let share = |node: &Node, mood: usize| f32::from(node.leeway()[joint][mood]) / 255.0;
                    let turns = moods.iter().map(|&mood| {
                        graph().adverbs()[joint][mood] * (share(from, mood) * (1.0 - phase) + share(to, mood) * phase)
                    });
                    *rotation *= Quat::from_scaled_axis(turns.sum());
                }
                let after = skeleton.transforms(&pose);
                for (name, part) in &graph().adverbs.parts {
                    let sunk = lowest(&part.spheres, &before).min(0.0) - lowest(&part.spheres, &after);
                    let way = [from, to].map(|node| (node.clip(), node.time));
                    assert!(sunk < 0.016, "moods {moods:?} sink the {name} by {sunk} m along {way:?}");
                }
            }
        }
    }
}
