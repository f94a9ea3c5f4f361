//! Learning from demonstration: an agent that plays a game by choosing among segments of a person's recorded play.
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
//!     let task = Reach(goal);
//!     let mut place = 0.0;
//!     let mut hops = 0;
//!     for _ in 0..20 {
//!         let mut budget = 100;
//!         player.review(&task, &place, &mut budget);
//!         player.deliberate(&task, &place, &mut budget);
//!         if let Some(hop) = player.action() {
//!             task.step(&mut place, hop);
//!             if hop.0 != 0.0 {
//!                 hops += 1;
//!             }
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
//!    and a [`Tendency`] to predict another character.
//! 2. **Record** a person's actions, and give each unbroken stretch to [`Library::learn`], which cuts it into segments.
//! 3. **Tick** a [`Player`] as above. It simulates a few segments, follows the fittest, and drops it if things turn out
//!    worse than it predicted. The budget bounds the calls of [`Task::step`] in one tick.
//! 4. **Draw** [`Player::futures`] to show the rollouts that it compared.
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

/// Maximum number of actions in a segment (an excerpt of a demonstration), which is the farthest that an agent looks
/// ahead.
pub(crate) const MAX_SEGMENT_LENGTH: usize = 20;

/// One abstract action of a character, such as a turn of the helm, or fetching a red box.
pub trait Action: Clone + PartialEq {
    /// Returns a feature vector for clustering a segment. Its length must always be the same, and segments with similar
    /// effects should have similar vectors.
    fn sketch(segment: &[Self]) -> Vec<f32>;
}

/// A character's model of a game: how actions change the state, and how good each state is.
pub trait Task {
    /// The state of the game, as far as the character knows it.
    type State: Clone;
    /// The actions that the character can take.
    type Action: Action;

    /// The forward model: advances the state by one action, including whatever other characters do meanwhile.
    fn step(&self, state: &mut Self::State, action: &Self::Action);

    /// Scores a state. Higher is better, and NaN counts as the worst.
    fn fitness(&self, state: &Self::State) -> f32;
}
