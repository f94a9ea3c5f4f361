//! The console's answers: each kind of [`Response`] as sentences.

use std::collections::VecDeque;

use courtyard_protocol::{
    Agent, Desk, Event, HappeningKind, LearningGraph, Mind, Thing, TrickKind, TupleLine, seconds,
};
use glam::{Vec2, Vec3Swizzles};

use super::text::{qualifiers, readable, trick_name};
use crate::command::message::usage;
use crate::json::rounded;
use crate::{COMMANDS, Link, Response, View, events};

/// The most items of any one list that are described.
const MAX_ITEMS: usize = 20;

/// Lists every command, with what it does.
pub(super) fn help() -> String {
    Vec::from_iter(COMMANDS.iter().map(|command| format!("{}: {}", command.usage(), command.help))).join("\n")
}

/// Describes a response. One that shows the view also empties `recent_events`, so that none is told of twice.
pub(super) fn response(response: &Response, link: &Link, recent_events: &mut VecDeque<Event>) -> String {
    let view = link.view();
    match response {
        Response::Ok | Response::Record(_) | Response::Saved(_) => "ok".into(),
        Response::View => surroundings(link, people_dogs_and_props(view), recent_events),
        Response::Map => surroundings(link, places(view), recent_events),
        Response::Takes => {
            recent_events.clear();
            takes(view)
        }
        Response::Mind(it) => mind(it),
        Response::Graph(graph) => agent(&view.agent, graph),
        Response::Desk(it) => desk(it),
        Response::Roll(roll) => roll.to_string(),
        Response::Invitation(invitation) => invitation.to_string(),
        Response::Done(sentence) => sentence.clone(),
    }
}

/// Describes this person's situation, then gives the lines of `details`, and ends with the recent events.
fn surroundings(link: &Link, details: Vec<String>, recent_events: &mut VecDeque<Event>) -> String {
    let view = link.view();
    let walking = if link.is_moving() { ", walking" } else { "" };
    let mut lines = vec![format!("{:.1} s. You are at {}{walking}.", seconds(link.now()), point(view.me.position))];
    if let Some(institution) = view.institution(view.me.place)
        && let Some(role) = &view.standing.role
    {
        lines.push(format!("You are in {institution}.{}, as {role}.", view.place_name(view.me.place)));
    }
    if !view.sayables.is_empty() {
        let messages = Vec::from_iter(view.sayables.iter().take(MAX_ITEMS).map(usage));
        lines.push(format!("You may say: {}.", messages.join(", ")));
    }
    if let Some((arena, game)) = view.game_at_hand() {
        let mut line = format!("The game here is {}.", arena.name);
        for player in game.round.players.iter().take(MAX_ITEMS) {
            line += &format!(" {} has {}.", view.person(player.id).unwrap_or(events::UNKNOWN_NAME), player.score);
        }
        lines.push(line);
    }
    lines.extend(details);
    let phrases = Vec::from_iter(recent_events.drain(..).filter_map(|event| events::to_phrase(view, &event)));
    if !phrases.is_empty() {
        lines.push(format!("Lately: {}.", phrases.join("; ")));
    }
    lines.join("\n")
}

fn people_dogs_and_props(view: &View) -> Vec<String> {
    let mut lines = Vec::new();
    let mut avatars = Vec::from_iter(view.avatars.values());
    avatars.sort_by_key(|avatar| &avatar.name);
    for avatar in avatars.iter().take(MAX_ITEMS) {
        lines.push(format!("{} is at {}.", avatar.name, point(avatar.footing.position())));
    }
    for dog in view.dogs.values().take(MAX_ITEMS) {
        let position = point(dog.motion.footing.position());
        let doing = trick_name(&dog.doing).replace('_', " ");
        lines.push(format!("{}'s {} is at {position}: {doing}.", dog.owner, dog.name));
    }
    for (kind, name) in Thing::PROPS {
        if let Some(place) = view.things.get(&(kind, view.my_id)) {
            lines.push(format!("Your {name} is at {}.", point(place.xz())));
        }
    }
    lines
}

fn places(view: &View) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, place) in (0..).zip(&view.map.places).take(MAX_ITEMS) {
        lines.push(format!("{}: {}", view.full_name(index), point(place.centre)));
    }
    for arena in view.map.arenas.iter().take(MAX_ITEMS) {
        lines.push(format!("{}: {}", arena.name, point(arena.centre)));
    }
    lines
}

