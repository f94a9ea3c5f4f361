//! Lessons that shape how a trick is done, by rewarding only its better performances.

use super::Summary::{Median, Pooled};
use super::clicker::{CAPTURING_REWARDS, alone};
use super::{Lesson, Run};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::trainer::Trainer;

pub(super) const SHAPING_REWARDS: usize = 25;
const SAMPLES: usize = 8;
const FETCHING_SECONDS: f64 = 600.0;
const TEST_THROWS: usize = 10;
/// How near to the trainer, in metres, a ball must be carried to count as fetched.
const FETCHED: f32 = 1.5;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new(
        "higher_paw",
        |materials, seed| {
            alone(materials, seed, async |it, run| shape(it, run, "shake", 1.0, Trainer::paw_height).await)
        },
        &[
            Median("before", Target::None),
            Median("after_over_before", AtLeast(1.5)),
            Pooled("half_again", AtLeast(0.9)),
        ],
    ),
    Lesson::new(
        "lower_paw",
        |materials, seed| {
            alone(materials, seed, async |it, run| shape(it, run, "shake", -1.0, Trainer::paw_height).await)
        },
        &[Median("after_over_before", AtMost(0.67))],
    ),
    Lesson::new(
        "longer_sit",
        |materials, seed| alone(materials, seed, async |it, run| shape(it, run, "sit", 1.0, Trainer::duration).await),
        &[Median("before", Target::None), Median("after_over_before", AtLeast(1.5))],
    ),
    Lesson {
        minutes: AtMost(10.0),
        ..Lesson::new(
            "fetch",
            |materials, seed| alone(materials, seed, fetch),
            &[Pooled("fetched_before", Target::None), Pooled("fetched", AtLeast(0.8))],
        )
    },
];

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

async fn shape(
    trainer: &mut Trainer,
    run: &mut Run,
    trick: &str,
    direction: f64,
    measure: impl AsyncFn(&mut Trainer) -> f64,
) -> Option<()> {
    trainer.charge().await;
    let before = mean(&trainer.sample(trick, CAPTURING_REWARDS, &measure).await?);
    trainer.shape(trick, SHAPING_REWARDS, async |trainer| direction * measure(trainer).await).await?;
    run.taught = Some((SHAPING_REWARDS, trainer.now() / 60.0));
    let after = mean(&trainer.sample(trick, SAMPLES, &measure).await?);
    run.measure("before", before);
    run.measure("after_over_before", after / before);
    run.record("half_again", after >= 1.5 * before);
    Some(())
}

/// Throws the ball. Returns how near to the trainer the dog brought it, in metres, or `None` if the dog never picked it
/// up.
async fn throw(trainer: &mut Trainer) -> Option<f32> {
    trainer.await_attention().await;
    trainer.command("throw");
    if !trainer.watch_for(8.0, |dog| dog.carrying).await {
        return None;
    }
    trainer.watch_for(15.0, |dog| !dog.carrying || dog.pos.distance(dog.me) <= FETCHED).await;
    Some(trainer.look().pos.distance(trainer.look().me))
}

/// Teaches fetching by degrees: rewards the dog whenever it brings the ball nearer than on at least half of its recent
/// tries, until it fetches five throws running. Returns the number of rewards.
pub(super) async fn teach_fetch(trainer: &mut Trainer, run: &mut Run) -> Option<usize> {
    let mut returns: Vec<f32> = Vec::new();
    let mut rewards = 0;
    while returns.len() < 5 || returns.iter().rev().take(5).any(|nearest| *nearest > FETCHED) {
        if trainer.now() >= FETCHING_SECONDS {
            return None;
        }
        let nearest = throw(trainer).await.unwrap_or(f32::INFINITY);
        let worse = returns.iter().rev().take(4).filter(|before| **before > nearest).count();
        if returns.is_empty() {
            run.record("fetched_before", nearest <= FETCHED);
        }
        let is_good = nearest <= FETCHED || (nearest.is_finite() && 2 * worse >= returns.len().min(4));
        if trainer.judge(is_good).await {
            rewards += 1;
        }
        returns.push(nearest);
    }
    Some(rewards)
}

async fn fetch(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.charge().await;
    let rewards = teach_fetch(trainer, run).await?;
    run.taught = Some((rewards, trainer.now() / 60.0));
    for _ in 0..TEST_THROWS {
        let is_fetched = throw(trainer).await.is_some_and(|nearest| nearest <= FETCHED);
        run.record("fetched", is_fetched);
        trainer.judge(is_fetched).await;
    }
    Some(())
}
