//! Lessons that undo or change what was learned.

use super::Summary::{Median, Pooled};
use super::chains::put_on_cue;
use super::clicker::{CAPTURING_REWARDS, alone};
use super::{Lesson, Run};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::trainer::Trainer;

/// How many of the dog's last ten unprompted tricks must be the rewarded trick for it to count as learned.
const LEARNED: usize = 6;
const EXTINCTION_OFFERS: usize = 50;
const WATCHED_OFFERS: usize = 20;
const TEST_TAKES: usize = 8;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new(
        "extinction",
        |materials, seed| alone(materials, seed, extinction),
        &[
            Pooled("share_when_extinct", AtMost(0.2)),
            Median("offers_to_learn", Target::None),
            Median("offers_to_relearn", Target::None),
            Median("offers_saved", AtLeast(1.0)),
        ],
    ),
    Lesson::new("moved_cue", |materials, seed| alone(materials, seed, moved_cue), &[Pooled("answered", AtLeast(0.9))]),
];

/// Rewards the dog's sits. Returns how many tricks it offers, counting from the first rewarded sit, until six of the
/// last ten are sits.
async fn offers_to_learn(trainer: &mut Trainer) -> Option<f64> {
    trainer.capture("sit", 1).await?;
    let mut sits = vec![true];
    while sits.iter().rev().take(10).filter(|is_sit| **is_sit).count() < LEARNED {
        if sits.len() >= 200 {
            return None;
        }
        let is_sit = trainer.next_offer().await? == "sit";
        trainer.judge(is_sit).await;
        sits.push(is_sit);
    }
    Some(sits.len() as f64)
}

async fn extinction(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.charge().await;
    let first = offers_to_learn(trainer).await?;
    trainer.capture("sit", CAPTURING_REWARDS).await?;
    for offer in 0..EXTINCTION_OFFERS + WATCHED_OFFERS {
        // Call the dog, or after minutes with no attention it would wander off.
        if offer % 20 == 0 {
            trainer.command("dog Rex");
        }
        let is_sit = trainer.next_offer().await? == "sit";
        if offer >= EXTINCTION_OFFERS {
            run.record("share_when_extinct", is_sit);
        }
    }
    let second = offers_to_learn(trainer).await?;
    run.taught = Some((CAPTURING_REWARDS, trainer.now() / 60.0));
    run.measure("offers_to_learn", first);
    run.measure("offers_to_relearn", second);
    run.measure("offers_saved", first - second);
    Some(())
}

async fn moved_cue(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.charge().await;
    put_on_cue(trainer, "sit", 0).await?;
    let began = trainer.now();
    run.taught = Some((put_on_cue(trainer, "down", 0).await?, (trainer.now() - began) / 60.0));
    for _ in 0..TEST_TAKES {
        let take = trainer.takes[0].pop()?;
        run.record("answered", trainer.cue(take, Some("down")).await.right);
    }
    Some(())
}
