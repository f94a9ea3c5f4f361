//! Checks for norms whose obligations never arise, or that the debtor has no way to meet.

use super::bit_set::BitSet;
use super::protocol::Edge;
use super::reachability::{Move, Position, Reachability, positions};
use super::{either, is_false};
use crate::Report;
use crate::report::Flaw;
use crate::rules::Norm;

pub(super) fn check(reach: &Reachability, report: &mut Report) {
    for norm in &reach.hierarchy.rules.norms {
        let name = &norm.name;
        let cause = &norm.created_by.message;
        let remedy = &norm.discharged_by.message;
        if norm.bars.contains(remedy) {
            let text = format!("{name} can never be met: it bars {remedy}, the very message that discharges it");
            report.error(
                norm.bars_line,
                Flaw::new("unmeetable-obligation", text, format!("take \"{remedy}\" out of `bars`")),
            );
        } else if norm.test.as_ref().is_some_and(is_false) {
            let text = format!("nobody ever owes {name}, since its `if` is false");
            report.warning(norm.line, Flaw::new("unused-norm", text, "change the `if`, or remove the norm"));
        } else if uses(cause, reach).next().is_none() {
            let text = format!("nobody ever owes {name}, since {cause} can never be said");
            let fix = format!("add an arc for {cause}, or remove the norm");
            report.warning(norm.line, Flaw::new("unused-norm", text, fix));
        } else if !is_met_by_script(norm, reach) {
            check_discharge(norm, reach, report);
        }
    }
}

/// Returns each arc by which a message can actually be sent, with the index of its scene.
fn uses<'a>(message: &'a str, reach: &'a Reachability) -> impl Iterator<Item = (usize, &'a Edge<'a>)> {
    let edges = reach.protocols.iter().enumerate().flat_map(|(place, it)| it.edges.iter().map(move |it| (place, it)));
    edges.filter(move |(place, edge)| edge.carries(message) && edge.can_happen(reach.reachable_in[*place]))
}

/// Returns the roles that a norm's debtor can have when the arc `creating` creates the obligation, or `None` if that is
/// not known statically.
fn debtor_roles(norm: &Norm, creating: &Edge, reach: &Reachability) -> Option<BitSet> {
    match norm.debtors.listed_role() {
        Some(role) => Some(reach.hierarchy.family(role)),
        None => (norm.debtors.source == "sender").then(|| creating.possible_senders(reach.hierarchy.everybody())),
    }
}

/// Returns whether a norm's debtor may be a scripted member of staff, in the scene where the obligation arises, who has
/// a line that discharges it.
fn is_met_by_script(norm: &Norm, reach: &Reachability) -> bool {
    let remedy = &norm.discharged_by.message;
    let mut debtors = vec![BitSet::EMPTY; reach.protocols.len()];
    for (place, edge) in uses(&norm.created_by.message, reach) {
        debtors[place] |= debtor_roles(norm, edge, reach).unwrap_or(reach.hierarchy.everybody());
    }
    reach.protocols.iter().zip(debtors).any(|(protocol, debtors)| {
        let mut paying =
            protocol.scene.staff.iter().filter(|it| it.lines.iter().any(|script_line| script_line.message == *remedy));
        paying.any(|script| debtors.contains(reach.hierarchy.number(&script.role)))
    })
}

/// Returns, for each scene and transition, whether it is in `bars`, the list of what a norm forbids to its debtor.
fn barred_places(bars: &[String], reach: &Reachability) -> Vec<bool> {
    reach.place_names().map(|place| bars.contains(place)).collect()
}

/// Reports a norm whose debtor cannot reach any arc that accepts the discharging message.
fn check_discharge(norm: &Norm, reach: &Reachability, report: &mut Report) {
    let hierarchy = reach.hierarchy;
    let name = &norm.name;
    let remedy = &norm.discharged_by.message;
    let mut owing: Vec<Position> = Vec::new();
    let mut debtors = BitSet::EMPTY;
    for (place, edge) in uses(&norm.created_by.message, reach) {
        let roles = debtor_roles(norm, edge, reach).unwrap_or(hierarchy.everybody());
        owing.extend(positions(place, roles & reach.inside(place)));
        debtors |= roles;
    }
    // An obligation outlasts the visit, so the debtor may come in again. They return in a staff role only if they had
    // it.
    let returning = (reach.first_roles() - (hierarchy.staff - debtors)) & reach.inside(reach.entrance);
    let can_meet = |bars: &[String]| {
        let is_barred = barred_places(bars, reach);
        let afresh = positions(reach.entrance, returning).filter(|position| !is_barred[position.place]);
        let reached = reach.walk(owing.iter().copied().chain(afresh).collect(), |it| !is_barred[it.to.place]);
        uses(remedy, reach).any(|(place, edge)| !edge.possible_senders(reached[place]).is_empty())
    };
    if can_meet(&norm.bars) {
        return check_wandering(norm, owing, returning, reach, report);
    }
    let (line, cause, fix) = if can_meet(&[]) {
        let places = || norm.bars.iter().filter(|bar| reach.place_names().any(|place| place == *bar));
        let fix = format!(
            "take {} out of `bars`, or add an arc for {remedy} where they are",
            either(places().map(|it| &**it))
        );
        (norm.bars_line, format!("it bars the debtor's way to every scene where {remedy} can be said"), fix)
    } else {
        let likely =
            (debtors - hierarchy.staff).iter().chain(debtors.iter()).next().map_or("ROLE", |role| hierarchy.name(role));
        let fix = format!("add an arc for {remedy} with sender = \"{likely}\", in a scene that they can get to");
        (norm.discharge_line, format!("no arc takes {remedy} from a role that the debtor can have"), fix)
    };
    report.error(line, Flaw::new("unmeetable-obligation", format!("{name} can never be met: {cause}"), fix));
}

/// Warns if a debtor can walk somewhere from which the obligation can never be met, and no deadline will end it.
fn check_wandering(norm: &Norm, owing: Vec<Position>, returning: BitSet, reach: &Reachability, report: &mut Report) {
    let is_barred = barred_places(&norm.bars, reach);
    if norm.deadline.is_some() || !is_barred.contains(&true) {
        return;
    }
    let is_allowed = |it: &Move| !is_barred[it.to.place];
    let remedy = &norm.discharged_by.message;
    let discharging =
        uses(remedy, reach).flat_map(|(place, edge)| positions(place, edge.possible_senders(reach.inside(place))));
    let mut goals: Vec<Position> = discharging.collect();
    let mut can_meet = reach.can_reach(goals.clone(), is_allowed);
    if !is_barred[reach.entrance] && can_meet[reach.entrance].intersects(returning) {
        goals.extend(positions(reach.entrance, reach.inside(reach.entrance)));
        can_meet = reach.can_reach(goals, is_allowed);
    }
    let wandered = reach.walk(owing, is_allowed);
    // Only scenes are checked. Transitions would look like traps, because the graph leaves out turning back.
    let mut scenes = reach.protocols.iter().enumerate();
    if let Some((_, trap)) = scenes.find(|(place, _)| !(wandered[*place] - can_meet[*place]).is_empty()) {
        let name = &norm.name;
        let place = &trap.scene.name;
        let text = format!("somebody who owes {name} can be in {place}, and from there never get to say {remedy}");
        let fix = "bar the ways out in place of the way back, or give the norm a deadline";
        report.warning(norm.bars_line, Flaw::new("stranded-debtor", text, fix));
    }
}
