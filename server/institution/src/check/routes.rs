//! Checks for scenes that nobody can get into, and for places that somebody cannot get out of.

use super::bit_set::BitSet;
use super::protocol::Protocol;
use super::reachability::{Position, Reachability, positions};
use crate::Report;
use crate::report::Flaw;

/// Returns whether newcomers can get into the scene behind the front door, and reports an error if they cannot. Further
/// checks of reachability would then be noise.
pub(super) fn check_entrance(reach: &Reachability, report: &mut Report) -> bool {
    let rules = reach.hierarchy.rules;
    let protocol = &reach.protocols[reach.entrance];
    let newcomer = BitSet::singleton(reach.hierarchy.number(&rules.newcomer));
    let is_open = reach.inside(reach.entrance).intersects(newcomer);
    if !is_open {
        let (line, cause, fix) = refusal(protocol, newcomer, reach);
        let text = format!("newcomers cannot get into the entrance, {}: {cause}", rules.entrance);
        report.error(line, Flaw::new("closed-entrance", text, fix));
    }
    is_open
}

pub(super) fn check(reach: &Reachability, report: &mut Report) {
    for (place, protocol) in reach.protocols.iter().enumerate() {
        if reach.inside(place).is_empty() {
            let (line, cause, fix) = refusal(protocol, reach.at_door[place], reach);
            let text = format!("nobody can ever get into {}: {cause}", protocol.scene.name);
            report.error(line, Flaw::new("unreachable-scene", text, fix));
        } else {
            check_staff_seats(protocol, place, reach, report);
        }
    }
    check_dead_ends(reach, report);
    check_two_rooms(reach, report);
}

/// Explains why a scene lets in none of the roles at its door. Returns the line at fault, the cause and the fix.
fn refusal(protocol: &Protocol, at_door: BitSet, reach: &Reachability) -> (usize, String, String) {
    let hierarchy = reach.hierarchy;
    let scene = protocol.scene;
    let name = &scene.name;
    let entrance = &hierarchy.rules.entrance;
    if let Some(seat) = protocol.seats.iter().find(|seat| seat.roles.intersects(at_door)) {
        let cause =
            format!("it waits in the state {}, in which the role {} may not enter", scene.start(), seat.declared.role);
        (seat.declared.line, cause, format!("add \"{}\" to `enter`", scene.start()))
    } else if let Some(role) = (at_door - hierarchy.staff).iter().chain(at_door.iter()).next() {
        let cause = format!("people come to its door as {}, a role that has no seat there", hierarchy.names(at_door));
        let other = if name == entrance { "choose another `newcomer`" } else { "change it at the door with `become`" };
        (scene.line, cause, format!("{}, or {other}", protocol.advice_to_seat(hierarchy.name(role))))
    } else if let Some(transition) =
        hierarchy.rules.transitions.iter().find(|it| it.to.iter().any(|it| it.scene == *name))
    {
        let corridor = &transition.name;
        let line = transition.line;
        let fix = format!("check the `from`, `roles`, `guard` and `become` of {corridor}, on line {line}");
        (scene.line, format!("{corridor} leads there, but nobody gets through it"), fix)
    } else {
        let fix = format!("add a transition with between = [\"{entrance}\", \"{name}\"]");
        (scene.line, "no transition leads to it".into(), fix)
    }
}

/// Warns of each staff role in a scene that a person whom the host appoints to it could not walk in and fill.
fn check_staff_seats(protocol: &Protocol, place: usize, reach: &Reachability, report: &mut Report) {
    let hierarchy = reach.hierarchy;
    for seat in protocol.seats.iter().filter(|it| hierarchy.rules.is_staff(&it.declared.role)) {
        // A seat with an empty `enter` list is deliberately reserved for scripted staff.
        if seat.roles.intersects(reach.inside(place)) || seat.enter.is_empty() {
            continue;
        }
        let role = &seat.declared.role;
        let scene = &protocol.scene.name;
        let text = format!("a person whom you make {role} cannot walk to their post in {scene}");
        let fix = if seat.roles.intersects(reach.at_door[place]) {
            format!("add \"{}\" to `enter`", protocol.scene.start())
        } else {
            let newcomer = &hierarchy.rules.newcomer;
            format!(
                "give {role} a seat in each scene on the way, as extends = \"{newcomer}\" does, and let it through the doors"
            )
        };
        report.warning(seat.declared.line, Flaw::new("unreachable-post", text, fix));
    }
}

fn check_dead_ends(reach: &Reachability, report: &mut Report) {
    let hierarchy = reach.hierarchy;
    let entrance = &reach.hierarchy.rules.entrance;
    let reached = reach.walk(reach.starts(), |it| !it.is_doubtful);
    let can_leave = reach.can_reach_exit();
    let stuck = |place: usize| reached[place] - can_leave[place];
    let mut dead_end = |roles: BitSet, place: &str, line: usize, fix: String| {
        if !roles.is_empty() {
            let text = format!(
                "whoever plays {} can get into {place}, but never back to the front door",
                hierarchy.names(roles)
            );
            report.error(line, Flaw::new("dead-end", text, fix));
        }
    };
    for (place, scene) in hierarchy.rules.scenes.iter().enumerate() {
        let name = &scene.name;
        let homeless = stuck(place) - reach.protocols[reach.entrance].seated;
        let mut fix = format!("add a transition with from = \"{name}\" and to = \"{entrance}\"");
        if let Some(role) = homeless.iter().next().map(|role| hierarchy.name(role)) {
            fix =
                format!("lead a way back to {entrance}, and give {role} a seat there or change it back with `become`");
        }
        dead_end(stuck(place), name, scene.line, fix);
    }
    // Somebody who can turn back or go on is stuck only if a scene is a dead end too, and that scene is reported above.
    for (index, transition) in hierarchy.rules.transitions.iter().enumerate().filter(|(_, it)| !it.allows_turning_back)
    {
        let place = reach.transition_place(index);
        let roles = stuck(place).iter().filter(|&role| reach.moves_from(Position { place, role }).is_empty()).collect();
        let fix = "remove back = false, add an exit that takes the role, or keep it out with `roles` under `from`";
        dead_end(roles, &transition.name, transition.line, fix.into());
    }
}

/// Reports transitions with `exits = "all"` that would send one person into two scenes at once.
fn check_two_rooms(reach: &Reachability, report: &mut Report) {
    let rules = reach.hierarchy.rules;
    for (index, transition) in rules.transitions.iter().enumerate().filter(|(_, it)| it.takes_every_exit) {
        let transition_place = reach.transition_place(index);
        let split = positions(transition_place, reach.inside(transition_place)).find_map(|position| {
            let mut rooms = reach.moves_from(position).iter().map(|it| it.to.place);
            let first = rooms.next()?;
            rooms.find(|room| *room != first).map(|second| (position.role, first, second))
        });
        if let Some((role, first, second)) = split {
            let role = reach.hierarchy.name(role);
            let first = &rules.scenes[first].name;
            let second = &rules.scenes[second].name;
            let text =
                format!("exits = \"all\" sends each {role} into both {first} and {second}, but a person has one body");
            let fix = "write exits = \"one\" to let them choose, or give each exit `roles` of its own";
            report.error(transition.line, Flaw::new("two-rooms", text, fix));
        }
    }
}
