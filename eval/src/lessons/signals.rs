//! Lessons with cues other than one plain word: gestures, whistles, and a word after the dog's name.

use std::f32::consts::TAU;

use glam::Vec3;
use rand::RngExt;

use super::Summary::Pooled;
use super::chains::put_on_cue;
use super::clicker::{CAPTURING_REWARDS, alone};
use super::{Lesson, Run};
use crate::report::Target::{AtLeast, AtMost};
use crate::sound::{WHISTLE_PATTERNS, recording, silence, whistle};
use crate::trainer::Trainer;
use crate::voices::VoiceClip;

const TRICKS: [&str; 2] = ["sit", "spin"];
const TESTS: usize = 6;
const GESTURES: usize = 4;
const MAX_PAIRINGS: usize = 15;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new(
        "gestures",
        |materials, seed| alone(materials, seed, async |trainer, run| gestures(trainer, run, seed as usize).await),
        &[Pooled("answered", AtLeast(0.9)), Pooled("strangers_taken", AtMost(0.1))],
    ),
    Lesson::new(
        "whistles",
        |materials, seed| alone(materials, seed, async |trainer, run| whistles(trainer, run, seed as usize).await),
        &[Pooled("answered", AtLeast(0.9)), Pooled("strangers_taken", AtMost(0.1))],
    ),
    Lesson::new(
        "name_first",
        |materials, seed| alone(materials, seed, name_first),
        &[Pooled("answered", AtLeast(0.85))],
    ),
];

/// Makes a hand gesture with random variation: an upward stroke, a circle, a sideways sweep or a downward stroke.
async fn draw(trainer: &mut Trainer, gesture: usize) {
    let mut vary = |spread: f32| trainer.random.random_range(-spread..spread);
    let size = 0.25 * (1.0 + vary(0.3));
    let tilt = vary(0.25);
    let ticks = (14.0 + vary(5.0)) as u8;
    let centre = Vec3::new(vary(0.15), 1.25 + vary(0.15), -0.45);
    for tick in 0..=ticks {
        let share = f32::from(tick) / f32::from(ticks);
        let stroke = 2.0 * share - 1.0;
        let (x, y) = [(0.0, stroke), (TAU * share).sin_cos(), (stroke, 0.0), (0.0, -stroke)][gesture % GESTURES];
        let tremor = Vec3::from([(); 3].map(|()| trainer.random.random_range(-0.015..0.015)));
        let Vec3 { x, y, z } = trainer.look().me + centre + Vec3::new(x, y, 0.0).rotate_z(tilt) * size + tremor;
        trainer.command(format!("hand {x} {y} {z}"));
        trainer.tick().await;
    }
    trainer.command("hand off");
}

async fn gestures(trainer: &mut Trainer, run: &mut Run, first: usize) -> Option<()> {
    let mut pairings = 0;
    trainer.charge().await;
    for (index, trick) in TRICKS.into_iter().enumerate() {
        trainer.capture(trick, CAPTURING_REWARDS).await?;
        let seen_before = trainer.cues_heard;
        while trainer.cues_heard == seen_before {
            if pairings >= 2 * MAX_PAIRINGS {
                return None;
            }
            trainer.await_trick(trick).await?;
            trainer.wait_random(0.05..0.3).await;
            draw(trainer, first + index).await;
            if trainer.judge(true).await {
                pairings += 1;
            }
        }
    }
    run.taught = Some((pairings, trainer.now() / 60.0));
    for index in (0..GESTURES).cycle().take(GESTURES * TESTS) {
        trainer.await_attention().await;
        draw(trainer, first + index).await;
        let seen_before = trainer.cues_heard;
        let started = trainer.trick_within(0.5).await;
        let is_known = trainer.cues_heard > seen_before;
        match TRICKS.get(index) {
            Some(trick) => run.record("answered", is_known && started == Some(trick)),
            None => run.record("strangers_taken", is_known),
        }
        trainer.judge(started.is_some() && started == TRICKS.get(index).copied()).await;
    }
    Some(())
}

async fn whistles(trainer: &mut Trainer, run: &mut Run, first: usize) -> Option<()> {
    let mut take = |pattern| VoiceClip::of(&whistle(pattern, &mut trainer.random));
    let takes = (first..first + WHISTLE_PATTERNS).map(|pattern| (0..30).map(|_| take(pattern)).collect()).collect();
    trainer.takes = takes;
    let pairings = teach_both(trainer).await?;
    run.taught = Some((pairings, trainer.now() / 60.0));
    for pattern in (0..WHISTLE_PATTERNS).cycle().take(WHISTLE_PATTERNS * TESTS) {
        let take = trainer.takes[pattern].pop()?;
        let response = trainer.cue(take, TRICKS.get(pattern).copied()).await;
        match TRICKS.get(pattern) {
            Some(_) => run.record("answered", response.right),
            None => run.record("strangers_taken", response.known),
        }
    }
    Some(())
}

async fn teach_both(trainer: &mut Trainer) -> Option<usize> {
    trainer.charge().await;
    Some(put_on_cue(trainer, TRICKS[0], 0).await? + put_on_cue(trainer, TRICKS[1], 1).await?)
}

/// Teaches two cues that are always said just after one other word, which stands for the dog's name. The trainer clicks
/// only after both words.
async fn name_first(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.clicks_after_word = true;
    let mut names = std::mem::take(trainer.takes.get_mut(2)?);
    for index in (1..=names.len() / 2).flat_map(|index| [(0, index), (1, index)]) {
        let takes = &mut trainer.takes[index.0];
        let place = takes.len().checked_sub(index.1)?;
        let name = names.pop()?;
        let phrase = [name.sound.samples(), &silence(0.3), takes[place].sound.samples()].concat();
        takes[place].sound = recording(&phrase).into();
    }
    let pairings = teach_both(trainer).await?;
    run.taught = Some((pairings, trainer.now() / 60.0));
    for index in (0..TRICKS.len()).cycle().take(TRICKS.len() * TESTS) {
        let take = trainer.takes[index].pop()?;
        run.record("answered", trainer.cue(take, Some(TRICKS[index])).await.right);
    }
    Some(())
}
