//! A creature that learns by clicker training, after Blumberg and others, "Integrated Learning for
//! Interactive Synthetic Characters" (2002).
//!
//! A [`Brain`] has no clock, body or world of its own. Each tick, tell it what happened and how
//! things stand, and make your character do its [`Brain::activity`]. The [`body`] module is one body
//! that you can give it.
//!
//! ```
//! use courtyard_brain::{Action, Brain, Situation, Stimulus};
//!
//! let mut brain = Brain::new(["sit", "spin", "bark"], 7);
//! let mut sits = 0;
//! for tick in 0..4000 {
//!     let now = f64::from(tick) * 0.05;
//!     let activity = brain.activity();
//!     let lasted = now - activity.since;
//!     // Toss a treat half a second into every sit.
//!     let is_sitting = matches!(activity.action, Action::Trick(trick) if brain.trick_name(trick) == "sit");
//!     let treat = (is_sitting && lasted > 0.5).then_some(Stimulus::Treat { at: now });
//!     sits += treat.iter().count();
//!     let mut situation = Situation::default();
//!     situation.food = treat.is_some();
//!     situation.finished = lasted > 1.5;
//!     brain.tick(now, situation, treat);
//! }
//! assert!(sits > 50);
//! ```

mod action;
pub mod body;
mod brain;
mod choice;
mod clicker;
mod credit;
pub mod hearing;
mod ledger;
pub mod memory;
mod percept;
mod rate;
mod senses;
#[cfg(test)]
mod tests;
mod tuple;

pub use action::{Action, Activity, Feeling, Reaction, Target, Trick};
pub use brain::Brain;
pub use senses::{Situation, Stimulus};
