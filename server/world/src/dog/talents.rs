//! What a puppy is born able to do.

use courtyard_brain::body::PoseGraph;
use courtyard_brain::motion::Shape;
use courtyard_brain::{Amount, Talent};
use glam::Vec3;

pub(super) const FETCH: &str = "fetch";
/// What a dog can be seen doing that is neither a clip nor a trick.
const ACTIVITIES: [&str; 2] = ["follow", "chase"];

pub(super) fn all() -> impl Iterator<Item = Talent> {
    let graph = PoseGraph::puppy();
    let clips = graph.tricks().filter_map(|name| Some((name, graph.clip(name)?))).map(|(name, clip)| {
        let mut talent = Talent::from(name);
        talent.shape = graph.held_shape(clip).and_then(departure);
        talent.turn = graph.turn(clip);
        talent.amount = graph.amount_name(clip).map(|name| Amount { name: name.into(), usual: 0.42, spread: 0.12 });
        talent.holds = graph.can_hold(clip);
        talent
    });
    let mut fetch = Talent::from(FETCH);
    fetch.amount = Some(Amount { name: "way back".into(), usual: 0.45, spread: 0.24 });
    fetch.needs_ball = true;
    clips.chain([fetch])
}

/// Whether a learned trick of this name could be taken for something inborn.
pub(crate) fn is_inborn(name: &str) -> bool {
    name == FETCH || ACTIVITIES.contains(&name) || PoseGraph::puppy().clip(name).is_some()
}

/// A body's shape as a brain has it: how it departs from standing, if it does.
pub(super) fn departure(shape: Shape) -> Option<Shape> {
    let departure = Vec3::from(shape) - Vec3::from(PoseGraph::puppy().standing_shape());
    (departure != Vec3::ZERO).then_some(departure.into())
}

/// The reverse of [`departure`].
pub(super) fn shape(departure: Shape) -> Shape {
    (Vec3::from(departure) + Vec3::from(PoseGraph::puppy().standing_shape())).into()
}
