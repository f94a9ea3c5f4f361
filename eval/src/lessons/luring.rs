//! Lessons with a lure: a treat held out for the dog to follow into a pose or along a path.

use std::collections::BTreeMap;

use glam::Vec3;
use rand::RngExt;

use super::Summary::{Mean, Median, Pooled};
use super::clicker::{alone, watch_offers};
use super::{Lesson, Run};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::trainer::{LurePath, Trainer, mean_gap};

const LURED_POSES: usize = 6;
pub(super) const LURED_WALKS: usize = 5;
const WATCHED_OFFERS: usize = 25;
const TEST_TAKES: usize = 6;
const UNREWARDED_WALKS: usize = 10;

/// Where the lure is held to make a dog sit, in metres from the dog's position, with +Y up and +Z ahead of it.
pub(super) const OVER_THE_HEAD: Vec3 = Vec3::new(0.0, 0.85, 0.15);
const ON_THE_GROUND: Vec3 = Vec3::new(0.0, 0.06, 0.55);
const AT_THE_CHEST: Vec3 = Vec3::new(0.0, 0.36, 0.5);
const HIGH_UP: Vec3 = Vec3::new(0.0, 1.7, 0.15);

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new(
        "lured_sit",
        |materials, seed| alone(materials, seed, async |trainer, run| lured_pose(trainer, run, "sit").await),
        &[Pooled("lure_worked", AtLeast(0.9)), Pooled("share", AtLeast(0.334))],
    ),
    Lesson::new(
        "lured_down",
        |materials, seed| alone(materials, seed, async |trainer, run| lured_pose(trainer, run, "down").await),
        &[Pooled("lure_worked", AtLeast(0.9)), Pooled("share", AtLeast(0.334))],
    ),
    Lesson::new(
        "s_walk",
        |materials, seed| alone(materials, seed, s_walk),
        &[
            Pooled("exactly_one_trick", AtLeast(0.9)),
            Mean("metres_from_lured_walks", AtMost(0.25)),
            Mean("metres_from_elsewhere", AtMost(0.25)),
            Median("pairings", Target::None),
            Pooled("answered", AtLeast(0.9)),
        ],
    ),
    Lesson::new(
        "two_paths",
        |materials, seed| alone(materials, seed, async |trainer, run| two_paths(trainer, run, seed).await),
        &[Pooled("kept_apart", AtLeast(0.9))],
    ),
    Lesson::new(
        "bow_into_beg",
        |materials, seed| alone(materials, seed, bow_into_beg),
        &[Pooled("repeated", AtLeast(0.9))],
    ),
    Lesson::new(
        "stray_click",
        |materials, seed| alone(materials, seed, stray_click),
        &[Pooled("made_a_trick", AtMost(0.0))],
    ),
];

async fn lured_pose(trainer: &mut Trainer, run: &mut Run, trick: &str) -> Option<()> {
    trainer.charge().await;
    let mut rewards = 0;
    while rewards < LURED_POSES && trainer.now() < 600.0 {
        let outcome = match trick {
            "sit" => {
                trainer.lure_poses(&[(OVER_THE_HEAD, |dog, _| dog.posture == "sit" && dog.doing == "follow")]).await
            }
            _ => trainer.lure_poses(&[(ON_THE_GROUND, |dog, _| dog.posture == "down" && dog.doing == "follow")]).await,
        };
        run.record("lure_worked", outcome.is_some());
        if outcome == Some(true) {
            rewards += 1;
        }
    }
    run.taught = (rewards == LURED_POSES).then_some((rewards, trainer.now() / 60.0));
    watch_offers(trainer, run, trick, "share").await
}

/// Watches some of the dog's unprompted tricks without rewarding them. Returns, by name, each trick learned by luring
/// that it offered, with the track that it walked each time.
async fn new_tricks(trainer: &mut Trainer) -> Option<BTreeMap<&'static str, Vec<Vec<Vec3>>>> {
    let mut walks: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for _ in 0..WATCHED_OFFERS {
        // Call the dog, or after minutes with no attention it would wander off.
        trainer.command("dog Rex");
        let trick = trainer.next_offer().await?;
        if trick.starts_with("trick-") {
            walks.entry(trick).or_default().push(trainer.watch_walk().await);
        }
    }
    Some(walks)
}