/// Lists the person's own takes. Those that ship with a game have no number, and are left out.
fn takes(view: &View) -> String {
    let mut lines = Vec::new();
    for take in view.takes.iter().filter(|take| take.number > 0) {
        let length = seconds(take.ticks.into());
        lines.push(format!("Take {}: {length:.0} s of {}, {}.", take.number, take.game, take.source));
    }
    lines.push("The agent's panel shows the rest, under Games.".into());
    lines.join("\n")
}

fn mind(mind: &Mind) -> String {
    let drives = mind.drives.iter().take(MAX_ITEMS).map(|it| format!("{} {}, ", it.name, percent(it.level)));
    let state = format!(
        "Nature: {}. Mood: {}; {}clicker {}.",
        mind.temperament,
        mind.mood,
        String::from_iter(drives),
        percent(mind.clicker_charge)
    );
    let mut lines = vec![readable(&mind.why), state];
    lines.extend(mind.warnings.iter().take(MAX_ITEMS).map(|warning| format!("Warning: {warning}")));
    lines.extend(wasted_reward(mind));
    lines.extend(mind.markers.iter().take(MAX_ITEMS).map(|marker| {
        let [charge, release] = [marker.charge, marker.release].map(percent);
        format!("Marker {}, {}: reward {charge}, release {release}.", marker.cue, marker.name)
    }));
    let cues = mind.percepts.iter().filter(|percept| mind.markers.iter().all(|it| Some(it.cue) != percept.cue));
    lines.extend(cues.filter_map(|percept| {
        let tuples = mind.tuples.iter().filter(|tuple| tuple.specialised && tuple.cue == percept.cue);
        let tricks = Some(Vec::from_iter(tuples.map(tuple)).join("; ")).filter(|tricks| !tricks.is_empty());
        Some(format!("Cue {}, {}: {}.", percept.cue?, percept.name, tricks.as_deref().unwrap_or("no trick yet")))
    }));
    let offers =
        mind.tuples.iter().filter(|it| it.cue.is_none() && !(it.conditions.is_empty() && it.duration.is_empty()));
    lines.extend(offers.take(MAX_ITEMS).map(|it| format!("Unasked: {}.", tuple(it))));
    lines.extend(mind.tricks.iter().filter(|trick| trick.kind() != Some(TrickKind::Inborn)).map(|trick| {
        match &trick.links[..] {
            [] => format!("Learned: {} ({}).", trick.name, trick.kind),
            links => format!("Learned: {} ({}).", trick.name, links.join(", then ")),
        }
    }));
    if !mind.trainers.is_empty() {
        lines.push(format!("Also trained by {}.", mind.trainers.join(", ")));
    }
    lines.push("The mind panel shows the rest.".into());
    lines.join("\n")
}

fn tuple(tuple: &TupleLine) -> String {
    format!("{}{} ({} reliable)", trick_name(&tuple.trick), qualifiers(tuple), percent(tuple.reliability))
}

/// Says so if the latest click or marker on the timeline was credited to nothing.
fn wasted_reward(mind: &Mind) -> Option<String> {
    let latest =
        mind.timeline.iter().rfind(|it| matches!(it.kind(), Some(HappeningKind::Click | HappeningKind::Marker)))?;
    let age = mind.time - latest.began;
    latest.is_wasted.then(|| format!("The last {}, {age:.0} s ago, was credited to nothing.", latest.kind))
}

fn percent(share: f32) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn desk(desk: &Desk) -> String {
    let mut lines = Vec::new();
    for institution in desk.institutions.iter().take(MAX_ITEMS) {
        let name = &institution.name;
        let scenes = institution.scenes.iter().take(MAX_ITEMS);
        lines.extend(
            scenes.map(|it| format!("{name}.{} is {}.", it.name, if it.is_paused { "paused" } else { "open" })),
        );
        lines
            .extend(institution.settings.iter().take(MAX_ITEMS).map(|it| format!("{name}.{} = {}", it.name, it.value)));
    }
    lines.push("The host's desk shows the rest.".into());
    lines.join("\n")
}

