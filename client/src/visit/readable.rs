//! The bot's answers, as sentences.

use courtyard::theme::trick_name;
use courtyard_protocol::{Agent, Desk, LearningGraph, Mind, seconds};
use serde_json::Value;

const MOST_OF_EACH: usize = 20;

pub(super) fn describe(answer: &Value) -> String {
    let me = &answer["me"];
    let walking = if me["moving"] == true { ", walking" } else { "" };
    let mut lines = vec![format!("{:.1} s. You are at {}{walking}.", number(&answer["time"]), place(&me["pos"]))];
    if let (Some(institution), Some(role)) = (me["institution"].as_str(), me["role"].as_str()) {
        lines.push(format!("You are in {institution}.{}, as {role}.", text(&me["place"])));
    }
    let may_say = Vec::from_iter(each(&answer["may_say"]).map(|sayable| {
        let fields = Vec::from_iter(each(&sayable["fields"]).map(|field| text(&field["name"])));
        format!("{}({})", text(&sayable["message"]), fields.join(", "))
    }));
    lines.extend((!may_say.is_empty()).then(|| format!("You may say: {}.", may_say.join(", "))));
    lines.extend(answer["game"]["name"].as_str().map(|game| {
        let scores = each(&answer["game"]["players"]).map(|it| format!(" {} has {}.", text(&it["name"]), it["score"]));
        format!("The game here is {game}.{}", String::from_iter(scores))
    }));
    if let Some(takes) = answer.get("takes") {
        let own = takes.as_array().into_iter().flatten().filter(|take| take["number"].is_u64());
        lines = Vec::from_iter(own.map(|it| {
            let game = text(&it["game"]);
            let source = text(&it["source"]);
            format!("Take {}: {:.0} s of {game}, {source}.", it["number"], number(&it["seconds"]))
        }));
        lines.push("The agent's panel shows the rest, under Games.".into());
        return lines.join("\n");
    }
    if let Some(map) = answer.get("map") {
        lines.extend(each(&map["places"]).map(|it| {
            let building = it["institution"].as_str().map(|name| format!("{name}.")).unwrap_or_default();
            format!("{building}{}: {}", text(&it["name"]), place(&it["centre"]))
        }));
        lines.extend(each(&map["arenas"]).map(|it| format!("{}: {}", text(&it["game"]), place(&it["centre"]))));
    } else {
        lines.extend(each(&answer["avatars"]).map(|it| format!("{} is at {}.", text(&it["name"]), place(&it["pos"]))));
        lines.extend(each(&answer["dogs"]).map(|dog| {
            let [name, owner, doing] = ["name", "owner", "doing"].map(|key| text(&dog[key]));
            format!("{owner}'s {name} is at {}: {}.", place(&dog["pos"]), doing.replace('_', " "))
        }));
    }
    let events: Vec<String> = each(&answer["events"]).map(event).collect();
    lines.extend((!events.is_empty()).then(|| format!("Lately: {}.", events.join("; "))));
    lines.join("\n")
}

pub(super) fn describe_mind(mind: &Mind) -> String {
    let percent = |share: f32| format!("{:.0}%", 100.0 * share);
    let drives = mind.drives.iter().take(MOST_OF_EACH).map(|it| format!("{} {}, ", it.name, percent(it.level)));
    let state = format!(
        "Nature: {}. Mood: {}; {}clicker {}.",
        mind.temperament,
        mind.mood,
        String::from_iter(drives),
        percent(mind.clicker_charge)
    );
    let mut lines = vec![mind.why.clone(), state];
    lines.extend(mind.warnings.iter().take(MOST_OF_EACH).map(|warning| format!("Warning: {warning}")));
    lines.extend(mind.percepts.iter().filter_map(|percept| {
        let tuples = mind.tuples.iter().filter(|tuple| tuple.specialised && tuple.cue == percept.cue);
        let tricks = tuples.map(|it| format!("{} ({} reliable)", trick_name(&it.trick), percent(it.reliability)));
        let tricks = Some(Vec::from_iter(tricks).join(", ")).filter(|tricks| !tricks.is_empty());
        Some(format!("Cue {}, {}: {}.", percept.cue?, percept.name, tricks.as_deref().unwrap_or("no trick yet")))
    }));
    lines.extend(mind.tricks.iter().filter(|trick| trick.kind != "inborn").map(|trick| match &trick.links[..] {
        [] => format!("Learned: {} ({}).", trick.name, trick.kind),
        links => format!("Learned: {} ({}).", trick.name, links.join(", then ")),
    }));
    lines.extend((!mind.trainers.is_empty()).then(|| format!("Also trained by {}.", mind.trainers.join(", "))));
    lines.push("The mind panel shows the rest.".into());
    lines.join("\n")
}

