//! Checks for states that a scene never reaches, that it stalls in, or that keep somebody inside for good.

use super::bit_set::BitSet;
use super::hierarchy::RoleHierarchy;
use super::protocol::{Protocol, Reachable};
use super::reachability::Reachability;
use crate::Report;
use crate::report::Flaw;

pub(super) fn check(reach: &Reachability, report: &mut Report) {
    for (protocol, &reachable) in
        reach.protocols.iter().zip(&reach.reachable_in).filter(|(_, reachable)| !reachable.people.is_empty())
    {
        check_unreachable(protocol, reachable, report);
        check_traps(protocol, reachable, report);
        check_stalls(protocol, reachable, reach.hierarchy, report);
        check_senders(protocol, reachable, reach.hierarchy, report);
    }
}

fn check_unreachable(protocol: &Protocol, reachable: Reachable, report: &mut Report) {
    let scene = protocol.scene;
    for (index, state) in scene.states.iter().enumerate().filter(|(index, _)| !reachable.states.contains(*index)) {
        let leading = || protocol.edges.iter().filter(|edge| edge.to == Some(index));
        let name = &state.name;
        let (cause, fix) = match leading().find(|edge| edge.from.intersects(reachable.states)).map(|edge| edge.arc) {
            Some(arc) if !super::may_hold(&arc.guards) => {
                (format!("the guard of the arc on line {} is false", arc.line), "change or remove that guard".into())
            }
            Some(arc) => (
                format!("nobody who can be there is able to take the arc on line {}", arc.line),
                "let its sender into the scene in time, or have one of the staff say it".into(),
            ),
            None => (
                format!("no arcs lead there from the first state, {}", scene.start()),
                format!("add an arc with to = \"{name}\", or remove the state"),
            ),
        };
        let text = format!("{} never comes to the state {name}: {cause}", scene.name);
        report.error(state.line, Flaw::new("unreachable-state", text, fix));
    }
}

fn check_traps(protocol: &Protocol, reachable: Reachable, report: &mut Report) {
    let occupied = || protocol.seats.iter().filter(|seat| seat.roles.intersects(reachable.people));
    let successors = protocol.successors(reachable.people);
    // If a role that the scene needs for its minimum walks out, everybody else is free to leave too.
    let releases = BitSet::union(occupied().filter(|seat| seat.scripts < seat.declared.min).map(|seat| seat.leave));
    for seat in occupied() {
        let visited = (seat.enter & reachable.states).closure(&successors);
        let is_trap = |state: &usize| !BitSet::singleton(*state).closure(&successors).intersects(seat.leave | releases);
        let traps: BitSet = visited.iter().filter(is_trap).collect();
        if let Some(last) = traps.iter().last() {
            let role = &seat.declared.role;
            let scene = protocol.scene;
            let text = format!(
                "whoever plays {role} can never leave {} once it is in the state {}",
                scene.name,
                protocol.state_names(traps)
            );
            let last = &scene.states[last].name;
            let fix =
                format!("add \"{last}\" to `leave`, or add an arc from {last} to a state in which they may leave");
            report.error(seat.declared.line, Flaw::new("trapped-role", text, fix));
        }
    }
}

/// Warns of states that a scene can leave only by a message from a person in a staff role, so that it waits until the
/// host appoints one.
fn check_stalls(protocol: &Protocol, reachable: Reachable, hierarchy: &RoleHierarchy, report: &mut Report) {
    for index in reachable.states.iter() {
        let onward = |people: BitSet| {
            let moving = protocol.edges.iter().filter(move |edge| edge.to.is_some_and(|to| to != index));
            moving.filter(move |edge| edge.enabled_states(people).contains(index))
        };
        let staff = BitSet::union(onward(reachable.people).map(|edge| edge.possible_senders(reachable.people)));
        if !staff.is_empty() && onward(reachable.people - hierarchy.staff).next().is_none() {
            let state = &protocol.scene.states[index];
            let staff = hierarchy.names(staff);
            let text = format!("{} waits in {} until you make somebody {staff}", protocol.scene.name, state.name);
            let fix = "add `staff` whose `says` moves it on from that state, or add a timeout";
            report.warning(state.line, Flaw::new("needs-staff", text, fix));
        }
    }
}

/// Warns of arcs whose sender roles never get into the scene.
fn check_senders(protocol: &Protocol, reachable: Reachable, hierarchy: &RoleHierarchy, report: &mut Report) {
    let scripts: BitSet = protocol.scene.staff.iter().map(|script| hierarchy.number(&script.role)).collect();
    for edge in protocol.edges.iter().filter(|edge| edge.possible_senders(reachable.people | scripts).is_empty()) {
        // An arc that only staff can take is skipped, because a missing member of staff is reported at their seat.
        let Some(utterance) = edge.arc.utterance() else { continue };
        if edge.possible_senders(hierarchy.everybody() - hierarchy.staff).is_empty() {
            continue;
        }
        let roles = super::either(utterance.senders.iter().map(String::as_str));
        let message = &utterance.pattern.message;
        let scene = &protocol.scene.name;
        let text = format!("nobody can say {message} by this arc, since nobody gets into {scene} as {roles}");
        let fix = format!("make people {roles} with `become` on a way into {scene}, or change the sender");
        report.warning(utterance.sender_line, Flaw::new("absent-sender", text, fix));
    }
}
