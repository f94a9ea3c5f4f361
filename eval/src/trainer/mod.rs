//! A scripted trainer with human faults, who sees only a [`Glimpse`] and never says a take twice.

mod chaining;
mod luring;
mod shaping;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::task::Poll;

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::stage::{Glimpse, Order, Seat};
use crate::voices::{Speaker, Take};
pub use chaining::Timing;
pub use luring::{Figure, mean_gap};

pub const TRICKS: [&str; 9] = ["sit", "down", "beg", "shake", "spin", "roll_over", "bow", "jump", "bark"];

const OTHER_TRICKS: [&str; 5] = ["fetch", "trick-1", "trick-2", "trick-3", "trick-4"];

const CLICK_LAG: Range<f64> = 0.2..0.8;
const TREAT_LAG: Range<f64> = 0.2..0.8;
const WORD_LAG: Range<f64> = 0.05..0.5;
const GOOD_MISSED: f64 = 0.1;
const WRONG_CLICKED: f64 = 0.05;
/// How long after a word's end an answer may start, and how long the trainer waits for one.
const PROMPT_SECONDS: f64 = 0.5;
const ANSWER_SECONDS: f64 = 1.2;
/// The trainer gives up on a dog that shows nothing for this long, and on a step after so many offers.
const PATIENCE_SECONDS: f64 = 30.0;
const PATIENCE_OFFERS: usize = 150;

/// What came of giving a cue.
pub struct Response {
    /// The dog took the word for a cue, and the first trick that started was the right one.
    pub right: bool,
    /// And it started within half a second of the word's end.
    pub prompt: bool,
    /// The dog showed that it took the word for a cue.
    pub known: bool,
}

/// What came of saying a word with a trick.
pub struct Pairing {
    pub is_rewarded: bool,
    /// The dog showed that it knew the word, and carried on with the trick.
    pub is_known: bool,
}

pub struct Trainer {
    pub seat: Rc<RefCell<Seat>>,
    pub random: ChaCha8Rng,
    /// The takes of each word that have not been said yet.
    pub takes: Vec<Vec<Take>>,
    /// Some trainers click by the trick, and some only once they have finished their word.
    pub clicks_after_word: bool,
    /// How many times the dog has shown that it took a sound for a cue.
    pub cues_heard: usize,
    last_since: f64,
}

impl Trainer {
    /// The seed decides which word is taught first.
    pub fn new(speaker: &Speaker, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut takes = speaker.words.clone();
        takes.shuffle(&mut random);
        // Takes recorded together sound alike, so half the runs keep their order, as days would.
        if random.random() {
            for takes in &mut takes {
                takes.shuffle(&mut random);
            }
        } else {
            for takes in &mut takes {
                takes.reverse();
            }
        }
        Self { seat: Rc::default(), clicks_after_word: random.random(), random, takes, cues_heard: 0, last_since: -1.0 }
    }

    /// A trainer with the same habits, for a new stage.
    pub fn without_takes(&mut self) -> Self {
        let new = Self::new(&Speaker { words: Vec::new() }, self.random.random());
        Self { clicks_after_word: self.clicks_after_word, ..new }
    }

    pub fn order(&mut self, order: impl Into<Order>) {
        self.seat.borrow_mut().orders.push(order.into());
    }

    pub fn look(&self) -> Glimpse {
        self.seat.borrow().glimpse.clone()
    }

    pub fn now(&self) -> f64 {
        self.seat.borrow().glimpse.time
    }

