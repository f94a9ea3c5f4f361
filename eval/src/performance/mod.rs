//! What Courtyard costs in time, memory and bytes. These figures depend on the machine, so no test holds them to a target.

pub mod brains;
mod drill;
mod formants;
pub mod load;
mod pupil;
pub mod scale;
pub mod warp;

pub use formants::speakers as synthetic_speakers;
pub use pupil::Pupil;
