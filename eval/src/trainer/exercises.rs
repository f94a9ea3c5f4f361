//! The trainer's methods for the exercises that involve distance or a thing: come, heel, stay, the mat, a hand touch,
//! leaving a treat, and toys. Each follows the manual's recipe.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rand::RngExt;

use super::{ANSWER_SECONDS, Trainer, WORD_LAG};
use crate::stage::{Observation, ScriptCommand};

/// The corners of the open lawn, which has no tree or building on it.
const LAWN: [Vec2; 2] = [Vec2::new(-7.0, 0.5), Vec2::new(7.0, 13.0)];
/// How many times an exercise is rewarded before its word is added.
const CAPTURES: usize = 3;
/// The most tries that the trainer makes at one stage of an exercise, before giving up.
const MAX_TRIES: usize = 30;
/// How far a dog at heel may be from its trainer, in metres.
const HEEL_METRES: f32 = 1.4;
/// How near to the middle of the mat a dog must be to count as on it, in metres.
const ON_MAT_METRES: f32 = 0.6;
/// How near to its trainer a dog must come, or bring a toy, in metres.
const ARRIVED_METRES: f32 = 1.8;
const TOUCHING_METRES: f32 = 0.25;
/// How long a treat must lie uneaten after the cue to count as left.
const LEFT_SECONDS: f64 = 10.0;

/// Something that a dog can be taught to do on one word.
#[derive(Clone, Copy, PartialEq)]
pub enum Exercise {
    Come,
    Heel,
    Mat,
    Touch,
    Leave,
    /// Fetching the toy of this name.
    Toy(&'static str),
}

impl Exercise {
    /// What the dog is shown as doing.
    fn trick(self) -> &'static str {
        match self {
            Self::Come => "come",
            Self::Heel => "heel",
            Self::Mat => "go_to",
            Self::Touch => "touch",
            Self::Leave => "leave",
            Self::Toy(_) => "fetch",
        }
    }
}

fn distance_to_trainer(dog: &Observation) -> f32 {
    dog.pos.distance(dog.me)
}

impl Trainer {
    /// Returns a random point of the lawn that is this many metres from `centre`.
    pub fn spot_around(&mut self, centre: Vec3, metres: f32) -> Vec2 {
        loop {
            let spot = centre.xz() + Vec2::from_angle(self.random.random_range(0.0..TAU)) * metres;
            if spot.clamp(LAWN[0], LAWN[1]) == spot {
                return spot;
            }
        }
    }

    pub async fn walk_to(&mut self, Vec2 { x, y }: Vec2) {
        self.command(format!("walk {x} {y}"));
        self.watch_for(15.0, |seen| seen.me.xz().distance(Vec2::new(x, y)) < 0.1).await;
    }

    /// Walks to a random part of the lawn, and waits for the dog to join them.
    pub async fn move_on(&mut self) {
        let spot = Vec2::new(self.random.random_range(-4.0..4.0), self.random.random_range(3.0..10.0));
        self.walk_to(spot).await;
        self.await_company().await;
    }

    /// Waits until the dog stands near its trainer.
    pub async fn await_company(&mut self) {
        self.wait(0.5).await;
        self.watch_for(30.0, |dog| dog.doing == "stand" && distance_to_trainer(dog) < 2.4).await;
    }

    pub fn put(&mut self, thing: &str, Vec2 { x, y }: Vec2) {
        self.command(format!("put {thing} {x} {y}"));
    }

    /// Starts to say a word, and returns how many seconds it will take.
    pub fn begin_word(&mut self, word: usize) -> Option<f64> {
        let take = self.takes[word].pop()?;
        let seconds = take.speech_seconds();
        self.command(ScriptCommand::Say(take));
        Some(seconds)
    }

    /// Says a word, and returns once it has been said.
    pub async fn say(&mut self, word: usize) -> Option<()> {
        let seconds = self.begin_word(word)?;
        self.wait(seconds).await;
        Some(())
    }

    /// Says a word. Returns whether the dog showed that it knew it, and began `trick` in answer.
    pub async fn ask(&mut self, word: usize, trick: &str) -> Option<bool> {
        let heard_before = self.cues_heard;
        let end = self.now() + self.begin_word(word)? + ANSWER_SECONDS;
        while self.now() < end {
            if self.tick().await == Some(trick) && self.cues_heard > heard_before {
                return Some(true);
            }
        }
        Some(false)
    }

