//! Shifts. In a very large world, half of the clients get their frames at even ticks, and half at odd ones. That halves
//! the work of the sockets, which is most of a server's.

use crate::ids::PersonId;

/// Shifts begin when there are more people than the first count, and end at the second. The gap keeps them from
/// changing often, since each change sends every view again.
const SHIFTS_BEGIN_ABOVE: usize = 400;
const SHIFTS_END_AT: usize = 380;

/// The clients that get a full frame in one tick.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Shift {
    #[default]
    Everybody,
    /// Those with even ids.
    Even,
    /// Those with odd ids.
    Odd,
}

impl Shift {
    /// Returns the shift that follows this one, at a tick.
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

    /// Returns the fastest update tier that this shift's frames can show.
    pub fn fastest_tier(self) -> u8 {
        if self == Self::Everybody { 0 } else { 1 }
    }

    /// Returns which of the snapshot's two sets of deltas this shift uses.
    pub fn index(self) -> usize {
        if self == Self::Odd { 1 } else { 0 }
    }
}
