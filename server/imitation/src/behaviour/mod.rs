//! Behaviour from demonstration, after Dinerstein, Egbert, Ventura and Goodrich's paper on data-driven behaviour.
//!
//! A [`Library`] cuts demonstrations into segments and clusters them. A [`Player`] simulates a few in a [`Task`], follows
//! the fittest, and drops it if things turn out worse than it foresaw. A task may use an [`Aim`] for a fitness that is
//! learned, and a [`Tendency`] to foresee another character.
//!
//! ```
//! use courtyard_imitation::behaviour::{Action, Library, Task};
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
//! let mut library = Library::new(2);
//! library.learn(&[1.0, 1.0, 0.0, -2.0, -1.0, 0.0].map(Hop));
//! assert_eq!(library.choose(&Reach(7.0), &10.0, 1), Some(&[Hop(-2.0), Hop(-1.0)][..]));
//! ```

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
pub const LONGEST_SEGMENT: usize = 20;

/// One abstract thing that a character does, such as a turn of the helm, or fetching a red box.
pub trait Action: Clone + PartialEq {
    /// Some numbers, always as many, that are close for segments with much the same effect. Clusters are made from them.
    fn sketch(segment: &[Self]) -> Vec<f32>;
}

/// A game as one character understands it.
pub trait Task {
    /// All that the character knows.
    type State: Clone;
    type Action: Action;

    /// The forward model: what follows from an action, with whatever other characters do meanwhile.
    fn step(&self, state: &mut Self::State, action: &Self::Action);

    /// Higher is better. Not a number counts as the worst.
    fn fitness(&self, state: &Self::State) -> f32;
}
