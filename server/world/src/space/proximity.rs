//! A compact index of where everybody was a tick ago. In a large world it finds the nearest few without reading them all.

use courtyard_protocol::Id;
use glam::Vec2;

use crate::roster::Roster;

/// Among so few, all are looked at.
const FEW: usize = 64;

#[derive(Clone, Copy, Default)]
pub(crate) struct Sighting {
    pub id: Id,
    pub position: Vec2,
    /// The tick at which a person's latest word ends.
    pub spoke_until: u64,
}

/// In the order of a roster.
#[derive(Default)]
pub(crate) struct ProximityIndex(Vec<Sighting>);

impl ProximityIndex {
    pub fn note(&mut self, index: usize, of: usize, sighting: Sighting) {
        self.0.resize(of, sighting);
        self.0[index] = sighting;
    }

    /// The `most` members who were nearest to a point, of those who were wanted, in order of id. It may give others too.
    pub fn near<'a, T, Wanted: Fn(&Sighting) -> bool>(
        &self,
        roster: &'a Roster<T>,
        point: Vec2,
        most: usize,
        is_wanted: Wanted,
    ) -> impl Iterator<Item = (&'a Id, &'a T)> + use<'a, T, Wanted> {
        let (all, seen) = if roster.len() <= FEW { (roster.len(), &[][..]) } else { (0, &self.0[..]) };
        let wanted = seen.iter().filter(|it| is_wanted(it));
        let mut nearest = Vec::from_iter(wanted.map(|it| (it.position.distance_squared(point).to_bits(), it.id)));
        if nearest.len() > most {
            nearest.select_nth_unstable(most);
            nearest.truncate(most);
        }
        nearest.sort_unstable_by_key(|(_, id)| *id);
        nearest.dedup_by_key(|(_, id)| *id);
        roster.iter().take(all).chain(nearest.into_iter().filter_map(|(_, id)| roster.get_key_value(&id)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_are_all_given_and_of_many_the_nearest_that_are_wanted_and_still_here() {
        let near = |count: usize| {
            let mut roster = Roster::default();
            let mut proximity = ProximityIndex::default();
            for (index, id) in (0..count).zip(0..) {
                roster.insert(id, ());
                proximity.note(index, count, Sighting { id, position: Vec2::X * id as f32, spoke_until: id % 2 });
            }
            roster.remove(&3);
            Vec::from_iter(proximity.near(&roster, Vec2::X * 4.2, 3, |it| it.spoke_until == 1).map(|(id, ())| *id))
        };
        assert_eq!([near(5), near(500)], [vec![0, 1, 2, 4], vec![5, 7]]);
    }
}
