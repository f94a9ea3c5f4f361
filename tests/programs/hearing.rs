//! Tests of cues inside speech, through the real server and bot: what the dog answers, what it stores, and what the
//! trainer is told.

use std::collections::BTreeMap;

use courtyard_eval::acoustics::{in_room, living_room, phrase, trimmed};
use courtyard_eval::espeak;
use courtyard_eval::sound::{amplified, silence, wav_file};
use courtyard_eval::stage::{ScriptCommand, act};
use courtyard_eval::trainer::Trainer;
use courtyard_eval::voices::{Speaker, VoiceClip};
use courtyard_world::memory::{Memory, Signal};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Bot, Server};
use crate::market::events;

const VOICE: &str = "en";

/// A test setup: a server, a bot, and a trainer with a new puppy and a charged clicker.
struct Home {
    bot: Bot,
    trainer: Trainer,
    random: ChaCha8Rng,
    files: usize,
    _server: Server,
    folder: TempDir,
}

/// The dog's response to something said.
#[derive(Debug)]
struct Answer {
    /// The tricks that the dog began on a cue.
    tricks: Vec<String>,
    /// The hints that the trainer was given on why a word was missed.
    misses: Vec<String>,
}

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let server = Server::lockstep(&folder.path().join("data"), 1);
        let mut bot = server.join("ann");
        let mut trainer = Trainer::new(&Speaker { words: Vec::new() }, 1);
        trainer.clicks_after_word = true;
        act(&mut bot, &mut trainer, async |trainer| {
            trainer.adopt().await;
            trainer.charge().await;
        });
        Self { bot, trainer, random: ChaCha8Rng::seed_from_u64(1), files: 0, _server: server, folder }
    }

    fn speak(&mut self, text: &str) -> Vec<f32> {
        espeak::say(VOICE, text, &mut self.random).unwrap().sound.samples().to_vec()
    }

    fn save(&mut self, samples: &[f32]) -> VoiceClip {
        self.files += 1;
        let path = self.folder.path().join(format!("{}.wav", self.files));
        std::fs::write(&path, wav_file(samples)).unwrap();
        VoiceClip { path, ..VoiceClip::of(samples) }
    }

    /// Synthesises the trainer's next twelve takes, cycling through `texts`.
    fn prepare(&mut self, texts: &[&str]) {
        let mut takes = Vec::new();
        for text in texts.iter().cycle().take(12) {
            let samples = self.speak(text);
            takes.insert(0, self.save(&samples));
        }
        self.trainer.takes = vec![takes];
    }

    /// Rewards a trick until it is offered often, and then pairs it with the prepared takes until `pairings` have been
    /// rewarded.
    fn pair(&mut self, trick: &str, pairings: usize) {
        act(&mut self.bot, &mut self.trainer, async |trainer| {
            trainer.capture(trick, 8).await.unwrap();
            for _ in 0..pairings {
                while !trainer.pair(trick, 0).await.unwrap().is_rewarded {}
            }
            trainer.wait(2.0).await;
        });
    }

    fn teach(&mut self, trick: &str, texts: &[&str]) {
        self.prepare(texts);
        self.pair(trick, 5);
    }

    fn play(&mut self, samples: &[f32]) -> Answer {
        let take = self.save(samples);
        act(&mut self.bot, &mut self.trainer, async |trainer| trainer.await_attention().await);
        self.bot.run(&[&format!("say {}", take.path.display())]);
        let ticks = ((take.sound.seconds() + 0.8) / 0.05) as usize;
        let answers = Vec::from_iter((0..ticks).map(|_| self.bot.run(&["wait 0.05"])));
        let mut by_start = BTreeMap::new();
        for answer in &answers {
            let dog = &answer["dogs"][0];
            let knows = answer["events"].as_array().unwrap().iter().any(|event| event["known"] == true);
            if knows {
                by_start.insert(dog["since"].to_string(), dog["doing"].as_str().unwrap().to_owned());
            }
        }
        if !by_start.is_empty() {
            self.bot.run(&["click", "wait 0.3", "treat", "wait 2"]);
        }
        Answer { tricks: by_start.into_values().collect(), misses: events(&answers, "missed", "why") }
    }

    fn say(&mut self, text: &str) -> Answer {
        let samples = self.speak(text);
        self.play(&samples)
    }

    /// Returns the length in seconds of each example that the world has stored for the dog.
    fn kept_seconds(&mut self) -> Vec<f64> {
        let file = self.folder.path().join("rex.dog");
        self.bot.run(&["wait 2", &format!("export {}", file.display())]);
        let mut file: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        let memory: Memory = serde_json::from_value(file["memory"].take()).unwrap();
        let examples = memory.cues.iter().flat_map(|cue| match &cue.signal {
            Signal::Spoken(examples) => &examples[..],
            _ => &[],
        });
        examples.map(|example| (example.sound.as_bytes().len() / 26 - 1) as f64 / 100.0).collect()
    }
}