    /// Teaches an exercise: rewards it a few times, and then says the word as the dog begins, until it knows the word.
    /// Returns the number of rewards.
    pub async fn teach_exercise(&mut self, exercise: Exercise, word: usize) -> Option<usize> {
        let mut rewards = 0;
        let mut known = 0;
        for _ in 0..MAX_TRIES {
            let heard_before = self.cues_heard;
            if self.coax(exercise, Some(word).filter(|_| rewards >= CAPTURES)).await? {
                rewards += 1;
            }
            if self.cues_heard > heard_before && rewards > CAPTURES + 3 {
                known += 1;
            }
            if known == 2 {
                return Some(rewards);
            }
        }
        None
    }

    /// Sets an exercise up so that the dog is likely to offer it, says any `word` as it begins, and judges it. Returns
    /// whether it was rewarded.
    async fn coax(&mut self, exercise: Exercise, word: Option<usize>) -> Option<bool> {
        if exercise == Exercise::Heel {
            self.walk_to(LAWN[0].midpoint(LAWN[1])).await;
        }
        self.await_company().await;
        self.command("dog Rex");
        let me = self.look().me;
        let patience = match exercise {
            Exercise::Come => {
                let spot = self.spot_around(me, 6.0);
                self.put("treat", spot);
                self.wait(1.0).await;
                self.watch_for(15.0, |dog| dog.thing("treat").is_none()).await;
                3.0
            }
            Exercise::Heel => {
                self.walk_past_dog();
                3.0
            }
            Exercise::Mat => {
                let spot = self.spot_around(me, 3.5);
                self.put("mat", spot);
                6.0
            }
            Exercise::Touch => {
                self.hold_hand_out();
                6.0
            }
            Exercise::Leave => {
                self.command("put treat");
                12.0
            }
            Exercise::Toy(toy) => {
                let spot = self.spot_around(me, 4.0);
                self.put(toy, spot);
                6.0
            }
        };
        let has_begun =
            |dog: &Observation| dog.doing == exercise.trick() || (exercise == Exercise::Come && dog.doing == "run");
        let mut is_right = self.watch_for(patience, has_begun).await;
        if is_right {
            if let Some(word) = word {
                self.wait_random(WORD_LAG).await;
                self.say(word).await?;
            }
            is_right = self.await_result(exercise).await;
        }
        let is_rewarded = is_right && self.judge(true).await;
        self.clear_up(exercise);
        Some(is_rewarded)
    }

    /// Waits for the moment at which an exercise that has begun is to be clicked. Returns whether it came.
    async fn await_result(&mut self, exercise: Exercise) -> bool {
        match exercise {
            Exercise::Come => {
                self.watch_for(8.0, |dog| distance_to_trainer(dog) <= ARRIVED_METRES || dog.doing == "stand").await
            }
            Exercise::Heel => {
                self.wait(0.7).await;
                distance_to_trainer(&self.look()) <= HEEL_METRES
            }
            Exercise::Mat => {
                let is_on_mat =
                    |dog: &Observation| dog.thing("mat").is_some_and(|mat| mat.distance(dog.pos) <= ON_MAT_METRES);
                self.watch_for(10.0, is_on_mat).await
            }
            Exercise::Touch => {
                self.watch_for(5.0, |dog| dog.hand.is_some_and(|hand| hand.distance(dog.nose) <= TOUCHING_METRES)).await
            }
            Exercise::Leave => self.look().thing("treat").is_some(),
            Exercise::Toy(toy) => {
                let picked_up = self.watch_for(10.0, |dog| dog.carrying).await;
                let is_it = self.look().thing(toy).is_some_and(|toy| toy.xz().distance(self.look().nose.xz()) < 0.3);
                self.watch_for(10.0, |dog| !dog.carrying || distance_to_trainer(dog) <= ARRIVED_METRES).await;
                picked_up && is_it && distance_to_trainer(&self.look()) <= ARRIVED_METRES
            }
        }
    }

    fn clear_up(&mut self, exercise: Exercise) {
        self.command(match exercise {
            Exercise::Come | Exercise::Leave => "put treat off".into(),
            Exercise::Heel => "stop".into(),
            Exercise::Mat => "put mat off".into(),
            Exercise::Touch => "hand off".into(),
            Exercise::Toy(toy) => format!("put {toy} off"),
        });
    }

    /// Starts to walk toward the far side of the lawn.
    fn set_off_across(&mut self) {
        let x = -9.0f32.copysign(self.look().me.x);
        let z = self.random.random_range(3.0..10.0);
        self.command(format!("walk {x} {z}"));
    }

    /// Starts to walk straight past the dog.
    fn walk_past_dog(&mut self) {
        let Observation { me, pos, .. } = self.look();
        let way = Vec2::from_angle(self.random.random_range(0.3..0.6)).rotate((pos - me).xz().normalize_or(Vec2::X));
        let Vec2 { x, y } = me.xz() + 9.0 * way;
        self.command(format!("walk {x} {y}"));
    }

