//! The table in which a subsystem keeps its state for each person or dog.

use std::hash::Hash;
use std::ops::{Index, IndexMut};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

/// A map from ids to rows. Rows lie side by side in order of id, so that going through them is quick and a run repeats
/// exactly, and a hash table finds one by its id.
///
/// Indexing panics if the id has no row. Every subsystem has a row for each person from when they join until they are
/// removed, so index with the id of the person who is acting, and use [`Self::get`] for an id that was kept.
#[derive(Serialize, Deserialize)]
pub(crate) struct Table<K: Hash + Eq, Row>(IndexMap<K, Row, FxBuildHasher>);

impl<K: Copy + Hash + Ord, Row> Table<K, Row> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, id: K) -> bool {
        self.0.contains_key(&id)
    }

    pub fn get(&self, id: K) -> Option<&Row> {
        self.0.get(&id)
    }

    pub fn get_mut(&mut self, id: K) -> Option<&mut Row> {
        self.0.get_mut(&id)
    }

    /// Returns a row's position in order of id.
    pub fn position(&self, id: K) -> Option<usize> {
        self.0.get_index_of(&id)
    }

    /// Adds a row, or replaces the one that the id had.
    pub fn insert(&mut self, id: K, row: Row) {
        self.0.insert_sorted(id, row);
    }

    pub fn remove(&mut self, id: K) -> Option<Row> {
        self.0.shift_remove(&id)
    }

    pub fn retain(&mut self, mut is_kept: impl FnMut(&Row) -> bool) {
        self.0.retain(|_, row| is_kept(row));
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &Row)> + Clone {
        self.0.iter().map(|(id, row)| (*id, row))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut Row)> {
        self.0.iter_mut().map(|(id, row)| (*id, row))
    }

    /// Returns mutable references to the rows of these ids, which must be in rising order. An id that has no row is
    /// skipped.
    pub fn some_mut<'a>(&'a mut self, ids: &[K]) -> impl Iterator<Item = (K, &'a mut Row)> + use<'a, K, Row> {
        let positions = Vec::from_iter(ids.iter().filter_map(|id| self.position(*id)));
        let mut rows = self.0.iter_mut();
        let mut passed = 0;
        positions.into_iter().filter_map(move |position| {
            let (id, row) = rows.nth(position - passed)?;
            passed = position + 1;
            Some((*id, row))
        })
    }

    pub fn values(&self) -> impl Iterator<Item = &Row> + Clone {
        self.0.values()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.0.values_mut()
    }
}

impl<K: Hash + Eq, Row> Default for Table<K, Row> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<K: Hash + Eq, Row> Index<K> for Table<K, Row> {
    type Output = Row;

    fn index(&self, id: K) -> &Row {
        &self.0[&id]
    }
}

impl<K: Hash + Eq, Row> IndexMut<K> for Table<K, Row> {
    fn index_mut(&mut self, id: K) -> &mut Row {
        &mut self.0[&id]
    }
}
