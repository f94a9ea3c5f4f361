//! Benchmarks of time, memory and bandwidth. These figures depend on the machine, so no test holds them to a target.

pub mod brains;
mod drill;
mod formants;
pub mod load;
pub mod scale;
mod trained_dog;
pub mod warp;

pub use formants::speakers as synthetic_speakers;
pub use trained_dog::TrainedDog;
