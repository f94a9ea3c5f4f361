//! People's avatars: where each stands and looks, how it walks through doors, and what its hand holds.

mod doorkeeper;
mod hand;
mod walking;

use std::ops::{Index, IndexMut};

use courtyard_protocol::walk::{self, AVATAR_RADIUS, JUMP_SECONDS};
use courtyard_protocol::{AVATARS, Footing, Glance, Id, Map, TICKS_PER_SECOND};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::ids::{Location, PersonId, PlaceId};
use crate::rate_limit::TokenBucket;
use crate::refusal::Refusal;
use crate::saved::{AvatarName, SavedAvatar};
use crate::space::proximity::{ProximityIndex, Sighting};
use crate::space::steering;
use crate::table::Table;
pub(crate) use doorkeeper::Doorkeeper;
pub(crate) use hand::RaisedHand;
use walking::Walking;

/// The metres between newcomers, who stand in a row across the spawn point.
const SPAWN_SPACING: f32 = 1.3;
/// The number of spots in the row across the spawn point from which a hash of a newcomer's name picks the first to try.
const SPAWN_SPOTS: usize = 5;

/// The avatar of everybody in the world.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Avatars {
    table: Table<PersonId, Avatar>,
    #[serde(skip)]
    proximity: ProximityIndex<PersonId>,
}

/// Where a body stands on the ground, and which way it faces.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placement {
    pub position: Vec2,
    pub heading: f32,
}

/// One person's body in the world.
#[derive(Serialize, Deserialize)]
pub(crate) struct Avatar {
    position: Vec2,
    heading: f32,
    /// The place whose floor the avatar's centre is on, and the instance of it.
    location: Location,
    #[serde(deserialize_with = "crate::saved::avatar_name")]
    look: AvatarName,
    glance: Glance,
    #[serde(skip)]
    hand: RaisedHand,
    walking: Walking,
    /// The avatar's position and heading after each step that its agent has not yet recorded.
    steps_taken: Vec<Placement>,
    /// The tick before the last jump began.
    jumped: Option<u64>,
    /// The tick at which the person joined.
    joined: u64,
    step_limit: TokenBucket,
    jump_limit: TokenBucket,
    /// The avatar as it was last handed to the store.
    saved: Option<SavedAvatar>,
    /// The place that the avatar was in when it was last checked for changes to save.
    saved_place: PlaceId,
}

/// An avatar that a script drives: one of an institution's staff, or one of a game's own players.
pub(crate) struct ScriptedAvatar<'a> {
    pub id: PersonId,
    pub name: &'a str,
    pub role: &'a str,
    pub footing: Footing,
    pub location: Location,
}

impl Placement {
    /// Returns this placement, or a clear one if a body of this radius cannot stand here. A saved position may be inside
    /// something if the garden has been edited since, and one on a pond comes ashore.
    pub fn on_clear_ground(self, map: &Map, radius: f32) -> Self {
        let Self { mut position, heading } = self;
        if map.floats(position) {
            position = walk::pushed_clear(map, position, radius);
        }
        if heading.is_finite() && walk::is_clear(map, position, radius) {
            Self { position, heading }
        } else {
            Self { position: walk::pushed_clear(map, map.spawn, radius), heading: std::f32::consts::PI }
        }
    }
}

impl Avatars {
    /// Puts a person's avatar in the garden: where it was saved, or for a newcomer at the spawn point.
    pub fn add(&mut self, id: PersonId, name: &str, saved: Option<SavedAvatar>, map: &Map, now: u64) {
        let placement = match saved {
            Some(SavedAvatar { position, heading, .. }) => Placement { position, heading },
            None => Placement { position: self.spawn_spot(name, map, now), heading: std::f32::consts::PI },
        };
        let look = saved.map_or(AVATARS[0], |saved| saved.wears);
        self.table.insert(id, Avatar::new(placement.on_clear_ground(map, AVATAR_RADIUS), look, now));
    }

    pub fn remove(&mut self, id: PersonId) {
        self.table.remove(id);
    }

