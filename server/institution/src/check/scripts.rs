//! Checks for scripted staff who have no seat, or who are given a line that no arc lets them say.

use std::collections::BTreeMap;

use super::bit_set::BitSet;
use super::hierarchy::RoleHierarchy;
use super::protocol::{Protocol, states};
use crate::report::Flaw;
use crate::rules::{Script, ScriptLine};
use crate::value::Type;
use crate::{Report, name};

pub(super) fn check(hierarchy: &RoleHierarchy, protocols: &[Protocol], report: &mut Report) {
    let mut posts = BTreeMap::new();
    for protocol in protocols {
        let scene = &protocol.scene.name;
        for script in &protocol.scene.staff {
            let who = name::shown(&script.name);
            let role = &script.role;
            if let Some(other) = posts.insert(name::key(who), scene) {
                let text = format!("{who} is on the staff of both {other} and {scene}, but has only one body");
                report.error(script.line, Flaw::new("staff-in-two-scenes", text, "give one of the two another name"));
            }
            if !protocol.seated.contains(hierarchy.number(role)) {
                let text = format!("{who} plays {role}, a role that has no seat in {scene}");
                report.error(script.line, Flaw::new("script-without-seat", text, protocol.advice_to_seat(role)));
            }
            for script_line in &script.lines {
                check_line(script_line, script, protocol, hierarchy, report);
            }
        }
        for seat in protocol.seats.iter().filter(|seat| seat.scripts > seat.declared.max) {
            let role = &seat.declared.role;
            let max = seat.declared.max;
            let scripts = seat.scripts;
            let text = format!("{scripts} of the staff of {scene} sit as {role}, but there is room for only {max}");
            let fix = format!("write max = {scripts}, or remove some of the staff");
            report.error(seat.declared.line, Flaw::new("too-many-scripts", text, fix));
        }
    }
}

fn check_line(
    script_line: &ScriptLine,
    script: &Script,
    protocol: &Protocol,
    hierarchy: &RoleHierarchy,
    report: &mut Report,
) {
    let Some(message) = hierarchy.rules.message(&script_line.message) else { return };
    let who = name::shown(&script.name);
    let role = &script.role;
    let said = &message.name;
    let number = hierarchy.number(role);
    let allowed = BitSet::union(protocol.edges.iter().filter(|it| it.lets_say(number, said)).map(|it| it.from));
    let wanted = states(protocol.scene, &script_line.states);
    let flaw = if message.is_report {
        let text = format!("{who} cannot say {said}, which only the world reports");
        Flaw::new("script-says-report", text, "remove this, or define a message of your own for it")
    } else if message.fields.iter().any(|(_, kind)| *kind == Type::Password) {
        let text = format!("{who} cannot say {said}: it asks for a password, and scripted staff have none");
        Flaw::new("script-says-password", text, "remove this, or give the staff a message with no password field")
    } else if allowed.is_empty() {
        let text = format!("no arc of {} lets {who} say {said}", protocol.scene.name);
        Flaw::new("script-without-arc", text, format!("add an arc for {said} with sender = \"{role}\""))
    } else if !allowed.intersects(wanted) {
        let text = format!("no arc lets {who} say {said} in the state {}", protocol.state_names(wanted));
        let fix = format!("change `in` to {}, or add to the `from` of the arc", protocol.state_names(allowed));
        Flaw::new("script-without-arc", text, fix)
    } else {
        return;
    };
    report.error(script_line.line, flaw);
}
