//! The dog show, entered with a trained dog and with an untrained one.

use super::Summary::Mean;
use super::chains::put_on_cue;
use super::clicker::alone;
use super::{Lesson, Materials, Run};
use crate::report::Target::{AtLeast, AtMost};
use crate::trainer::Trainer;

/// The tricks that the judge calls.
const CALLED: [&str; 5] = ["sit", "down", "spin", "shake", "bow"];
/// The prize for each point, for a handler who has no rivals.
const CREDIT_PER_POINT: f64 = 20.0;
/// How long after each call the handler gives the cue.
const THINKING_SECONDS: f64 = 2.0;
const SHOWS: usize = 2;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new("show", |materials, seed| enter(materials, seed, true), &[Mean("points", AtLeast(4.5))]),
    Lesson::new("show_untrained", |materials, seed| enter(materials, seed, false), &[Mean("points", AtMost(0.0))]),
];

fn enter(materials: &Materials, seed: u64, is_trained: bool) -> Vec<Run> {
    if !materials.has_words(seed, CALLED.len()) {
        return Vec::new();
    }
    alone(materials, seed, async |trainer, run| show(trainer, run, is_trained).await)
}

async fn show(trainer: &mut Trainer, run: &mut Run, is_trained: bool) -> Option<()> {
    let mut pairings = 0;

    if is_trained {
        trainer.charge().await;
        for (word, trick) in CALLED.into_iter().enumerate() {
            pairings += put_on_cue(trainer, trick, word).await?;
        }
    }
    run.taught = Some((pairings, trainer.now() / 60.0));
    trainer.command("goto DogShow.Ring");
    for _ in 0..SHOWS {
        trainer.watch_for(120.0, |seen| seen.headline.contains("Compete")).await.then_some(())?;
        let credit_before = trainer.look().credit;
        trainer.command("Compete()");
        for _ in CALLED {
            answer_call(trainer).await?;
        }
        trainer.wait(6.0).await;
        run.measure("points", (trainer.look().credit - credit_before) as f64 / CREDIT_PER_POINT);
    }
    Some(())
}

/// Waits for the judge's next call, gives its cue once, and waits until the call is over.
async fn answer_call(trainer: &mut Trainer) -> Option<()> {
    let called = |headline: &str| CALLED.iter().position(|trick| headline.strip_suffix('!') == Some(trick));
    trainer.watch_for(30.0, |seen| called(&seen.headline).is_some()).await;
    let word = called(&trainer.look().headline)?;
    trainer.wait(THINKING_SECONDS).await;
    let take = trainer.takes[word].pop()?;
    trainer.cue_now(take, Some(CALLED[word])).await;
    trainer.watch_for(30.0, |seen| called(&seen.headline).is_none()).await;
    Some(())
}