fn agent(agent: &Agent, graph: &LearningGraph) -> String {
    let mut lines =
        Vec::from_iter(agent.orders.iter().take(MAX_ITEMS).map(|it| format!("Order {}: {}.", it.number, it.order)));
    lines.extend(graph.recordings.iter().rev().take(MAX_ITEMS).filter_map(|it| {
        let node = graph.nodes.iter().find(|node| node.id == it.arc.1)?;
        Some(format!("Recording {}: {:.1} s, to {}.", it.id, seconds(it.ticks.into()), node.message))
    }));
    lines.push(format!(
        "It is {}. The agent's panel shows the rest.",
        if agent.is_paused { "not recording" } else { "recording" }
    ));
    lines.join("\n")
}

/// Formats a point on the ground as its X and Z, which is how `walk` takes it.
fn point(point: Vec2) -> String {
    format!("({:.1}, {:.1})", rounded(point.x), rounded(point.y))
}

#[cfg(test)]
mod tests {
    use courtyard_protocol::{Footing, Hand, Happening, MarkerLine, PerceptLine, ToClient, TrickLine};

    use super::*;
    use crate::Dog;

    #[test]
    fn a_mind_reads_as_sentences_that_give_each_cues_number() {
        let cue = |number| PerceptLine { name: "a word".into(), cue: Some(number), ..PerceptLine::default() };
        let sit =
            TupleLine { trick: "sit".into(), cue: Some(4), reliability: 0.9, specialised: true, ..Default::default() };
        let links = vec!["bow".into(), "sit".into()];
        let chain = TrickLine { name: "hello".into(), kind: "chain".into(), links, ..TrickLine::default() };
        let percepts = vec![PerceptLine::default(), cue(4), cue(5)];
        let text = mind(&Mind { percepts, tuples: vec![sit], tricks: vec![chain], ..Mind::default() });
        let expected =
            ["Cue 4, a word: sit (90% reliable).", "Cue 5, a word: no trick yet.", "Learned: hello (bow, then sit)."];
        assert_eq!(Vec::from_iter(text.lines().skip(2).take(3)), expected);
    }

    #[test]
    fn a_mind_tells_of_markers_conditions_targets_durations_and_a_wasted_click() {
        let cue = |number| PerceptLine { name: format!("word {number}"), cue: Some(number), ..PerceptLine::default() };
        let go_to = TupleLine {
            trick: "go_to".into(),
            cue: Some(4),
            target: "mat".into(),
            conditions: vec!["you are walking".into(), "it is sitting".into()],
            duration: "until released".into(),
            reliability: 0.9,
            specialised: true,
            ..TupleLine::default()
        };
        let text = mind(&Mind {
            time: 12.0,
            percepts: vec![cue(4), cue(7)],
            markers: vec![MarkerLine { cue: 7, name: "word 7".into(), charge: 0.8, release: 0.0 }],
            tuples: vec![go_to],
            timeline: vec![Happening { kind: "click".into(), began: 9.0, is_wasted: true, ..Happening::default() }],
            ..Mind::default()
        });
        let expected = [
            "The last click, 3 s ago, was credited to nothing.",
            "Marker 7, word 7: reward 80%, release 0%.",
            "Cue 4, word 4: go to mat, aimed at the mat, until released, only when you are walking and it is sitting \
             (90% reliable).",
            "The mind panel shows the rest.",
        ];
        assert_eq!(Vec::from_iter(text.lines().skip(2)), expected);
    }

    #[test]
    fn an_answer_reads_as_sentences() {
        let mut link = Link::new(Vec::new());
        link.receive(vec![ToClient::Tick { tick: 246, applied: 0 }.into()]);
        link.view.my_name = "ann".into();
        link.view.me.position = Vec2::new(0.0, 4.0);
        let mut dog = Dog::default();
        dog.name = "Rex".into();
        dog.owner = "ann".into();
        dog.doing = "roll_over".into();
        dog.motion.footing = Footing::new(Vec2::new(1.0, 5.0), 0.0);
        link.view.dogs.insert(7, dog);
        let click = Event::Hand { by: link.view.my_id, hand: Hand::Click, dog: None };
        let mut events = VecDeque::from([Event::Heard { dog: 7, known: true }, click]);
        let expected = "12.3 s. You are at (0.0, 4.0).\nann's Rex is at (1.0, 5.0): roll over.\n\
                        Lately: Rex heard a cue; a click from ann.";
        assert_eq!(response(&Response::View, &link, &mut events), expected);
        assert!(events.is_empty());
    }
}
