//! Checks that enough people can come together: to meet a scene's minimums, and to fill the groups that transitions
//! gather.

use std::collections::BTreeMap;

use super::bit_set::BitSet;
use super::protocol::{Protocol, START};
use super::reachability::{Move, Reachability, positions};
use crate::Report;
use crate::report::Flaw;
use crate::rules::Transition;

/// The most people that each seat (one role's place in a scene) holds, keyed by scene index and seat index.
type SeatCapacities = BTreeMap<(usize, usize), usize>;

pub(super) fn check(reach: &Reachability, report: &mut Report) {
    for (place, protocol) in reach.protocols.iter().enumerate().filter(|(place, _)| !reach.inside(*place).is_empty()) {
        check_minimums(protocol, reach.at_door[place], report);
    }
    for (index, transition) in reach.hierarchy.rules.transitions.iter().enumerate() {
        check_gathering(transition, reach.transition_place(index), reach, report);
    }
}

fn check_minimums(protocol: &Protocol, at_door: BitSet, report: &mut Report) {
    let scene = &protocol.scene.name;
    let start = protocol.scene.start();
    for seat in protocol.seats.iter().filter(|seat| seat.scripts < seat.declared.min) {
        let role = &seat.declared.role;
        let min = seat.declared.min;
        let (cause, fix) = if !seat.roles.intersects(at_door) {
            let fix = format!("open a way in for {role}, add staff with role = \"{role}\", or lower `min`");
            ("nobody can get there in that role".to_owned(), fix)
        } else if !seat.enter.contains(START) {
            (format!("they may not enter while it waits in {start}"), format!("add \"{start}\" to `enter`"))
        } else {
            continue;
        };
        let text = format!("{scene} can never start: it needs {min} in the role {role}, and {cause}");
        report.error(seat.declared.line, Flaw::new("unmet-minimum", text, fix));
    }
}

fn check_gathering(transition: &Transition, transition_place: usize, reach: &Reachability, report: &mut Report) {
    let name = &transition.name;
    let line = transition.gather_line;
    let members = |role: &str| reach.hierarchy.family(role) & reach.inside(transition_place);
    let origin = only_origin(transition, transition_place, reach);
    let parts: Vec<(BitSet, usize, SeatCapacities)> = (transition.gather.iter())
        .map(|(role, count)| (members(role), *count, seats_beyond(transition_place, members(role), origin, reach)))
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
        // Add the other parts of the group that can only use these same seats. Skip overlapping roles, which might be
        // counted twice.
        let mut counted = *roles;
        let mut needed = *count;
        for (others, count, theirs) in parts.iter().filter(|(_, _, theirs)| !theirs.is_empty()) {
            if !others.intersects(counted) && theirs.keys().all(|seat| seats.contains_key(seat)) {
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

/// Returns the index of the scene from which the first group to gather in a transition must come, if there is exactly
/// one such scene and people may turn back to it.
fn only_origin(transition: &Transition, transition_place: usize, reach: &Reachability) -> Option<usize> {
    if transition.gather.is_empty() || !transition.allows_turning_back {
        return None;
    }
    let gathered = BitSet::union(transition.gather.iter().map(|(role, _)| reach.hierarchy.family(role)));
    let joins_group = |it: &Move| it.to.place == transition_place && gathered.contains(it.to.role);
    let before = reach.walk(reach.starts(), |it| !joins_group(it));
    let mut origins = (0..reach.protocols.len()).filter(|&scene| {
        positions(scene, before[scene]).flat_map(|position| reach.moves_from(position)).any(joins_group)
    });
    let origin = origins.next()?;
    if origins.next().is_none() { Some(origin) } else { None }
}

/// Returns the capacity of each seat that `roles` can take in the scenes that a transition leads to. The scene that
/// they came from, `origin`, is left out unless it is their only exit.
fn seats_beyond(transition_place: usize, roles: BitSet, origin: Option<usize>, reach: &Reachability) -> SeatCapacities {
    let mut arriving = vec![BitSet::EMPTY; reach.protocols.len()];
    for passage in positions(transition_place, roles).flat_map(|position| reach.moves_from(position)) {
        arriving[passage.to.place] |= BitSet::singleton(passage.to.role);
    }
    // Leave out the scene that they came from, unless it is their only exit and so has the only seats to count.
    if let Some(origin) = origin
        && arriving.iter().filter(|it| !it.is_empty()).count() > 1
    {
        arriving[origin] = BitSet::EMPTY;
    }
    let mut seats = SeatCapacities::new();
    for (scene, protocol) in reach.protocols.iter().enumerate() {
        let taken = protocol.seats.iter().enumerate().filter(|(_, seat)| seat.roles.intersects(arriving[scene]));
        seats.extend(taken.map(|(number, seat)| ((scene, number), seat.declared.max)));
    }
    seats
}
