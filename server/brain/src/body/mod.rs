//! The puppy's body: a skeleton, a graph of poses made from keyframed clips, and a motor that moves through that graph.
//! A [`Brain`](crate::Brain) does not need it.
//!
//! ```
//! use courtyard_brain::body::{Motor, PoseGraph};
//!
//! let graph = PoseGraph::puppy();
//! let mut motor = Motor::new(graph);
//! let tail = graph.joints().iter().position(|joint| joint.name == "tail_base").unwrap();
//! let standing = motor.transforms()[tail].translation.y;
//!
//! motor.play(graph.clip("sit").unwrap());
//! while !motor.finished() {
//!     motor.advance(0.05);
//! }
//! assert!(motor.transforms()[tail].translation.y < standing - 0.1);
//! # let [_, node] = graph.edges().nth(motor.stance().0.into()).unwrap();
//! # assert_eq!(graph.nodes()[usize::from(node)].posture(), "sit");
//! ```
//!
//! Give the brain [`PoseGraph::talents`]. When an activity begins, [`Motor::play`] its clip, and pass on the activity's
//! style with [`Motor::set_amount`] and [`Motor::set_hold`]. At each tick, call [`Motor::advance`], move your character
//! by [`Motor::travel_speed`], draw [`Motor::transforms`], and tell the brain of [`Motor::finished`]. A [`Follower`]
//! works the motor while the brain follows a lure. No mesh comes with the skeleton, and a motor has nothing worth
//! saving.
//!
//! The body faces +Z, its left is +X, and the ground is Y = 0.

mod adverbs;
mod attitude;
mod clip;
mod clip_file;
mod controls;
mod follower;
pub(crate) mod graph;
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
pub use graph::{ClipId, PoseGraph};
pub use motor::Motor;
pub use skeleton::{Joint, Shape};
