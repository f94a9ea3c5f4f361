//! The microphone and the speakers. Each has a thread of its own, since devices block.

mod device;
mod fault;
mod inputs;
mod listener;
mod microphone;
#[cfg(target_os = "linux")]
mod pulse;
mod retry;
mod sounds;
mod speakers;

pub use fault::System;
pub use inputs::InputDevice;
pub use listener::Mode;
pub use microphone::{Condition, Microphone, Status};
pub use sounds::Sound;
pub use speakers::{Speakers, try_speakers};
