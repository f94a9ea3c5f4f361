//! Speech bubbles: what each person last said, kept for as long as it takes to read.

use std::collections::VecDeque;
use std::time::Duration;

use courtyard_protocol::Event;
use web_time::Instant;

use super::activity::push_bounded;

const MAX_BUBBLES: usize = 8;
const MAX_CHARS: usize = 160;
const MIN_TIME: Duration = Duration::from_secs(3);
const TIME_PER_CHAR: Duration = Duration::from_millis(45);

#[derive(Clone)]
struct Bubble {
    speaker: String,
    words: String,
    ends: Instant,
}

/// The bubbles of the latest few speakers, oldest first.
#[derive(Clone, Default)]
pub struct SpeechBubbles(VecDeque<Bubble>);

impl SpeechBubbles {
    /// Gives the speaker a new bubble, if the event is something said aloud.
    pub fn note(&mut self, event: &Event, now: Instant) {
        let (by, words) = match event {
            Event::Chat { by, text } => (by, text),
            Event::Accepted { message, .. } if is_door_message(message) => return,
            Event::Accepted { by, message, text } => (by, if text.is_empty() { message } else { text }),
            _ => return,
        };
        let words: String = words.chars().take(MAX_CHARS).collect();
        let ends = now + MIN_TIME + TIME_PER_CHAR * words.chars().count() as u32;
        self.0.retain(|bubble| bubble.speaker != *by);
        push_bounded(&mut self.0, MAX_BUBBLES, Bubble { speaker: by.clone(), words, ends });
    }

    /// Returns the words in a person's bubble, if they have one now.
    pub fn of(&self, speaker: &str, now: Instant) -> Option<&str> {
        self.0.iter().find(|bubble| bubble.speaker == speaker && now < bubble.ends).map(|bubble| bubble.words.as_str())
    }
}

/// Returns whether a message is one that walking through a door sends. A rule file's own `EnterDog` is not.
pub(super) fn is_door_message(message: &str) -> bool {
    let name = courtyard_call::Call::parse(message).name;
    let passed = name.strip_prefix("Enter").or(name.strip_prefix("Exit"));
    passed.is_some_and(|what| ["Institution", "Scene", "Transition"].contains(&what))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_words_show_for_a_while_and_steps_through_doors_do_not() {
        let mut speech = SpeechBubbles::default();
        let now = Instant::now();
        let mut accept = |message: &str, text: &str| {
            speech.note(&Event::Accepted { by: "ann".into(), message: message.into(), text: text.into() }, now);
            speech.of("ann", now).map(String::from)
        };
        assert_eq!(accept("EnterScene(Trade)", "ann comes in"), None);
        assert_eq!(accept("Bid(4)", "").unwrap(), "Bid(4)");
        assert_eq!(accept("EnterDog(Rex)", "Rex is next").unwrap(), "Rex is next");
        assert_eq!(accept("ExitScene(Trade)", "").unwrap(), "Rex is next");
        assert_eq!(speech.of("bob", now), None);
        assert_eq!(speech.of("ann", now + Duration::from_secs(20)), None);
    }
}
