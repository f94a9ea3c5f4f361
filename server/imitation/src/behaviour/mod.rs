//! An agent that plays a game in the manner that it was shown.
//!
//! ```
//! use std::sync::Arc;
//!
//! use courtyard_imitation::behaviour::{Action, Library, Player, Task, Temper};
//!
//! #[derive(Clone, Debug, PartialEq)]
//! struct Hop(f32);
//!
//! impl Action for Hop {
//!     fn sketch(segment: &[Self]) -> Vec<f32> {
//!         segment.iter().map(|hop| hop.0).collect()
//!     }
//! }
//!
//! struct Reach(f32);
//!
//! impl Task for Reach {
//!     type State = f32;
//!     type Action = Hop;
//!
//!     fn step(&self, place: &mut f32, hop: &Hop) {
//!         *place += hop.0;
//!     }
//!
//!     fn fitness(&self, place: &f32) -> f32 {
//!         -(place - self.0).abs()
//!     }
//! }
//!
//! // This person goes forward in small hops, and back in long ones.
//! let mut library = Library::new(2);
//! library.learn(&[1.0, 1.0, 1.0, 0.0, 0.0, -3.0, -3.0, 0.0, 0.0].map(Hop));
//! let library = Arc::new(library);
//!
//! // So does their agent, to goals that it was never shown.
//! let play = |goal| {
//!     let mut player = Player::new(library.clone(), Temper::default());
//!     let (task, mut place, mut hops) = (Reach(goal), 0.0, 0);
//!     for _ in 0..20 {
//!         let mut budget = 100;
//!         player.review(&task, &place, &mut budget);
//!         player.deliberate(&task, &place, &mut budget);
//!         if let Some(hop) = player.action() {
//!             task.step(&mut place, hop);
//!             hops += u32::from(hop.0 != 0.0);
//!         }
//!         player.finish_action();
//!     }
//!     (place, hops)
//! };
//! assert_eq!(play(12.0), (12.0, 12));
//! assert_eq!(play(-12.0), (-12.0, 4));
//!
//! // One choice can also be made at once, with no player.
//! let mut library = Library::new(2);
//! library.learn(&[1.0, 1.0, 0.0, -2.0, -1.0, 0.0].map(Hop));
//! assert_eq!(library.choose(&Reach(7.0), &10.0, 1), Some(&[Hop(-2.0), Hop(-1.0)][..]));
//! ```
//!
//! # In a game
//!
//! 1. **Describe** your game as an [`Action`] and a [`Task`]. A task may use an [`Aim`] for a fitness that is learned,
//!    and a [`Tendency`] to foresee another character.
//! 2. **Record** a person's actions, and give each unbroken stretch to [`Library::learn`], which cuts it into segments.
//! 3. **Tick** a [`Player`] as above. It simulates a few segments, follows the fittest, and drops it if things turn out
//!    worse than it foresaw. The budget bounds the calls of [`Task::step`] in one tick.
//! 4. **Draw** [`Player::futures`] to show what it weighed.
//! 5. **Save** the demonstrations, and learn them again at the next start. A library and a player can be serialised
//!    too, but only the same version is sure to read those.
//!
//! `examples/sheepdog.rs` is a whole game. The method is from Dinerstein, Egbert, Ventura and Goodrich's paper on
//! data-driven behaviour.

mod aim;
mod cluster;
mod library;
mod player;
mod search;
mod tendency;

pub use aim::Aim;
pub use library::Library;
pub use player::{Player, Temper};
pub use search::Future;
pub use tendency::Tendency;

/// The most actions in a segment, and so the farthest that a player looks ahead.
pub(crate) const LONGEST_SEGMENT: usize = 20;

/// One abstract thing that a character does, such as a turn of the helm, or fetching a red box.
pub trait Action: Clone + PartialEq {
    /// Some numbers, always as many, that are close for segments with much the same effect. Clusters are made from them.
    fn sketch(segment: &[Self]) -> Vec<f32>;
}

/// A game as one character understands it.
pub trait Task {
    /// All that the character knows.
    type State: Clone;
    /// What it can do.
    type Action: Action;

    /// The forward model: what follows from an action, with whatever other characters do meanwhile.
    fn step(&self, state: &mut Self::State, action: &Self::Action);

    /// Higher is better. Not a number counts as the worst.
    fn fitness(&self, state: &Self::State) -> f32;
}
