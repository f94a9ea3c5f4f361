//! Lessons on what a dog does of its own accord: drives, moods and reflexes.

use std::collections::BTreeSet;

use courtyard_ear::{RATE, Recording};

use super::Summary::{Median, Pooled, Worst};
use super::clicker::alone;
use super::{Lesson, Run};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::sound::amplified;
use crate::stage::{Observation, ScriptCommand};
use crate::trainer::Trainer;
use crate::voices::VoiceClip;

const LONG_LESSON_SECONDS: f64 = 1800.0;
const ALONE_SECONDS: f64 = 900.0;
const REPEATS: usize = 12;
const WORDS_IN_A_TONE: usize = 5;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new(
        "half_an_hour",
        |materials, seed| alone(materials, seed, half_an_hour),
        &[Median("longest_pause", AtMost(10.0)), Worst("longest_pause_of_any_run", "longest_pause")],
    ),
    Lesson::new(
        "left_alone",
        |materials, seed| alone(materials, seed, left_alone),
        &[
            Pooled("explored", AtLeast(0.9)),
            Pooled("chased", AtLeast(0.9)),
            Pooled("rested", AtLeast(0.9)),
            Pooled("came_when_called", AtLeast(0.9)),
        ],
    ),
    Lesson::new(
        "habituation",
        |materials, seed| alone(materials, seed, habituation),
        &[
            Median("ears_at_first", AtLeast(0.8)),
            Median("ears_at_last", AtMost(0.3)),
            Median("ears_at_another", AtLeast(0.8)),
        ],
    ),
    Lesson::new(
        "tone",
        |materials, seed| alone(materials, seed, tone),
        &[Median("tail_metres_higher_when_warm", Target::None), Pooled("tail_higher_when_warm", AtLeast(0.9))],
    ),
];

async fn half_an_hour(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let mut longest = 0.0f64;
    let mut rewards = 0;
    trainer.charge().await;
    while trainer.now() < LONG_LESSON_SECONDS {
        let before = trainer.now();
        let is_sit = trainer.next_offer().await? == "sit";
        longest = longest.max(trainer.now() - before);
        if trainer.judge(is_sit).await {
            rewards += 1;
        }
    }
    run.measure("longest_pause", longest);
    run.taught = Some((rewards, trainer.now() / 60.0));
    Some(())
}

async fn left_alone(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let mut doings = BTreeSet::new();
    trainer.observe(ALONE_SECONDS, |dog| _ = doings.insert(dog.doing.clone())).await;
    for (note, doing) in [("explored", "sniff"), ("chased", "chase"), ("rested", "rest")] {
        run.record(note, doings.contains(doing));
    }
    if !trainer.watch_for(ALONE_SECONDS, |dog| dog.doing == "rest").await {
        return None;
    }
    run.taught = Some((0, trainer.now() / 60.0));
    let take = trainer.takes[0].pop()?;
    trainer.command(ScriptCommand::Say(take));
    let has_come = |dog: &Observation| dog.doing == "stand" && dog.pos.distance(dog.me) < 2.0;
    run.record("came_when_called", trainer.watch_for(12.0, has_come).await);
    Some(())
}

/// Says the trainer's word number `word`, and returns the most that the dog pricked its ears in the next three seconds,
/// from 0 to 1.
async fn ears_at(trainer: &mut Trainer, word: usize) -> Option<f32> {
    let take = trainer.takes[word].pop()?;
    let mut highest = 0.0f32;
    trainer.command(ScriptCommand::Say(take));
    trainer.observe(3.0, |dog| highest = highest.max(dog.ears)).await;
    Some(highest)
}

async fn habituation(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    run.measure("ears_at_first", ears_at(trainer, 0).await?);
    for _ in 2..REPEATS {
        ears_at(trainer, 0).await?;
    }
    run.measure("ears_at_last", ears_at(trainer, 0).await?);
    run.measure("ears_at_another", ears_at(trainer, 1).await?);
    run.taught = Some((0, trainer.now() / 60.0));
    Some(())
}

/// Says a word several times, with its pitch and loudness shifted. Returns the mean height of the dog's tail
/// afterwards, in metres, while it stands.
async fn tail_after(trainer: &mut Trainer, semitones: f32, decibels: f32) -> Option<f32> {
    for _ in 0..WORDS_IN_A_TONE {
        let take = trainer.takes[0].pop()?;
        let rate = (RATE as f32 * (semitones / 12.0).exp2() / 100.0).round() as u32 * 100;
        let sound = Recording::new(&amplified(take.sound.samples(), decibels), rate).ok()?.into();
        trainer.command(ScriptCommand::Say(VoiceClip { sound, ..take }));
        trainer.wait(1.5).await;
    }
    let mut heights = Vec::new();
    let note = |dog: &Observation| {
        if dog.doing == "stand" && dog.time - dog.since > 0.7 {
            heights.push(dog.tail.y);
        }
        heights.len() == 40
    };
    trainer.watch_for(30.0, note).await;
    Some(heights.iter().sum::<f32>() / heights.len() as f32)
}

async fn tone(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    tail_after(trainer, 0.0, -8.0).await?;
    let stern = tail_after(trainer, -4.0, 0.0).await?;
    let warm = tail_after(trainer, 4.0, -8.0).await?;
    run.measure("tail_metres_higher_when_warm", warm - stern);
    run.record("tail_higher_when_warm", warm > stern + 0.02);
    run.taught = Some((0, trainer.now() / 60.0));
    Some(())
}
