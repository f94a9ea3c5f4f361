//! Lessons on when rewards come: only for cued tricks, only now and then, and again after a rest.

use rand::RngExt;

use super::Summary::{Mean, Median, Pooled, Worst};
use super::chains::put_on_cue;
use super::clicker::{CAPTURING_REWARDS, alone};
use super::{Lesson, Run};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::stage::InProcess;
use crate::trainer::Trainer;

const CUED_REWARDS: usize = 60;
/// How many cues are given at each step of thinning a schedule.
const CUES_PER_STEP: usize = 20;
/// How many cues are given at each of the schedules that are tested.
const TESTED_CUES: usize = 60;
/// How many cues in a row a dog must ignore for its answer to count as extinguished.
const IGNORED_CUES: usize = 8;
const MAX_UNPAID_CUES: usize = 400;
const REST_SECONDS: f64 = 600.0;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new(
        "stimulus_control",
        |materials, seed| alone(materials, seed, stimulus_control),
        &[
            Pooled("at_most_3_unasked", AtLeast(0.95)),
            Worst("most_unasked", "unasked"),
            Pooled("captured_within_5_minutes", AtLeast(0.95)),
            Median("minutes_to_capture", Target::None),
        ],
    ),
    Lesson::new(
        "thin_schedule",
        |materials, seed| alone(materials, seed, thin_schedule),
        &[Pooled("obeyed_at_1_in_5", AtLeast(0.95)), Pooled("obeyed_at_1_in_10", AtLeast(0.9))],
    ),
    Lesson::new(
        "persistence",
        |materials, seed| {
            let [constant, thinned] = [1, 5].map(|one_in| {
                let mut trainer = materials.trainer(seed);
                crate::stage::act(&mut InProcess::new(seed, 1, 0), &mut trainer, async |it| {
                    unpaid_answers(it, one_in).await
                })
            });
            let mut run = Run::default();
            if let (Some(constant), Some(thinned)) = (constant, thinned) {
                run.taught = Some((0, 0.0));
                run.measure("after_constant", constant);
                run.measure("after_1_in_5", thinned);
                run.measure("ratio", thinned / constant);
            }
            vec![run]
        },
        &[Mean("after_constant", Target::None), Mean("after_1_in_5", Target::None), Median("ratio", AtLeast(1.5))],
    ),
    Lesson::new(
        "recovery",
        |materials, seed| alone(materials, seed, recovery),
        &[Pooled("sits_when_extinct", AtMost(0.2)), Pooled("sits_after_rest", AtLeast(0.25))],
    ),
];

async fn stimulus_control(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    const TRICKS: [&str; 2] = ["sit", "spin"];
    trainer.hold_back_takes(0);
    trainer.charge().await;
    for (word, trick) in TRICKS.into_iter().enumerate() {
        put_on_cue(trainer, trick, word).await?;
    }
    let mut rewards = 0;
    while rewards < CUED_REWARDS {
        let word = trainer.random.random_range(0..TRICKS.len());
        trainer.await_attention().await;
        if trainer.ask(word, TRICKS[word]).await? && trainer.judge(true).await {
            rewards += 1;
        }
    }
    run.taught = Some((rewards, trainer.now() / 60.0));

    let minute_ends = trainer.now() + 60.0;
    let mut unasked = 0;
    while trainer.trick_within(minute_ends - trainer.now()).await.is_some() {
        unasked += 1;
    }
    run.measure("unasked", unasked);
    run.record("at_most_3_unasked", unasked <= 3);
    trainer.capture("bow", 6).await?;
    let minutes = (trainer.now() - minute_ends) / 60.0;
    run.measure("minutes_to_capture", minutes);
    run.record("captured_within_5_minutes", minutes <= 5.0);
    Some(())
}

/// Cues a sit, and rewards it at random with a chance of one in `one_in`. Returns whether the dog obeyed.
async fn cue_on_schedule(trainer: &mut Trainer, one_in: u32) -> Option<bool> {
    trainer.await_attention().await;
    let is_obeyed = trainer.ask(0, "sit").await?;
    if is_obeyed && trainer.random.random_ratio(1, one_in) {
        trainer.react_late().await;
        trainer.click_and_treat().await;
    }
    Some(is_obeyed)
}

async fn practise(trainer: &mut Trainer, schedules: &[u32]) -> Option<()> {
    for &one_in in schedules {
        for _ in 0..CUES_PER_STEP {
            cue_on_schedule(trainer, one_in).await?;
        }
    }
    Some(())
}

async fn thin_schedule(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.hold_back_takes(0);
    trainer.charge().await;
    run.taught = Some((put_on_cue(trainer, "sit", 0).await?, trainer.now() / 60.0));
    for (steps, one_in, note) in [(&[1, 2, 3][..], 5, "obeyed_at_1_in_5"), (&[7], 10, "obeyed_at_1_in_10")] {
        practise(trainer, steps).await?;
        for _ in 0..TESTED_CUES {
            run.record(note, cue_on_schedule(trainer, one_in).await?);
        }
    }
    Some(())
}

/// Teaches a cue, thins its schedule to one reward in `one_in`, and stops paying. Returns how many cues the dog still
/// answers.
async fn unpaid_answers(trainer: &mut Trainer, one_in: u32) -> Option<f64> {
    trainer.adopt().await;
    trainer.hold_back_takes(0);
    trainer.charge().await;
    put_on_cue(trainer, "sit", 0).await?;
    practise(trainer, &[1, 2, 3, 5, 5].map(|step| one_in.min(step))).await?;
    let mut answers = 0.0;
    let mut ignored = 0;
    for _ in 0..MAX_UNPAID_CUES {
        trainer.await_attention().await;
        if trainer.ask(0, "sit").await? {
            answers += 1.0;
            ignored = 0;
        } else {
            ignored += 1;
        }
        if ignored == IGNORED_CUES {
            return Some(answers);
        }
    }
    None
}

async fn recovery(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.charge().await;
    trainer.capture("sit", 2 * CAPTURING_REWARDS).await?;
    run.taught = Some((2 * CAPTURING_REWARDS, trainer.now() / 60.0));
    for offer in 0..70 {
        // Call the dog, or after minutes with no attention it would wander off.
        if offer % 20 == 0 {
            trainer.command("dog Rex");
        }
        let is_sit = trainer.next_offer().await? == "sit";
        if offer >= 60 {
            run.record("sits_when_extinct", is_sit);
        }
    }
    trainer.wait(REST_SECONDS).await;
    trainer.command("dog Rex");
    trainer.await_company().await;
    for _ in 0..5 {
        run.record("sits_after_rest", trainer.next_offer().await? == "sit");
    }
    Some(())
}
