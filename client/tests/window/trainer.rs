//! A scripted person at the real window, with a keyboard and a voice.

use std::time::Instant;

use courtyard_guide::Step;
use courtyard_protocol::{Event, Hand};

use crate::desk::{Desk, Process, eventually};
use crate::onlooker::Onlooker;

pub const CUE: &str = "sit";
pub const OTHER_WORD: &str = "hello";
const MAX_GOES: usize = 50;
/// How long to wait for a trick, in world time. A puppy offers nine tricks in no fixed order.
const PATIENCE_SECONDS: f32 = 240.0;
/// The longest time after a word at which a sit counts as the dog's answer to it.
const ANSWER_TICKS: u64 = 10;

pub struct Trainer<'a> {
    desk: &'a Desk,
    pub eyes: Onlooker,
    pub window: Process,
    takes: u32,
}

impl<'a> Trainer<'a> {
    /// Opens the window, and waits for the puppy. Takes are numbered from `first_take`.
    pub fn arrive(desk: &'a Desk, first_take: u32) -> Self {
        let mut window =
            desk.start_courtyard(&["--data", &desk.path("data"), "--listen", "127.0.0.1:0", "--seed", "1"]);
        let mut eyes = Onlooker::join(&window.first_line());
        assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.dogs().count() > 0), "no puppy came");
        desk.focus_window();
        eventually("the microphone to open", || desk.is_microphone_open().then_some(()));
        let mut trainer = Self { desk, eyes, window, takes: first_take };
        // The first frames are slow, and the window takes no keys before them.
        trainer.use_hand("c", Hand::Click);
        trainer.use_hand("t", Hand::Treat);
        trainer
    }

    /// Follows each of the guide's cards until the first lesson is over. `note` gets each attempt's step and start
    /// time.
    pub fn follow_the_guide(&mut self, mut note: impl FnMut(Step, Instant)) {
        for _ in 0..MAX_GOES {
            let step = self.desk.guide_step();
            let take = self.new_take(CUE);
            match step {
                Step::Capture | Step::Name => self.await_sit(),
                Step::Ask => self.await_standing(),
                _ if step.is_lesson() => {}
                _ => return,
            }
            let began = Instant::now();
            match step {
                Step::Microphone => _ = self.say(&self.desk.record(OTHER_WORD, self.takes)),
                Step::Charge => self.reward(),
                Step::Capture => {
                    self.eyes.pause(0.4);
                    self.reward();
                }
                Step::Name => {
                    self.say(&take);
                    self.reward();
                }
                _ => _ = self.ask_with(&take),
            }
            self.eyes.pause(0.6);
            note(step, began);
        }
        panic!("the guide got no farther than {:?}", self.desk.guide_step());
    }

    pub fn use_hand(&mut self, key: &str, hand: Hand) {
        let before = self.eyes.events.len();
        self.desk.keyboard("key", key);
        let is_it = |(_, event): &(u64, Event)| match event {
            Event::Hand { hand: used, .. } => *used == hand,
            Event::Refused { message, .. } => message == hand.name(),
            _ => false,
        };
        assert!(self.eyes.watch(60.0, |eyes| eyes.events[before..].iter().any(is_it)), "{key} did not {hand:?}");
    }

    pub fn reward(&mut self) {
        self.use_hand("c", Hand::Click);
        self.eyes.pause(0.2);
        self.use_hand("t", Hand::Treat);
        self.eyes.watch(10.0, |eyes| !eyes.has_treats_lying());
    }

    pub fn await_standing(&mut self) {
        assert!(self.eyes.watch(PATIENCE_SECONDS, |eyes| eyes.is_doing("stand")), "the puppy never stood still");
    }

    pub fn await_sit(&mut self) {
        self.eyes.pause(0.0);
        let before = self.eyes.sits.len();
        assert!(self.eyes.watch(PATIENCE_SECONDS, |eyes| eyes.sits.len() > before), "the puppy never sat");
    }

    /// A recording of the word that has not been used before.
    pub fn new_take(&mut self, word: &str) -> String {
        self.takes += 1;
        self.desk.record(word, self.takes)
    }

    /// Plays a recording. If the dog heard a word, returns the tick and whether it knew the word.
    pub fn say(&mut self, take: &str) -> Option<(u64, bool)> {
        let before = self.eyes.events.len();
        let _voice = self.desk.play(take);
        self.eyes.watch(6.0, |eyes| eyes.words(before).next().is_some());
        self.eyes.words(before).next()
    }

    /// Says the word to a standing dog, in a new recording, and rewards a sit. Returns whether it sat.
    pub fn ask(&mut self, word: &str) -> bool {
        let take = self.new_take(word);
        self.await_standing();
        self.ask_with(&take)
    }

    fn ask_with(&mut self, take: &str) -> bool {
        let Some((heard, true)) = self.say(take) else { return false };
        let answer = heard - 1..=heard + ANSWER_TICKS;
        let has_sat = self.eyes.watch(1.0, |eyes| eyes.sits.iter().any(|began| answer.contains(began)));
        if has_sat {
            self.eyes.pause(0.4);
            self.reward();
        }
        has_sat
    }
}
