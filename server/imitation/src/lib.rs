//! Imitation learning for agents: record how a person walks between actions, and walk new routes in their style.
//! For an agent that learns to play a game from demonstrations, see [`behaviour`].
//!
//! ```
//! use courtyard_imitation::{Act, Choice, Graph, Lawn, Recorder, Sample, Situation, View, Walk};
//! use glam::Vec2;
//! use rand::{SeedableRng, rngs::ChaCha8Rng};
//!
//! // A barn has two doors. A person goes east, and then north to the side door.
//! let doors = [Act::new("front door", "yard", "barn"), Act::new("side door", "yard", "barn")];
//! let mut recorder = Recorder::default();
//! for tick in 0..=100 {
//!     let position = Vec2::new(tick.min(50) as f32, (tick - 50).max(0) as f32) / 10.0;
//!     recorder.watch(Sample::new(position, 0.0), |_| View::default());
//! }
//! let mut graph = Graph::default();
//! graph.learn(&doors[1..], &doors, "", recorder.finish(None));
//!
//! // What was learned outlasts a restart.
//! let saved = serde_json::to_string(graph.memory())?;
//! let graph = Graph::restore(serde_json::from_str(&saved)?)?;
//!
//! // Sent to the barn, their agent chooses the same door.
//! let mut random = ChaCha8Rng::seed_from_u64(1);
//! let choices = doors.map(|door| Choice::new(door, 0, None));
//! let route = graph.route(&choices, &[], &[], &mut random).unwrap();
//! let door = &choices[route[0]].act;
//! assert_eq!(door.message, "side door");
//!
//! // From another start, it turns the same corner.
//! let mut position = Vec2::new(-1.0, -1.0);
//! let view = View::default();
//! let situation = Situation::new(position, &view, &|recording| recording.end());
//! let mut walk = Walk::imitating(&graph.recordings_to(door), &situation, &Lawn, &mut random).unwrap();
//! let mut trace = Vec::new();
//! while let Some(step) = walk.step(position) {
//!     position += step.offset;
//!     trace.push(position);
//! }
//! assert!(trace.iter().any(|point| point.distance(Vec2::new(5.0, 0.0)) < 0.2));
//! assert!(position.distance(Vec2::new(5.0, 5.0)) < 0.06);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # In a game
//!
//! Units are metres and radians, a tick is 50 ms, and a heading `h` faces along `(sin h, cos h)`. Speeds of up to 4 m/s
//! are copied. A *leg* is the walk from one [`Act`] to the next.
//!
//! 1. **Watch** the person with [`Recorder::watch`] at every tick. When they act, give what [`Recorder::finish`]
//!    returns to [`Graph::learn`].
//! 2. **Plan** with [`Graph::route`], from each [`Choice`] that your game allows.
//! 3. **Fit a leg** with [`Walk::imitating`], from [`Graph::recordings_to`] the next act. With none, use
//!    [`Walk::improvising`]. Both go round the obstacles of your [`Terrain`].
//! 4. **Tick** it with [`Walk::step`], and call [`Walk::mend`] when something has come in the way. At its end, do the
//!    act, and tell [`Graph::move_to`].
//! 5. **Draw** [`Walk::outline`], and the nodes, arcs and recordings of [`Graph::memory`].
//! 6. **Save** that [`Memory`], and give it to [`Graph::restore`]. A graph, a recorder and a walk can be serialised
//!    too, to resume in the middle of a leg, but only the same version is sure to read those.
//!
//! The design follows Bogdanovych, Simoff, Esteva and Debenham's paper on Virtual Institutions.
//!
//! Items that are hidden from these docs serve Courtyard's own crates, and may change in any release.

#![warn(missing_docs)]

pub mod behaviour;
mod detours;
mod fitting;
mod graph;
mod improvising;
mod keyboard;
mod path;
mod recorder;
mod recording;
mod sample_buffer;
mod view;
mod walk;
mod warping;
mod wrong_turns;

pub use detours::{Lawn, Terrain};
pub use fitting::Situation;
#[doc(hidden)]
pub use graph::Revisions;
pub use graph::{Act, Choice, Graph, Kept, Memory, MemoryError, Node, START};
pub use recorder::Recorder;
#[doc(hidden)]
pub use recording::RecordingError;
pub use recording::{Recording, Sample};
pub use view::{SeenAvatar, View};
pub use walk::{Step, Walk};
