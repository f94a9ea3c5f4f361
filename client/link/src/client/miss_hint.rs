//! The sentence by the microphone's meter that says why the last word was missed.

use std::time::Duration;

use courtyard_protocol::{Event, Id};
use web_time::Instant;

use super::text::{clipped, readable};
use crate::miss_advice;

const SHOWN_FOR: Duration = Duration::from_secs(6);
/// How long the advice takes to fade, at the end of `SHOWN_FOR`.
const FADING: Duration = Duration::from_millis(1500);

/// The latest advice, and when it came. There is only ever one, since an open microphone can bring many.
#[derive(Clone, Default)]
pub struct MissHint(Option<(String, Instant)>);

impl MissHint {
    /// Replaces the advice after a miss, and removes it once the addressed dog hears a word that it knows.
    pub fn note(&mut self, event: &Event, addressed: Option<Id>, now: Instant) {
        match event {
            Event::Missed { why, .. } => self.0 = Some((clipped(&readable(&miss_advice(why))), now)),
            Event::Heard { dog, known: true } if Some(*dog) == addressed => self.0 = None,
            _ => {}
        }
    }

    /// Returns the sentence and its opacity from 0 to 1, or `None` once it has faded.
    pub fn at(&self, now: Instant) -> Option<(&str, f32)> {
        let (advice, since) = self.0.as_ref()?;
        let left = SHOWN_FOR.checked_sub(now.duration_since(*since))?;
        Some((advice, left.div_duration_f32(FADING).min(1.0)))
    }
}

#[cfg(test)]
mod tests {
    use courtyard_protocol::Miss;

    use super::*;

    #[test]
    fn a_miss_replaces_the_last_and_fades_or_ends_with_a_known_word() {
        let mut hint = MissHint::default();
        let now = Instant::now();
        for why in [Miss::TooQuiet, Miss::Clipped] {
            hint.note(&Event::Missed { dog: 1, why }, Some(1), now);
        }
        let advice = miss_advice(&Miss::Clipped);
        assert_eq!(hint.at(now), Some((advice.as_str(), 1.0)));
        assert_eq!(hint.at(now + SHOWN_FOR - FADING / 2), Some((advice.as_str(), 0.5)));
        assert_eq!(hint.at(now + SHOWN_FOR * 2), None);

        hint.note(&Event::Heard { dog: 2, known: true }, Some(1), now);
        assert!(hint.at(now).is_some(), "that was somebody else's dog");
        hint.note(&Event::Heard { dog: 1, known: true }, Some(1), now);
        assert_eq!(hint.at(now), None);
    }
}
