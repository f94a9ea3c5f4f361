//! How each event from the server is written: as JSON for the bot, and as a phrase for the console.

use courtyard_protocol::{Event, Id, Miss, OrderReport};
use serde_json::{Value, json};

use crate::json::agent;
use crate::{View, miss_advice};

/// What a phrase calls a person or dog that is no longer in view.
pub(crate) const UNKNOWN_NAME: &str = "someone";

/// Returns an event as a phrase such as `Rex heard a cue`, or `None` for one that the console does not list.
pub(crate) fn to_phrase(view: &View, event: &Event) -> Option<String> {
    let dog_name = |dog: &Id| view.dogs.get(dog).map_or(UNKNOWN_NAME, |dog| &dog.name);
    let person = |id: &Id| view.person(*id).unwrap_or(UNKNOWN_NAME);
    Some(match event {
        Event::Heard { dog, known: true } => format!("{} heard a cue", dog_name(dog)),
        Event::Heard { dog, known: false } => format!("{} heard an unknown word", dog_name(dog)),
        Event::Saw { dog, known: true } => format!("{} saw a cue", dog_name(dog)),
        Event::Saw { dog, known: false } => format!("{} saw an unknown gesture", dog_name(dog)),
        Event::Missed { why, .. } => miss_advice(why).trim_end_matches('.').into(),
        Event::Shows { dog, feeling } => format!("{} looked {feeling}", dog_name(dog)),
        Event::Sound { dog, sound } => format!("a {sound} from {}", dog_name(dog)),
        Event::Hand { by, hand, .. } => format!("a {} from {}", hand.name(), person(by)),
        Event::Jumped { by } => format!("a jump from {}", person(by)),
        Event::Thrown { by } => format!("a throw from {}", person(by)),
        Event::Accepted { by, message, .. } | Event::Confided { by, message, .. } => format!("{by} said {message}"),
        Event::Chat { by, text } => format!("{by} said “{text}”"),
        Event::OrderEnded(OrderReport { order, failure: None, .. }) => format!("{order} was done"),
        Event::OrderEnded(OrderReport { order, failure: Some(reason), .. }) => format!("{order} failed: {reason}"),
        Event::Notice { text } | Event::Improvised { text, .. } | Event::RoundEnded { text, .. } => {
            text.trim_end_matches('.').into()
        }
        _ => return None,
    })
}

/// Returns an event as the bot prints it, or `None` for a kind that this version does not know.
pub(crate) fn to_json(view: &View, event: &Event) -> Option<Value> {
    let name = |dog: &Id| view.dogs.get(dog).map(|dog| &dog.name);
    Some(match event {
        Event::Refused { message, reason } => json!({"kind": "refused", "message": message, "reason": reason}),
        Event::Heard { dog, known } => json!({"kind": "heard", "dog": name(dog), "known": known}),
        Event::Missed { dog, why } => miss(name(dog), why)?,
        Event::Hand { by, hand, dog } => {
            json!({"kind": hand.name(), "by": view.person(*by), "dog": dog.as_ref().and_then(name)})
        }
        Event::Sound { dog, sound } => json!({"kind": "sound", "dog": name(dog), "sound": sound}),
        Event::Shows { dog, feeling } => json!({"kind": "shows", "dog": name(dog), "feeling": feeling}),
        Event::Saw { dog, known } => json!({"kind": "saw", "dog": name(dog), "known": known}),
        Event::Jumped { by } => json!({"kind": "jump", "by": view.person(*by)}),
        Event::Thrown { by } => json!({"kind": "throw", "by": view.person(*by)}),
        Event::Accepted { by, message, text } | Event::Confided { by, message, text } => {
            json!({"kind": "accepted", "by": by, "message": message, "text": text})
        }
        Event::Notice { text } => json!({"kind": "notice", "text": text}),
        Event::Chat { by, text } => json!({"kind": "chat", "by": by, "text": text}),
        Event::OrderEnded(report) => agent::report(report),
        Event::Improvised { order, text } => json!({"kind": "improvised", "order": order, "text": text}),
        Event::RoundEnded { game, score, text, .. } => {
            json!({"kind": "round", "game": game, "score": score, "text": text})
        }
        _ => return None,
    })
}

/// Returns the `missed` event, or `None` for a reason that this version does not know.
fn miss(dog: Option<&String>, miss: &Miss) -> Option<Value> {
    let why = match miss {
        Miss::TooQuiet => "too_quiet",
        Miss::Clipped => "clipped",
        Miss::TalkBehind => "talk_behind",
        Miss::Close { .. } => "close",
        _ => return None,
    };
    let mut event = json!({"kind": "missed", "dog": dog, "why": why, "text": miss_advice(miss)});
    if let Miss::Close { cue, name, trick } = miss {
        event["cue"] = json!(cue);
        event["name"] = json!(name);
        event["trick"] = json!(trick);
    }
    Some(event)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_names_the_cue_and_its_trick() {
        let miss = Miss::Close { cue: 4, name: "word “sitz”".into(), trick: "sit".into() };
        let text = "That was close to word “sitz”, the cue for sit: say it again, the way that you taught it.";
        let expected = json!({"kind": "missed", "dog": "Rex", "why": "close", "text": text,
                              "cue": 4, "name": "word “sitz”", "trick": "sit"});
        assert_eq!(super::miss(Some(&"Rex".into()), &miss), Some(expected));
    }
}
