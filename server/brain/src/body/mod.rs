//! The puppy's body: a skeleton, a graph of poses made from keyframed clips, and a motor that
//! moves through that graph.
//!
//! The body faces +Z, its left is +X, and the ground is Y = 0.
//!
//! ```
//! use courtyard_brain::body::{Motor, PoseGraph};
//!
//! let graph = PoseGraph::puppy();
//! let mut motor = Motor::new(graph);
//! motor.play(graph.clip("sit").unwrap());
//! while !motor.finished() {
//!     motor.advance(0.05);
//! }
//! let [_, node] = graph.edges().nth(motor.stance().0.into()).unwrap();
//! assert_eq!(graph.nodes()[usize::from(node)].posture(), "sit");
//! ```

mod adverbs;
mod attitude;
mod clip;
mod clip_file;
mod controls;
mod follower;
mod graph;
mod lure_track;
mod motor;
mod pose;
mod posing;
mod puppy;
mod routes;
mod sampling;
mod skeleton;
#[cfg(test)]
mod tests;
mod transitions;

pub use follower::{Follower, Pursuit};
pub use graph::{ClipId, Node, PoseGraph};
pub use motor::Motor;
pub use skeleton::{Joint, Shape};