    /// Holds an empty hand at the height of the dog's nose, to a random side.
    fn hold_hand_out(&mut self) {
        let Vec2 { x, y: z } = self.spot_around(self.look().me, 0.8);
        let y = self.random.random_range(0.4..0.65);
        self.command(format!("hand {x} {y} {z}"));
    }

    /// Cues an exercise other than heel from a new spot, and judges it. Returns whether the dog did it.
    pub async fn test_exercise(&mut self, exercise: Exercise, word: usize) -> Option<bool> {
        if exercise == Exercise::Heel {
            return self.heel_for(word, 10.0).await;
        }
        self.move_on().await;
        let me = self.look().me;
        match exercise {
            // The dog is called away from a treat that it has nearly reached.
            Exercise::Come => {
                let spot = self.spot_around(me, 8.0);
                self.put("treat", spot);
                self.watch_for(10.0, |dog| distance_to_trainer(dog) >= 5.0).await;
            }
            Exercise::Mat => {
                let spot = self.spot_around(self.look().pos, 6.0);
                self.put("mat", spot);
                self.wait_random(0.5..1.5).await;
            }
            Exercise::Touch => self.hold_hand_out(),
            Exercise::Leave => {
                let spot = self.spot_around(self.look().pos, 3.0);
                self.put("treat", spot);
                self.react_late().await;
            }
            Exercise::Heel | Exercise::Toy(_) => {}
        }
        let mut is_right = self.ask(word, exercise.trick()).await? && self.await_result(exercise).await;
        self.judge(is_right).await;
        if exercise == Exercise::Leave {
            is_right &= !self.watch_for(LEFT_SECONDS, |dog| dog.thing("treat").is_none()).await;
        }
        if !matches!(exercise, Exercise::Toy(_)) {
            self.clear_up(exercise);
        }
        Some(is_right)
    }

    /// Cues heel, walks this many metres, and rewards the dog if it kept beside them. Returns whether it did.
    pub async fn heel_for(&mut self, word: usize, metres: f32) -> Option<bool> {
        let edge = Vec2::new(6.0f32.copysign(self.look().me.x), self.random.random_range(3.0..10.0));
        self.walk_to(edge).await;
        self.await_company().await;
        let is_answered = self.ask(word, "heel").await?;
        self.watch_for(2.0, |dog| distance_to_trainer(dog) <= 1.0).await;
        let start = self.look().me;
        self.set_off_across();
        let has_strayed = |dog: &Observation| distance_to_trainer(dog) > HEEL_METRES || dog.doing != "heel";
        self.watch_for(15.0, |dog| has_strayed(dog) || dog.me.distance(start) >= metres).await;
        let is_right = is_answered && !has_strayed(&self.look()) && self.look().me.distance(start) >= metres;
        self.judge(is_right).await;
        self.command("stop");
        Some(is_right)
    }

    /// Cues a sit, repeating the word if the dog misses it.
    async fn seat(&mut self, word: usize) -> Option<()> {
        for _ in 0..MAX_TRIES {
            self.await_company().await;
            if self.ask(word, "sit").await? {
                return Some(());
            }
        }
        None
    }

    /// Cues a sit, and rewards it after this many seconds. Returns whether the dog held the sit, and was rewarded.
    pub async fn sit_for(&mut self, word: usize, seconds: f64) -> Option<bool> {
        self.seat(word).await?;
        let has_held = !self.watch_for(seconds, |dog| dog.doing != "sit").await;
        Some(has_held && self.judge(true).await)
    }

    /// Cues a sit, says the word for stay, walks `metres` away, and after `seconds` says the release word and rewards the
    /// dog. The words are those for sit, stay and release. Returns whether it stayed, and whether it got up on its release.
    pub async fn stay_for(&mut self, [sit, stay, release]: [usize; 3], seconds: f64, metres: f32) -> Option<[bool; 2]> {
        self.seat(sit).await?;
        self.wait_random(0.3..0.8).await;
        self.say(stay).await?;
        if metres > 0.0 {
            let Vec2 { x, y } = self.spot_around(self.look().pos, metres);
            self.command(format!("walk {x} {y}"));
        }
        if self.watch_for(seconds, |dog| dog.doing != "sit").await {
            return Some([false; 2]);
        }
        self.say(release).await?;
        let has_got_up = self.watch_for(0.6, |dog| dog.doing != "sit").await;
        self.judge(true).await;
        Some([true, has_got_up])
    }
}
