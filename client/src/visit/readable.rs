//! The bot's JSON answers, as sentences.

use serde_json::Value;

const MOST_OF_EACH: usize = 20;

pub(super) fn describe(answer: &Value) -> String {
    let me = &answer["me"];
    let walking = if me["moving"] == true { ", walking" } else { "" };
    let mut lines = vec![format!("{:.1} s. You are at {}{walking}.", number(&answer["time"]), place(&me["pos"]))];
    if let Some(map) = answer.get("map") {
        lines.extend(each(&map["places"]).map(|it| format!("{}: {}", text(&it["name"]), place(&it["centre"]))));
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

fn event(event: &Value) -> String {
    let dog = text(&event["dog"]);
    match text(&event["kind"]) {
        "heard" if event["known"] == true => format!("{dog} heard a cue"),
        "heard" => format!("{dog} heard an unknown word"),
        "shows" => format!("{dog} looked {}", text(&event["feeling"])),
        "sound" => format!("a {} from {dog}", text(&event["sound"])),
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
    use super::*;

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
