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
//! for tick in 0..6000 {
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
#[doc(hidden)]
pub mod cache;
mod chain;
mod choice;
mod clicker;
mod credit;
mod cue;
mod curve;
mod gesture;
mod habituation;
pub mod hearing;
pub mod insight;
mod journal;
pub mod kernel;
mod ledger;
pub mod memory;
pub mod motion;
mod motives;
mod percept;
mod rate;
mod repertoire;
mod senses;
mod shaping;
#[cfg(test)]
mod tests;
mod trials;
mod tuple;

pub use action::{Action, Activity, Feeling, Reaction, Target, Trick};
pub use brain::{Brain, EditError};
pub use repertoire::{Amount, Talent};
pub use senses::{Situation, Stimulus};
