//! What an avatar sees, and a measure of the difference between two such views.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Half the angle of the field of view, in radians: 55°.
const HALF_FIELD: f32 = 0.96;
const MAX_DISTANCE_METRES: f32 = 60.0;
const MAX_OBJECTS: usize = 24;
const MAX_AVATARS: usize = 6;
/// Maximum number of things in one call of [`View::in_sight`] that are tested for occlusion. The nearest are chosen.
const MAX_TESTED: usize = 64;
/// Maximum length of a name, in characters.
pub(crate) const MAX_NAME_CHARS: usize = 200;

/// The objects and avatars that an avatar can see, each with its distance, nearest first. Views are compared to find
/// the recording that was made in the most similar situation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct View {
    /// The landmarks in sight, each as its name and its distance in metres.
    pub objects: Vec<(String, f32)>,
    /// The other people in sight.
    pub avatars: Vec<SeenAvatar>,
}

/// Another person in a [`View`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeenAvatar {
    /// The person's name.
    pub name: String,
    /// The role that the person is playing. It may be empty.
    pub role: String,
    /// The distance from the viewer, in metres.
    pub distance: f32,
}

impl SeenAvatar {
    /// Creates an entry for a person who is `distance` metres away.
    pub fn new(name: impl Into<String>, role: impl Into<String>, distance: f32) -> Self {
        Self { name: name.into(), role: role.into(), distance }
    }
}

impl View {
    /// Returns the things that are within the field of view and not hidden, with their distances, nearest first.
    pub fn in_sight<Thing>(
        eye: Vec2,
        heading: f32,
        things: impl IntoIterator<Item = (Thing, Vec2)>,
        is_hidden: impl Fn(Vec2) -> bool,
    ) -> impl Iterator<Item = (Thing, f32)> {
        let ahead = Vec2::new(heading.sin(), heading.cos());
        let is_in_field = |point: Vec2| {
            let (way, distance) = (point - eye).normalize_and_length();
            distance <= MAX_DISTANCE_METRES && way.dot(ahead) >= HALF_FIELD.cos()
        };
        let mut things = Vec::from_iter(things.into_iter().filter(|(_, point)| is_in_field(*point)));
        if things.len() > MAX_TESTED {
            let mut distances = Vec::from_iter(things.iter().map(|(_, point)| point.distance_squared(eye)));
            let farthest = *distances.select_nth_unstable_by(MAX_TESTED - 1, f32::total_cmp).1;
            things.retain(|(_, point)| point.distance_squared(eye) <= farthest);
        }
        things.sort_by(|(_, a), (_, b)| a.distance_squared(eye).total_cmp(&b.distance_squared(eye)));
        let unhidden = things.into_iter().take(MAX_TESTED).filter(move |(_, point)| !is_hidden(*point));
        unhidden.map(move |(thing, point)| (thing, (point.distance(eye) * 100.0).round() / 100.0))
    }

    /// Creates a view from the first 24 objects and the first 6 avatars. In a game with nothing to tell situations
    /// apart by, use the default view.
    pub fn new(
        objects: impl IntoIterator<Item = (String, f32)>,
        avatars: impl IntoIterator<Item = SeenAvatar>,
    ) -> Self {
        Self {
            objects: objects.into_iter().take(MAX_OBJECTS).collect(),
            avatars: avatars.into_iter().take(MAX_AVATARS).collect(),
        }
    }

    /// Returns how much each of the other views differs from this one, as a sum over the objects and avatars in them.
    /// The smallest value marks the most similar view.
    ///
    /// A thing that is in only one of the two views counts 1, and so does an avatar's differing role. Each thing also
    /// adds the squared difference of its two distances, with 0 for unseen, over the square of its largest distance in
    /// all these views.
    #[doc(hidden)]
    pub fn differences(&self, others: &[&Self]) -> Vec<f32> {
        let mut objects = Scales::default();
        let mut avatars = Scales::default();
        for view in others.iter().chain([&self]) {
            for (name, distance) in &view.objects {
                objects.widen(name, *distance);
            }
            for avatar in &view.avatars {
                avatars.widen(&avatar.name, avatar.distance);
            }
        }
        others.iter().map(|other| self.by_objects(other, &objects) + self.by_avatars(other, &avatars)).collect()
    }

