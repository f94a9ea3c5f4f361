//! Lessons with no words: charging the clicker (teaching that a click means a treat), and capturing a trick (rewarding
//! it whenever the dog offers it).

use super::Summary::Pooled;
use super::{Lesson, Materials, Run, teach};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::stage::InProcess;
use crate::trainer::Trainer;

pub(super) const CAPTURING_REWARDS: usize = 8;
/// How many of a dog's unprompted tricks are watched, and not rewarded, to see what it has learned.
const WATCHED_OFFERS: usize = 20;
const EMPTY_CLICKS: usize = 20;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson {
        name: "charge",
        run: |materials, seed| alone(materials, seed, charge),
        rewards: AtMost(10.0),
        minutes: Target::None,
        summaries: &[Pooled("heeded_before", AtMost(0.0)), Pooled("heeded_after_fading", AtMost(0.0))],
    },
    Lesson {
        name: "uncharged",
        run: |materials, seed| alone(materials, seed, uncharged),
        rewards: Target::None,
        minutes: Target::None,
        summaries: &[Pooled("sit_share", AtMost(0.15))],
    },
    Lesson {
        name: "capture",
        run: |materials, seed| alone(materials, seed, capture),
        rewards: AtMost(CAPTURING_REWARDS as f64),
        minutes: Target::None,
        summaries: &[Pooled("sit_share", AtLeast(0.5))],
    },
];

/// Runs a lesson's script for one trainer and one dog, in a world of their own.
pub(super) fn alone(
    materials: &Materials,
    seed: u64,
    script: impl AsyncFn(&mut Trainer, &mut Run) -> Option<()>,
) -> Vec<Run> {
    teach(&mut InProcess::new(seed, 1, 0), vec![materials.trainer(seed)], async |_, trainer, run| {
        script(trainer, run).await
    })
}

/// Clicks during a trick, with no treat. Returns whether the dog broke off to look for food.
async fn heeds_click(trainer: &mut Trainer) -> Option<bool> {
    trainer.next_offer().await?;
    trainer.react_late().await;
    trainer.command("click");
    trainer.wait(0.2).await;
    Some(trainer.look().doing == "look_for_food")
}

async fn charge(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    run.record("heeded_before", heeds_click(trainer).await?);
    trainer.wait(4.0).await;
    trainer.charge().await;
    let minutes = trainer.now() / 60.0;
    run.taught = heeds_click(trainer).await?.then_some((10, minutes));
    for _ in 0..EMPTY_CLICKS {
        heeds_click(trainer).await?;
    }
    run.record("heeded_after_fading", heeds_click(trainer).await?);
    Some(())
}

pub(super) async fn watch_offers(trainer: &mut Trainer, run: &mut Run, trick: &str, note: &'static str) -> Option<()> {
    for _ in 0..WATCHED_OFFERS {
        run.record(note, trainer.next_offer().await? == trick);
    }
    Some(())
}

async fn uncharged(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let mut clicked = 0;
    while clicked < CAPTURING_REWARDS && trainer.now() < 1800.0 {
        let is_sit = trainer.next_offer().await? == "sit";
        if trainer.approves(is_sit) {
            trainer.react_late().await;
            trainer.command("click");
            if is_sit {
                clicked += 1;
            }
        }
    }
    run.taught = (clicked == CAPTURING_REWARDS).then_some((0, trainer.now() / 60.0));
    watch_offers(trainer, run, "sit", "sit_share").await
}

async fn capture(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.charge().await;
    trainer.capture("sit", CAPTURING_REWARDS).await?;
    run.taught = Some((CAPTURING_REWARDS, trainer.now() / 60.0));
    watch_offers(trainer, run, "sit", "sit_share").await
}
