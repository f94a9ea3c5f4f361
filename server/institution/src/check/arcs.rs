//! Arcs that are at fault whoever comes to the scene, and messages that have no arc.

use std::collections::BTreeMap;

use super::always_hold;
use super::cast::Cast;
use super::protocol::{Protocol, Step};
use super::set::Set;
use crate::Report;
use crate::report::Flaw;
use crate::rules::{Delay, Receiver, Trigger};

pub(super) fn check(cast: &Cast, protocols: &[Protocol], report: &mut Report) {
    for protocol in protocols {
        check_seats(protocol, cast, report);
        check_shadowed_messages(protocol, cast, report);
        check_shadowed_timeouts(protocol, report);
        check_endless_loops(protocol, report);
    }
    for message in cast.rules.messages.iter().filter(|it| !it.is_report) {
        let name = &message.name;
        if !protocols.iter().flat_map(|it| &it.steps).any(|step| step.carries(name)) {
            let fields: Vec<&str> = message.fields.iter().map(|(name, _)| name.as_str()).collect();
            let text = format!("nobody can say {name}, since no scene has an arc for it");
            let fix = format!("add an arc with message = \"{name}({})\", or remove the message", fields.join(", "));
            report.warning(message.line, Flaw::new("unused-message", text, fix));
        }
    }
}

fn check_seats(protocol: &Protocol, cast: &Cast, report: &mut Report) {
    let scene = &protocol.scene.name;
    let has_no_seat = |role: &&String| !cast.family(role).meets(protocol.seated);
    for utterance in protocol.scene.arcs.iter().filter_map(|arc| arc.utterance()) {
        let message = &utterance.pattern.message;
        for role in utterance.senders.iter().filter(has_no_seat) {
            let text = format!("{message} is to be said by {role}, a role that has no seat in {scene}");
            report.error(utterance.sender_line, Flaw::new("sender-without-seat", text, protocol.advice_to_seat(role)));
        }
        if let Receiver::Role(role) = &utterance.receiver
            && has_no_seat(&role)
        {
            let text = format!("nobody will hear {message}: it goes to {role}, a role that has no seat in {scene}");
            let flaw = Flaw::new("receiver-without-seat", text, protocol.advice_to_seat(role));
            report.warning(utterance.receiver_line, flaw);
        }
    }
}

fn check_shadowed_messages(protocol: &Protocol, cast: &Cast, report: &mut Report) {
    // For each message and state, the senders whom an arc with no guard has served, and that arc's line.
    let mut served: BTreeMap<(&str, usize), (Set, usize)> = BTreeMap::new();
    for step in &protocol.steps {
        let Some(utterance) = step.arc.utterance() else { continue };
        let message = utterance.pattern.message.as_str();
        let senders = step.takers(cast.everybody());
        let shadow = |state| served.get(&(message, state)).filter(|(roles, _)| (senders - *roles).is_empty());
        if let Some([(_, line), ..]) = step.from.iter().map(shadow).collect::<Option<Vec<_>>>().as_deref() {
            let text =
                format!("this arc is never taken: the one on line {line} has no guard, and takes {message} first");
            let fix = "move this arc above that one, or give that one a guard";
            report.warning(step.arc.line, Flaw::new("shadowed-arc", text, fix));
        } else if always_hold(&step.arc.guards) {
            for state in step.from.iter() {
                served.entry((message, state)).or_insert((Set::EMPTY, step.arc.line)).0 |= senders;
            }
        }
    }
}

fn fixed_delay(step: &Step) -> Option<u64> {
    if let Trigger::Timeout(Delay::Milliseconds(delay)) = step.arc.trigger { Some(delay) } else { None }
}

/// For each state, the timeout that is sure to fire unless something else happens first, and its number.
fn sure_timeouts<'a>(protocol: &'a Protocol) -> Vec<Option<(usize, &'a Step<'a>)>> {
    let sure = || protocol.steps.iter().enumerate().filter(|(_, it)| fixed_delay(it).is_some());
    let first = |state| {
        let leaving = sure().filter(|(_, it)| it.from.has(state) && always_hold(&it.arc.guards));
        leaving.min_by_key(|(_, it)| fixed_delay(it))
    };
    (0..protocol.scene.states.len()).map(first).collect()
}

fn check_shadowed_timeouts(protocol: &Protocol, report: &mut Report) {
    let sure = sure_timeouts(protocol);
    for (index, step) in protocol.steps.iter().enumerate().filter(|(_, it)| fixed_delay(it).is_some()) {
        let shadow = |state: usize| sure[state].filter(|(at, it)| (fixed_delay(it), *at) < (fixed_delay(step), index));
        if let Some([(_, first), ..]) = step.from.iter().map(shadow).collect::<Option<Vec<_>>>().as_deref() {
            let text = format!("this timeout never fires: the one on line {} always fires first", first.arc.line);
            let fix = "make this one the shorter of the two, or give that one a guard";
            report.warning(step.arc.line, Flaw::new("shadowed-arc", text, fix));
        }
    }
}

fn check_endless_loops(protocol: &Protocol, report: &mut Report) {
    // An earlier timeout that has a guard may be the way out of a loop that counts.
    let has_way_out = |state, before: usize| {
        let may_be_instant = |it: &Step| it.arc.utterance().is_none() && fixed_delay(it).unwrap_or(0) == 0;
        protocol.steps[..before].iter().any(|it| it.from.has(state) && may_be_instant(it))
    };
    let instant: Vec<Option<&Step>> = (sure_timeouts(protocol).into_iter().enumerate())
        .map(|(state, sure)| sure.filter(|(at, it)| fixed_delay(it) == Some(0) && !has_way_out(state, *at)))
        .map(|sure| sure.map(|(_, step)| step))
        .collect();
    let next: Vec<Set> = instant.iter().map(|step| step.and_then(|it| it.to).into_iter().collect()).collect();
    for (state, step) in instant.iter().enumerate() {
        let circle = next[state].spread(&next);
        // A loop is reported once, at the first of its states.
        if let Some(step) = step.filter(|_| circle.iter().next() == Some(state)) {
            let name = &protocol.scene.states[state].name;
            let text = format!("timeouts of 0 seconds lead from {name} back to {name}, round and round with no pause");
            report.warning(step.arc.line, Flaw::new("endless-loop", text, "give one of them after = 1, or a guard"));
        }
    }
}
