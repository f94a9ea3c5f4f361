//! What a puppy is born able to do.

use courtyard_brain::body::PoseGraph;
use courtyard_brain::{Amount, Talent};

pub(super) const FETCH: &str = "fetch";
/// The names of the actions that are neither a clip nor a trick.
const ACTIVITIES: [&str; 2] = ["follow", "chase"];

pub(super) fn all() -> impl Iterator<Item = Talent> {
    let mut fetch = Talent::from(FETCH);
    fetch.amount = Some(Amount::new("way back", 0.45, 0.24));
    fetch.needs_ball = true;
    PoseGraph::puppy().talents().chain([fetch])
}

/// Whether a name is already that of an inborn trick, an activity or an animation clip, so that a learned trick may not
/// have it.
pub(in crate::creatures) fn is_inborn(name: &str) -> bool {
    name == FETCH || ACTIVITIES.contains(&name) || PoseGraph::puppy().clip(name).is_some()
}
