//! The interface through which a walking avatar asks whether it may pass a door.

use crate::ids::PlaceId;
use crate::refusal::Refused;

/// Decides which doors one person may pass. In a world, the institutions' rules do.
pub(crate) trait Doorkeeper {
    /// Whether the door between two places is open to the person. This may be costly, so it is asked only about doors
    /// within reach.
    fn is_open(&mut self, from: PlaceId, to: PlaceId) -> bool;

    /// Tries to pass the door. It is called as the person's centre is about to cross, and once when they bump into a shut
    /// door. After `Ok` they are in the other place.
    fn pass(&mut self, from: PlaceId, to: PlaceId) -> Result<(), Refused>;

    /// Tells the person why a door has turned them back. It is called once, however long they press on that door.
    fn explain(&mut self, refused: Refused);
}
