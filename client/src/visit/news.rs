//! What has lately happened, kept for as long as the window shows it.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use courtyard::institution::talk::Transcript;
use courtyard::scene::Act;
use courtyard::widgets::clipped;
use courtyard_link::{View, message_name};
use courtyard_protocol::{Event, Id, OrderReport};

use super::miss_hint::MissHint;
use super::speech::{Speech, is_step};
use crate::audio::Sound;

pub const CAPTION_TIME: Duration = Duration::from_millis(900);
const SIGN_TIME: Duration = Duration::from_millis(1600);
const NOTICE_TIME: Duration = Duration::from_secs(6);
const INSPIRATION_TIME: Duration = Duration::from_secs(4);
const MOST_NOTICES: usize = 3;
const MOST_REPORTS: usize = 2;
const MOST_LINES: usize = 200;
const MOST_UNANSWERED: usize = 12;

/// An entry in the console.
#[derive(Clone)]
pub enum Line {
    Typed(String),
    Answer(String),
    Failure(String),
}

/// What a dog made of a `word` or a `gesture`.
pub struct Cue {
    pub kind: &'static str,
    pub is_known: bool,
}

/// Who made a sound.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Person(Id),
    Dog(Id),
}

#[derive(Clone, Copy)]
pub enum Tone {
    Trouble,
    Good,
    /// From an institution, or the guide.
    Official,
}

#[derive(Clone)]
pub struct Notice {
    pub text: String,
    pub tone: Tone,
    posted: Instant,
    is_coaching: bool,
}

#[derive(Default)]
pub struct News {
    /// By person.
    pub gestures: BTreeMap<Id, (Act, Instant)>,
    /// By dog.
    pub cues: BTreeMap<Id, (Cue, Instant)>,
    pub feelings: BTreeMap<Id, (String, Instant)>,
    /// When it formed a new trick. The reward's own feelings must not push that aside.
    pub inspired: BTreeMap<Id, Instant>,
    /// The latest of each.
    pub sounds: BTreeMap<Source, (Sound, Instant)>,
    pub speech: Speech,
    pub miss_hint: MissHint,
    pub notices: VecDeque<Notice>,
    /// Of orders, until they have been read. The agent's panel has earlier ones.
    pub reports: VecDeque<OrderReport>,
    pub transcript: VecDeque<Line>,
    pub talk: Transcript,
    /// The latest events since the console's last answer.
    pub(super) unanswered: VecDeque<Event>,
}

impl News {
    /// Says what went wrong.
    pub fn notify(&mut self, trouble: String) {
        self.post(trouble, Tone::Trouble);
    }

    pub fn tell(&mut self, news: String) {
        self.post(news, Tone::Good);
    }

    /// It takes the place of any earlier remark on the lesson.
    pub fn coach(&mut self, text: String, is_praise: bool) {
        self.notices.retain(|shown| !shown.is_coaching);
        self.post(text, if is_praise { Tone::Good } else { Tone::Official });
        if let Some(notice) = self.notices.back_mut() {
            notice.is_coaching = true;
        }
    }

    fn post(&mut self, text: String, tone: Tone) {
        let text = clipped(&text);
        self.notices.retain(|shown| shown.text != text);
        push_within(&mut self.notices, MOST_NOTICES, Notice { text, tone, posted: Instant::now(), is_coaching: false });
    }

    pub(super) fn write(&mut self, line: Line) {
        push_within(&mut self.transcript, MOST_LINES, line);
    }

    pub(super) fn note(&mut self, event: Event, view: &View, now: Instant) {
        self.talk.note(&event);
        self.speech.note(&event, now);
        self.miss_hint.note(&event, view.me.dog, now);
        match &event {
            Event::Refused { message, reason } => {
                self.write(Line::Failure(clipped(&format!("{message}: {reason}"))));
                return self.notify(match message_name(message) {
                    Some(_) if is_step(message) => format!("the door is shut: {reason}"),
                    Some(_) => format!("{message} was refused: {reason}"),
                    None => reason.clone(),
                });
            }
            Event::Notice { text } => self.post(text.clone(), Tone::Official),
            Event::RoundEnded { text, by_agent: false, .. } => self.tell(text.clone()),
            Event::OrderEnded(report) => match &report.failure {
                None if report.lines.is_empty() => self.tell(format!("done: {}", report.order)),
                Some(reason) if report.was_called_off() && report.lines.is_empty() => {
                    self.post(format!("{}: {reason}", report.order), Tone::Official);
                }
                _ => push_within(&mut self.reports, MOST_REPORTS, report.clone()),
            },
            Event::Hand { by, hand, .. } if view.avatars.contains_key(by) => {
                self.gestures.insert(*by, (Act::Hand(*hand), now));
            }
            Event::Jumped { by } if view.person(*by).is_some() => {
                self.gestures.insert(*by, (Act::Jump, now));
            }
            Event::Thrown { by } if view.person(*by).is_some() => {
                self.gestures.insert(*by, (Act::Throw, now));
            }
            Event::Heard { dog, known } | Event::Saw { dog, known } if view.dogs.contains_key(dog) => {
                let kind = if matches!(event, Event::Heard { .. }) { "word" } else { "gesture" };
                self.cues.insert(*dog, (Cue { kind, is_known: *known }, now));
            }
            Event::Shows { dog, feeling } if feeling == "inspired" && view.dogs.contains_key(dog) => {
                self.inspired.insert(*dog, now);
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
        self.cues.retain(|_, (_, at)| is_fresh(at));
        self.feelings.retain(|_, (_, at)| is_fresh(at));
        self.sounds.retain(|_, (_, at)| now.duration_since(*at) < CAPTION_TIME);
        self.inspired.retain(|_, at| now.duration_since(*at) < INSPIRATION_TIME);
        self.notices.retain(|notice| now.duration_since(notice.posted) < NOTICE_TIME);
    }
}

fn push_within<T>(queue: &mut VecDeque<T>, most: usize, item: T) {
    if queue.len() >= most {
        queue.pop_front();
    }
    queue.push_back(item);
}