fn gap_to(walks: &[Vec<Vec3>], walk: &[Vec3]) -> f32 {
    walks.iter().map(|lured| mean_gap(lured, walk)).sum::<f32>() / walks.len() as f32
}

async fn s_walk(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.charge().await;
    let lured = trainer.teach_path(LurePath::S, LURED_WALKS).await;
    let minutes = trainer.now() / 60.0;
    let tricks = new_tricks(trainer).await?;
    run.record("exactly_one_trick", tricks.len() == 1);
    for walk in tricks.get("trick-1")? {
        run.measure("metres_from_lured_walks", gap_to(&lured, walk));
    }

    let pairings = trainer.name_whole(&["trick-1"], 0).await?;
    run.measure("pairings", pairings as f64);
    run.taught = Some((LURED_WALKS, minutes));
    for _ in 0..TEST_TAKES {
        let [x, z] = [-5.0..5.0, 4.0..10.0].map(|range| trainer.random.random_range(range));
        trainer.command(format!("walk {x} {z}"));
        trainer.wait(6.0).await;
        trainer.await_attention().await;
        let take = trainer.takes[0].pop()?;
        let length = take.sound.seconds();
        let heard_before = trainer.cues_heard;
        trainer.command(crate::stage::ScriptCommand::Say(take));
        trainer.wait(length.min(0.3)).await;
        let is_right = trainer.trick_within(length + 1.2).await == Some("trick-1") && trainer.cues_heard > heard_before;
        run.record("answered", is_right);
        if is_right {
            run.measure("metres_from_elsewhere", gap_to(&lured, &trainer.watch_walk().await));
        }
        trainer.judge(is_right).await;
    }
    Some(())
}

/// Lures the dog along an S-shaped path and one other path in turn. Checks that it then offers each path as a separate
/// trick.
async fn two_paths(trainer: &mut Trainer, run: &mut Run, seed: u64) -> Option<()> {
    let other =
        [LurePath::Arc, LurePath::Line, LurePath::MirroredS, LurePath::Eight, LurePath::Circle, LurePath::Corner]
            [seed as usize % 6];
    let mut lured = [Vec::new(), Vec::new()];
    trainer.charge().await;
    for _ in 0..LURED_WALKS {
        for (walks, path) in lured.iter_mut().zip([LurePath::S, other]) {
            walks.extend(trainer.teach_path(path, 1).await);
        }
    }
    run.taught = Some((2 * LURED_WALKS, trainer.now() / 60.0));
    let tricks = new_tricks(trainer).await?;
    let is_shown = |walks: &Vec<Vec<Vec3>>| tricks.values().any(|repeats| gap_to(walks, &repeats[0]) < 0.4);
    run.record("kept_apart", tricks.len() == 2 && lured.iter().all(is_shown));
    Some(())
}

async fn bow_into_beg(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.charge().await;
    let mut rewards = 0;
    while rewards < LURED_WALKS && trainer.now() < 600.0 {
        // The bot's answer has no posture for a bow, so the trainer just allows time for it.
        let outcome =
            trainer.lure_poses(&[(AT_THE_CHEST, |_, seconds| seconds > 2.8), (HIGH_UP, |dog, _| dog.posture == "beg")]);
        if outcome.await == Some(true) {
            rewards += 1;
        }
    }
    trainer.await_trick("trick-1").await?;
    run.taught = Some((rewards, trainer.now() / 60.0));
    // In a bow the front paws reach out along the ground.
    let start = trainer.look();
    let mut has_bowed = false;
    let begs = |dog: &crate::stage::Observation| {
        has_bowed |= dog.paw.y < 0.03 && dog.paw.distance(dog.pos) > 0.28;
        dog.posture == "beg" && dog.since == start.since
    };
    run.record("repeated", trainer.watch_for(8.0, begs).await && has_bowed);
    Some(())
}

async fn stray_click(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.charge().await;
    let stray = trainer.random.random_range(0..UNREWARDED_WALKS);
    for walk in 0..UNREWARDED_WALKS {
        trainer.lure_along(LurePath::S, walk == stray).await;
    }
    run.taught = Some((1, trainer.now() / 60.0));
    run.record("made_a_trick", !new_tricks(trainer).await?.is_empty());
    Some(())
}
