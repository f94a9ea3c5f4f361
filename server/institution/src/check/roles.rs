//! Checks for roles that contradict themselves, and for ways to gain a staff role without the host's appointment.

use super::hierarchy::RoleHierarchy;
use crate::Report;
use crate::report::Flaw;
use crate::rules::{Role, Way};

pub(super) fn check(hierarchy: &RoleHierarchy, report: &mut Report) {
    let rules = hierarchy.rules;
    if rules.is_staff(&rules.newcomer) {
        let text = format!("everybody would come in as {}, a staff role that only the host may give", rules.newcomer);
        let fix = match (hierarchy.everybody() - hierarchy.staff).iter().next() {
            Some(role) => format!("write newcomer = \"{}\" at the top of the file", hierarchy.name(role)),
            None => "add a role that is not staff, such as guest = {}, and make it the newcomer".into(),
        };
        report.error(rules.newcomer_line, Flaw::new("staff-newcomer", text, fix));
    }
    for role in &rules.roles {
        check_lineage(role, hierarchy, report);
    }
    for way in rules.transitions.iter().flat_map(|it| &it.to) {
        check_changes(way, hierarchy, report);
    }
}

fn check_lineage(role: &Role, hierarchy: &RoleHierarchy, report: &mut Report) {
    let rules = hierarchy.rules;
    let name = &role.name;
    if let Some(staff) = role.lineage.iter().find(|it| !role.is_staff && rules.is_staff(it)) {
        let text = format!("{name} is not a staff role, but has the powers of one, since it extends {staff}");
        let fix = format!("add staff = true to {name}, or do not let it extend {staff}");
        report.error(role.line, Flaw::new("staff-extended", text, fix));
    }
    let clash = role.lineage.iter().filter_map(|it| rules.role(it)).find_map(|ancestor| {
        ancestor.incompatible.iter().find(|it| role.lineage.contains(it)).map(|shunned| (&ancestor.name, shunned))
    });
    if let Some((ancestor, shunned)) = clash {
        let text =
            format!("nobody can play {name}: it counts as both {ancestor} and {shunned}, which are incompatible");
        let fix = format!("take {shunned} out of the `incompatible` of {ancestor}, or change what {name} extends");
        report.error(role.line, Flaw::new("self-incompatible", text, fix));
    }
}

fn check_changes(way: &Way, hierarchy: &RoleHierarchy, report: &mut Report) {
    for (before, after) in way.becomes.iter().filter(|(before, after)| before != after) {
        if hierarchy.rules.is_staff(after) {
            let text =
                format!("whoever plays {before} would become {after} here, a staff role that only the host may give");
            let fix = format!("remove this `become`, or remove staff = true from {after}");
            report.error(way.line, Flaw::new("staff-become", text, fix));
        } else if hierarchy.incompatible[hierarchy.number(before)].contains(hierarchy.number(after)) {
            let text =
                format!("whoever plays {before} can never become {after}, since nobody may play both in one visit");
            let fix = format!("remove this `become`, or the `incompatible` that keeps {before} and {after} apart");
            report.error(way.line, Flaw::new("incompatible-become", text, fix));
        }
    }
}
