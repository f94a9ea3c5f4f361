//! Obligations that never arise, or that the debtor has no way to meet.

use super::protocol::Step;
use super::reach::{Move, Reach, Spot, spots};
use super::set::Set;
use super::{either, is_false};
use crate::Report;
use crate::report::Flaw;
use crate::rules::Norm;

pub(super) fn check(reach: &Reach, report: &mut Report) {
    for norm in &reach.cast.rules.norms {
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

/// Each arc by which a message can be sent, and the number of its scene.
fn uses<'a>(message: &'a str, reach: &'a Reach) -> impl Iterator<Item = (usize, &'a Step<'a>)> {
    let steps = reach.protocols.iter().enumerate().flat_map(|(place, it)| it.steps.iter().map(move |it| (place, it)));
    steps.filter(move |(place, step)| step.carries(message) && step.can_happen(reach.lives[*place]))
}

/// The roles that the debtor can have when an arc creates the obligation, if the file tells.
fn debtor_roles(norm: &Norm, creating: &Step, reach: &Reach) -> Option<Set> {
    match norm.debtors.listed_role() {
        Some(role) => Some(reach.cast.family(role)),
        None => (norm.debtors.source == "sender").then(|| creating.takers(reach.cast.everybody())),
    }
}

/// Whether the debtor may be a script that says what discharges it. Scripts stay in their scenes.
fn is_met_by_script(norm: &Norm, reach: &Reach) -> bool {
    let remedy = &norm.discharged_by.message;
    let mut debtors = vec![Set::EMPTY; reach.protocols.len()];
    for (place, step) in uses(&norm.created_by.message, reach) {
        debtors[place] |= debtor_roles(norm, step, reach).unwrap_or(reach.cast.everybody());
    }
    reach.protocols.iter().zip(debtors).any(|(protocol, debtors)| {
        let mut paying = protocol.scene.staff.iter().filter(|it| it.cues.iter().any(|cue| cue.message == *remedy));
        paying.any(|script| debtors.has(reach.cast.number(&script.role)))
    })
}

/// For each place, whether it is among the bars.
fn barred_places(bars: &[String], reach: &Reach) -> Vec<bool> {
    reach.place_names().map(|place| bars.contains(place)).collect()
}

fn check_discharge(norm: &Norm, reach: &Reach, report: &mut Report) {
    let cast = reach.cast;
    let name = &norm.name;
    let remedy = &norm.discharged_by.message;
    let mut owing: Vec<Spot> = Vec::new();
    let mut debtors = Set::EMPTY;
    for (place, step) in uses(&norm.created_by.message, reach) {
        let roles = debtor_roles(norm, step, reach).unwrap_or(cast.everybody());
        owing.extend(spots(place, roles & reach.inside(place)));
        debtors |= roles;
    }
    // An obligation outlasts the visit, so the debtor may come in afresh, in a staff role only if they had it.
    let returning = (reach.first_roles() - (cast.staff - debtors)) & reach.inside(reach.entrance);
    let can_meet = |bars: &[String]| {
        let is_barred = barred_places(bars, reach);
        let afresh = spots(reach.entrance, returning).filter(|spot| !is_barred[spot.place]);
        let reached = reach.walk(owing.iter().copied().chain(afresh).collect(), |it| !is_barred[it.to.place]);
        uses(remedy, reach).any(|(place, step)| !step.takers(reached[place]).is_empty())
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
        let likely = (debtors - cast.staff).iter().chain(debtors.iter()).next().map_or("ROLE", |role| cast.name(role));
        let fix = format!("add an arc for {remedy} with sender = \"{likely}\", in a scene that they can get to");
        (norm.discharge_line, format!("no arc takes {remedy} from a role that the debtor can have"), fix)
    };
    report.error(line, Flaw::new("unmeetable-obligation", format!("{name} can never be met: {cause}"), fix));
}

/// With no deadline to end it, a debtor should be able to meet an obligation from wherever they may wander.
fn check_wandering(norm: &Norm, owing: Vec<Spot>, returning: Set, reach: &Reach, report: &mut Report) {
    let is_barred = barred_places(&norm.bars, reach);
    if norm.deadline.is_some() || !is_barred.contains(&true) {
        return;
    }
    let is_allowed = |it: &Move| !is_barred[it.to.place];
    let remedy = &norm.discharged_by.message;
    let tills = uses(remedy, reach).flat_map(|(place, step)| spots(place, step.takers(reach.inside(place))));
    let mut goals: Vec<Spot> = tills.collect();
    let mut can_meet = reach.ways_to(goals.clone(), is_allowed);
    if !is_barred[reach.entrance] && can_meet[reach.entrance].meets(returning) {
        goals.extend(spots(reach.entrance, reach.inside(reach.entrance)));
        can_meet = reach.ways_to(goals, is_allowed);
    }
    let wandered = reach.walk(owing, is_allowed);
    // Corridors are left out, since the graph has no turning back.
    let mut scenes = reach.protocols.iter().enumerate();
    if let Some((_, trap)) = scenes.find(|(place, _)| !(wandered[*place] - can_meet[*place]).is_empty()) {
        let name = &norm.name;
        let place = &trap.scene.name;
        let text = format!("somebody who owes {name} can be in {place}, and from there never get to say {remedy}");
        let fix = "bar the ways out in place of the way back, or give the norm a deadline";
        report.warning(norm.bars_line, Flaw::new("stranded-debtor", text, fix));
    }
}
