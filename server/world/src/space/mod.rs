//! The ground that everything stands on: the garden, its buildings, and ways to find a route or a neighbour.

pub(crate) mod building;
pub(crate) mod garden;
pub(crate) mod navigation;
pub(crate) mod proximity;
pub(crate) mod reach;
pub(crate) mod spatial_hash;
pub(crate) mod steering;
