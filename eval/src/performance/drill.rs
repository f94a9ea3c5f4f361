//! A trainer who gives a cue every five seconds, and rewards the right answers. They see only their own frames.

use std::ops::{AddAssign, Range};
use std::sync::Arc;

use courtyard_protocol::{Event, Id, Intent, TICKS_PER_SECOND, ToClient};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::Pupil;
use crate::report::{Figure, Target};
use crate::trainer::TRICKS;

pub(super) const WORD_TICKS: u64 = 5 * TICKS_PER_SECOND;
/// From the end of a word to the last moment for an answer.
const ANSWER_TICKS: u64 = 24;
const LAG_TICKS: Range<u64> = 4..16;

#[derive(Clone, Copy, Default)]
pub(super) struct Score {
    pub words: usize,
    /// Those that the dog showed that it knew, and of them, those that it followed by the right trick.
    pub matched: usize,
    pub answered: usize,
    pub clicks: usize,
}

impl AddAssign for Score {
    fn add_assign(&mut self, other: Self) {
        let Self { words, matched, answered, clicks } = other;
        *self = Self {
            words: self.words + words,
            matched: self.matched + matched,
            answered: self.answered + answered,
            clicks: self.clicks + clicks,
        };
    }
}

impl Score {
    pub fn figures(self, credited: usize) -> [Figure; 4] {
        let share = (self.words > 0).then(|| self.answered as f64 / self.words as f64);
        [
            Figure::one("words_matched", Some(self.matched as f64), Target::None).of(self.words),
            Figure::one("answered", share, Target::AtLeast(0.9)).of(self.words),
            Figure::one("rewards_given", Some(self.clicks as f64), Target::None),
            Figure::one("rewards_credited", Some(credited as f64), Target::None).of(self.clicks),
        ]
    }
}

struct Cue {
    word: usize,
    take: usize,
    began: u64,
    is_known: bool,
    /// Whether the first trick after that was the right one.
    is_right: Option<bool>,
}

pub(super) struct Drill {
    class: Arc<[Pupil]>,
    pupil: usize,
    random: ChaCha8Rng,
    dog: Option<Id>,
    /// Their own count of ticks since the dog came, and the latest that they have been shown.
    beats: u64,
    seen: u64,
    next_word: u64,
    cue: Option<Cue>,
    click: Option<u64>,
    treat: Option<u64>,
    pub score: Score,
}

impl Drill {
    /// Each number is another trainer.
    pub fn new(class: Arc<[Pupil]>, number: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(number as u64);
        let pupil = number % class.len();
        let next_word = random.random_range(1..=WORD_TICKS);
        Self {
            class,
            pupil,
            random,
            dog: Default::default(),
            beats: Default::default(),
            seen: Default::default(),
            next_word,
            cue: Default::default(),
            click: Default::default(),
            treat: Default::default(),
            score: Default::default(),
        }
    }

    pub fn pupil(&self) -> &Pupil {
        &self.class[self.pupil]
    }

    pub fn see(&mut self, frame: &[ToClient]) {
        for message in frame {
            match message {
                ToClient::You(you) => self.dog = you.dog,
                ToClient::Tick { tick, .. } => self.seen = *tick,
                ToClient::Event(Event::Heard { dog, known: true }) if Some(*dog) == self.dog => {
                    if let Some(cue) = &mut self.cue {
                        cue.is_known = true;
                    }
                }
                _ => {}
            }
        }
        let Some(cue) = self.cue.as_mut().filter(|cue| cue.is_known && cue.is_right.is_none()) else { return };
        cue.is_right = frame.iter().find_map(|message| match message {
            ToClient::DogDoes { id, action, .. } if Some(*id) == self.dog && TRICKS.contains(&action.as_str()) => {
                Some(action == self.class[self.pupil].words[cue.word].0)
            }
            _ => None,
        });
        if cue.is_right == Some(true) {
            self.click = Some(self.beats + self.random.random_range(LAG_TICKS));
        }
    }

    /// What they do in the next tick.
    pub fn beat(&mut self, intents: &mut Vec<Intent>) {
        if self.dog.is_none() {
            return;
        }
        self.beats += 1;
        let now = self.beats;
        let seen = self.seen;
        let words = &self.class[self.pupil].words;
        if now == self.next_word {
            let word = self.random.random_range(0..words.len());
            let take = self.random.random_range(0..words[word].1.len());
            self.cue = Some(Cue { word, take, began: now, is_known: false, is_right: None });
            self.next_word = now + WORD_TICKS;
        }
        if let Some(&Cue { word, take, began, is_known, is_right }) = self.cue.as_ref() {
            let spoken = &words[word].1[take];
            intents.extend(
                spoken.get((now - began) as usize).into_iter().flatten().map(|it| it.clone().into_intent(seen)),
            );
            if is_right.is_some() || now >= began + spoken.len() as u64 + ANSWER_TICKS {
                let answered = (is_right == Some(true)).into();
                self.score += Score { words: 1, matched: is_known.into(), answered, clicks: 0 };
                self.cue = None;
            }
        }
        if self.click.take_if(|due| *due <= now).is_some() {
            intents.push(Intent::Click { seen });
            self.treat = Some(now + self.random.random_range(LAG_TICKS));
            self.score.clicks += 1;
        }
        intents.extend(self.treat.take_if(|due| *due <= now).map(|_| Intent::Treat { seen }));
    }
}
