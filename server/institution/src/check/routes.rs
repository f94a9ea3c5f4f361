//! Scenes that nobody can get into, and places that somebody cannot get out of.

use super::protocol::Protocol;
use super::reach::{Reach, Spot, spots};
use super::set::Set;
use crate::Report;
use crate::report::Flaw;

/// Whether newcomers can get in. If they cannot, nothing else is worth saying.
pub(super) fn check_entrance(reach: &Reach, report: &mut Report) -> bool {
    let rules = reach.cast.rules;
    let protocol = &reach.protocols[reach.entrance];
    let newcomer = Set::only(reach.cast.number(&rules.newcomer));
    let is_open = reach.inside(reach.entrance).meets(newcomer);
    if !is_open {
        let (line, cause, fix) = refusal(protocol, newcomer, reach);
        let text = format!("newcomers cannot get into the entrance, {}: {cause}", rules.entrance);
        report.error(line, Flaw::new("closed-entrance", text, fix));
    }
    is_open
}

pub(super) fn check(reach: &Reach, report: &mut Report) {
    for (place, protocol) in reach.protocols.iter().enumerate() {
        if reach.inside(place).is_empty() {
            let (line, cause, fix) = refusal(protocol, reach.at_door[place], reach);
            let text = format!("nobody can ever get into {}: {cause}", protocol.scene.name);
            report.error(line, Flaw::new("unreachable-scene", text, fix));
        } else {
            check_posts(protocol, place, reach, report);
        }
    }
    check_dead_ends(reach, report);
    check_bodies(reach, report);
}

/// Why a scene lets in none of the roles at its door: the line at fault, the cause and the fix.
fn refusal(protocol: &Protocol, at_door: Set, reach: &Reach) -> (usize, String, String) {
    let cast = reach.cast;
    let scene = protocol.scene;
    let name = &scene.name;
    let entrance = &cast.rules.entrance;
    if let Some(bench) = protocol.benches.iter().find(|bench| bench.roles.meets(at_door)) {
        let cause =
            format!("it waits in the state {}, in which the role {} may not enter", scene.start(), bench.seat.role);
        (bench.seat.line, cause, format!("add \"{}\" to `enter`", scene.start()))
    } else if let Some(role) = (at_door - cast.staff).iter().chain(at_door.iter()).next() {
        let cause = format!("people come to its door as {}, a role that has no seat there", cast.names(at_door));
        let other = if name == entrance { "choose another `newcomer`" } else { "change it at the door with `become`" };
        (scene.line, cause, format!("{}, or {other}", protocol.advice_to_seat(cast.name(role))))
    } else if let Some(transition) = cast.rules.transitions.iter().find(|it| it.to.iter().any(|it| it.scene == *name)) {
        let corridor = &transition.name;
        let line = transition.line;
        let fix = format!("check the `from`, `roles`, `guard` and `become` of {corridor}, on line {line}");
        (scene.line, format!("{corridor} leads there, but nobody gets through it"), fix)
    } else {
        let fix = format!("add a transition with between = [\"{entrance}\", \"{name}\"]");
        (scene.line, "no transition leads to it".into(), fix)
    }
}

fn check_posts(protocol: &Protocol, place: usize, reach: &Reach, report: &mut Report) {
    let cast = reach.cast;
    for bench in protocol.benches.iter().filter(|it| cast.rules.is_staff(&it.seat.role)) {
        // A seat that may be entered in no state is kept for its script on purpose.
        if bench.roles.meets(reach.inside(place)) || bench.enter.is_empty() {
            continue;
        }
        let role = &bench.seat.role;
        let scene = &protocol.scene.name;
        let text = format!("a person whom you make {role} cannot walk to their post in {scene}");
        let fix = if bench.roles.meets(reach.at_door[place]) {
            format!("add \"{}\" to `enter`", protocol.scene.start())
        } else {
            let newcomer = &cast.rules.newcomer;
            format!(
                "give {role} a seat in each scene on the way, as extends = \"{newcomer}\" does, and let it through the doors"
            )
        };
        report.warning(bench.seat.line, Flaw::new("unreachable-post", text, fix));
    }
}

fn check_dead_ends(reach: &Reach, report: &mut Report) {
    let cast = reach.cast;
    let entrance = &reach.cast.rules.entrance;
    let reached = reach.walk(reach.starts(), |it| !it.is_doubtful);
    let can_leave = reach.ways_home();
    let stuck = |place: usize| reached[place] - can_leave[place];
    let mut dead_end = |roles: Set, place: &str, line: usize, fix: String| {
        if !roles.is_empty() {
            let text =
                format!("whoever plays {} can get into {place}, but never back to the front door", cast.names(roles));
            report.error(line, Flaw::new("dead-end", text, fix));
        }
    };
    for (place, scene) in cast.rules.scenes.iter().enumerate() {
        let name = &scene.name;
        let homeless = stuck(place) - reach.protocols[reach.entrance].seated;
        let mut fix = format!("add a transition with from = \"{name}\" and to = \"{entrance}\"");
        if let Some(role) = homeless.iter().next().map(|role| cast.name(role)) {
            fix =
                format!("lead a way back to {entrance}, and give {role} a seat there or change it back with `become`");
        }
        dead_end(stuck(place), name, scene.line, fix);
    }
    // Whoever can turn back, or go on, is stuck only if a scene is a dead end too, and that is the one to mend.
    for (index, transition) in cast.rules.transitions.iter().enumerate().filter(|(_, it)| !it.allows_turning_back) {
        let place = reach.corridor(index);
        let roles = stuck(place).iter().filter(|&role| reach.moves_from(Spot { place, role }).is_empty()).collect();
        let fix = "remove back = false, add an exit that takes the role, or keep it out with `roles` under `from`";
        dead_end(roles, &transition.name, transition.line, fix.into());
    }
}

fn check_bodies(reach: &Reach, report: &mut Report) {
    let rules = reach.cast.rules;
    for (index, transition) in rules.transitions.iter().enumerate().filter(|(_, it)| it.takes_every_exit) {
        let corridor = reach.corridor(index);
        let split = spots(corridor, reach.inside(corridor)).find_map(|spot| {
            let mut rooms = reach.moves_from(spot).iter().map(|it| it.to.place);
            let first = rooms.next()?;
            rooms.find(|room| *room != first).map(|second| (spot.role, first, second))
        });
        if let Some((role, first, second)) = split {
            let role = reach.cast.name(role);
            let first = &rules.scenes[first].name;
            let second = &rules.scenes[second].name;
            let text =
                format!("exits = \"all\" sends each {role} into both {first} and {second}, but a person has one body");
            let fix = "write exits = \"one\" to let them choose, or give each exit `roles` of its own";
            report.error(transition.line, Flaw::new("two-rooms", text, fix));
        }
    }
}
