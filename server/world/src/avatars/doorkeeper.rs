//! Who decides whether a person may pass a door.

/// Why somebody may not pass, or speak.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Barred {
    /// What was refused, such as `EnterScene(Trade)`.
    pub message: String,
    pub reason: String,
    /// Whether it is worth waiting.
    pub may_open: bool,
}

impl From<courtyard_institution::Refusal> for Barred {
    fn from(refusal: courtyard_institution::Refusal) -> Self {
        Self { message: refusal.message, reason: refusal.reason, may_open: refusal.may_pass }
    }
}

/// The doors as they stand for one person. Places are indices into the map's.
pub(crate) trait Doorkeeper {
    /// This may be costly, so it is asked only about doors within reach.
    fn is_open(&mut self, from: u32, to: u32) -> bool;

    /// Called as the person's centre is about to cross, and once when they bump into a shut door.
    /// After `Ok` they are in the other place.
    fn pass(&mut self, from: u32, to: u32) -> Result<(), Barred>;
}
