//! A set of roles, or of one scene's states, in one word. It keeps the analyses fast at the limits.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

const _: () = assert!(crate::limits::DEFINITIONS <= u64::BITS as usize);

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Set(u64);

impl Set {
    pub const EMPTY: Self = Self(0);

    pub fn only(index: usize) -> Self {
        Self(1 << index)
    }

    /// The places of the items that pass a test.
    pub fn matching<T>(items: &[T], test: impl Fn(&T) -> bool) -> Self {
        (0..items.len()).filter(|&index| test(&items[index])).collect()
    }

    pub fn union(sets: impl IntoIterator<Item = Self>) -> Self {
        sets.into_iter().fold(Self::EMPTY, Self::bitor)
    }

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub fn has(self, index: usize) -> bool {
        self.meets(Self::only(index))
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let lowest = (!self.is_empty()).then_some(self.0.trailing_zeros() as usize)?;
            self = self - Self::only(lowest);
            Some(lowest)
        })
    }

    /// These, and all that steps lead to from them. `steps` holds the successors of each member.
    pub fn spread(mut self, steps: &[Self]) -> Self {
        let mut fresh = self;
        while !fresh.is_empty() {
            fresh = Self::union(fresh.iter().map(|index| steps[index])) - self;
            self |= fresh;
        }
        self
    }
}

impl FromIterator<usize> for Set {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        Self::union(indices.into_iter().map(Self::only))
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Set {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Set {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
