//! What is wrong with rules whose names and types are all sound.
//!
//! Each analysis assumes that whatever might happen can: a guard may hold unless it is the literal `false`,
//! and there is room in a seat. So what it calls impossible is impossible.

mod arcs;
mod cast;
mod groups;
mod norms;
mod protocol;
mod reach;
mod roles;
mod routes;
mod scripts;
mod set;
mod states;

use crate::expression::Expression;
use crate::rules::Guard;
use crate::{Report, Rules};
use cast::Cast;
use protocol::Protocol;
use reach::Reach;

pub(crate) fn check(rules: &Rules, report: &mut Report) {
    let cast = Cast::of(rules);
    let protocols: Vec<Protocol> = rules.scenes.iter().map(|scene| Protocol::of(scene, &cast)).collect();
    roles::check(&cast, report);
    scripts::check(&cast, &protocols, report);
    arcs::check(&cast, &protocols, report);
    // One wrong role or seat can cut off half of the building, and saying so would bury the cause.
    if report.has_errors() {
        return;
    }
    let reach = Reach::of(&cast, &protocols);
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

/// Names as part of a sentence: `a, b or c`.
fn either<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 6;
    match names.into_iter().collect::<Vec<_>>().as_slice() {
        [] => String::new(),
        [only] => (*only).into(),
        many if many.len() > LISTED => format!("{}, …", many[..LISTED].join(", ")),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}