pub(super) fn describe_desk(desk: &Desk) -> String {
    let mut lines = Vec::new();
    for institution in desk.institutions.iter().take(MOST_OF_EACH) {
        let name = &institution.name;
        let scenes = institution.scenes.iter().take(MOST_OF_EACH);
        lines.extend(
            scenes.map(|it| format!("{name}.{} is {}.", it.name, if it.is_paused { "paused" } else { "open" })),
        );
        lines.extend(
            institution.settings.iter().take(MOST_OF_EACH).map(|it| format!("{name}.{} = {}", it.name, it.value)),
        );
    }
    lines.push("The host's desk shows the rest.".into());
    lines.join("\n")
}

pub(super) fn describe_agent(agent: &Agent, graph: &LearningGraph) -> String {
    let mut lines =
        Vec::from_iter(agent.orders.iter().take(MOST_OF_EACH).map(|it| format!("Order {}: {}.", it.number, it.order)));
    lines.extend(graph.recordings.iter().rev().take(MOST_OF_EACH).filter_map(|it| {
        let node = graph.nodes.iter().find(|node| node.id == it.arc.1)?;
        Some(format!("Recording {}: {:.1} s, to {}.", it.id, seconds(it.ticks.into()), node.message))
    }));
    lines.push(format!(
        "It is {}. The agent's panel shows the rest.",
        if agent.is_paused { "not recording" } else { "recording" }
    ));
    lines.join("\n")
}

fn event(event: &Value) -> String {
    let dog = text(&event["dog"]);
    match text(&event["kind"]) {
        "heard" if event["known"] == true => format!("{dog} heard a cue"),
        "heard" => format!("{dog} heard an unknown word"),
        "saw" if event["known"] == true => format!("{dog} saw a cue"),
        "saw" => format!("{dog} saw an unknown gesture"),
        "shows" => format!("{dog} looked {}", text(&event["feeling"])),
        "sound" => format!("a {} from {dog}", text(&event["sound"])),
        "accepted" => format!("{} said {}", text(&event["by"]), text(&event["message"])),
        "chat" => format!("{} said “{}”", text(&event["by"]), text(&event["text"])),
        "done" => format!("{} was done", text(&event["order"])),
        "failed" => format!("{} failed: {}", text(&event["order"]), text(&event["reason"])),
        "notice" | "improvised" | "round" | "missed" => text(&event["text"]).trim_end_matches('.').into(),
        kind => format!("a {kind} from {}", text(&event["by"])),
    }
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten().take(MOST_OF_EACH)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("someone")
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}

/// X and Z, as `walk` takes them.
fn place(point: &Value) -> String {
    format!("({:.1}, {:.1})", number(&point[0]), each(point).last().map_or(0.0, number))
}

#[cfg(test)]
mod tests {
    use courtyard_protocol::{PerceptLine, TrickLine, TupleLine};

    use super::*;

    #[test]
    fn a_mind_reads_as_sentences_that_give_each_cues_number() {
        let cue = |number| PerceptLine { name: "a word".into(), cue: Some(number), ..PerceptLine::default() };
        let sit =
            TupleLine { trick: "sit".into(), cue: Some(4), reliability: 0.9, specialised: true, ..Default::default() };
        let links = vec!["bow".into(), "sit".into()];
        let chain = TrickLine { name: "hello".into(), kind: "chain".into(), links, ..TrickLine::default() };
        let percepts = vec![PerceptLine::default(), cue(4), cue(5)];
        let text = describe_mind(&Mind { percepts, tuples: vec![sit], tricks: vec![chain], ..Mind::default() });
        let expected =
            ["Cue 4, a word: sit (90% reliable).", "Cue 5, a word: no trick yet.", "Learned: hello (bow, then sit)."];
        assert_eq!(Vec::from_iter(text.lines().skip(2).take(3)), expected);
    }

    #[test]
    fn an_answer_reads_as_sentences() {
        let answer = serde_json::json!({
            "time": 12.3,
            "me": {"pos": [0, 0, 4], "moving": false},
            "dogs": [{"name": "Rex", "owner": "ann", "pos": [1, 0, 5], "doing": "roll_over"}],
            "events": [{"kind": "heard", "dog": "Rex", "known": true}, {"kind": "click", "by": "ann"}],
        });
        let expected = "12.3 s. You are at (0.0, 4.0).\nann's Rex is at (1.0, 5.0): roll over.\n\
                        Lately: Rex heard a cue; a click from ann.";
        assert_eq!(describe(&answer), expected);
    }
}
