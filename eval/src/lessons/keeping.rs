//! Lessons on whether learning lasts: through a restart, through an export and import, and through a whole day of
//! training.

use std::path::Path;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Summary::{Median, Pooled};
use super::chains::{lengthen, put_on_cue};
use super::clicker::CAPTURING_REWARDS;
use super::luring::LURED_WALKS;
use super::shaping::{SHAPING_REWARDS, mean};
use super::{Lesson, Materials, Run};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::stage::{InProcess, act};
use crate::trainer::{LurePath, TRICKS, Trainer};

/// The name of the day-long lesson, which is so slow that it runs only when it is asked for by name.
pub(super) const DAY: &str = "day";
const QUARTER_SECONDS: f64 = 6.0 * 3600.0;
/// The height in metres that the paw must exceed in a shake, to show that training for a higher paw has lasted. An
/// untrained paw reaches about 0.22 m.
const SHAPED_PAW: f64 = 0.35;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new(
        "kept",
        kept,
        &[
            Pooled("after_restart", AtLeast(0.9)),
            Pooled("after_import", AtLeast(0.9)),
            Pooled("file_unchanged_by_restart", AtLeast(1.0)),
        ],
    ),
    Lesson::new(
        DAY,
        day,
        &[
            Median("kilobytes_at_12_hours", Target::None),
            Median("kilobytes_at_24_hours", Target::None),
            Median("size_growth_in_last_6_hours", AtMost(1.1)),
            Median("tick_us_in_hours_6_to_12", Target::None),
            Median("tick_us_in_hours_18_to_24", Target::None),
        ],
    ),
];

/// Teaches a new dog four things, each with its own cue word: an inborn trick, a path learned by following a lure, a
/// shake shaped to be higher, and a chain of two tricks.
pub async fn teach_one_of_each(trainer: &mut Trainer) -> Option<()> {
    trainer.adopt().await;
    trainer.charge().await;
    trainer.capture("shake", CAPTURING_REWARDS).await?;
    trainer.shape("shake", SHAPING_REWARDS, Trainer::paw_height).await?;
    trainer.name("shake", 0).await?;
    trainer.teach_path(LurePath::S, LURED_WALKS).await;
    trainer.name_whole(&["trick-1"], 1).await?;
    put_on_cue(trainer, "sit", 2).await?;
    lengthen(trainer, &["spin", "sit"], 2).await?;
    trainer.name_whole(&["spin", "sit"], 3).await?;
    put_on_cue(trainer, "bark", 4).await?;
    trainer.wait(3.0).await;
    Some(())
}

/// Tests what [`teach_one_of_each`] taught. Returns whether the dog showed the plain cue, the lured trick, the chain
/// and the shaped trick.
pub async fn show_one_of_each(trainer: &mut Trainer) -> Option<[bool; 4]> {
    let mut shown = [false; 4];
    for (is_shown, (links, word)) in
        shown.iter_mut().zip([(&["bark"][..], 4), (&["trick-1"], 1), (&["spin", "sit"], 3)])
    {
        *is_shown = trainer.ask_for(links, word).await? || trainer.ask_for(links, word).await?;
    }
    let mut heights = Vec::new();
    for _ in 0..3 {
        trainer.await_attention().await;
        let take = trainer.takes[0].pop()?;
        trainer.command(crate::stage::ScriptCommand::Say(take));
        if trainer.trick_within(2.5).await == Some("shake") {
            heights.push(trainer.paw_height().await);
            trainer.judge(true).await;
        }
    }
    trainer.wait(1.0).await;
    shown[3] = mean(&heights) > SHAPED_PAW;
    Some(shown)
}

fn export(stage: &mut InProcess, trainer: &mut Trainer, file: &Path) -> Option<String> {
    trainer.command(format!("export {}", file.display()));
    act(stage, trainer, async |trainer| trainer.tick().await);
    std::fs::read_to_string(file).ok()
}

