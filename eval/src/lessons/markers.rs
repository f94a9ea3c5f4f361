//! Lessons in which a word, a whistle or a real clicker takes the place of the on-screen click, and one on praise.

use rand::RngExt;

use super::Summary::Pooled;
use super::clicker::{CAPTURING_REWARDS, alone, watch_offers};
use super::{Lesson, Materials, Run, teach};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::sound::{amplified, whistle};
use crate::stage::{InProcess, ScriptCommand};
use crate::trainer::Trainer;
use crate::voices::VoiceClip;

const PAIRINGS: usize = 15;
const TESTS: usize = 6;

const FIGURES: &[super::Summary] = &[Pooled("sit_share", AtLeast(0.5)), Pooled("sets_off_a_trick", AtMost(0.0))];

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new("spoken_marker", |materials, seed| alone(materials, seed, marker), FIGURES),
    Lesson::new(
        "whistled_marker",
        |materials, seed| {
            alone(materials, seed, async |trainer, run| {
                trainer.takes[0] =
                    (0..40).map(|_| VoiceClip::of(&whistle(seed as usize, &mut trainer.random))).collect();
                marker(trainer, run).await
            })
        },
        FIGURES,
    ),
    Lesson::new("real_clicker", real_clicker, FIGURES),
    Lesson::new(
        "by_voice_alone",
        |materials, seed| alone(materials, seed, by_voice),
        &[Pooled("answered", AtLeast(0.9))],
    ),
    Lesson::new(
        "praise",
        praise,
        &[
            Pooled("became_a_cue", AtMost(0.0)),
            Pooled("became_a_cue_when_late", Target::None),
            Pooled("answered", AtLeast(0.9)),
        ],
    ),
];

/// Gives the trainer's first word, and then a treat.
async fn mark_and_treat(trainer: &mut Trainer) -> Option<()> {
    trainer.say(0).await?;
    trainer.wait_random(0.1..0.8).await;
    trainer.command("treat");
    Some(())
}

/// Pairs the trainer's first word with treats, whatever the dog is doing, and then marks sits with it.
async fn capture_with_marker(trainer: &mut Trainer) -> Option<()> {
    let pause = trainer.random.random_range(1.5..6.0);
    for _ in 0..PAIRINGS {
        mark_and_treat(trainer).await?;
        trainer.wait_random(pause..pause + 2.0).await;
    }
    let mut given = 0;
    while given < CAPTURING_REWARDS {
        let is_sit = trainer.next_offer().await? == "sit";
        if trainer.approves(is_sit) {
            trainer.react_late().await;
            trainer.say(0).await?;
            // The treat comes too late to be credited to the trick, so only the marker can teach.
            trainer.wait_random(1.5..2.0).await;
            trainer.command("treat");
            if is_sit {
                given += 1;
            }
        }
    }
    Some(())
}

async fn marker(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.hold_back_takes(0);
    capture_with_marker(trainer).await?;
    run.taught = Some((PAIRINGS + CAPTURING_REWARDS, trainer.now() / 60.0));
    watch_offers(trainer, run, "sit", "sit_share").await?;
    let heard_before = trainer.cues_heard;
    for _ in 0..TESTS {
        trainer.await_attention().await;
        mark_and_treat(trainer).await?;
    }
    run.record("sets_off_a_trick", trainer.cues_heard > heard_before);
    Some(())
}

/// Uses one of the short recorded sounds as the marker, at a varying loudness, and with every other seed in a room.
fn real_clicker(materials: &Materials, seed: u64) -> Vec<Run> {
    alone(materials, seed, async |trainer, run| {
        let click = materials.click(seed);
        let mut take = |_| VoiceClip {
            tail_seconds: click.sound.seconds() - 0.1,
            ..VoiceClip::of(&amplified(click.sound.samples(), trainer.random.random_range(-9.0..-3.0)))
        };
        trainer.takes[0] = (0..10).map(&mut take).collect();
        marker(trainer, run).await
    })
}

/// Gives a whole lesson with no click: captures a sit with a spoken marker, and then puts it on another word.
async fn by_voice(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let unheard = trainer.hold_back_takes(2 * TESTS);
    capture_with_marker(trainer).await?;
    let mut pairings = 0;
    let heard_before = trainer.cues_heard;
    while trainer.cues_heard == heard_before {
        if pairings == PAIRINGS {
            return None;
        }
        if trainer.next_offer().await? == "sit" {
            trainer.wait_random(0.05..0.5).await;
            trainer.say(1).await?;
            trainer.react_late().await;
            mark_and_treat(trainer).await?;
            pairings += 1;
        }
    }
    run.taught = Some((pairings, trainer.now() / 60.0));
    trainer.takes = unheard;
    for _ in 0..2 * TESTS {
        trainer.await_attention().await;
        let is_right = trainer.ask(1, "sit").await?;
        run.record("answered", is_right);
        if is_right {
            trainer.react_late().await;
            mark_and_treat(trainer).await?;
        }
    }
    Some(())
}

/// Captures and names a sit, with a word of praise after every click. Its delay depends on the seed. Praise is
/// late if it begins after the dog has eaten, which is when a trainer might also give the next cue.
fn praise(materials: &Materials, seed: u64) -> Vec<Run> {
    let delay = [0.2, 0.8, 1.5, 2.5][seed as usize % 4];
    teach(&mut InProcess::new(seed, 1, 0), vec![materials.trainer(seed)], async |_, trainer, run| {
        let unheard = trainer.hold_back_takes(TESTS);
        trainer.charge().await;
        for reward in 0..3 * CAPTURING_REWARDS {
            trainer.await_trick("sit").await?;
            if reward >= CAPTURING_REWARDS {
                trainer.wait_random(0.05..0.5).await;
                trainer.say(0).await?;
            }
            if !trainer.judge(true).await {
                continue;
            }
            trainer.wait_random(delay..delay + 0.4).await;
            let praise = trainer.takes[1].pop()?;
            trainer.command(ScriptCommand::Say(praise));
        }
        run.taught = Some((3 * CAPTURING_REWARDS, trainer.now() / 60.0));
        trainer.takes = unheard;
        let mut obeyed = 0;
        for _ in 0..TESTS {
            trainer.await_attention().await;
            if trainer.ask(1, "sit").await? {
                obeyed += 1;
            }
            let take = trainer.takes[0].pop()?;
            run.record("answered", trainer.cue(take, Some("sit")).await.right);
        }
        run.record(if delay < 1.4 { "became_a_cue" } else { "became_a_cue_when_late" }, 2 * obeyed >= TESTS);
        Some(())
    })
}
