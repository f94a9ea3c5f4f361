//! What each person last said, kept for as long as it takes to read.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use courtyard_protocol::Event;

const MOST_BUBBLES: usize = 8;
const MOST_CHARS: usize = 160;
const SHORTEST_TIME: Duration = Duration::from_secs(3);
const TIME_PER_CHAR: Duration = Duration::from_millis(45);

/// Speakers' names, their words and when those end, oldest first.
#[derive(Default)]
pub struct Speech(VecDeque<(String, String, Instant)>);

impl Speech {
    pub fn note(&mut self, event: &Event, now: Instant) {
        let (by, words) = match event {
            Event::Chat { by, text } => (by, text),
            Event::Accepted { message, .. } if is_step(message) => return,
            Event::Accepted { by, message, text } => (by, if text.is_empty() { message } else { text }),
            _ => return,
        };
        let words: String = words.chars().take(MOST_CHARS).collect();
        let ends = now + SHORTEST_TIME + TIME_PER_CHAR * words.chars().count() as u32;
        self.0.retain(|(speaker, ..)| speaker != by);
        self.0.push_back((by.clone(), words, ends));
        self.0.drain(..self.0.len().saturating_sub(MOST_BUBBLES));
    }

    pub fn of(&self, speaker: &str, now: Instant) -> Option<&str> {
        self.0.iter().find(|(name, _, ends)| name == speaker && now < *ends).map(|(_, words, _)| words.as_str())
    }
}

/// Whether it is a message that walking through a door sends. A rule file's own `EnterDog` is not.
pub(super) fn is_step(message: &str) -> bool {
    let name = message.split('(').next().unwrap_or_default();
    let passed = name.strip_prefix("Enter").or(name.strip_prefix("Exit"));
    passed.is_some_and(|what| ["Institution", "Scene", "Transition"].contains(&what))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_words_show_for_a_while_and_steps_through_doors_do_not() {
        let mut speech = Speech::default();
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
