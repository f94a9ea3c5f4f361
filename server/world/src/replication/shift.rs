//! Shifts. In a very large world, half of the clients get their frames at even ticks, and half at odd ones. That halves
//! the work of the sockets, which is most of a server's.

use crate::ids::PersonId;

/// With more people than this, clients are split into two shifts, which get their frames at alternate ticks.
const SHIFTS_BEGIN_ABOVE: usize = 400;
/// With this many people or fewer, clients go back to getting a frame at every tick. It is lower than
/// [`SHIFTS_BEGIN_ABOVE`] so that the mode seldom changes, since each change sends every view again.
const SHIFTS_END_AT: usize = 380;

/// The clients that get a full frame in one tick.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Shift {
    #[default]
    Everybody,
    /// The clients of people whose ids are even.
    Even,
    /// The clients of people whose ids are odd.
    Odd,
}

impl Shift {
    /// Returns which clients get a full frame at `tick`, given the last tick's shift and the number of people in the
    /// world.
    pub fn next(self, tick: u64, people: usize) -> Self {
        let threshold = if self == Self::Everybody { SHIFTS_BEGIN_ABOVE } else { SHIFTS_END_AT };
        if people <= threshold {
            Self::Everybody
        } else if tick.is_multiple_of(2) {
            Self::Even
        } else {
            Self::Odd
        }
    }

    pub fn includes(self, PersonId(id): PersonId) -> bool {
        match self {
            Self::Everybody => true,
            Self::Even => id.is_multiple_of(2),
            Self::Odd => !id.is_multiple_of(2),
        }
    }

    /// Returns the base-2 logarithm of the ticks between this shift's frames: 0 if everybody gets every tick, and
    /// otherwise 1.
    pub fn fastest_tier(self) -> u8 {
        if self == Self::Everybody { 0 } else { 1 }
    }

    /// Returns which of the snapshot's two sets of deltas this shift uses.
    pub fn index(self) -> usize {
        if self == Self::Odd { 1 } else { 0 }
    }
}
