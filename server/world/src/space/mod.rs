//! The ground that everything stands on, which never changes while a world runs: the garden, its buildings and arenas,
//! and ways to find a route or a neighbour.

pub(crate) mod arenas;
pub(crate) mod building;
pub(crate) mod garden;
pub(crate) mod navigation;
pub(crate) mod proximity;
pub(crate) mod reach;
pub(crate) mod spatial_hash;
pub(crate) mod steering;

use courtyard_protocol::Map;

use crate::ids::PlaceId;

/// How far a person sees and hears. Their own dogs, and the one that they address, are in sight at any distance.
pub(crate) const VIEW_METRES: f32 = 60.0;

/// Returns the index of the building that a place is in, or None for the garden.
pub(crate) fn building_of(map: &Map, place: PlaceId) -> Option<u32> {
    map.places.get(place as usize)?.building
}

/// Returns the name of a place's institution and its own name, or None for the garden.
pub(crate) fn place_names(map: &Map, place: PlaceId) -> Option<(&str, &str)> {
    let place = map.places.get(place as usize)?;
    Some((&map.buildings.get(place.building? as usize)?.name, &place.name))
}

/// Finds an institution's room or corridor by its exact name.
pub(crate) fn place_named(map: &Map, institution: &str, name: &str) -> Option<PlaceId> {
    (1..map.places.len() as PlaceId).find(|place| place_names(map, *place) == Some((institution, name)))
}
