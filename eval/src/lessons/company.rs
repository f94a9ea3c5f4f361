//! Lessons in which two people share one dog: both teach it cues, or a stranger tries to train it.

use super::Summary::Pooled;
use super::chains::put_on_cue;
use super::clicker::watch_offers;
use super::{Lesson, Materials, Run, teach};
use crate::report::Target::{AtLeast, AtMost};
use crate::stage::InProcess;
use crate::trainer::Trainer;

const TRICKS: [&str; 3] = ["sit", "spin", "bow"];
const TEST_TAKES: usize = 5;
/// The start times, in seconds, of the four turns in which two trainers share a dog: the owner teaches, the guest
/// teaches, the owner tests, and the guest tests. Each turn is longer than it needs to be.
const TURNS: [f64; 4] = [0.0, 900.0, 1800.0, 2100.0];

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new(
        "two_voices",
        two_voices,
        &[Pooled("owner_answered", AtLeast(0.9)), Pooled("guest_answered", AtLeast(0.9))],
    ),
    Lesson::new("strangers_clicks", strangers_clicks, &[Pooled("sit_share", AtMost(0.15))]),
];

/// Returns two trainers with different voices, whose words are in the same order.
fn pair(materials: &Materials, seed: u64) -> Vec<Trainer> {
    let mut trainers = vec![materials.trainer(seed), Trainer::new(materials.speaker(seed + 1), !seed)];
    for trainer in &mut trainers {
        trainer
            .takes
            .sort_by_key(|takes| takes[0].path.parent().and_then(|word| word.file_name()).map(|it| it.to_owned()));
        let words = trainer.takes.len();
        trainer.takes.rotate_left(seed as usize % words);
    }
    trainers
}

fn two_voices(materials: &Materials, seed: u64) -> Vec<Run> {
    teach(&mut InProcess::new(seed, 2, 0), pair(materials, seed), async |index, trainer, run| {
        let tricks = &TRICKS[..TRICKS.len().min(trainer.takes.len())];
        if index == 0 {
            trainer.command("adopt Shared");
            trainer.command("allow trainer 1");
            trainer.charge().await;
        }
        trainer.wait(TURNS[index] - trainer.now()).await;
        trainer.command("dog Shared");
        let began = trainer.now();
        let mut pairings = 0;
        for (word, trick) in tricks.iter().enumerate() {
            pairings += put_on_cue(trainer, trick, word).await?;
        }
        run.taught = (trainer.now() < TURNS[index + 1]).then_some((pairings, (trainer.now() - began) / 60.0));

        trainer.wait(TURNS[2 + index] - trainer.now()).await;
        trainer.command("dog Shared");
        for (word, trick) in tricks.iter().enumerate().cycle().take(TEST_TAKES * tricks.len()) {
            let take = trainer.takes[word].pop()?;
            run.record(["owner_answered", "guest_answered"][index], trainer.cue(take, Some(trick)).await.right);
        }
        Some(())
    })
}

/// Checks that a stranger cannot train somebody's dog. The owner charges the clicker and then only watches, while the
/// stranger clicks and treats every sit.
fn strangers_clicks(materials: &Materials, seed: u64) -> Vec<Run> {
    let trainers = pair(materials, seed);
    let owners_view = trainers[0].mailbox.clone();
    let mut runs = teach(&mut InProcess::new(seed, 2, 0), trainers, async |index, trainer, run| {
        if index == 0 {
            trainer.command("adopt Mine");
            trainer.charge().await;
            for _ in 0..5 {
                trainer.command("dog Mine");
                trainer.wait(60.0).await;
            }
            run.taught = Some((0, trainer.now() / 60.0));
            return watch_offers(trainer, run, "sit", "sit_share").await;
        }
        trainer.wait(1.0).await;
        trainer.command("dog Mine");
        while trainer.watch_for(300.0 - trainer.now(), |_| owners_view.borrow().observation.doing == "sit").await {
            trainer.judge(true).await;
            trainer.wait(2.0).await;
        }
        Some(())
    });
    runs.truncate(1);
    runs
}
