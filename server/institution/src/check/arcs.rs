//! Checks of the arcs in scenes' state machines: for roles with no seat, arcs that are never taken, endless loops of
//! timeouts, and messages that no arc accepts. None depends on who can reach the scene.

use std::collections::BTreeMap;

use super::always_hold;
use super::bit_set::BitSet;
use super::hierarchy::RoleHierarchy;
use super::protocol::{Edge, Protocol};
use crate::Report;
use crate::report::Flaw;
use crate::rules::{Delay, Receiver, Trigger};

pub(super) fn check(hierarchy: &RoleHierarchy, protocols: &[Protocol], report: &mut Report) {
    for protocol in protocols {
        check_seats(protocol, hierarchy, report);
        check_shadowed_messages(protocol, hierarchy, report);
        check_shadowed_timeouts(protocol, report);
        check_endless_loops(protocol, report);
    }
    for message in hierarchy.rules.messages.iter().filter(|it| !it.is_report) {
        let name = &message.name;
        if !protocols.iter().flat_map(|it| &it.edges).any(|edge| edge.carries(name)) {
            let fields: Vec<&str> = message.fields.iter().map(|(name, _)| name.as_str()).collect();
            let text = format!("nobody can say {name}, since no scene has an arc for it");
            let fix = format!("add an arc with message = \"{name}({})\", or remove the message", fields.join(", "));
            report.warning(message.line, Flaw::new("unused-message", text, fix));
        }
    }
}

/// Reports arcs whose sender or receiver role has no seat in the scene.
fn check_seats(protocol: &Protocol, hierarchy: &RoleHierarchy, report: &mut Report) {
    let scene = &protocol.scene.name;
    let has_no_seat = |role: &&String| !hierarchy.family(role).intersects(protocol.seated);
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

/// Warns of message arcs that are never taken because an earlier unguarded arc always wins.
fn check_shadowed_messages(protocol: &Protocol, hierarchy: &RoleHierarchy, report: &mut Report) {
    // By message and state: the sender roles that an earlier unguarded arc already accepts, and that arc's line.
    let mut served: BTreeMap<(&str, usize), (BitSet, usize)> = BTreeMap::new();
    for edge in &protocol.edges {
        let Some(utterance) = edge.arc.utterance() else { continue };
        let message = utterance.pattern.message.as_str();
        let senders = edge.possible_senders(hierarchy.everybody());
        let shadow = |state| served.get(&(message, state)).filter(|(roles, _)| (senders - *roles).is_empty());
        if let Some([(_, line), ..]) = edge.from.iter().map(shadow).collect::<Option<Vec<_>>>().as_deref() {
            let text =
                format!("this arc is never taken: the one on line {line} has no guard, and takes {message} first");
            let fix = "move this arc above that one, or give that one a guard";
            report.warning(edge.arc.line, Flaw::new("shadowed-arc", text, fix));
        } else if always_hold(&edge.arc.guards) {
            for state in edge.from.iter() {
                served.entry((message, state)).or_insert((BitSet::EMPTY, edge.arc.line)).0 |= senders;
            }
        }
    }
}

fn fixed_delay(edge: &Edge) -> Option<u64> {
    if let Trigger::Timeout(Delay::Milliseconds(delay)) = edge.arc.trigger { Some(delay) } else { None }
}

/// Returns, for each state of a scene, the shortest fixed timeout that has no guard to stop it, with its index among
/// the scene's arcs. That timeout is sure to fire unless something else happens first.
fn sure_timeouts<'a>(protocol: &'a Protocol) -> Vec<Option<(usize, &'a Edge<'a>)>> {
    let sure = || protocol.edges.iter().enumerate().filter(|(_, it)| fixed_delay(it).is_some());
    let first = |state| {
        let leaving = sure().filter(|(_, it)| it.from.contains(state) && always_hold(&it.arc.guards));
        leaving.min_by_key(|(_, it)| fixed_delay(it))
    };
    (0..protocol.scene.states.len()).map(first).collect()
}

/// Warns of timeouts that never fire because another always fires first.
fn check_shadowed_timeouts(protocol: &Protocol, report: &mut Report) {
    let sure = sure_timeouts(protocol);
    for (index, edge) in protocol.edges.iter().enumerate().filter(|(_, it)| fixed_delay(it).is_some()) {
        let shadow = |state: usize| sure[state].filter(|(at, it)| (fixed_delay(it), *at) < (fixed_delay(edge), index));
        if let Some([(_, first), ..]) = edge.from.iter().map(shadow).collect::<Option<Vec<_>>>().as_deref() {
            let text = format!("this timeout never fires: the one on line {} always fires first", first.arc.line);
            let fix = "make this one the shorter of the two, or give that one a guard";
            report.warning(edge.arc.line, Flaw::new("shadowed-arc", text, fix));
        }
    }
}

/// Warns of cycles of states that are joined by unguarded timeouts of zero seconds.
fn check_endless_loops(protocol: &Protocol, report: &mut Report) {
    // An earlier guarded timeout may be the way out of a counting loop.
    let has_way_out = |state, before: usize| {
        let may_be_instant = |it: &Edge| it.arc.utterance().is_none() && fixed_delay(it).unwrap_or(0) == 0;
        protocol.edges[..before].iter().any(|it| it.from.contains(state) && may_be_instant(it))
    };
    let instant: Vec<Option<&Edge>> = (sure_timeouts(protocol).into_iter().enumerate())
        .map(|(state, sure)| sure.filter(|(at, it)| fixed_delay(it) == Some(0) && !has_way_out(state, *at)))
        .map(|sure| sure.map(|(_, edge)| edge))
        .collect();
    let next: Vec<BitSet> = instant.iter().map(|edge| BitSet::from_iter(edge.and_then(|it| it.to))).collect();
    for (state, edge) in instant.iter().enumerate() {
        let circle = next[state].closure(&next);
        // Report each loop once, at its lowest-numbered state.
        if let Some(edge) = edge
            && circle.iter().next() == Some(state)
        {
            let name = &protocol.scene.states[state].name;
            let text = format!("timeouts of 0 seconds lead from {name} back to {name}, round and round with no pause");
            report.warning(edge.arc.line, Flaw::new("endless-loop", text, "give one of them after = 1, or a guard"));
        }
    }
}