    /// Lets one tick pass. Returns the trick that began in it, if any.
    pub async fn tick(&mut self) -> Option<&'static str> {
        let mut has_waited = false;
        std::future::poll_fn(
            |_| if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending },
        )
        .await;
        let glimpse = &self.seat.borrow().glimpse;
        self.cues_heard += glimpse.heard.iter().filter(|&&known| known).count();
        let is_new = std::mem::replace(&mut self.last_since, glimpse.since) != glimpse.since;
        TRICKS.into_iter().chain(OTHER_TRICKS).find(|&trick| is_new && trick == glimpse.doing)
    }

    pub async fn wait(&mut self, seconds: f64) {
        let end = self.now() + seconds;
        while self.now() < end - 1e-6 {
            self.tick().await;
        }
    }

    /// Waits for something to be seen. Returns whether it was, within this time.
    pub async fn watch_for(&mut self, seconds: f64, mut is_seen: impl FnMut(&Glimpse) -> bool) -> bool {
        let end = self.now() + seconds;
        while !is_seen(&self.seat.borrow().glimpse) {
            if self.now() >= end {
                return false;
            }
            self.tick().await;
        }
        true
    }

    /// Takes note of every tick for this long.
    pub async fn observe(&mut self, seconds: f64, mut note: impl FnMut(&Glimpse)) {
        let never = |dog: &Glimpse| {
            note(dog);
            false
        };
        self.watch_for(seconds, never).await;
    }

    pub async fn dawdle(&mut self, seconds: Range<f64>) {
        let seconds = self.random.random_range(seconds);
        self.wait(seconds).await;
    }

    /// The next trick to begin within this time.
    pub async fn trick_within(&mut self, seconds: f64) -> Option<&'static str> {
        let end = self.now() + seconds;
        while self.now() < end - 1e-6 {
            if let Some(trick) = self.tick().await {
                return Some(trick);
            }
        }
        None
    }

    pub async fn next_offer(&mut self) -> Option<&'static str> {
        self.trick_within(PATIENCE_SECONDS).await
    }

    /// Waits until the dog is standing, and a moment more.
    pub async fn await_attention(&mut self) {
        self.wait(0.5).await;
        self.watch_for(PATIENCE_SECONDS, |dog| dog.doing == "stand").await;
        self.dawdle(0.0..0.6).await;
    }

    pub async fn click_and_treat(&mut self) {
        self.order("click");
        self.dawdle(TREAT_LAG).await;
        self.order("treat");
    }

    /// Whether the trainer clicks for a trick that was, or was not, the one wanted.
    pub fn approves(&mut self, is_right: bool) -> bool {
        self.random.random_bool(if is_right { 1.0 - GOOD_MISSED } else { WRONG_CLICKED })
    }

    pub async fn react_late(&mut self) {
        self.dawdle(CLICK_LAG).await;
    }

    /// Reacts to a trick that has just begun. Returns whether it was right, and rewarded.
    pub async fn judge(&mut self, is_right: bool) -> bool {
        let clicks = self.approves(is_right);
        if clicks {
            self.react_late().await;
            self.click_and_treat().await;
        }
        clicks && is_right
    }

    pub async fn adopt(&mut self) {
        self.order("adopt Rex");
        self.wait(0.5).await;
    }

    /// Ten clicks, each with a treat, whatever the dog is doing.
    pub async fn charge(&mut self) {
        let pause = self.random.random_range(1.5..4.0);
        for _ in 0..10 {
            self.click_and_treat().await;
            self.dawdle(pause..pause + 1.0).await;
        }
    }

    /// Judges offers until the next one of `wanted` has begun.
    pub async fn await_trick(&mut self, wanted: &str) -> Option<()> {
        for _ in 0..PATIENCE_OFFERS {
            if self.next_offer().await? == wanted {
                return Some(());
            }
            self.judge(false).await;
        }
        None
    }

    /// Rewards a trick this many times.
    pub async fn capture(&mut self, trick: &str, rewards: usize) -> Option<()> {
        let mut given = 0;
        while given < rewards {
            self.await_trick(trick).await?;
            given += usize::from(self.judge(true).await);
        }
        Some(())
    }

    /// Says the word as the trick begins, and rewards it, until the dog shows that it knows the
    /// word and carries on with the trick. Returns the rewarded pairings.
    pub async fn name(&mut self, trick: &str, word: usize) -> Option<usize> {
        let mut pairings = 0;
        loop {
            let Pairing { is_rewarded, is_known } = self.pair(trick, word).await?;
            pairings += usize::from(is_rewarded);
            if is_known && pairings >= 3 {
                return Some(pairings);
            }
        }
    }

    /// Says the word as the trick next begins, and rewards it.
    pub async fn pair(&mut self, trick: &str, word: usize) -> Option<Pairing> {
        self.await_trick(trick).await?;
        let began = self.now();
        let take = self.takes[word].pop()?;
        let word_lag = self.random.random_range(WORD_LAG);
        let word_ends = word_lag + take.speech_seconds();
        let click_lag = self.random.random_range(CLICK_LAG) + if self.clicks_after_word { word_ends } else { 0.0 };
        let mut steps = vec![(word_lag, Order::Say(take))];
        let is_rewarded = self.approves(true);
        if is_rewarded {
            let treat_lag = click_lag + self.random.random_range(TREAT_LAG);
            steps.extend([(click_lag, "click".into()), (treat_lag, "treat".into())]);
        }

        let heard_before = self.cues_heard;
        let mut strayed = false;
        while !steps.is_empty() || self.now() < began + word_ends + 0.7 {
            let elapsed = self.now() - began;
            for (_, order) in steps.extract_if(.., |(lag, _)| *lag <= elapsed) {
                self.order(order);
            }
            strayed |= self.tick().await.is_some_and(|other| other != trick);
        }
        Some(Pairing { is_rewarded, is_known: self.cues_heard > heard_before && !strayed })
    }

    /// Says a take to a dog that is standing by, and judges what it does. With no trick wanted,
    /// the take is a word that the dog was never taught.
    pub async fn cue(&mut self, take: Take, wanted: Option<&str>) -> Response {
        self.await_attention().await;
        self.cue_now(take, wanted).await
    }

    /// As [`Trainer::cue`], whatever the dog is doing.
    pub async fn cue_now(&mut self, take: Take, wanted: Option<&str>) -> Response {
        let said = self.now();
        let length = take.speech_seconds();
        let heard_before = self.cues_heard;
        self.order(Order::Say(take));
        // A trick that starts before the word could have been heard is no answer to it.
        self.wait(length.min(0.3)).await;
        let started = self.trick_within(said + length + ANSWER_SECONDS - self.now()).await;
        let known = self.cues_heard > heard_before;
        let right = known && started.is_some() && started == wanted;
        let prompt = right && self.look().since <= said + length + PROMPT_SECONDS + 1e-6;
        if started.is_some() {
            self.judge(started == wanted).await;
        }
        Response { right, prompt, known }
    }
}
