//! Ready-made movements of the hand. A dog is shown only where the hand goes, never a name.

use std::f32::consts::TAU;
use std::str::FromStr;

use courtyard_protocol::walk::on_ground;
use glam::{Quat, Vec2, Vec3};

use super::CommandError;

const TICKS: u8 = 14;
/// The middle of every gesture, on a body that faces +Z.
const CENTRE: Vec3 = Vec3::new(0.0, 1.25, 0.45);
const REACH: f32 = 0.3;

/// A ready-made movement of the hand, for the `gesture` command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Up,
    Down,
    Left,
    Right,
    Circle,
    Wave,
}

impl FromStr for Gesture {
    type Err = CommandError;

    fn from_str(shape: &str) -> Result<Self, CommandError> {
        Ok(match shape.to_lowercase().as_str() {
            "up" => Self::Up,
            "down" => Self::Down,
            "left" => Self::Left,
            "right" => Self::Right,
            "circle" => Self::Circle,
            "wave" => Self::Wave,
            _ => return Err(CommandError::UnknownGesture),
        })
    }
}

impl Gesture {
    /// Returns the hand's position at each tick of the gesture, for a person with this position and heading.
    pub(crate) fn points(self, position: Vec2, heading: f32) -> impl Iterator<Item = Vec3> {
        (0..=TICKS).map(move |tick| {
            let share = f32::from(tick) / f32::from(TICKS);
            let across = 2.0 * share - 1.0;
            let offset = match self {
                Self::Up => Vec2::Y * across,
                Self::Down => Vec2::NEG_Y * across,
                Self::Left => Vec2::X * across,
                Self::Right => Vec2::NEG_X * across,
                Self::Circle => Vec2::from_angle(TAU * share),
                Self::Wave => Vec2::X * (1.5 * TAU * share).cos(),
            };
            on_ground(position) + Quat::from_rotation_y(heading) * (CENTRE + REACH * offset.extend(0.0))
        })
    }
}
