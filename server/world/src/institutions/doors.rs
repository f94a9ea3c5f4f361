//! The link between the map's places and the rules' scenes: passing doors, finding routes, and keeping avatars where
//! the books have them.

use courtyard_institution::{Instance, Passage, Society};
use courtyard_protocol::{Map, name_key};

use super::{AcceptedDeed, Institutions};
use crate::avatars::{Avatar, Doorkeeper};
use crate::context::Context;
use crate::ids::{GARDEN, Location, PersonId, PlaceId};
use crate::outbox::Outbox;
use crate::refusal::{Named, Refusal, Refused};
use crate::space::{place_named, place_names};

/// A door as the rules name it. A side that is None is the garden.
struct NamedDoor<'a> {
    institution: &'a str,
    from: Option<&'a str>,
    to: Option<&'a str>,
}

impl<'a> NamedDoor<'a> {
    fn between(map: &'a Map, from: PlaceId, to: PlaceId) -> Self {
        let (left, from) = place_names(map, from).unzip();
        let (entered, to) = place_names(map, to).unzip();
        Self { institution: left.or(entered).unwrap_or_default(), from, to }
    }
}

/// Returns the rules' name for an instance of a room, or None for the garden.
pub(super) fn instance_at(map: &Map, room: Location) -> Option<Instance> {
    let (institution, scene) = place_names(map, room.place)?;
    Some(Instance { institution: institution.into(), scene: scene.into(), number: room.instance })
}

/// Returns whether these books would let a person go from one place to the next.
pub(super) fn passage(society: &Society, map: &Map, person: &str, from: PlaceId, to: PlaceId) -> Passage {
    let NamedDoor { institution, from, to } = NamedDoor::between(map, from, to);
    society.door(person, institution, from, to)
}

/// The [`Doorkeeper`] that decides by the institutions' rules which doors one person may pass.
struct RulesKeeper<'a> {
    institutions: &'a mut Institutions,
    person: PersonId,
    context: &'a Context,
    outbox: &'a mut Outbox,
}

impl Doorkeeper for RulesKeeper<'_> {
    fn is_open(&mut self, from: PlaceId, to: PlaceId) -> bool {
        let name = self.context.people.name(self.person);
        !self.institutions.is_stalled()
            && passage(&self.institutions.live, self.context.map(), name, from, to) == Passage::Open
    }

    fn pass(&mut self, from: PlaceId, to: PlaceId) -> Result<(), Refused> {
        let name = self.context.people.name(self.person);
        let NamedDoor { institution, from, to } = NamedDoor::between(self.context.map(), from, to);
        let society = self.institutions.society_mut().named("walk")?;
        // Somebody who has been expelled in this very tick is about to be put out.
        if society.visit(name).map(|visit| visit.place.as_str()) != from {
            return Err(Refusal::VisitEnded.of("walk"));
        }
        let possible = society.deeds(name);
        society.walk(name, institution, to)?;
        let deed = possible.iter().find(|deed| deed.institution == institution && deed.to.as_deref() == to);
        if let Some(deed) = deed.cloned() {
            self.institutions.members[self.person].deeds.push(AcceptedDeed { deed, possible, written: String::new() });
        }
        Ok(())
    }

    fn explain(&mut self, refused: Refused) {
        self.outbox.refuse(self.person, refused);
    }
}

impl Institutions {
    /// Returns the doorkeeper for one person's walking.
    pub fn doorkeeper<'a>(
        &'a mut self,
        person: PersonId,
        context: &'a Context,
        outbox: &'a mut Outbox,
    ) -> impl Doorkeeper + use<'a> {
        RulesKeeper { institutions: self, person, context, outbox }
    }

    /// Finds the place that somebody has typed. One in the building that they are in comes first, and a building's own
    /// name means its entrance.
    pub fn find_place(&self, map: &Map, here: PlaceId, typed: &str) -> Option<PlaceId> {
        let key = name_key(typed.trim());
        let has_name = |place: &PlaceId| {
            let in_full = place_names(map, *place).map(|(institution, name)| format!("{institution}.{name}"));
            name_key(&map.places[*place as usize].name) == key || in_full.is_some_and(|name| name_key(&name) == key)
        };
        let named = (0..map.places.len() as PlaceId).filter(has_name);
        named.min_by_key(|place| institution_at(map, *place) != institution_at(map, here)).or_else(|| {
            let plan = self.plans.iter().find(|plan| name_key(&plan.name) == key)?;
            place_named(map, &plan.name, &plan.scenes.get(plan.entrance)?.name)
        })
    }

    /// Returns the places through which the rules lead a person to a goal, starting with the one that they are in.
    pub fn route(&self, map: &Map, person: &str, from: PlaceId, goal: PlaceId) -> Result<Vec<PlaceId>, Refusal> {
        let mut route = vec![from];
        let mut go = |institution: &str, to: Option<&str>| {
            for name in self.live.route(person, institution, to).ok_or(Refusal::NoRoute)? {
                route.push(name.and_then(|name| place_named(map, institution, &name)).unwrap_or(GARDEN));
            }
            Ok::<(), Refusal>(())
        };
        if let Some(here) = institution_at(map, from)
            && Some(here) != institution_at(map, goal)
        {
            go(here, None)?;
        }
        if let Some((there, scene)) = place_names(map, goal) {
            go(there, Some(scene))?;
        }
        Ok(route)
    }

    /// Puts an avatar in the room that the books have for its person. It can be elsewhere after an expulsion, a crash
    /// or an edit to the building.
    pub(super) fn place_avatar(&self, name: &str, avatar: &mut Avatar, map: &Map) {
        let visit = self.live.visit(name);
        let place = visit.and_then(|visit| place_named(map, &visit.institution, &visit.place)).unwrap_or(GARDEN);
        let instance = visit.and_then(|visit| visit.instance).unwrap_or(1);
        avatar.put_in(map, Location { place, instance }, name);
    }
}

fn institution_at(map: &Map, place: PlaceId) -> Option<&str> {
    place_names(map, place).map(|(institution, _)| institution)
}
