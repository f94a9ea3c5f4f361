//! Why a word was missed, as a trainer is told. The window and the bot both take their words from here.

use courtyard_protocol::Miss;
use serde_json::{Value, json};

/// One sentence that says what happened to a word, and what to do about it.
#[doc(hidden)]
pub fn miss_advice(miss: &Miss) -> String {
    match miss {
        Miss::TooQuiet => "That was too quiet: speak up, or move nearer to the microphone.".into(),
        Miss::Clipped => "That was so loud that it distorted: move back, or turn the microphone down.".into(),
        Miss::TalkBehind => "Other talk covered that: wait for a pause, or move nearer to the microphone.".into(),
        Miss::Close { name, trick, .. } => {
            format!("That was close to {name}, the cue for {trick}: say it again, the way that you taught it.")
        }
        _ => "That was not understood: say it again.".into(),
    }
}

/// The event in a bot's answer.
pub(crate) fn event(dog: Option<&String>, miss: &Miss) -> Option<Value> {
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
        assert_eq!(event(Some(&"Rex".into()), &miss), Some(expected));
    }
}
