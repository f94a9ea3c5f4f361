//! Lessons in which a cue alone does not tell what pays: a second word or the place matters too.

use glam::Vec2;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::Summary::Pooled;
use super::chains::put_on_cue;
use super::clicker::alone;
use super::{Lesson, Materials, Run, teach};
use crate::report::Target::{AtLeast, AtMost};
use crate::sound::silence;
use crate::stage::{InProcess, ScriptCommand};
use crate::trainer::Trainer;
use crate::voices::VoiceClip;

/// Four pairs of words, each with its trick. Every word goes with both tricks equally often.
const PAIRS: [([usize; 2], &str); 4] = [([0, 2], "sit"), ([0, 3], "spin"), ([1, 2], "spin"), ([1, 3], "sit")];
const TYPED_WORDS: [&str; 4] = ["red", "blue", "one", "two"];
const TRIALS: usize = 100;
/// How many rewarded trials in a row each pair gets, in the two rounds in which the pairs are taught one at a time.
const BLOCK: usize = 5;
const TESTS_PER_PAIR: usize = 5;
const PLACES: [Vec2; 2] = [Vec2::new(-4.0, 6.0), Vec2::new(4.0, 7.0)];
const CUES_PER_VISIT: usize = 5;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new(
        "word_pairs",
        |materials, seed| word_pairs(materials, seed, false),
        &[Pooled("answered", AtLeast(0.85))],
    ),
    Lesson::new(
        "typed_pairs",
        |materials, seed| word_pairs(materials, seed, true),
        &[Pooled("answered", AtLeast(0.85))],
    ),
    Lesson::new(
        "place",
        |materials, seed| alone(materials, seed, place),
        &[Pooled("obeyed_there", AtLeast(0.9)), Pooled("obeyed_elsewhere", AtMost(0.3))],
    ),
    Lesson::new("false_conditions", false_conditions, &[Pooled("made_a_condition", AtMost(0.049))]),
];

/// Gives two words in a row, and returns once both have been given. Spoken ones have a short gap, which varies.
async fn give_pair(trainer: &mut Trainer, words: [usize; 2], is_typed: bool) -> Option<()> {
    if is_typed {
        trainer.command(format!("type {}", TYPED_WORDS[words[0]]));
        trainer.wait_random(0.1..0.6).await;
        trainer.command(format!("type {}", TYPED_WORDS[words[1]]));
        return Some(());
    }
    let first = trainer.takes.get_mut(words[0])?.pop()?;
    let second = trainer.takes.get_mut(words[1])?.pop()?;
    let gap = silence(trainer.random.random_range(0.05..0.4));
    let both = VoiceClip::of(&[first.sound.samples(), &gap, second.sound.samples()].concat());
    let seconds = both.speech_seconds();
    trainer.command(ScriptCommand::Say(both));
    trainer.wait(seconds).await;
    Some(())
}

/// Cues a pair, and judges the dog's first trick. Returns whether it was right.
async fn cue_pair(trainer: &mut Trainer, (words, trick): ([usize; 2], &str), is_typed: bool) -> Option<bool> {
    trainer.await_attention().await;
    let heard_before = trainer.cues_heard;
    give_pair(trainer, words, is_typed).await?;
    let has_jumped_the_gun = trainer.cues_heard > heard_before && trainer.look().doing != trick;
    let started = trainer.trick_within(1.2).await;
    let is_right = started == Some(trick) && trainer.cues_heard > heard_before && !has_jumped_the_gun;
    if started.is_some() {
        trainer.judge(is_right).await;
    }
    Some(is_right)
}

/// Waits for the dog to offer a pair's trick, gives the pair as it begins, and judges it. Returns whether it was rewarded.
async fn name_pair(trainer: &mut Trainer, (words, trick): ([usize; 2], &str), is_typed: bool) -> Option<bool> {
    trainer.command("dog Rex");
    trainer.await_trick(trick).await?;
    trainer.wait_random(0.05..0.3).await;
    give_pair(trainer, words, is_typed).await?;
    Some(trainer.judge(true).await)
}

