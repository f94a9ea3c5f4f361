//! Static analysis of rules whose names and types are already valid: unreachable scenes, dead ends and the like.
//!
//! Each analysis is optimistic. It assumes that a guard may hold unless it is the literal `false`, and that there is
//! room in every seat. So whatever it reports as impossible really is.

mod arcs;
mod bit_set;
mod groups;
mod hierarchy;
mod norms;
mod protocol;
mod reachability;
mod roles;
mod routes;
mod scripts;
mod states;

use crate::expression::Expression;
use crate::rules::Guard;
use crate::{Report, Rules};
use hierarchy::RoleHierarchy;
use protocol::Protocol;
use reachability::Reachability;

pub(crate) fn check(rules: &Rules, report: &mut Report) {
    let hierarchy = RoleHierarchy::of(rules);
    let protocols: Vec<Protocol> = rules.scenes.iter().map(|scene| Protocol::of(scene, &hierarchy)).collect();
    roles::check(&hierarchy, report);
    scripts::check(&hierarchy, &protocols, report);
    arcs::check(&hierarchy, &protocols, report);
    // Stop early: one wrong role or seat can cut off half of the building, and those findings would bury the cause.
    if report.has_errors() {
        return;
    }
    let reach = Reachability::of(&hierarchy, &protocols);
    if routes::check_entrance(&reach, report) {
        routes::check(&reach, report);
        groups::check(&reach, report);
        states::check(&reach, report);
        norms::check(&reach, report);
    }
}

fn is_false(test: &Expression) -> bool {
    test.literal_truth() == Some(false)
}

fn may_hold(guards: &[Guard]) -> bool {
    !guards.iter().any(|guard| is_false(&guard.test))
}

fn always_hold(guards: &[Guard]) -> bool {
    guards.iter().all(|guard| guard.test.literal_truth() == Some(true))
}

/// Joins names for use in a sentence, as `a, b or c`. A long list is cut short.
fn either<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 6;
    match names.into_iter().collect::<Vec<_>>().as_slice() {
        [] => String::new(),
        [only] => (*only).into(),
        many if many.len() > LISTED => format!("{}, …", many[..LISTED].join(", ")),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}
