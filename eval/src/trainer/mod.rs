//! A scripted dog trainer with human faults, such as late and missed clicks. They see only an [`Observation`], and
//! never test a cue with a voice clip that the dog has been taught with.
//!
//! A method returns `None` if the trainer gave up, or ran out of clips.

mod chaining;
mod exercises;
mod luring;
mod shaping;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::task::Poll;

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::stage::{Mailbox, Observation, ScriptCommand};
use crate::voices::{Speaker, VoiceClip};
pub use chaining::Timing;
pub use exercises::Exercise;
pub use luring::{LurePath, mean_gap};

/// The tricks that every dog is born with.
pub const TRICKS: [&str; 9] = ["sit", "down", "beg", "shake", "spin", "roll_over", "bow", "jump", "bark"];

/// The other actions that count as tricks: fetching, the exercises, and the first four tricks that a dog learns by
/// luring.
const OTHER_TRICKS: [&str; 10] =
    ["fetch", "come", "heel", "go_to", "touch", "leave", "trick-1", "trick-2", "trick-3", "trick-4"];

/// The range of the delay from seeing a trick to clicking, in seconds.
const CLICK_LAG: Range<f64> = 0.2..0.8;
/// The range of the delay from a click to its treat, in seconds.
const TREAT_LAG: Range<f64> = 0.2..0.8;
/// The range of the delay from the start of a trick to saying its word, in seconds.
const WORD_LAG: Range<f64> = 0.05..0.5;
/// The chance that the trainer fails to click for the right trick.
const GOOD_MISSED: f64 = 0.1;
/// The chance that the trainer clicks for a wrong trick.
const WRONG_CLICKED: f64 = 0.05;
/// How soon after the end of a spoken cue the dog's trick must start to count as a prompt answer.
const PROMPT_SECONDS: f64 = 0.5;
/// How long after the end of a spoken cue the trainer waits for the dog to start a trick.
const ANSWER_SECONDS: f64 = 1.2;
/// How long the trainer waits for a dog that does nothing, before giving up.
const PATIENCE_SECONDS: f64 = 30.0;
/// How many of the dog's unprompted tricks the trainer watches while waiting for the wanted one, before giving up.
const PATIENCE_OFFERS: usize = 150;

/// How many times one word can be said in a lesson that plays its clips over and over.
const MAX_REPLAYS: usize = 600;

/// The dog's response to a cue.
pub struct Response {
    /// Whether the dog recognised the word as a cue, and its first trick was the right one.
    pub right: bool,
    /// Whether the response was right, and started within half a second of the word's end.
    pub prompt: bool,
    /// Whether the dog showed that it recognised the word as a cue.
    pub known: bool,
}

/// The outcome of saying a word while the dog performs a trick.
pub struct Pairing {
    pub is_rewarded: bool,
    /// Whether the dog showed that it knew the word, and carried on with the trick.
    pub is_known: bool,
}

/// A scripted trainer. Its async methods are the steps from which lessons are written.
pub struct Trainer {
    pub mailbox: Rc<RefCell<Mailbox>>,
    pub random: ChaCha8Rng,
    /// For each of the trainer's words, the voice clips that have not been played yet.
    pub takes: Vec<Vec<VoiceClip>>,
    /// Whether, when pairing a word with a trick, this trainer waits until the word has ended to click. If not, the
    /// click is timed from the start of the trick.
    pub clicks_after_word: bool,
    /// How many times the dog has shown that it took a sound for a cue.
    pub cues_heard: usize,
    /// The start time of the action that the dog was doing at the previous tick. A different start time shows that a
    /// new action has begun.
    last_since: f64,
}

impl Trainer {
    /// Creates a trainer with a speaker's voice. The seed decides their habits, and the order of the words.
    pub fn new(speaker: &Speaker, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut takes = speaker.words.clone();
        takes.shuffle(&mut random);
        // Clips that were recorded together sound alike, so half the runs keep them in order, as a real owner's days
        // would.
        if random.random() {
            for takes in &mut takes {
                takes.shuffle(&mut random);
            }
        } else {
            for takes in &mut takes {
                takes.reverse();
            }
        }
        Self {
            mailbox: Rc::default(),
            clicks_after_word: random.random(),
            random,
            takes,
            cues_heard: 0,
            last_since: -1.0,
        }
    }