fn word_pairs(materials: &Materials, seed: u64, is_typed: bool) -> Vec<Run> {
    alone(materials, seed, async |trainer, run| {
        let unheard = trainer.hold_back_takes(2 * TESTS_PER_PAIR);
        trainer.charge().await;
        let mut trials = 0;
        for pair in PAIRS.into_iter().chain(PAIRS) {
            trainer.command("dog Rex");
            trainer.capture(pair.1, 3).await?;
            let mut rewards = 0;
            while rewards < BLOCK {
                trials += 1;
                if name_pair(trainer, pair, is_typed).await? {
                    rewards += 1;
                }
            }
        }
        // The rest is mixed practice. A pair that the dog gets wrong is taught once more.
        while trials < TRIALS {
            let pair = PAIRS[trainer.random.random_range(0..PAIRS.len())];
            trials += 1;
            if !cue_pair(trainer, pair, is_typed).await? && trials < TRIALS {
                trainer.command("dog Rex");
                trainer.capture(pair.1, 1).await?;
                name_pair(trainer, pair, is_typed).await?;
                trials += 1;
            }
        }
        run.taught = Some((trials, trainer.now() / 60.0));

        trainer.takes = unheard;
        let mut tests = PAIRS.repeat(TESTS_PER_PAIR);
        tests.shuffle(&mut trainer.random);
        for pair in tests {
            run.record("answered", cue_pair(trainer, pair, is_typed).await?);
        }
        Some(())
    })
}

/// Walks to near a spot, and cues some sits there. Each one that is obeyed is rewarded with this chance. Returns whether
/// each was obeyed.
async fn visit(trainer: &mut Trainer, spot: Vec2, chance: f64) -> Option<Vec<bool>> {
    let aside = Vec2::from([(); 2].map(|()| trainer.random.random_range(-0.7..0.7)));
    trainer.walk_to(spot + aside).await;
    let mut answers = Vec::new();
    for _ in 0..CUES_PER_VISIT {
        trainer.await_company().await;
        let is_obeyed = trainer.ask(0, "sit").await?;
        if is_obeyed {
            let is_due = trainer.random.random_bool(chance);
            trainer.judge(is_due).await;
        }
        answers.push(is_obeyed);
    }
    Some(answers)
}

async fn place(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let unheard = trainer.hold_back_takes(4 * CUES_PER_VISIT);
    trainer.charge().await;
    put_on_cue(trainer, "sit", 0).await?;
    for _ in 0..5 {
        visit(trainer, PLACES[0], 1.0).await?;
        visit(trainer, PLACES[1], 0.0).await?;
    }
    run.taught = Some((10 * CUES_PER_VISIT, trainer.now() / 60.0));
    trainer.takes = unheard;
    for _ in 0..2 {
        for (spot, chance, note) in [(PLACES[0], 1.0, "obeyed_there"), (PLACES[1], 0.0, "obeyed_elsewhere")] {
            for is_obeyed in visit(trainer, spot, chance).await? {
                run.record(note, is_obeyed);
            }
        }
    }
    Some(())
}

/// Rewards half of a hundred answers at random, in several places and with things coming and going. Afterward, the dog's
/// saved memory is searched for a condition.
fn false_conditions(materials: &Materials, seed: u64) -> Vec<Run> {
    let mut stage = InProcess::new(seed, 1, 0);
    let mut runs = teach(&mut stage, vec![materials.trainer(seed)], async |_, trainer, run| {
        trainer.hold_back_takes(0);
        trainer.charge().await;
        run.taught = Some((put_on_cue(trainer, "sit", 0).await?, trainer.now() / 60.0));
        for _ in 0..TRIALS / CUES_PER_VISIT {
            let thing = ["mat", "bone", "rope"][trainer.random.random_range(0..3)];
            let place = if trainer.random.random() { "0 8" } else { "off" };
            trainer.command(format!("put {thing} {place}"));
            let spot = Vec2::new(trainer.random.random_range(-6.0..6.0), trainer.random.random_range(3.0..10.0));
            visit(trainer, spot, 0.5).await?;
        }
        Some(())
    });
    let has_condition = stage.memory().is_some_and(|it| it.tuples.iter().any(|tuple| !tuple.conditions.is_empty()));
    runs[0].record("made_a_condition", has_condition);
    runs
}
