//! Tricks that are learned by luring.
//!
//! While a brain [follows](crate::Action::Follow) a lure, tell it each [`Moment`] of the body. A way that is rewarded
//! three times becomes a trick, and [`Brain::trick_path`](crate::Brain::trick_path) then gives the [`Path`] for the
//! body to take.

mod memory;
mod path;

pub(crate) use memory::{MotorMemory, TakenPath};
pub(crate) use path::shape_gap;
pub use path::{Hold, Path};

use glam::Vec2;

/// How a pose departs from standing, in metres: the height of the chest, the hips and a front paw.
pub type Shape = [f32; 3];

/// A body at one instant. Start from the default, and set its fields.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Moment {
    /// The body's position on the ground, as x and z.
    pub place: Vec2,
    /// The direction that the body faces, in radians. It looks along `(sin, cos)` of this.
    pub heading: f32,
    /// The pose that the body is taking or holding. None when it stands or walks.
    pub shape: Option<Shape>,
    /// Whether the lured path begins at this moment. If so, the earlier movement is discarded, since it only brought
    /// the body to the start.
    pub sets_off: bool,
}
