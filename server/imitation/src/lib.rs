//! An agent that learns how its person gets about, after Bogdanovych, Simoff, Esteva and Debenham's paper on
//! Virtual Institutions. For one that learns to play a game, see [`behaviour`].
//!
//! A [`Recorder`] watches an avatar between two acts, and a [`Graph`] keeps the acts and the recordings. To reach a
//! goal, [`Graph::route`] chooses acts as the person would, and [`Walk::imitating`] fits recordings to each leg.
//! Units are metres and radians, a tick is 50 ms, and a heading `h` faces along `(sin h, cos h)`.
//!
//! ```
//! use courtyard_imitation::{Lawn, Recorder, Sample, Situation, View, Walk};
//! use glam::Vec2;
//! use rand::{SeedableRng, rngs::ChaCha8Rng};
//!
//! // A person goes east, and then north to a door.
//! let mut recorder = Recorder::default();
//! for tick in 0..=100 {
//!     let position = Vec2::new(tick.min(50) as f32, (tick - 50).max(0) as f32) / 10.0;
//!     recorder.watch(Sample { position, ..Sample::default() }, |_| View::default());
//! }
//! let recording = recorder.finish(None).unwrap();
//!
//! // From another start, their agent turns the same corner.
//! let (mut position, door) = (Vec2::new(-1.0, -1.0), Vec2::new(5.0, 5.0));
//! let situation = Situation { start: position, view: &View::default(), skips_wandering: true, end: &|_| door };
//! let mut walk = Walk::imitating(&[(&recording, 1)], &situation, &Lawn, &mut ChaCha8Rng::seed_from_u64(1)).unwrap();
//! let mut trace = Vec::new();
//! while let Some(step) = walk.step(position) {
//!     position += step.offset;
//!     trace.push(position);
//! }
//! assert!(trace.iter().any(|point| point.distance(Vec2::new(5.0, 0.0)) < 0.2) && position.distance(door) < 0.06);
//! ```

pub mod behaviour;
mod fitting;
mod graph;
mod improvising;
mod keys;
mod mending;
mod path;
mod recorder;
mod recording;
mod slips;
mod trail;
mod view;
mod walk;
mod warping;

pub use fitting::Situation;
pub use graph::{Act, Choice, Graph, Kept, Memory, Node, Revisions, START};
pub use mending::{Lawn, Terrain};
pub use recorder::Recorder;
pub use recording::{Recording, Sample};
pub use view::{SeenAvatar, View};
pub use walk::{Step, Walk};
