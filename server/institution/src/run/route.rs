//! Finding the doors that lead to a place.

use std::collections::{BTreeSet, VecDeque};

use super::{Society, Visit};
use crate::Rules;

/// Where somebody is, and the garden is None.
type Whereabouts = Option<Visit>;

impl Society {
    /// The places after the person's own on the way to a goal. The garden is None, and is where
    /// somebody starts who is not in this institution. It takes doors that are open now if it can,
    /// then doors for their role, and at last any, so that they learn what stops them.
    pub fn route(&self, person: &str, institution: &str, goal: Option<&str>) -> Option<Vec<Option<String>>> {
        let rules = self.rules(institution).ok()?;
        let start = self.visit(person).filter(|it| it.institution == institution);
        let outsider = self.visit_to(rules, person);
        search(rules, start.cloned(), goal, |visit, to| self.beyond(rules, person, visit.as_ref(), to).ok())
            .or_else(|| {
                search(rules, start.cloned(), goal, |it, to| by_role(rules, it.as_ref().unwrap_or(&outsider), to))
            })
            .or_else(|| search(rules, start.cloned(), goal, |_, to| Some(at(to, ""))))
    }
}

impl Rules {
    /// Whether somebody's role has doors from where they are to the garden.
    pub(super) fn has_way_out(&self, visit: &Visit) -> bool {
        search(self, Some(visit.clone()), None, |visit, to| by_role(self, visit.as_ref()?, to)).is_some()
    }
}

/// Passes any door that is for the role, whatever its guards say.
fn by_role(rules: &Rules, visit: &Visit, to: Option<&str>) -> Option<Whereabouts> {
    Some(at(to, role_beyond(rules, visit, to)?))
}

fn at(place: Option<&str>, role: &str) -> Whereabouts {
    place.map(|place| Visit { place: place.into(), role: role.into(), ..Visit::default() })
}

pub(super) fn role_beyond<'a>(rules: &'a Rules, visit: &'a Visit, to: Option<&str>) -> Option<&'a str> {
    let (role, Some(to)) = (visit.role.as_str(), to) else { return Some("") };
    let Some(out) = rules.transition(&visit.place) else {
        let Some(into) = rules.transition(to) else { return Some(role) };
        return into.from.iter().filter(|way| way.scene == visit.place).find_map(|way| rules.through(way, role));
    };
    let onward = out.to.iter().filter(|way| way.scene == to).filter_map(|way| rules.through(way, role));
    let back = (out.allows_turning_back && visit.came_from.as_deref() == Some(to)).then_some(role);
    onward.chain(back).find(|role| rules.scene(to).is_some_and(|scene| rules.seat(scene, role).is_some()))
}

fn search(
    rules: &Rules,
    start: Whereabouts,
    goal: Option<&str>,
    pass: impl Fn(&Whereabouts, Option<&str>) -> Option<Whereabouts>,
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
        // A way never leads out and in again, which would end the visit.
        for &to in places.iter().filter(|to| (to.is_some() || goal.is_none()) && rules.leads(here, **to)) {
            queue.extend(pass(&visit, to).map(|beyond| (beyond, [&path[..], &[to.map(String::from)]].concat())));
        }
    }
    None
}