fn kept(materials: &Materials, seed: u64) -> Vec<Run> {
    let mut stage = InProcess::new(seed, 1, 0);
    let mut trainer = materials.trainer(seed);
    let mut run = Run::default();
    let mut script = || {
        let folder = tempfile::tempdir().ok()?;
        let file = folder.path().join("rex.json");
        if trainer.takes.len() < 5 {
            return None;
        }
        act(&mut stage, &mut trainer, teach_one_of_each)?;
        run.taught = Some((0, trainer.now() / 60.0));
        let before = export(&mut stage, &mut trainer, &file)?;
        stage.restart();
        let after = export(&mut stage, &mut trainer, &file)?;
        // Compare only what follows age, drives and mood in the file, since those change between saves.
        let learned = |text: &str| text.split_once("\"lured_ever\"").map(|(_, rest)| rest.to_owned());
        run.record("file_unchanged_by_restart", learned(&before).is_some() && learned(&before) == learned(&after));
        for shown in act(&mut stage, &mut trainer, show_one_of_each)? {
            run.record("after_restart", shown);
        }

        let mut elsewhere = InProcess::new(!seed, 1, 0);
        trainer.command(format!("import {}", file.display()));
        let shown = act(&mut elsewhere, &mut trainer, show_one_of_each)?;
        for shown in shown {
            run.record("after_import", shown);
        }
        Some(())
    };
    run.gave_up = script().is_none();
    vec![run]
}

/// Gives the dog one lesson, chosen at random: following a lure along a path, raising its paw higher, chaining two
/// tricks, or learning a cue.
async fn any_lesson(trainer: &mut Trainer) -> Option<()> {
    let [trick, other] = [(); 2].map(|()| *TRICKS.choose(&mut trainer.random).expect("there are tricks"));
    let word = trainer.random.random_range(0..trainer.takes.len());
    trainer.command("dog Rex");
    match trainer.random.random_range(0..5) {
        0 => {
            let paths = [LurePath::S, LurePath::MirroredS, LurePath::Eight, LurePath::Circle, LurePath::Corner];
            let path = *paths.choose(&mut trainer.random)?;
            trainer.teach_path(path, LURED_WALKS).await;
        }
        1 => trainer.shape("shake", 10, Trainer::paw_height).await?,
        2 => {
            put_on_cue(trainer, trick, word).await?;
            lengthen(trainer, &[other, trick], word).await?;
        }
        _ => {
            put_on_cue(trainer, trick, word).await?;
            for _ in 0..10 {
                trainer.ask_for(&[trick], word).await?;
            }
        }
    }
    Some(())
}

fn day(materials: &Materials, seed: u64) -> Vec<Run> {
    let mut stage = InProcess::new(seed, 1, 0);
    let mut trainer = materials.trainer(seed);
    let mut run = Run::default();
    let takes = trainer.takes.clone();
    let Ok(folder) = tempfile::tempdir() else { return vec![run] };
    act(&mut stage, &mut trainer, Trainer::adopt);
    act(&mut stage, &mut trainer, Trainer::charge);
    let [_, (size_12, tick_12), (size_18, _), (size_24, tick_24)] = [1.0, 2.0, 3.0, 4.0].map(|quarter| {
        let began = trainer.now();
        let spent_before = stage.time_in_ticks;
        while trainer.now() < quarter * QUARTER_SECONDS {
            // A day uses more clips than there are, so they are reused.
            trainer.takes.clone_from(&takes);
            act(&mut stage, &mut trainer, any_lesson);
        }
        let tick_us = (stage.time_in_ticks - spent_before).as_secs_f64() * 1e6 / (20.0 * (trainer.now() - began));
        let file = export(&mut stage, &mut trainer, &folder.path().join("rex.json"));
        stage.restart();
        (file.map_or(f64::NAN, |text| text.len() as f64 / 1000.0), tick_us)
    });
    run.taught = Some((0, trainer.now() / 60.0));
    run.notes.extend([
        ("kilobytes_at_12_hours", size_12),
        ("kilobytes_at_24_hours", size_24),
        ("size_growth_in_last_6_hours", size_24 / size_18),
        ("tick_us_in_hours_6_to_12", tick_12),
        ("tick_us_in_hours_18_to_24", tick_24),
    ]);
    vec![run]
}
