//! People or dogs, by id.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};

use courtyard_brain::internal::prefetch;
use courtyard_protocol::Id;
use indexmap::IndexMap;
use indexmap::map::{IterMut, ValuesMut};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

/// A tick goes through them all several times, and looks each up a dozen times. So they lie side by side in order of id,
/// with a hash table to find them by.
#[derive(Serialize, Deserialize)]
pub(crate) struct Roster<T>(IndexMap<Id, T, FxBuildHasher>, #[serde(skip)] LastFound);

/// An index, which is likely to be wanted again.
type LastFound = AtomicUsize;

pub(crate) trait Member {
    /// Starts to fetch what it points to and is about to use.
    fn prefetch(&self);
}

impl<T: Member> Roster<T> {
    /// Starts to fetch the members at these indices, whose turns are next and after that.
    pub fn look_ahead(&self, next: usize, later: usize) {
        if let Some((_, member)) = self.0.get_index(later) {
            prefetch(member);
        }
        if let Some((_, member)) = self.0.get_index(next) {
            member.prefetch();
        }
    }
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        Self(IndexMap::default(), LastFound::default())
    }
}

/// Only for reading, since some of its changes would upset the order.
impl<T> Deref for Roster<T> {
    type Target = IndexMap<Id, T, FxBuildHasher>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> Roster<T> {
    pub fn insert(&mut self, id: Id, member: T) {
        self.0.insert_sorted(id, member);
    }

    pub fn remove(&mut self, id: &Id) -> Option<T> {
        self.0.shift_remove(id)
    }

    pub fn retain(&mut self, mut is_kept: impl FnMut(&T) -> bool) {
        self.0.retain(|_, member| is_kept(member));
    }

    pub fn get(&self, id: &Id) -> Option<&T> {
        Some(&self.0[self.index_of(id)?])
    }

    pub fn get_mut(&mut self, id: &Id) -> Option<&mut T> {
        self.index_of(id).map(|index| &mut self.0[index])
    }

    fn index_of(&self, id: &Id) -> Option<usize> {
        let last = self.1.load(Ordering::Relaxed);
        if self.0.get_index(last).is_some_and(|(found, _)| found == id) {
            return Some(last);
        }
        self.0.get_index_of(id).inspect(|index| self.1.store(*index, Ordering::Relaxed))
    }

    /// Does nothing if there is no such member.
    pub fn edit(&mut self, id: Id, change: impl FnOnce(&mut T)) {
        self.get_mut(&id).map(change);
    }

    pub fn iter_mut(&mut self) -> IterMut<'_, Id, T> {
        self.0.iter_mut()
    }

    pub fn values_mut(&mut self) -> ValuesMut<'_, Id, T> {
        self.0.values_mut()
    }
}