#[test]
fn a_cue_is_answered_once_wherever_and_however_often_it_is_said() {
    let mut home = Home::new();
    home.teach("spin", &["spin"]);
    let parts = ["you are a very good dog today", "come on", "spin for me", "you will have a lovely treat"];
    let parts = parts.map(|part| home.speak(part));
    let long = phrase(parts.iter().map(Vec::as_slice), 0.05);
    assert!((4.0..6.5).contains(&VoiceClip::of(&long).sound.seconds()));
    let first = home.speak("spin");
    let second = home.speak("spin");
    let sentence = home.speak("Come on Rex spin for me");
    for (name, sound) in [
        ("a long phrase", long),
        ("twice running", phrase([&first[..], &second], 0.07)),
        ("twice with a pause", phrase([&first[..], &second], 0.45)),
        ("a sentence in a room", in_room(&sentence, &living_room())),
    ] {
        assert_eq!(home.play(&sound).tricks, ["spin"], "{name}");
    }
    assert_eq!(home.say("Come on Rex look at me").tricks, [""; 0]);
    let kept = home.kept_seconds();
    assert!(kept.len() >= 8 && kept.iter().all(|seconds| *seconds < 0.9), "{kept:?}");
}

#[test]
fn a_cue_that_is_said_over_and_over_does_not_restart_the_trick() {
    let mut home = Home::new();
    home.teach("down", &["down"]);
    let words = ["down"; 3].map(|word| home.speak(word));
    assert_eq!(home.play(&phrase(words.iter().map(Vec::as_slice), 0.45)).tricks, ["down"]);
}

#[test]
fn a_name_before_every_cue_is_cut_away_and_several_cues_keep_their_order() {
    let mut home = Home::new();
    home.teach("sit", &["Bruno sit"]);
    home.teach("down", &["Bruno down"]);
    home.teach("jump", &["Bruno jump"]);
    for (text, tricks) in [("sit", &["sit"][..]), ("down", &["down"]), ("jump", &["jump"]), ("Bruno", &[])] {
        assert_eq!(home.say(text).tricks, tricks, "{text}");
    }

    for order in [["sit", "jump", "down"], ["down", "sit", "jump"]] {
        let words = order.map(|word| home.speak(word));
        assert_eq!(home.play(&phrase(words.iter().map(Vec::as_slice), 0.03)).tricks.last().unwrap(), order[2]);
        let mind = home.bot.run(&["mind"])["mind"].take();
        let trick_of = |word: &Value| {
            let tuple = mind["tuples"].as_array().unwrap().iter().find(|tuple| tuple["when"] == word["label"]);
            tuple.map(|tuple| tuple["trick"].as_str().unwrap())
        };
        let heard = Vec::from_iter(mind["timeline"].as_array().unwrap().iter().filter_map(trick_of));
        assert!(heard.ends_with(&order), "{heard:?}");
    }
}

#[test]
fn a_cue_that_was_always_said_twice_is_obeyed_once() {
    let mut home = Home::new();
    home.teach("sit", &["sit, sit"]);
    assert_eq!(home.say("sit").tricks, ["sit"]);
}

#[test]
fn praise_that_follows_the_click_is_no_part_of_the_cue() {
    for gap_seconds in [0.2, 0.4, 0.9, 1.3] {
        teach_with_praise_after(gap_seconds);
    }
}

fn teach_with_praise_after(gap_seconds: f32) {
    let mut home = Home::new();
    act(&mut home.bot, &mut home.trainer, async |trainer| trainer.capture("sit", 8).await.unwrap());
    for _ in 0..8 {
        let cue = home.speak("sit");
        let praise = home.speak("good girl");
        let take = home.save(&phrase([&cue[..], &praise], gap_seconds));
        let pause = VoiceClip::of(trimmed(&cue)).sound.seconds() + 0.05;
        act(&mut home.bot, &mut home.trainer, async |trainer| {
            trainer.await_trick("sit").await.unwrap();
            trainer.command(ScriptCommand::Say(take));
            trainer.wait(pause).await;
            trainer.click_and_treat().await;
            trainer.wait(1.5).await;
        });
    }
    let kept = home.kept_seconds();
    assert!(kept.len() >= 3 && kept.iter().all(|seconds| *seconds < 0.7), "after {gap_seconds} s: {kept:?}");
    assert_eq!(home.say("sit").tricks, ["sit"]);
    assert_eq!(home.say("good girl").tricks, [""; 0], "after {gap_seconds} s");
}

