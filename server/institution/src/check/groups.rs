//! Numbers of people that can never come together: a scene's minimums, and the groups that transitions gather.

use std::collections::BTreeMap;

use super::protocol::{Protocol, START};
use super::reach::{Move, Reach, spots};
use super::set::Set;
use crate::Report;
use crate::report::Flaw;
use crate::rules::Transition;

/// The size of each seat, by the numbers of its scene and itself.
type Seats = BTreeMap<(usize, usize), usize>;

pub(super) fn check(reach: &Reach, report: &mut Report) {
    for (place, protocol) in reach.protocols.iter().enumerate().filter(|(place, _)| !reach.inside(*place).is_empty()) {
        check_minimums(protocol, reach.at_door[place], report);
    }
    for (index, transition) in reach.cast.rules.transitions.iter().enumerate() {
        check_gathering(transition, reach.corridor(index), reach, report);
    }
}

fn check_minimums(protocol: &Protocol, at_door: Set, report: &mut Report) {
    let scene = &protocol.scene.name;
    let start = protocol.scene.start();
    for bench in protocol.benches.iter().filter(|bench| bench.scripts < bench.seat.min) {
        let role = &bench.seat.role;
        let min = bench.seat.min;
        let (cause, fix) = if !bench.roles.meets(at_door) {
            let fix = format!("open a way in for {role}, add staff with role = \"{role}\", or lower `min`");
            ("nobody can get there in that role".to_owned(), fix)
        } else if !bench.enter.has(START) {
            (format!("they may not enter while it waits in {start}"), format!("add \"{start}\" to `enter`"))
        } else {
            continue;
        };
        let text = format!("{scene} can never start: it needs {min} in the role {role}, and {cause}");
        report.error(bench.seat.line, Flaw::new("unmet-minimum", text, fix));
    }
}

fn check_gathering(transition: &Transition, corridor: usize, reach: &Reach, report: &mut Report) {
    let name = &transition.name;
    let line = transition.gather_line;
    let members = |role: &str| reach.cast.family(role) & reach.inside(corridor);
    let origin = only_origin(transition, corridor, reach);
    let parts: Vec<(Set, usize, Seats)> = (transition.gather.iter())
        .map(|(role, count)| (members(role), *count, seats_beyond(corridor, members(role), origin, reach)))
        .collect();
    for ((role, count), (roles, _, seats)) in transition.gather.iter().zip(&parts) {
        if roles.is_empty() {
            let text = format!("{name} waits for {count} in the role {role}, but nobody can get there in that role");
            let fix = format!("gather the role that people have before any `become`, or let {role} in under `from`");
            report.error(line, Flaw::new("unmet-group", text, fix));
            continue;
        }
        let in_scene = |scene: usize| seats.range((scene, 0)..(scene + 1, 0)).map(|(_, max)| max).sum();
        let most: usize = (0..reach.protocols.len()).map(in_scene).max().unwrap_or(0);
        // Others of the group who can sit nowhere else. Roles that overlap might be counted twice.
        let mut counted = *roles;
        let mut needed = *count;
        for (others, count, theirs) in parts.iter().filter(|(_, _, theirs)| !theirs.is_empty()) {
            if !others.meets(counted) && theirs.keys().all(|seat| seats.contains_key(seat)) {
                counted |= *others;
                needed += count;
            }
        }
        let (needed, room) = if *count > most { (*count, most) } else { (needed, seats.values().sum()) };
        if needed > room {
            let text = format!("{name} gathers {needed} for the seats of the role {role}, but there are only {room}");
            let fix = format!("gather fewer, or give the scene that it leads to a seat for them with max = {needed}");
            report.error(line, Flaw::new("unseated-group", text, fix));
        }
    }
}

/// The one scene that the first group must come from, if going there would only be turning back.
fn only_origin(transition: &Transition, corridor: usize, reach: &Reach) -> Option<usize> {
    if transition.gather.is_empty() || !transition.allows_turning_back {
        return None;
    }
    let gathered = Set::union(transition.gather.iter().map(|(role, _)| reach.cast.family(role)));
    let joins_group = |it: &Move| it.to.place == corridor && gathered.has(it.to.role);
    let before = reach.walk(reach.starts(), |it| !joins_group(it));
    let mut origins = (0..reach.protocols.len())
        .filter(|&scene| spots(scene, before[scene]).flat_map(|spot| reach.moves_from(spot)).any(joins_group));
    origins.next().filter(|_| origins.next().is_none())
}

fn seats_beyond(corridor: usize, roles: Set, origin: Option<usize>, reach: &Reach) -> Seats {
    let mut arriving = vec![Set::EMPTY; reach.protocols.len()];
    for passage in spots(corridor, roles).flat_map(|spot| reach.moves_from(spot)) {
        arriving[passage.to.place] |= Set::only(passage.to.role);
    }
    // Roles whose only exit is the scene that they came from have no other seats to be measured against.
    if let Some(origin) = origin.filter(|_| arriving.iter().filter(|it| !it.is_empty()).count() > 1) {
        arriving[origin] = Set::EMPTY;
    }
    let mut seats = Seats::new();
    for (scene, protocol) in reach.protocols.iter().enumerate() {
        let taken = protocol.benches.iter().enumerate().filter(|(_, bench)| bench.roles.meets(arriving[scene]));
        seats.extend(taken.map(|(number, bench)| ((scene, number), bench.seat.max)));
    }
    seats
}
