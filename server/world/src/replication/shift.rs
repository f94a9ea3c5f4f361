//! In a very large world, clients take turns: half have their frames at even ticks, and half at odd ones. That halves
//! the work of the sockets, which is most of a server's.

use courtyard_protocol::Id;

/// Shifts begin above the one count of people, and end at the other, since each change restates every view.
const MOST_WITHOUT_SHIFTS: usize = 400;
const SHIFTS_END_AT: usize = 380;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Shift {
    #[default]
    Always,
    Even,
    Odd,
}

impl Shift {
    pub fn next(self, tick: u64, people: usize) -> Self {
        let most = if self == Self::Always { MOST_WITHOUT_SHIFTS } else { SHIFTS_END_AT };
        match tick % 2 {
            _ if people <= most => Self::Always,
            0 => Self::Even,
            _ => Self::Odd,
        }
    }

    pub fn includes(self, person: Id) -> bool {
        self == Self::Always || self.index() as Id == person % 2
    }

    /// The logarithm of the quickest pace that its frames can show.
    pub fn least_slowness(self) -> u8 {
        (self != Self::Always).into()
    }

    /// Which of two sets of deltas it uses.
    pub fn index(self) -> usize {
        (self == Self::Odd).into()
    }
}
