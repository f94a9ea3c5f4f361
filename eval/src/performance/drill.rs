//! A lightweight scripted trainer for benchmarks, who gives a cue every five seconds and rewards right answers. The
//! trainer knows only what the server sends to their client.

use std::ops::{AddAssign, Range};
use std::sync::Arc;

use courtyard_protocol::{Event, Id, Intent, TICKS_PER_SECOND, ToClient};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::TrainedDog;
use crate::report::{Figure, Target};
use crate::trainer::TRICKS;

pub(super) const WORD_TICKS: u64 = 5 * TICKS_PER_SECOND;
/// How long after the end of a spoken cue a dog's trick still counts as the answer to it.
const ANSWER_TICKS: u64 = 24;
/// The range of the trainer's delay before a click, and between the click and the treat.
const LAG_TICKS: Range<u64> = 4..16;

/// Counts of the cues that a benchmark's trainer said, how many the dog recognised and answered correctly, and the
/// clicks given as rewards.
#[derive(Clone, Copy, Default)]
pub(super) struct Score {
    pub words: usize,
    /// How many of the spoken cues the dog signalled that it recognised.
    pub matched: usize,
    /// How many of the spoken cues the dog both recognised and answered with the right trick.
    pub answered: usize,
    pub clicks: usize,
}

impl AddAssign for Score {
    fn add_assign(&mut self, other: Self) {
        self.words += other.words;
        self.matched += other.matched;
        self.answered += other.answered;
        self.clicks += other.clicks;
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

/// A cue that is being said, or whose answer is awaited.
struct Cue {
    word: usize,
    take: usize,
    began: u64,
    is_known: bool,
    /// Whether the first trick after the dog recognised the cue was the right one. `None` until there is such a trick.
    is_right: Option<bool>,
}

/// A scripted trainer for benchmarks, who cues their dog every five seconds and rewards right answers.
pub(super) struct Drill {
    trained_dogs: Arc<[TrainedDog]>,
    trained_dog: usize,
    random: ChaCha8Rng,
    dog: Option<Id>,
    /// The trainer's own count of ticks since their dog arrived.
    ticks: u64,
    /// The number of the latest world tick that the server has sent to this trainer.
    seen: u64,
    next_word: u64,
    cue: Option<Cue>,
    click: Option<u64>,
    treat: Option<u64>,
    pub score: Score,
}

impl Drill {
    /// Creates a benchmark trainer. `number` seeds their random choices, and picks which of `trained_dogs` they use.
    pub fn new(trained_dogs: Arc<[TrainedDog]>, number: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(number as u64);
        let trained_dog = number % trained_dogs.len();
        let next_word = random.random_range(1..=WORD_TICKS);
        Self {
            trained_dogs,
            trained_dog,
            random,
            dog: Default::default(),
            ticks: Default::default(),
            seen: Default::default(),
            next_word,
            cue: Default::default(),
            click: Default::default(),
            treat: Default::default(),
            score: Default::default(),
        }
    }

    pub fn trained_dog(&self) -> &TrainedDog {
        &self.trained_dogs[self.trained_dog]
    }

    /// Reads a frame from the server, and schedules a click if it shows the dog answering the current cue with the
    /// right trick.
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
                Some(action == self.trained_dogs[self.trained_dog].words[cue.word].0)
            }
            _ => None,
        });
        if cue.is_right == Some(true) {
            self.click = Some(self.ticks + self.random.random_range(LAG_TICKS));
        }
    }

    /// Advances the trainer by one tick, and appends their intents for it.
    pub fn tick(&mut self, intents: &mut Vec<Intent>) {
        if self.dog.is_none() {
            return;
        }
        self.ticks += 1;
        let now = self.ticks;
        let seen = self.seen;
        let words = &self.trained_dogs[self.trained_dog].words;
        if now == self.next_word {
            let word = self.random.random_range(0..words.len());
            let take = self.random.random_range(0..words[word].1.len());
            self.cue = Some(Cue { word, take, began: now, is_known: false, is_right: None });
            self.next_word = now + WORD_TICKS;
        }
        if let Some(&Cue { word, take, began, is_known, is_right }) = self.cue.as_ref() {
            let spoken = &words[word].1[take];
            if let Some(hearings) = spoken.get((now - began) as usize) {
                intents.extend(hearings.iter().map(|it| it.clone().into_intent(seen)));
            }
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
        if self.treat.take_if(|due| *due <= now).is_some() {
            intents.push(Intent::Treat { seen });
        }
    }
}
