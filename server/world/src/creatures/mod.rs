//! The dogs and the butterfly: their bodies, whom they attend to, who owns them, and their treats and props.

mod arrival;
mod attention;

mod butterfly;
mod dog;
pub(crate) mod dog_file;
mod insight;
mod ownership;
mod props;
mod rig;
mod treat;
mod turns;

use courtyard_protocol::limits::PUT_METRES;
use courtyard_protocol::{Id, Map, Thing};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::avatars::{Avatar, Placement};
use crate::context::Context;
use crate::ids::{DogId, PersonId};
use crate::refusal::Refusal;
use crate::saved::Changes;
use crate::space::proximity::ProximityIndex;
use crate::table::Table;
pub use arrival::Arrival;
pub(crate) use attention::AttentionClaim;
pub(crate) use butterfly::Butterfly;
pub(crate) use dog::{Dog, RADIUS as DOG_RADIUS};
use props::{Prop, Props};
pub use rig::puppy_rig;

/// The dogs that are awake, and what each person has to do with them. The dogs of absent owners sleep in the store.
#[derive(Serialize, Deserialize)]
pub(crate) struct Dogs {
    #[serde(skip)]
    dogs: Table<DogId, Dog>,
    handlers: Table<PersonId, Handler>,
    #[serde(skip)]
    proximity: ProximityIndex<DogId>,
    next_dog_id: Id,
    next_treat_id: Id,
    /// The names of the accounts that have been deleted since the server started. Each dog that wakes must forget them,
    /// since it may have been read from the store before the deletion.
    #[serde(skip)]
    deleted_accounts: Vec<String>,
}

/// One person's state as a dog handler: the dog that they are training, their damaged dogs, and their props.
#[derive(Default, Serialize, Deserialize)]
struct Handler {
    /// The dog that the person's hands and voice go to. It may be somebody else's.
    addressed: Option<DogId>,
    /// The names of the person's own dogs whose saved data is damaged, so that they cannot be woken.
    set_aside: Vec<String>,
    /// The things that the person has out of their pocket.
    #[serde(skip)]
    props: Props,
}

impl Dogs {
    pub fn new(next_dog_id: Id) -> Self {
        Self {
            dogs: Table::default(),
            handlers: Table::default(),
            proximity: ProximityIndex::default(),
            next_dog_id,
            next_treat_id: 1,
            deleted_accounts: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.dogs.len()
    }

    pub fn next_dog_id(&self) -> Id {
        self.next_dog_id
    }

    pub fn iter(&self) -> impl Iterator<Item = (DogId, &Dog)> + Clone {
        self.dogs.iter()
    }

    /// Returns the `most` dogs that were nearest to a point when last indexed, among those whose positions pass
    /// `is_wanted`. If there are few dogs, it returns them all, unfiltered.
    pub fn near(
        &self,
        point: Vec2,
        most: usize,
        is_wanted: impl Fn(Vec2) -> bool,
    ) -> impl Iterator<Item = (DogId, &Dog)> {
        self.proximity.near(&self.dogs, point, most, move |it| is_wanted(it.position))
    }

    /// Returns the id of the dog that a person's hands and voice go to. That dog may be asleep, if the person is away.
    pub fn addressed_id(&self, person: PersonId) -> Option<DogId> {
        self.handlers[person].addressed
    }

    /// Returns the dog that a person's hands and voice go to, if it is awake.
    pub fn addressed(&self, person: PersonId) -> Option<&Dog> {
        self.dogs.get(self.addressed_id(person)?)
    }

    fn addressed_mut(&mut self, person: PersonId) -> Result<&mut Dog, Refusal> {
        let id = self.addressed_id(person).ok_or(Refusal::NoDog)?;
        self.dogs.get_mut(id).ok_or(Refusal::NoDog)
    }

    /// Tosses a treat to the dog that a person addresses. `kind` is a plain treat or a delicacy.
    pub fn toss_treat(
        &mut self,
        person: PersonId,
        from: Placement,
        kind: Thing,
        context: &Context,
    ) -> Result<(), Refusal> {
        let treat = self.next_treat_id;
        self.addressed_mut(person)?.toss_treat(kind, treat, context.map(), from, context.now);
        self.next_treat_id += 1;
        Ok(())
    }

    pub fn props(&self, person: PersonId) -> &Props {
        &self.handlers[person].props
    }

    /// Throws a person's ball. If the ball is still out from an earlier throw, it is taken back and thrown again.
    pub fn throw_ball(&mut self, person: PersonId, from: Vec2, toward: Vec2, context: &Context) {
        self.handlers[person].props.insert(Prop::thrown_ball(context.map(), from, toward, context.now));
    }

    /// Puts one of a person's props on the ground, in the place that they are in. If it is out already, it is moved.
    pub fn put_prop(
        &mut self,
        person: PersonId,
        avatar: &Avatar,
        kind: Thing,
        point: Vec2,
        context: &Context,
    ) -> Result<(), Refusal> {
        props::target_of(kind).ok_or(Refusal::NotAProp)?;
        if point.distance(avatar.position()) > PUT_METRES {
            return Err(Refusal::PutTooFar);
        }
        let map = context.map();
        let prop = Prop::put_down(kind, map, point, context.now);
        if !map.is_within(avatar.place(), prop.spot) || map.floats(prop.spot) {
            return Err(Refusal::PutElsewhere);
        }
        self.handlers[person].props.insert(prop);
        Ok(())
    }

    pub fn put_prop_away(&mut self, person: PersonId, kind: Thing) {
        self.handlers[person].props.remove(kind);
    }

    /// Puts back in a person's pocket whatever has been brought back or left behind.
    pub fn collect_props(&mut self, person: PersonId, avatar: &Avatar, map: &Map, now: u64) {
        self.handlers[person].props.collect(map, avatar.place(), avatar.position(), now);
    }

    /// Makes every dog that is awake, or wakes from now on, forget a deleted account's voice and its permission to train.
    pub fn forget_account(&mut self, name: &str) {
        self.deleted_accounts.push(name.into());
        for dog in self.dogs.values_mut() {
            dog.forget_account(name);
        }
    }

    /// Adds what has changed about the dogs to `changes`, and returns whether anything has. Unless `with_positions` is
    /// set, a dog that has only moved is left out.
    pub fn collect_changes(&mut self, with_positions: bool, changes: &mut Changes) -> bool {
        let mut has_changed = false;
        for (id, dog) in self.dogs.iter_mut() {
            has_changed |= dog.collect_changes(id, with_positions, changes);
        }
        has_changed
    }
}