    /// Returns how much two views differ in the objects that they show, which are paired by name.
    fn by_objects(&self, other: &Self, scales: &Scales) -> f32 {
        let mut pairs: BTreeMap<&str, [Option<f32>; 2]> = BTreeMap::new();
        for (side, view) in [self, other].into_iter().enumerate() {
            for (name, distance) in &view.objects {
                pairs.entry(name).or_default()[side] = Some(*distance);
            }
        }
        pairs.into_iter().map(|(name, distances)| difference(distances, scales.of(name))).sum()
    }

    /// Returns how much two views differ in the avatars that they show. Avatars are paired by name, and the rest in
    /// order of distance, so that one crowd resembles another.
    fn by_avatars(&self, other: &Self, scales: &Scales) -> f32 {
        let mut pairs = Vec::from_iter(self.avatars.iter().map(|mine| [Some(mine), other.avatar(&mine.name)]));
        let mut strangers = other.avatars.iter().filter(|theirs| self.avatar(&theirs.name).is_none());
        for [_, theirs] in pairs.iter_mut().filter(|[_, theirs]| theirs.is_none()) {
            *theirs = strangers.next();
        }
        pairs.extend(strangers.map(|theirs| [None, Some(theirs)]));
        let cost = |pair: [Option<&SeenAvatar>; 2]| {
            let scale = pair.iter().flatten().map(|avatar| scales.of(&avatar.name)).fold(0.0, f32::max);
            let [mine, theirs] = pair.map(|avatar| avatar.map(|it| &it.role));
            let role_cost = if mine == theirs { 0.0 } else { 1.0 };
            role_cost + difference(pair.map(|avatar| avatar.map(|it| it.distance)), scale)
        };
        pairs.into_iter().map(cost).sum()
    }

    fn avatar(&self, name: &str) -> Option<&SeenAvatar> {
        self.avatars.iter().find(|avatar| avatar.name == name)
    }

    /// Returns whether a stored view is within the limits on counts, names and distances.
    pub(crate) fn is_valid(&self) -> bool {
        let is_name = |name: &str| name.chars().count() <= MAX_NAME_CHARS;
        let is_near = |distance: f32| (0.0..=2.0 * MAX_DISTANCE_METRES).contains(&distance);
        self.objects.len() <= MAX_OBJECTS
            && self.avatars.len() <= MAX_AVATARS
            && self.objects.iter().all(|(name, distance)| is_name(name) && is_near(*distance))
            && self.avatars.iter().all(|it| is_name(&it.name) && is_name(&it.role) && is_near(it.distance))
    }
}

/// The largest distance at which each object or avatar appears in a set of views, by name. Differences in its distance
/// are divided by this.
#[derive(Default)]
struct Scales<'a>(BTreeMap<&'a str, f32>);

impl<'a> Scales<'a> {
    fn widen(&mut self, name: &'a str, distance: f32) {
        let largest = self.0.entry(name).or_default();
        *largest = largest.max(distance);
    }

    fn of(&self, name: &str) -> f32 {
        self.0.get(name).copied().unwrap_or_default()
    }
}

/// Returns how much one object or avatar adds to the difference between two views, given its distance in each. `None`
/// means that it is not in that view.
fn difference([a, b]: [Option<f32>; 2], scale: f32) -> f32 {
    let gap = (a.unwrap_or_default() - b.unwrap_or_default()) / scale.max(0.01);
    let presence_cost = if a.is_some() == b.is_some() { 0.0 } else { 1.0 };
    presence_cost + gap * gap
}
