//! In a very large world, clients take turns: half have their frames at even ticks, and half at odd ones. That halves
//! the work of the sockets, which is most of a server's.

use courtyard_protocol::Id;

/// Up to so many people, everybody has a frame at every tick.
const MOST_WITHOUT_SHIFTS: usize = 400;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Shift {
    #[default]
    Always,
    Even,
    Odd,
}

impl Shift {
    pub fn of(tick: u64, people: usize) -> Self {
        match tick % 2 {
            _ if people <= MOST_WITHOUT_SHIFTS => Self::Always,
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

    /// Which of two sets of tracks it uses.
    pub fn index(self) -> usize {
        (self == Self::Odd).into()
    }
}
