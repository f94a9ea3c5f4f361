//! States that a scene never comes to, that it stalls in, or that keep somebody inside for good.

use super::cast::Cast;
use super::protocol::{Life, Protocol};
use super::reach::Reach;
use super::set::Set;
use crate::Report;
use crate::report::Flaw;

pub(super) fn check(reach: &Reach, report: &mut Report) {
    for (protocol, &life) in reach.protocols.iter().zip(&reach.lives).filter(|(_, life)| !life.people.is_empty()) {
        check_unreachable(protocol, life, report);
        check_traps(protocol, life, report);
        check_stalls(protocol, life, reach.cast, report);
        check_senders(protocol, life, reach.cast, report);
    }
}

fn check_unreachable(protocol: &Protocol, life: Life, report: &mut Report) {
    let scene = protocol.scene;
    for (index, state) in scene.states.iter().enumerate().filter(|(index, _)| !life.states.has(*index)) {
        let leading = || protocol.steps.iter().filter(|step| step.to == Some(index));
        let name = &state.name;
        let (cause, fix) = match leading().find(|step| step.from.meets(life.states)).map(|step| step.arc) {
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

fn check_traps(protocol: &Protocol, life: Life, report: &mut Report) {
    let occupied = || protocol.benches.iter().filter(|bench| bench.roles.meets(life.people));
    let successors = protocol.successors(life.people);
    // Once somebody whom the scene needs has walked out, it holds nobody.
    let releases = Set::union(occupied().filter(|bench| bench.scripts < bench.seat.min).map(|bench| bench.leave));
    for bench in occupied() {
        let visited = (bench.enter & life.states).spread(&successors);
        let is_trap = |state: &usize| !Set::only(*state).spread(&successors).meets(bench.leave | releases);
        let traps: Set = visited.iter().filter(is_trap).collect();
        if let Some(last) = traps.iter().last() {
            let role = &bench.seat.role;
            let scene = protocol.scene;
            let text = format!(
                "whoever plays {role} can never leave {} once it is in the state {}",
                scene.name,
                protocol.state_names(traps)
            );
            let last = &scene.states[last].name;
            let fix =
                format!("add \"{last}\" to `leave`, or add an arc from {last} to a state in which they may leave");
            report.error(bench.seat.line, Flaw::new("trapped-role", text, fix));
        }
    }
}

fn check_stalls(protocol: &Protocol, life: Life, cast: &Cast, report: &mut Report) {
    for index in life.states.iter() {
        let onward = |people: Set| {
            let moving = protocol.steps.iter().filter(move |step| step.to.is_some_and(|to| to != index));
            moving.filter(move |step| step.taken_in(people).has(index))
        };
        let staff = Set::union(onward(life.people).map(|step| step.takers(life.people)));
        if !staff.is_empty() && onward(life.people - cast.staff).next().is_none() {
            let state = &protocol.scene.states[index];
            let staff = cast.names(staff);
            let text = format!("{} waits in {} until you make somebody {staff}", protocol.scene.name, state.name);
            let fix = "add `staff` whose `says` moves it on from that state, or add a timeout";
            report.warning(state.line, Flaw::new("needs-staff", text, fix));
        }
    }
}

fn check_senders(protocol: &Protocol, life: Life, cast: &Cast, report: &mut Report) {
    let scripts: Set = protocol.scene.staff.iter().map(|script| cast.number(&script.role)).collect();
    for step in protocol.steps.iter().filter(|step| step.takers(life.people | scripts).is_empty()) {
        // A missing member of staff is reported at their seat.
        let Some(utterance) = step.arc.utterance().filter(|_| !step.takers(cast.everybody() - cast.staff).is_empty())
        else {
            continue;
        };
        let roles = super::either(utterance.senders.iter().map(String::as_str));
        let message = &utterance.pattern.message;
        let scene = &protocol.scene.name;
        let text = format!("nobody can say {message} by this arc, since nobody gets into {scene} as {roles}");
        let fix = format!("make people {roles} with `become` on a way into {scene}, or change the sender");
        report.warning(utterance.sender_line, Flaw::new("absent-sender", text, fix));
    }
}
