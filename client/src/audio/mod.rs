//! The microphone and the speakers. Each has a thread of its own, since devices block.

mod device;
mod listener;
mod microphone;
mod sounds;
mod speakers;

pub use listener::Mode;
pub use microphone::{Condition, Microphone, Status};
pub use sounds::Sound;
pub use speakers::{Speakers, try_speakers};
