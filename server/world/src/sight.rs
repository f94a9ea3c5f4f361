//! What a person standing in the world can see.

use std::collections::BTreeMap;

use courtyard_protocol::{AVATARS, Bearing, Centimetres, DogMotion, Footing, GoalForm, Id, Map, Thing, You};
use glam::{Vec2, Vec3Swizzles};

use crate::World;
use crate::agent::Agent;
use crate::games::{Games, Takes};
use crate::institutions::Panel;
use crate::person::Person;

/// How far a person sees and hears. Their own dogs, and the one that they address, are always in sight.
pub(crate) const SIGHT: f32 = 60.0;

/// All that one person can see at one tick.
pub(crate) struct Sight<'a> {
    pub id: Id,
    pub map: &'a Map,
    pub tick: u64,
    pub applied: u64,
    pub you: You,
    pub panel: &'a Panel,
    pub agent: &'a Agent,
    pub goals: &'a [GoalForm],
    pub games: &'a Games,
    pub takes: &'a Takes,
    pub avatars: BTreeMap<Id, AvatarSight<'a>>,
    /// Of those who do not wear a newcomer's avatar, with this person.
    pub worn: BTreeMap<Id, &'static str>,
    /// Of those whose bearing is not the default, with this person.
    pub bearings: BTreeMap<Id, Bearing>,
    pub dogs: BTreeMap<Id, DogSight<'a>>,
    pub things: BTreeMap<(Thing, Id), Centimetres>,
}

pub(crate) struct AvatarSight<'a> {
    pub name: &'a str,
    pub footing: Footing,
    pub place: u32,
    pub role: Option<&'a str>,
    pub scripted: bool,
}

pub(crate) struct DogSight<'a> {
    pub name: &'a str,
    pub owner: &'a str,
    pub motion: DogMotion,
    pub doing: &'a str,
    pub since: u64,
    pub attends: Option<Id>,
}

impl World {
    pub(crate) fn sight_of(&self, id: Id) -> Option<Sight<'_>> {
        let (me, now) = (self.people.get(&id)?, self.state.tick);
        let map = self.garden.map();
        let (place, instance) = me.citizen.watching.unwrap_or((me.place, me.instance));
        let eye =
            if me.citizen.watching.is_some() { map.places.get(place as usize)?.centre } else { me.avatar.position };
        let is_near = |position: Vec2| position.distance(eye) <= SIGHT;
        let is_manifest = |person: &Person| person.is_manifest_from(place, instance);
        let people = self
            .people
            .iter()
            .filter(|(it, person)| **it == id || (is_near(person.avatar.position) && is_manifest(person)));
        let dogs = self.dogs.iter().filter(|(it, dog)| {
            let is_about = is_near(dog.legs.position) && self.people.get(&dog.owner).is_some_and(is_manifest);
            dog.owner == id || me.avatar.dog == Some(**it) || is_about
        });

        let treats = dogs.clone().flat_map(|(_, dog)| &dog.treats).map(|it| ((it.kind, it.id), it.position(now)));
        let held =
            people.clone().filter_map(|(&id, person)| person.hand.held().map(|(kind, point)| ((kind, id), point)));
        let balls = people.clone().filter_map(|(&id, person)| {
            Some(((Thing::Ball, id), person.ball.as_ref().filter(|ball| !ball.is_carried(now))?.position(now)))
        });
        let butterfly = Some(((Thing::Butterfly, 1), self.butterfly.position())).filter(|(_, at)| is_near(at.xz()));

        let dogs = dogs.filter_map(|(&id, dog)| {
            let (owner, legs) = (&self.people.get(&dog.owner)?.name, &dog.legs);
            let attends = (!dog.is_at_leisure()).then_some(dog.attention.trainer);
            Some((
                id,
                DogSight {
                    name: &dog.name,
                    owner,
                    motion: dog.motion(),
                    doing: &legs.doing,
                    since: legs.since,
                    attends,
                },
            ))
        });
        let others = people.clone().filter(|(other, _)| **other != id).map(|(&id, it)| {
            let (footing, role) =
                (Footing::new(it.avatar.position, it.avatar.heading), self.institutions.role_of(&it.name));
            (id, AvatarSight { name: &it.name, footing, place: it.place, role, scripted: false })
        });
        let staff = self.institutions.staff_seen_from(map, place, instance);
        Some(Sight {
            id,
            map,
            panel: &me.citizen.panel,
            tick: now,
            applied: me.applied,
            you: me.you(),
            avatars: others.chain(staff).chain(self.games.extras_seen_from(eye)).collect(),
            agent: &me.agent,
            goals: &self.goals,
            games: &self.games,
            takes: &me.takes,
            bearings: people
                .clone()
                .map(|(&id, it)| (id, it.bearing()))
                .filter(|(_, it)| *it != Bearing::default())
                .collect(),
            worn: people.map(|(&id, person)| (id, person.avatar.wears)).filter(|(_, it)| *it != AVATARS[0]).collect(),
            dogs: dogs.collect(),
            things: treats
                .chain(held)
                .chain(balls)
                .chain(butterfly)
                .map(|(key, at)| (key, Centimetres::new(at)))
                .collect(),
        })
    }
}
