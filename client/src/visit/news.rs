//! What has lately happened, kept for as long as the window shows it.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use courtyard_link::View;
use courtyard_protocol::{Event, Hand, Id};

const SIGN_TIME: Duration = Duration::from_millis(1600);
const NOTICE_TIME: Duration = Duration::from_secs(5);
const MOST_NOTICES: usize = 3;
const MOST_LINES: usize = 200;
const MOST_UNANSWERED: usize = 12;
/// The most of a server's text that is kept.
const MOST_CHARS: usize = 300;

/// An entry in the console.
#[derive(Clone)]
pub enum Line {
    Typed(String),
    Answer(String),
    Failure(String),
}

#[derive(Default)]
pub struct News {
    /// By person.
    pub gestures: BTreeMap<Id, (Hand, Instant)>,
    /// By dog: whether it knew the word.
    pub heard: BTreeMap<Id, (bool, Instant)>,
    pub feelings: BTreeMap<Id, (String, Instant)>,
    pub notices: VecDeque<(String, Instant)>,
    pub transcript: VecDeque<Line>,
    /// The latest events since the console's last answer.
    pub(super) unanswered: VecDeque<Event>,
}

impl News {
    pub fn notify(&mut self, notice: String) {
        self.notices.retain(|(shown, _)| *shown != notice);
        push_within(&mut self.notices, MOST_NOTICES, (notice, Instant::now()));
    }

    pub(super) fn write(&mut self, line: Line) {
        push_within(&mut self.transcript, MOST_LINES, line);
    }

    pub(super) fn note(&mut self, event: Event, view: &View, now: Instant) {
        let clipped = |text: &str| text.chars().take(MOST_CHARS).collect::<String>();
        match &event {
            Event::Refused { message, reason } => {
                self.write(Line::Failure(clipped(&format!("{message}: {reason}"))));
                return self.notify(clipped(reason));
            }
            Event::Hand { by, hand, .. } if view.avatars.contains_key(by) => {
                self.gestures.insert(*by, (*hand, now));
            }
            Event::Heard { dog, known } if view.dogs.contains_key(dog) => {
                self.heard.insert(*dog, (*known, now));
            }
            Event::Shows { dog, feeling } if view.dogs.contains_key(dog) => {
                self.feelings.insert(*dog, (clipped(feeling), now));
            }
            _ => {}
        }
        push_within(&mut self.unanswered, MOST_UNANSWERED, event);
    }

    pub fn forget_old(&mut self, now: Instant) {
        let is_fresh = |at: &Instant| now.duration_since(*at) < SIGN_TIME;
        self.gestures.retain(|_, (_, at)| is_fresh(at));
        self.heard.retain(|_, (_, at)| is_fresh(at));
        self.feelings.retain(|_, (_, at)| is_fresh(at));
        self.notices.retain(|(_, at)| now.duration_since(*at) < NOTICE_TIME);
    }
}

fn push_within<T>(queue: &mut VecDeque<T>, most: usize, item: T) {
    if queue.len() >= most {
        queue.pop_front();
    }
    queue.push_back(item);
}
