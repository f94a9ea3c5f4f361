//! A compact index of where everybody was a tick ago. In a large world it finds the nearest few without reading them all.

use std::hash::Hash;

use glam::Vec2;

use crate::table::Table;

/// A table with up to this many rows is read whole, without the index.
const SMALL_TABLE: usize = 64;

/// Where a person or a dog was last noted, with a detail by which a search can filter.
#[derive(Clone, Copy)]
pub(crate) struct Sighting<K, Detail> {
    pub id: K,
    pub position: Vec2,
    pub detail: Detail,
}

/// One sighting for each row of a table, in the table's order.
pub(crate) struct ProximityIndex<K, Detail = ()>(Vec<Sighting<K, Detail>>);

impl<K, Detail> Default for ProximityIndex<K, Detail> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Copy + Hash + Ord, Detail: Copy> ProximityIndex<K, Detail> {
    /// Records the sighting for the row at `index` of a table that has `rows` rows.
    pub fn note(&mut self, index: usize, rows: usize, sighting: Sighting<K, Detail>) {
        self.0.resize(rows, sighting);
        self.0[index] = sighting;
    }

    /// Returns the `most` rows that were last noted nearest to a point, among those that pass `is_wanted`, in order of
    /// id. A small table is returned whole, so the caller must still check each row.
    pub fn near<'a, Row>(
        &self,
        table: &'a Table<K, Row>,
        point: Vec2,
        most: usize,
        is_wanted: impl Fn(&Sighting<K, Detail>) -> bool,
    ) -> std::vec::IntoIter<(K, &'a Row)> {
        if table.len() <= SMALL_TABLE {
            return Vec::from_iter(table.iter()).into_iter();
        }
        let wanted = self.0.iter().filter(|sighting| is_wanted(sighting));
        let rank = |sighting: &Sighting<K, Detail>| (sighting.position.distance_squared(point).to_bits(), sighting.id);
        let mut nearest = Vec::from_iter(wanted.map(rank));
        if nearest.len() > most {
            nearest.select_nth_unstable(most);
            nearest.truncate(most);
        }
        nearest.sort_unstable_by_key(|(_, id)| *id);
        nearest.dedup_by_key(|(_, id)| *id);
        Vec::from_iter(nearest.into_iter().filter_map(|(_, id)| Some((id, table.get(id)?)))).into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_are_all_given_and_of_many_the_nearest_that_are_wanted_and_still_here() {
        let near = |count: usize| {
            let mut table = Table::default();
            let mut proximity = ProximityIndex::default();
            for id in 0..count {
                table.insert(id, ());
                proximity.note(id, count, Sighting { id, position: Vec2::X * id as f32, detail: id % 2 });
            }
            table.remove(3);
            Vec::from_iter(proximity.near(&table, Vec2::X * 4.2, 3, |it| it.detail == 1).map(|(id, ())| id))
        };
        assert_eq!([near(5), near(500)], [vec![0, 1, 2, 4], vec![5, 7]]);
    }
}
