//! A set of up to 64 roles or states, stored in one word so that the analyses stay fast on the largest files.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

const _: () = assert!(crate::limits::DEFINITIONS <= u64::BITS as usize);

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct BitSet(u64);

impl BitSet {
    pub const EMPTY: Self = Self(0);

    pub fn singleton(index: usize) -> Self {
        Self(1 << index)
    }

    /// Returns the indices of the items that pass a test.
    pub fn matching<T>(items: &[T], test: impl Fn(&T) -> bool) -> Self {
        (0..items.len()).filter(|&index| test(&items[index])).collect()
    }

    pub fn union(sets: impl IntoIterator<Item = Self>) -> Self {
        sets.into_iter().fold(Self::EMPTY, Self::bitor)
    }

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub fn contains(self, index: usize) -> bool {
        self.intersects(Self::singleton(index))
    }

    pub fn intersects(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            if self.is_empty() {
                return None;
            }
            let lowest = self.0.trailing_zeros() as usize;
            self = self - Self::singleton(lowest);
            Some(lowest)
        })
    }

    /// Returns this set together with every index that is reachable from it. `successors` holds the direct successors
    /// of each index.
    pub fn closure(mut self, successors: &[Self]) -> Self {
        let mut fresh = self;
        while !fresh.is_empty() {
            fresh = Self::union(fresh.iter().map(|index| successors[index])) - self;
            self |= fresh;
        }
        self
    }
}

impl FromIterator<usize> for BitSet {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        Self::union(indices.into_iter().map(Self::singleton))
    }
}

impl BitOr for BitSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for BitSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for BitSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for BitSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