#[test]
fn praise_is_no_cue_for_a_trick_that_has_none() {
    assert_eq!(answer_to_words_after_clicks([0.25, 0.4, 0.6]), [""; 0]);
}

#[test]
fn a_word_that_begins_with_the_click_is_a_cue() {
    assert_eq!(answer_to_words_after_clicks([0.0; 3]), ["sit"]);
}

/// Says "good girl" at these delays after each click for a sit. Returns the tricks with which the dog then answers
/// those words.
fn answer_to_words_after_clicks(delays: [f64; 3]) -> Vec<String> {
    let mut home = Home::new();
    for delay in delays.repeat(4) {
        let praise = home.speak("good girl");
        let praise = home.save(&praise);
        act(&mut home.bot, &mut home.trainer, async |trainer| {
            trainer.await_trick("sit").await.unwrap();
            trainer.wait(0.3).await;
            trainer.command("click");
            trainer.wait(delay).await;
            trainer.command(ScriptCommand::Say(praise));
            trainer.command("treat");
            trainer.wait(1.5).await;
        });
    }
    home.bot.run(&["wait 2"]);
    home.say("good girl").tricks
}

#[test]
fn one_word_of_two_does_not_pass_for_both() {
    for (cue, half) in [("Rex, sit", "Rex"), ("lie down", "lie"), ("roll over", "roll")] {
        let mut home = Home::new();
        home.teach("sit", &[cue]);
        assert_eq!(home.say(half).tricks, [""; 0], "{half}");
        assert_eq!(home.say(cue).tricks, ["sit"], "{cue}");
    }
}

#[test]
fn only_the_part_that_recurs_in_rewarded_sentences_is_kept() {
    let mut home = Home::new();
    let sentences = ["my number is four two one jump", "now jump you lovely girl", "will you jump for me", "okay jump"];
    home.prepare(&sentences);
    home.pair("jump", 1);
    assert_eq!(home.kept_seconds(), [0.0; 0], "nothing shows yet which part is the cue");
    home.pair("jump", 6);
    let kept = home.kept_seconds();
    assert!(kept.len() >= 3 && kept.iter().all(|seconds| *seconds < 0.9), "{kept:?}");
    assert_eq!(home.say("jump").tricks, ["jump"]);
}

#[test]
fn a_trainer_is_told_why_a_word_was_missed() {
    let mut home = Home::new();
    home.teach("sit", &["sit"]);
    let hello = home.speak("hello");
    assert_eq!(home.play(&hello).misses, [""; 0], "it is simply another word");
    let ringing = |index: usize| home.random.random_range(-0.05..0.05) * 0.001f32.powf(index as f32 / 32_000.0);
    let hallway = Vec::from_iter([1.0].into_iter().chain((1..32_000).map(ringing)));
    assert_eq!(home.play(&in_room(&hello, &hallway)).misses, [""; 0], "an echo is not talk");

    let overloaded = Vec::from_iter(amplified(&hello, 30.0).into_iter().map(|sample| sample.clamp(-1.0, 1.0)));
    assert_eq!(home.play(&overloaded).misses, ["clipped"]);

    let talk = espeak::say("de+f1", "wir wollen morgen alle lange wandern", &mut home.random).unwrap();
    let padded = [&silence(0.7), &hello[..], &silence(2.0)].concat();
    let mixed = Vec::from_iter(amplified(talk.sound.samples(), -14.0).iter().zip(padded).map(|(a, b)| a + b));
    assert!(home.play(&mixed).misses.contains(&"talk_behind".into()));

    let fan = Vec::from_iter((0..160_000).map(|_| home.random.random_range(-0.02..0.02)));
    let fan = home.save(&fan);
    home.bot.run(&[&format!("ambience {}", fan.path.display()), "wait 5"]);
    assert_eq!(home.play(&amplified(&hello, -6.0)).misses, ["too_quiet"]);
    let hints: usize = (0..20).map(|_| home.play(&amplified(&hello, -6.0)).misses.len()).sum();
    assert!(hints <= 8, "a murmur that goes on brought {hints} hints");
}
