//! The parts of the window that can be shown without a running world, as the gallery and the tests show them. They are
//! internal to the program, and may change in any version.
#![doc(hidden)]

pub mod agent;
pub mod files;
pub mod games;
pub mod guide;
pub mod institution;
pub mod keymap;
pub mod mind;
mod prompt;
mod refusal;
mod right_to_left;
pub mod scene;
pub mod theme;
pub mod widgets;

pub use refusal::{Refusal, Submission};
