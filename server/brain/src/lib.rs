//! A creature that learns by clicker training.
//!
//! ```
//! use courtyard_brain::{Action, Brain, Situation, Stimulus};
//!
//! const TRICKS: [&str; 3] = ["sit", "spin", "bark"];
//!
//! fn is_sitting(brain: &Brain) -> bool {
//!     matches!(brain.activity().action, Action::Trick(trick) if brain.trick_name(trick) == "sit")
//! }
//!
//! // The puppy tries its tricks. Each time that it sits, we say a word, and then toss a treat.
//! let mut brain = Brain::new(TRICKS, 7);
//! let mut ticks_sitting = 0;
//! let mut treats = 0;
//! for tick in 0..6000 {
//!     let now = f64::from(tick) * 0.05;
//!     ticks_sitting = if is_sitting(&brain) { ticks_sitting + 1 } else { 0 };
//!     let stimulus = match ticks_sitting {
//!         5 => Some(Stimulus::TypedWord { word: "sitz".into(), at: now }),
//!         15 => Some(Stimulus::Treat { at: now }),
//!         _ => None,
//!     };
//!     if ticks_sitting == 15 {
//!         treats += 1;
//!     }
//!
//!     // Here, every animation takes a second and a half.
//!     let mut situation = Situation::default();
//!     situation.finished = now - brain.activity().since > 1.5;
//!     brain.tick(now, situation, stimulus);
//!     if treats == 6 {
//!         break;
//!     }
//! }
//!
//! // Put it away, and wake it tomorrow.
//! brain.settle();
//! let saved = serde_json::to_string(&brain.memory())?;
//! let mut brain = Brain::new(TRICKS, 8).recalling(serde_json::from_str(&saved)?)?;
//!
//! // It has learned that word, and no other.
//! let say = |word: &str, at| Some(Stimulus::TypedWord { word: word.into(), at });
//! brain.tick(0.0, Situation::default(), say("platz", 0.0));
//! assert!(!is_sitting(&brain));
//! brain.tick(0.05, Situation::default(), say("sitz", 0.05));
//! assert!(is_sitting(&brain));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # In a game
//!
//! A [`Brain`] has no clock, body or world of its own. The same seed and the same inputs give the same life.
//!
//! 1. **Make** one with [`Brain::new`], from the names of the tricks that your character can do. A [`Talent`] says more
//!    about a trick, so that it can be shaped or lured. [`Brain::with_temperament`] makes one creature unlike another.
//! 2. **Tick** it some 20 times a second. [`Brain::tick`] takes the [`Situation`] and each [`Stimulus`] from the
//!    trainer. If several people train it, call [`Brain::attend_to`] first.
//! 3. **Act out** its [`Brain::activity`], and set [`Situation::finished`] once the body has done so. Show each
//!    [`Reaction`] that the tick returned, and let [`Brain::temper`] and [`Brain::ears`] colour the animation.
//! 4. **Inspect** it with [`Brain::inspect`], which gives all that a panel needs to show its mind.
//! 5. **Save** its [`Brain::memory`] whenever [`Brain::revision`] has changed, and after [`Brain::settle`] when you
//!    stop. To restore it, make a brain with the same tricks, and call [`Brain::recalling`].
//!
//! [`hearing`] is for spoken cues, [`motion`] for luring, and [`body`] is a puppy's skeleton with its animations.
//! The design follows Blumberg and others, "Integrated Learning for Interactive Synthetic Characters" (2002).
//!
//! In the source, start at `brain` for the tick, `credit` for credit assignment, and `choice` for offered tricks.
//!
//! Items that are hidden from these docs serve Courtyard's own crates, and may change in any release.

#![warn(missing_docs)]

mod action;
pub mod body;
mod brain;

mod chain;
mod choice;
mod circumstance;
mod condition;
mod credit;
mod cue;
mod curve;
mod duration;
mod gesture;
mod habituation;
pub mod hearing;
pub mod insight;
mod journal;
mod kernel;
mod ledger;
mod marker;
#[doc(hidden)]
pub mod memory;
pub mod motion;
mod motives;
mod percept;
mod rate;
mod repertoire;
mod senses;
mod shaping;
mod stimulus_control;
mod temperament;
#[cfg(test)]
mod tests;
mod trials;
mod tuple;

pub use action::{Action, Activity, Feeling, Miss, Reaction, Target, Trick};
pub use brain::{Brain, EditError};
pub use circumstance::{Circumstance, Circumstances};
pub use kernel::{Drive, Temper};
#[doc(inline)]
pub use memory::{Memory, MemoryError};
pub use repertoire::{Amount, Talent};
pub use senses::{Situation, Stimulus};
pub use temperament::Temperament;

/// Internals that Courtyard's world, guide and measurements use. They may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::body::graph::Node;

    pub use crate::hearing::model::WordModel;
    pub use crate::hearing::phrase::Phrase;
    pub use crate::hearing::search::Specimen;
    pub use crate::kernel::{Disposition, Kernel};
    pub use crate::ledger::{ATTENTION_AFTER, ATTENTION_BEFORE, SLOWEST_REACTION};
    pub use crate::marker::{CHARGED, FULLY_CHARGED, PROMISE_SECONDS};
}