    pub fn iter(&self) -> impl Iterator<Item = (PersonId, &Avatar)> {
        self.table.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (PersonId, &mut Avatar)> {
        self.table.iter_mut()
    }

    /// Records where an avatar stands, for [`Self::near`]. Call it for each avatar in each tick.
    pub fn update_proximity(&mut self, id: PersonId) {
        if let Some(index) = self.table.position(id) {
            let sighting = Sighting { id, position: self.table[id].position, detail: () };
            self.proximity.note(index, self.table.len(), sighting);
        }
    }

    /// Returns the `most` avatars that were nearest to a point when last indexed, among those whose positions pass
    /// `is_wanted`. In a small world it returns every avatar, unfiltered.
    pub fn near(
        &self,
        point: Vec2,
        most: usize,
        is_wanted: impl Fn(Vec2) -> bool,
    ) -> impl Iterator<Item = (PersonId, &Avatar)> {
        self.proximity.near(&self.table, point, most, move |it| is_wanted(it.position))
    }

    /// Finds a free spot for a newcomer. Their name picks the first spot to try, and people who joined within this tick
    /// are not counted, so the order in which clients connect cannot change a run.
    fn spawn_spot(&self, name: &str, map: &Map, now: u64) -> Vec2 {
        let first = name.bytes().fold(0, |hash, byte| (hash * 37 + usize::from(byte)) % 1009) % SPAWN_SPOTS;
        let spot = |index: usize| map.spawn + Vec2::X * SPAWN_SPACING * steering::fanned(index);
        let is_free = |spot: &Vec2| {
            let mut settled = self.table.values().filter(|avatar| avatar.joined < now);
            walk::is_clear(map, *spot, AVATAR_RADIUS)
                && settled.all(|avatar| avatar.position.distance(*spot) > 0.9 * SPAWN_SPACING)
        };
        [first].into_iter().chain(0..8 * SPAWN_SPOTS).map(spot).find(is_free).unwrap_or(spot(0))
    }
}

impl Index<PersonId> for Avatars {
    type Output = Avatar;

    fn index(&self, id: PersonId) -> &Avatar {
        &self.table[id]
    }
}

impl IndexMut<PersonId> for Avatars {
    fn index_mut(&mut self, id: PersonId) -> &mut Avatar {
        &mut self.table[id]
    }
}

impl Avatar {
    pub fn new(Placement { position, heading }: Placement, look: AvatarName, now: u64) -> Self {
        Self {
            position,
            heading,
            location: Location::GARDEN,
            look,
            glance: Glance::default(),
            hand: RaisedHand::default(),
            walking: Walking::default(),
            steps_taken: Vec::new(),
            jumped: None,
            joined: now,
            // The burst lets a network deliver together the steps that were sent evenly.
            step_limit: TokenBucket::new(TICKS_PER_SECOND as f32, 6.0),
            jump_limit: TokenBucket::new(1.0 / JUMP_SECONDS, 1.0),
            saved: None,
            saved_place: Location::GARDEN.place,
        }
    }

    pub fn position(&self) -> Vec2 {
        self.position
    }

    pub fn heading(&self) -> f32 {
        self.heading
    }

    pub fn placement(&self) -> Placement {
        Placement { position: self.position, heading: self.heading }
    }

    pub fn location(&self) -> Location {
        self.location
    }

    pub fn place(&self) -> PlaceId {
        self.location.place
    }

    /// Returns the name of the avatar's look, which is one of [`AVATARS`].
    pub fn look(&self) -> AvatarName {
        self.look
    }

    pub fn glance(&self) -> Glance {
        self.glance
    }

    pub fn hand(&self) -> &RaisedHand {
        &self.hand
    }

    pub fn hand_mut(&mut self) -> &mut RaisedHand {
        &mut self.hand
    }

    /// Whether a jump began in this tick.
    pub fn has_just_jumped(&self, now: u64) -> bool {
        self.jumped.is_some_and(|tick| tick + 1 == now)
    }

    pub fn set_glance(&mut self, glance: Glance) {
        self.glance = glance;
    }

    pub fn set_look(&mut self, name: &str) -> Result<(), Refusal> {
        self.look = AVATARS.into_iter().find(|known| *known == name).ok_or(Refusal::NoSuchAvatar)?;
        Ok(())
    }

    pub fn jump(&mut self, now: u64) -> Result<(), Refusal> {
        if !self.jump_limit.spend(now) {
            return Err(Refusal::StillJumping);
        }
        self.jumped = Some(now);
        Ok(())
    }

    /// Returns the avatar in the form that is saved. `dog` is the dog that its person is training.
    pub fn to_saved(&self, dog: Option<Id>) -> SavedAvatar {
        SavedAvatar { position: self.position, heading: self.heading, dog, wears: self.look }
    }

    /// Returns the avatar's saved form if it has changed since it was last saved, and marks it as saved. A move within
    /// one place counts as a change only if `with_position` is set.
    pub fn take_unsaved(&mut self, dog: Option<Id>, with_position: bool) -> Option<SavedAvatar> {
        let latest = self.to_saved(dog);
        // A change of place is saved at once, since after a crash a body that is not in the books' room is put there.
        let has_changed_place = self.saved_place != self.place();
        self.saved_place = self.place();
        let has_changed_choice = self.saved.is_none_or(|saved| (saved.dog, saved.wears) != (dog, self.look));
        if !(with_position || has_changed_place || has_changed_choice) || self.saved == Some(latest) {
            return None;
        }
        self.saved = Some(latest);
        self.saved
    }
}
