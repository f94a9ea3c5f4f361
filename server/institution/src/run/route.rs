//! Route finding: the sequence of doors that leads to a place.

use std::collections::{BTreeSet, VecDeque};

use super::{Society, Visit};
use crate::Rules;

/// Where somebody is: their visit, or `None` in the garden.
type Location = Option<Visit>;

impl Society {
    /// Returns the places to walk through, in order, from where a person is to `goal`, or `None` if no doors lead
    /// there. A place of `None` is the garden, where somebody who is not in this institution starts.
    ///
    /// The route uses doors that are open now if it can, then doors for the person's role, and at last any doors, so
    /// that by walking it they learn what stops them.
    pub fn route(&self, person: &str, institution: &str, goal: Option<&str>) -> Option<Vec<Option<String>>> {
        let rules = self.rules(institution).ok()?;
        let start = self.visit(person).filter(|it| it.institution == institution);
        let outsider = self.visit_to(rules, person);
        search(rules, start.cloned(), goal, |visit, to| self.visit_beyond(rules, person, visit.as_ref(), to).ok())
            .or_else(|| {
                search(rules, start.cloned(), goal, |it, to| by_role(rules, it.as_ref().unwrap_or(&outsider), to))
            })
            .or_else(|| search(rules, start.cloned(), goal, |_, to| Some(at(to, ""))))
    }
}

impl Rules {
    /// Returns whether there are doors for a visitor's role all the way from their place to the garden.
    pub(super) fn has_way_out(&self, visit: &Visit) -> bool {
        search(self, Some(visit.clone()), None, |visit, to| by_role(self, visit.as_ref()?, to)).is_some()
    }
}

/// Returns the place and role that a visitor would have beyond the door to `to`, ignoring its guards, or `None` if the
/// door is closed to their role.
fn by_role(rules: &Rules, visit: &Visit, to: Option<&str>) -> Option<Location> {
    Some(at(to, role_beyond(rules, visit, to)?))
}

fn at(place: Option<&str>, role: &str) -> Location {
    place.map(|place| Visit { place: place.into(), role: role.into(), ..Visit::default() })
}

pub(super) fn role_beyond<'a>(rules: &'a Rules, visit: &'a Visit, to: Option<&str>) -> Option<&'a str> {
    let Some(to) = to else { return Some("") };
    let role = visit.role.as_str();
    let Some(out) = rules.transition(&visit.place) else {
        let Some(into) = rules.transition(to) else { return Some(role) };
        return into.from.iter().filter(|way| way.scene == visit.place).find_map(|way| rules.through(way, role));
    };
    let onward = out.to.iter().filter(|way| way.scene == to).filter_map(|way| rules.through(way, role));
    let back = (out.allows_turning_back && visit.came_from.as_deref() == Some(to)).then_some(role);
    onward.chain(back).find(|role| rules.scene(to).is_some_and(|scene| rules.seat(scene, role).is_some()))
}

/// Searches breadth first for the shortest route. `pass` returns where a door leads, or `None` if it is shut.
fn search(
    rules: &Rules,
    start: Location,
    goal: Option<&str>,
    pass: impl Fn(&Location, Option<&str>) -> Option<Location>,
) -> Option<Vec<Option<String>>> {
    let names = rules.scenes.iter().map(|it| &it.name).chain(rules.transitions.iter().map(|it| &it.name));
    let places: Vec<Option<&str>> = names.map(|name| Some(name.as_str())).chain([None]).collect();
    let mut seen = BTreeSet::new();
    let mut queue = VecDeque::from([(start, Vec::new())]);
    while let Some((visit, path)) = queue.pop_front() {
        let here = visit.as_ref().map(|visit| visit.place.as_str());
        if here == goal {
            return Some(path);
        } else if !seen.insert(visit.as_ref().map(|it| (it.place.clone(), it.role.clone(), it.came_from.clone()))) {
            continue;
        }
        // A route never leaves the institution and comes back in, since that would end the visit.
        for &to in places.iter().filter(|to| (to.is_some() || goal.is_none()) && rules.has_door(here, **to)) {
            if let Some(next) = pass(&visit, to) {
                let mut longer = path.clone();
                longer.push(to.map(String::from));
                queue.push_back((next, longer));
            }
        }
    }
    None
}
