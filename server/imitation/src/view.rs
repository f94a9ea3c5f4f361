//! What an avatar sees, and how unlike two such views are.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// From straight ahead to either edge of the field of view: 55°.
const HALF_FIELD: f32 = 0.96;
const FARTHEST_METRES: f32 = 60.0;
const MOST_OBJECTS: usize = 24;
const MOST_AVATARS: usize = 6;
/// Of each kind, only the nearest so many are tested for being hidden.
const MOST_TESTED: usize = 64;
pub(crate) const NAME_CHARS: usize = 200;

/// The objects and avatars in sight, each with its distance, the nearest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct View {
    /// Landmarks, by name.
    pub objects: Vec<(String, f32)>,
    /// Other people.
    pub avatars: Vec<SeenAvatar>,
}

/// Somebody in a [`View`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeenAvatar {
    /// Who it is.
    pub name: String,
    /// What they are acting as. It may be empty.
    pub role: String,
    /// From the eye.
    pub distance: f32,
}

impl SeenAvatar {
    /// Somebody who is so many metres off.
    pub fn new(name: impl Into<String>, role: impl Into<String>, distance: f32) -> Self {
        Self { name: name.into(), role: role.into(), distance }
    }
}

impl View {
    /// The things that an eye sees, with their distances, the nearest first.
    pub fn in_sight<Thing>(
        eye: Vec2,
        heading: f32,
        things: impl IntoIterator<Item = (Thing, Vec2)>,
        is_hidden: impl Fn(Vec2) -> bool,
    ) -> impl Iterator<Item = (Thing, f32)> {
        let ahead = Vec2::new(heading.sin(), heading.cos());
        let is_in_field = |point: Vec2| {
            let (way, distance) = (point - eye).normalize_and_length();
            distance <= FARTHEST_METRES && way.dot(ahead) >= HALF_FIELD.cos()
        };
        let mut things = Vec::from_iter(things.into_iter().filter(|(_, point)| is_in_field(*point)));
        if things.len() > MOST_TESTED {
            let mut distances = Vec::from_iter(things.iter().map(|(_, point)| point.distance_squared(eye)));
            let farthest = *distances.select_nth_unstable_by(MOST_TESTED - 1, f32::total_cmp).1;
            things.retain(|(_, point)| point.distance_squared(eye) <= farthest);
        }
        things.sort_by(|(_, a), (_, b)| a.distance_squared(eye).total_cmp(&b.distance_squared(eye)));
        let unhidden = things.into_iter().take(MOST_TESTED).filter(move |(_, point)| !is_hidden(*point));
        unhidden.map(move |(thing, point)| (thing, (point.distance(eye) * 100.0).round() / 100.0))
    }

    /// Keeps as many of the first of each as a view holds. In a game with nothing to tell situations apart by, use the
    /// default.
    pub fn new(
        objects: impl IntoIterator<Item = (String, f32)>,
        avatars: impl IntoIterator<Item = SeenAvatar>,
    ) -> Self {
        Self {
            objects: objects.into_iter().take(MOST_OBJECTS).collect(),
            avatars: avatars.into_iter().take(MOST_AVATARS).collect(),
        }
    }

    /// How unlike this view each of the others is. The least is its nearest neighbour.
    ///
    /// A thing that is seen in only one counts 1, and so does a differing role. To that is added the squared difference
    /// of its distances, with 0 for unseen, over the square of its largest distance in all these views.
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

    fn by_objects(&self, other: &Self, scales: &Scales) -> f32 {
        let mut pairs: BTreeMap<&str, [Option<f32>; 2]> = BTreeMap::new();
        for (side, view) in [self, other].into_iter().enumerate() {
            for (name, distance) in &view.objects {
                pairs.entry(name).or_default()[side] = Some(*distance);
            }
        }
        pairs.into_iter().map(|(name, distances)| difference(distances, scales.of(name))).sum()
    }

    /// Strangers are paired off by distance, so that one crowd is like another.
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
            f32::from(mine != theirs) + difference(pair.map(|avatar| avatar.map(|it| it.distance)), scale)
        };
        pairs.into_iter().map(cost).sum()
    }

    fn avatar(&self, name: &str) -> Option<&SeenAvatar> {
        self.avatars.iter().find(|avatar| avatar.name == name)
    }

    pub(crate) fn is_sound(&self) -> bool {
        let is_name = |name: &str| name.chars().count() <= NAME_CHARS;
        let is_near = |distance: f32| (0.0..=2.0 * FARTHEST_METRES).contains(&distance);
        self.objects.len() <= MOST_OBJECTS
            && self.avatars.len() <= MOST_AVATARS
            && self.objects.iter().all(|(name, distance)| is_name(name) && is_near(*distance))
            && self.avatars.iter().all(|it| is_name(&it.name) && is_name(&it.role) && is_near(it.distance))
    }
}

/// Each thing's largest distance.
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

fn difference([a, b]: [Option<f32>; 2], scale: f32) -> f32 {
    let gap = (a.unwrap_or_default() - b.unwrap_or_default()) / scale.max(0.01);
    f32::from(a.is_some() != b.is_some()) + gap * gap
}
