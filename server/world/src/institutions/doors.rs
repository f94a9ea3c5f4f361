//! Between the map's places and the rules' scenes: doors, routes, and keeping bodies where the books have them.

use courtyard_institution::{Instance, Passage, Society};
use courtyard_protocol::{Id, Map, name_key};
use glam::Vec2;

use super::Institutions;
use crate::World;
use crate::agents::Done;
use crate::avatars::doorkeeper::{Barred, Doorkeeper};
use crate::world::person::Person;

/// A place's institution and name. None for the garden.
pub(crate) fn names_of(map: &Map, place: u32) -> Option<(&str, &str)> {
    let place = map.places.get(place as usize)?;
    Some((&map.buildings.get(place.building? as usize)?.name, &place.name))
}

pub(crate) fn index_of(map: &Map, institution: &str, name: &str) -> Option<u32> {
    (1..map.places.len() as u32).find(|place| names_of(map, *place) == Some((institution, name)))
}

pub(super) fn instance_at(map: &Map, (place, number): (u32, u32)) -> Option<Instance> {
    names_of(map, place).map(|(institution, scene)| Instance {
        institution: institution.into(),
        scene: scene.into(),
        number,
    })
}

/// The institution that a door belongs to, and the names of its two sides.
fn sides(map: &Map, from: u32, to: u32) -> (&str, Option<&str>, Option<&str>) {
    let (first, from) = names_of(map, from).unzip();
    let (second, to) = names_of(map, to).unzip();
    (first.or(second).unwrap_or_default(), from, to)
}

pub(super) fn passage(society: &Society, map: &Map, person: &str, from: u32, to: u32) -> Passage {
    let (institution, from, to) = sides(map, from, to);
    society.door(person, institution, from, to)
}

struct Keeper<'a> {
    institutions: &'a mut Institutions,
    map: &'a Map,
    person: String,
}

impl Doorkeeper for Keeper<'_> {
    fn is_open(&mut self, from: u32, to: u32) -> bool {
        self.institutions
            .acting()
            .is_ok_and(|society| passage(society, self.map, &self.person, from, to) == Passage::Open)
    }

    fn pass(&mut self, from: u32, to: u32) -> Result<(), Barred> {
        let (institution, from, to) = sides(self.map, from, to);
        let barred = |reason| Barred { message: "walk".into(), reason, may_open: true };
        let society = self.institutions.acting().map_err(barred)?;
        // Somebody who has been expelled in this very tick is about to be put out.
        if society.visit(&self.person).map(|visit| visit.place.as_str()) != from {
            return Err(barred("your visit has ended".into()));
        }
        let possible = society.deeds(&self.person);
        society.walk(&self.person, institution, to)?;
        let deed = possible.iter().find(|it| it.institution == institution && it.to.as_deref() == to).cloned();
        let done = deed.map(|deed| Done { deed, possible, written: String::new() });
        self.institutions.done.entry(self.person.clone()).or_default().extend(done);
        Ok(())
    }
}

impl Institutions {
    pub fn keeper<'a>(&'a mut self, map: &'a Map, person: &str) -> impl Doorkeeper + use<'a> {
        Keeper { institutions: self, map, person: person.into() }
    }

    /// A body can be elsewhere than its visit after an expulsion, a crash or an edit to the building.
    pub(super) fn place(&self, map: &Map, person: &mut Person) {
        let visit = self.live.visit(&person.name);
        let place = visit.and_then(|visit| index_of(map, &visit.institution, &visit.place)).unwrap_or(0);
        if person.place != place && person.is_within(map, place) {
            person.place = place;
        } else if !person.is_within(map, place) {
            person.put_in(map, place);
        }
        person.instance = visit.and_then(|visit| visit.instance).unwrap_or(1);
    }
}

impl World {
    pub(crate) fn go_to(&mut self, id: Id, typed: &str) -> Result<(), String> {
        let (map, Some(person)) = (self.garden.map(), self.people.get(&id)) else { return Ok(()) };
        let here = names_of(map, person.place).map(|(institution, _)| institution);
        if let Some(goal) = self.institutions.goal(map, here, typed) {
            return self.set_off(id, goal, None);
        }
        let arena = map.arenas.iter().find(|arena| arena.is_called(typed)).ok_or("the map has no such place")?;
        self.walk_out_to(id, arena.gate)
    }

    /// To a point of the garden, from wherever they are.
    pub(crate) fn walk_out_to(&mut self, id: Id, point: Vec2) -> Result<(), String> {
        self.set_off(id, 0, Some(point))
    }

    fn set_off(&mut self, id: Id, goal: u32, end: Option<Vec2>) -> Result<(), String> {
        self.leave_game(id);
        let (map, Some(person)) = (self.garden.map(), self.people.get_mut(&id)) else { return Ok(()) };
        let here = names_of(map, person.place).map(|(institution, _)| institution);
        let (there, scene) = names_of(map, goal).unzip();

        let mut route = vec![person.place];
        let legs = [here.filter(|_| here != there).map(|here| (here, None)), there.map(|there| (there, scene))];
        for (institution, goal) in legs.into_iter().flatten() {
            let places =
                self.institutions.live.route(&person.name, institution, goal).ok_or("no doors lead there from here")?;
            route.extend(
                places.iter().map(|place| place.as_ref().and_then(|it| index_of(map, institution, it)).unwrap_or(0)),
            );
        }
        person.walk_route(map, route, end);
        Ok(())
    }
}

impl Institutions {
    /// A place of the building that somebody is in comes first. A building's own name means its entrance.
    fn goal(&self, map: &Map, here: Option<&str>, typed: &str) -> Option<u32> {
        let key = name_key(typed.trim());
        let named = (0..map.places.len() as u32).filter(|&place| {
            let in_full = names_of(map, place).map(|(institution, name)| format!("{institution}.{name}"));
            name_key(&map.places[place as usize].name) == key || in_full.is_some_and(|it| name_key(&it) == key)
        });
        named.min_by_key(|place| names_of(map, *place).unzip().0 != here).or_else(|| {
            let plan = self.plans.iter().find(|plan| name_key(&plan.name) == key)?;
            index_of(map, &plan.name, &plan.scenes.get(plan.entrance)?.name)
        })
    }
}
