//! The ids of people, dogs and places.

use courtyard_protocol::Id;
use serde::{Deserialize, Serialize};

/// The id of a person's account. Scripted avatars have ids of this kind too, which no account will reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct PersonId(pub Id);

/// The id of a dog. They count up from 1, in the order of adoption.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct DogId(pub Id);

/// The index of a place in the map: the garden, a room or a corridor. It is a plain number, as the map's methods take.
pub(crate) type PlaceId = u32;

/// The place that is outside every building.
pub(crate) const GARDEN: PlaceId = 0;

/// A place, and one instance of it. A scene can run as several instances, which share a room but do not see each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Location {
    pub place: PlaceId,
    /// The instance's number, from 1. A place with no scene has only the first.
    pub instance: u32,
}

impl Location {
    pub const GARDEN: Self = Self { place: GARDEN, instance: 1 };

    /// Whether a viewer at another location can see what is at this one. Inside a room they see only their own instance
    /// of it, and from outside only its first.
    pub fn is_visible_from(self, viewer: Self) -> bool {
        let seen = if self.place == viewer.place { viewer.instance } else { 1 };
        self.instance == seen
    }
}