    /// Returns a new trainer who times clicks as this one does but has no voice clips, for use in another world.
    pub fn without_takes(&mut self) -> Self {
        let new = Self::new(&Speaker { words: Vec::new() }, self.random.random());
        Self { clicks_after_word: self.clicks_after_word, ..new }
    }

    /// For a lesson that needs more clips than a speaker has: takes `count` clips of each word out of the trainer's supply,
    /// and returns them for the test. The rest are then played over and over.
    pub fn hold_back_takes(&mut self, count: usize) -> Vec<Vec<VoiceClip>> {
        let hold_back = |takes: &mut Vec<VoiceClip>| {
            let unheard = Vec::from_iter(takes.drain(..count.min(takes.len().saturating_sub(3))));
            *takes = takes.iter().rev().cycle().take(MAX_REPLAYS).cloned().collect();
            takes.reverse();
            unheard
        };
        self.takes.iter_mut().map(hold_back).collect()
    }

    pub fn command(&mut self, command: impl Into<ScriptCommand>) {
        self.mailbox.borrow_mut().commands.push(command.into());
    }

    pub fn look(&self) -> Observation {
        self.mailbox.borrow().observation.clone()
    }

    pub fn now(&self) -> f64 {
        self.mailbox.borrow().observation.time
    }

    /// Lets one tick pass. Returns the trick that began in it, if any.
    pub async fn tick(&mut self) -> Option<&'static str> {
        let mut has_waited = false;
        std::future::poll_fn(
            |_| if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending },
        )
        .await;
        let observation = &self.mailbox.borrow().observation;
        self.cues_heard += observation.heard.iter().filter(|&&known| known).count();
        let is_new = std::mem::replace(&mut self.last_since, observation.since) != observation.since;
        TRICKS.into_iter().chain(OTHER_TRICKS).find(|&trick| is_new && trick == observation.doing)
    }

    pub async fn wait(&mut self, seconds: f64) {
        let end = self.now() + seconds;
        while self.now() < end - 1e-6 {
            self.tick().await;
        }
    }

    /// Waits up to `seconds` for an observation that passes `is_seen`. Returns whether one came.
    pub async fn watch_for(&mut self, seconds: f64, mut is_seen: impl FnMut(&Observation) -> bool) -> bool {
        let end = self.now() + seconds;
        while !is_seen(&self.mailbox.borrow().observation) {
            if self.now() >= end {
                return false;
            }
            self.tick().await;
        }
        true
    }

    /// Calls `note` with the observation of every tick for `seconds`.
    pub async fn observe(&mut self, seconds: f64, mut note: impl FnMut(&Observation)) {
        let never = |dog: &Observation| {
            note(dog);
            false
        };
        self.watch_for(seconds, never).await;
    }

    pub async fn wait_random(&mut self, seconds: Range<f64>) {
        let seconds = self.random.random_range(seconds);
        self.wait(seconds).await;
    }

    /// Waits up to `seconds` for a trick to begin, and returns it.
    pub async fn trick_within(&mut self, seconds: f64) -> Option<&'static str> {
        let end = self.now() + seconds;
        while self.now() < end - 1e-6 {
            if let Some(trick) = self.tick().await {
                return Some(trick);
            }
        }
        None
    }

    /// Waits for the next trick that the dog offers.
    pub async fn next_offer(&mut self) -> Option<&'static str> {
        self.trick_within(PATIENCE_SECONDS).await
    }

    /// Waits until the dog is standing, and a moment more.
    pub async fn await_attention(&mut self) {
        self.wait(0.5).await;
        self.watch_for(PATIENCE_SECONDS, |dog| dog.doing == "stand").await;
        self.wait_random(0.0..0.6).await;
    }

    pub async fn click_and_treat(&mut self) {
        self.command("click");
        self.wait_random(TREAT_LAG).await;
        self.command("treat");
    }

    /// Decides at random whether to click, given whether the trick was the wanted one. The trainer sometimes errs
    /// either way.
    pub fn approves(&mut self, is_right: bool) -> bool {
        self.random.random_bool(if is_right { 1.0 - GOOD_MISSED } else { WRONG_CLICKED })
    }

    pub async fn react_late(&mut self) {
        self.wait_random(CLICK_LAG).await;
    }

    /// Reacts to a trick that has just begun, usually with a click and a treat if it is right. Returns whether it was
    /// both right and rewarded.
    pub async fn judge(&mut self, is_right: bool) -> bool {
        let clicks = self.approves(is_right);
        if clicks {
            self.react_late().await;
            self.click_and_treat().await;
        }
        clicks && is_right
    }

    pub async fn adopt(&mut self) {
        self.command("adopt Rex");
        self.wait(0.5).await;
    }

    /// Charges the clicker, which teaches the dog that a click means a treat: gives ten clicks, each with a treat,
    /// whatever the dog is doing.
    pub async fn charge(&mut self) {
        let pause = self.random.random_range(1.5..4.0);
        for _ in 0..10 {
            self.click_and_treat().await;
            self.wait_random(pause..pause + 1.0).await;
        }
    }

    /// Waits until the dog offers the trick `wanted`. Other tricks go unrewarded meanwhile, except for the trainer's
    /// occasional mistaken click.
    pub async fn await_trick(&mut self, wanted: &str) -> Option<()> {
        for _ in 0..PATIENCE_OFFERS {
            if self.next_offer().await? == wanted {
                return Some(());
            }
            self.judge(false).await;
        }
        None
    }

    /// Captures a trick: waits for the dog to offer it, and rewards it, `rewards` times.
    pub async fn capture(&mut self, trick: &str, rewards: usize) -> Option<()> {
        let mut given = 0;
        while given < rewards {
            self.await_trick(trick).await?;
            if self.judge(true).await {
                given += 1;
            }
        }
        Some(())
    }

    /// Puts a trick on cue: pairs it with a word until the dog shows that it knows the word. Returns the number of
    /// rewarded pairings.
    pub async fn name(&mut self, trick: &str, word: usize) -> Option<usize> {
        let mut pairings = 0;
        loop {
            let Pairing { is_rewarded, is_known } = self.pair(trick, word).await?;
            if is_rewarded {
                pairings += 1;
            }
            if is_known && pairings >= 3 {
                return Some(pairings);
            }
        }
    }

    /// Waits for the dog to offer `trick`, says the trainer's word number `word` as it begins, and usually rewards it.
    pub async fn pair(&mut self, trick: &str, word: usize) -> Option<Pairing> {
        self.await_trick(trick).await?;
        let began = self.now();
        let take = self.takes[word].pop()?;
        let word_lag = self.random.random_range(WORD_LAG);
        let word_ends = word_lag + take.speech_seconds();
        let click_lag = self.random.random_range(CLICK_LAG) + if self.clicks_after_word { word_ends } else { 0.0 };
        let mut steps = vec![(word_lag, ScriptCommand::Say(take))];
        let is_rewarded = self.approves(true);
        if is_rewarded {
            let treat_lag = click_lag + self.random.random_range(TREAT_LAG);
            steps.extend([(click_lag, "click".into()), (treat_lag, "treat".into())]);
        }

        let heard_before = self.cues_heard;
        let mut strayed = false;
        while !steps.is_empty() || self.now() < began + word_ends + 0.7 {
            let elapsed = self.now() - began;
            for (_, command) in steps.extract_if(.., |(lag, _)| *lag <= elapsed) {
                self.command(command);
            }
            strayed |= self.tick().await.is_some_and(|other| other != trick);
        }
        Some(Pairing { is_rewarded, is_known: self.cues_heard > heard_before && !strayed })
    }

    /// Plays a voice clip once the dog is standing, usually rewards it if it does the trick `wanted`, and returns its
    /// response. `wanted` is `None` for a word that was never taught.
    pub async fn cue(&mut self, take: VoiceClip, wanted: Option<&str>) -> Response {
        self.await_attention().await;
        self.cue_now(take, wanted).await
    }

    /// Plays a voice clip at once, usually rewards the dog if it does the trick `wanted`, and returns its response.
    /// Unlike [`Trainer::cue`], it does not first wait for the dog to stand.
    pub async fn cue_now(&mut self, take: VoiceClip, wanted: Option<&str>) -> Response {
        let said = self.now();
        let length = take.speech_seconds();
        let heard_before = self.cues_heard;
        self.command(ScriptCommand::Say(take));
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
