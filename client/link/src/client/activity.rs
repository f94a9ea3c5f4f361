//! Recent events, each kept for as long as the window shows it.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use courtyard_protocol::{Event, Feeling, Hand, Id, OrderReport};
use web_time::Instant;

use super::miss_hint::MissHint;
use super::speech::{SpeechBubbles, is_door_message};
use super::text::clipped;
use super::{Source, Transcript};
use crate::{View, message_name};

/// How long a sound's caption is shown.
pub const CAPTION_TIME: Duration = Duration::from_millis(900);
const SIGN_TIME: Duration = Duration::from_millis(1600);
const NOTICE_TIME: Duration = Duration::from_secs(6);
const NEW_TRICK_TIME: Duration = Duration::from_secs(4);
const MAX_NOTICES: usize = 3;
const MAX_REPORTS: usize = 2;

/// A brief action that an avatar's body shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Hand(Hand),
    Throw,
    Jump,
}

/// A word or gesture that a dog has just noticed.
#[derive(Clone, Copy)]
pub struct Cue {
    pub kind: CueKind,
    /// Whether the dog recognised it.
    pub is_known: bool,
}

/// The ways to give a cue. Each displays as its noun.
#[derive(Clone, Copy)]
pub enum CueKind {
    Word,
    Gesture,
}

impl std::fmt::Display for CueKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Word => "word",
            Self::Gesture => "gesture",
        })
    }
}

/// The kind of a notice, which sets its colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Error,
    Good,
    /// Plain information, from an institution or the guide.
    Info,
}

/// A short message that floats over the picture for a few seconds.
#[derive(Clone)]
pub struct Notice {
    pub text: String,
    pub tone: Tone,
    posted: Instant,
    is_coaching: bool,
}

/// The recent events that the window is showing. Each `Instant` is when one happened.
#[derive(Clone, Default)]
pub struct Activity {
    /// Each person's latest act.
    pub acts: BTreeMap<Id, (Act, Instant)>,
    /// The latest cue that each dog noticed.
    pub cues: BTreeMap<Id, (Cue, Instant)>,
    /// The latest feeling that each dog showed, by the name that the server sends.
    pub feelings: BTreeMap<Id, (String, Instant)>,
    /// When each dog formed a new trick. It is kept apart from `feelings`, where the reward would replace it at once.
    pub new_tricks: BTreeMap<Id, Instant>,
    /// The caption for the latest sound from each source.
    pub captions: BTreeMap<Source, (&'static str, Instant)>,
    pub speech: SpeechBubbles,
    pub miss_hint: MissHint,
    pub notices: VecDeque<Notice>,
    /// The agent's unread reports on orders that have ended. The agent's panel has earlier ones.
    pub reports: VecDeque<OrderReport>,
    pub transcript: Transcript,
}

impl Activity {
    /// Shows a notice. One with the same text is replaced.
    pub(super) fn post(&mut self, text: &str, tone: Tone, now: Instant) {
        let text = clipped(text);
        self.notices.retain(|shown| shown.text != text);
        push_bounded(&mut self.notices, MAX_NOTICES, Notice { text, tone, posted: now, is_coaching: false });
    }

    /// Shows a remark from the guided lesson, in place of any earlier one.
    pub(super) fn post_coaching(&mut self, text: &str, tone: Tone, now: Instant) {
        self.notices.retain(|shown| !shown.is_coaching);
        self.post(text, tone, now);
        if let Some(notice) = self.notices.back_mut() {
            notice.is_coaching = true;
        }
    }

    /// Records what the window is to show for an event from the server.
    pub(super) fn note(&mut self, event: &Event, view: &View, now: Instant) {
        self.transcript.note(event);
        self.speech.note(event, now);
        self.miss_hint.note(event, view.me.dog, now);
        match event {
            Event::Refused { message, reason } => self.post(&refusal_text(message, reason), Tone::Error, now),
            Event::Notice { text } => self.post(text, Tone::Info, now),
            Event::RoundEnded { text, by_agent: false, .. } => self.post(text, Tone::Good, now),
            Event::OrderEnded(report) => match &report.failure {
                None if report.lines.is_empty() => self.post(&format!("done: {}", report.order), Tone::Good, now),
                Some(reason) if report.was_called_off() && report.lines.is_empty() => {
                    self.post(&format!("{}: {reason}", report.order), Tone::Info, now);
                }
                _ => push_bounded(&mut self.reports, MAX_REPORTS, report.clone()),
            },
            Event::Hand { by, hand, .. } if view.avatars.contains_key(by) => {
                self.acts.insert(*by, (Act::Hand(*hand), now));
            }
            Event::Jumped { by } if view.person(*by).is_some() => {
                self.acts.insert(*by, (Act::Jump, now));
            }
            Event::Thrown { by } if view.person(*by).is_some() => {
                self.acts.insert(*by, (Act::Throw, now));
            }
            Event::Heard { dog, known } if view.dogs.contains_key(dog) => {
                self.cues.insert(*dog, (Cue { kind: CueKind::Word, is_known: *known }, now));
            }
            Event::Saw { dog, known } if view.dogs.contains_key(dog) => {
                self.cues.insert(*dog, (Cue { kind: CueKind::Gesture, is_known: *known }, now));
            }
            Event::Shows { dog, feeling }
                if feeling.parse() == Ok(Feeling::Inspired) && view.dogs.contains_key(dog) =>
            {
                self.new_tricks.insert(*dog, now);
            }
            Event::Shows { dog, feeling } if view.dogs.contains_key(dog) => {
                self.feelings.insert(*dog, (clipped(feeling), now));
            }
            _ => {}
        }
    }

    /// Drops whatever has been shown for long enough.
    pub(super) fn expire(&mut self, now: Instant) {
        let age = |at: &Instant| now.duration_since(*at);
        self.acts.retain(|_, (_, at)| age(at) < SIGN_TIME);
        self.cues.retain(|_, (_, at)| age(at) < SIGN_TIME);
        self.feelings.retain(|_, (_, at)| age(at) < SIGN_TIME);
        self.captions.retain(|_, (_, at)| age(at) < CAPTION_TIME);
        self.new_tricks.retain(|_, at| age(at) < NEW_TRICK_TIME);
        self.notices.retain(|notice| age(&notice.posted) < NOTICE_TIME);
    }
}

/// Returns the notice for something that the server refused.
fn refusal_text(message: &str, reason: &str) -> String {
    match message_name(message) {
        Some(_) if is_door_message(message) => format!("the door is shut: {reason}"),
        Some(_) => format!("{message} was refused: {reason}"),
        None => reason.into(),
    }
}

/// Appends to a queue of at most `max` items, dropping the oldest if it is full.
pub(super) fn push_bounded<T>(queue: &mut VecDeque<T>, max: usize, item: T) {
    if queue.len() >= max {
        queue.pop_front();
    }
    queue.push_back(item);
}
