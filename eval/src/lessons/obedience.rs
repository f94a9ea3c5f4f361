//! Lessons in the exercises of a first obedience class, each alone and then all in one dog, and in fetching toys by name.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::Summary::{self, Pooled, Worst};
use super::chains::put_on_cue;
use super::clicker::alone;
use super::shaping::teach_fetch;
use super::{Lesson, Materials, Run};
use crate::report::Target::{AtLeast, AtMost};
use crate::sound::whistle;
use crate::trainer::{Exercise, Trainer};
use crate::voices::VoiceClip;

const TESTS: usize = 10;
const TOYS: [&str; 3] = ["bone", "rope", "frisbee"];
/// The lengths of the walks by which heeling is built up, in metres.
const HEEL_STEPS: [f32; 4] = [2.0, 4.0, 7.0, 10.0];
/// The lengths of the plain sits that come before the word for stay is added, in seconds.
const SIT_STEPS: [f64; 3] = [1.0, 2.0, 3.0];
/// The stays by which a long one is built up: the seconds of each, and how many metres the trainer walks away.
const STAY_STEPS: [(f64, f32); 9] =
    [(3.0, 0.0), (3.0, 0.0), (4.0, 0.0), (4.0, 2.0), (6.0, 3.0), (8.0, 4.0), (12.0, 6.0), (18.0, 8.0), (30.0, 8.0)];
/// How many failed tries the trainer bears while building an exercise up.
const MAX_SETBACKS: usize = 12;

const ON_CUE: &[Summary] =
    &[Pooled("done_on_cue", AtLeast(0.9)), Pooled("within_10_minutes", AtLeast(0.9)), Worst("most_minutes", "minutes")];

const fn lesson(name: &'static str, run: fn(&Materials, u64) -> Vec<Run>, summaries: &'static [Summary]) -> Lesson {
    Lesson { minutes: AtMost(10.0), ..Lesson::new(name, run, summaries) }
}

pub(super) const LESSONS: &[Lesson] = &[
    lesson("come", |materials, seed| single(materials, seed, Exercise::Come), ON_CUE),
    lesson("heel", |materials, seed| single(materials, seed, Exercise::Heel), ON_CUE),
    lesson("stay", |materials, seed| alone(materials, seed, stay), ON_CUE),
    lesson("mat", |materials, seed| single(materials, seed, Exercise::Mat), ON_CUE),
    lesson("touch", |materials, seed| single(materials, seed, Exercise::Touch), ON_CUE),
    lesson(
        "leave_it",
        |materials, seed| single(materials, seed, Exercise::Leave),
        &[Pooled("done_on_cue", AtLeast(0.8))],
    ),
    Lesson::new(
        "obedience_class",
        |materials, seed| if materials.has_words(seed, 10) { alone(materials, seed, class) } else { Vec::new() },
        &[Pooled("exercises", AtLeast(0.85)), Pooled("stays", AtLeast(0.85)), Pooled("tricks", AtLeast(0.85))],
    ),
    Lesson::new("toys", |materials, seed| alone(materials, seed, toys), &[Pooled("right_toy", AtLeast(0.85))]),
];

fn note_taught(trainer: &Trainer, run: &mut Run, rewards: usize) {
    let minutes = trainer.now() / 60.0;
    run.taught = Some((rewards, minutes));
    run.measure("minutes", minutes);
    run.record("within_10_minutes", minutes <= 10.0);
}

/// Works through the steps by which an exercise is built up, going back one after each failure. Returns the number of
/// successes.
async fn build_up<Step: Copy>(
    trainer: &mut Trainer,
    steps: &[Step],
    attempt: impl AsyncFn(&mut Trainer, Step) -> Option<bool>,
) -> Option<usize> {
    let mut index = 0;
    let mut successes = 0;
    let mut setbacks = 0;
    while let Some(&step) = steps.get(index) {
        if attempt(trainer, step).await? {
            index += 1;
            successes += 1;
        } else if setbacks < MAX_SETBACKS {
            index = index.saturating_sub(1);
            setbacks += 1;
        } else {
            return None;
        }
    }
    Some(successes)
}

async fn teach(trainer: &mut Trainer, exercise: Exercise, word: usize) -> Option<usize> {
    let mut rewards = trainer.teach_exercise(exercise, word).await?;
    if exercise == Exercise::Heel {
        rewards += build_up(trainer, &HEEL_STEPS, async |trainer, metres| trainer.heel_for(word, metres).await).await?;
    }
    Some(rewards)
}

/// Teaches a stay to a dog that sits on cue. The words are those for sit, stay and release.
async fn teach_stay(trainer: &mut Trainer, words: [usize; 3]) -> Option<usize> {
    let sits = build_up(trainer, &SIT_STEPS, async |trainer, seconds| trainer.sit_for(words[0], seconds).await).await?;
    let stay =
        async |trainer: &mut Trainer, (seconds, metres)| Some(trainer.stay_for(words, seconds, metres).await?[0]);
    Some(sits + build_up(trainer, &STAY_STEPS, stay).await?)
}

/// Tests a stay of 30 s at 8 m from a new spot. Returns whether the dog stayed, and then got up on its release word.
async fn test_stay(trainer: &mut Trainer, words: [usize; 3]) -> Option<bool> {
    trainer.move_on().await;
    // The first four seconds are spent in walking away.
    Some(trainer.stay_for(words, 34.0, 8.0).await? == [true; 2])
}

fn single(materials: &Materials, seed: u64, exercise: Exercise) -> Vec<Run> {
    alone(materials, seed, async |trainer, run| {
        trainer.charge().await;
        let rewards = teach(trainer, exercise, 0).await?;
        note_taught(trainer, run, rewards);
        for _ in 0..TESTS {
            run.record("done_on_cue", trainer.test_exercise(exercise, 0).await?);
        }
        Some(())
    })
}

async fn stay(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let unheard = trainer.hold_back_takes(TESTS + 3);
    trainer.charge().await;
    let rewards = put_on_cue(trainer, "sit", 0).await? + teach_stay(trainer, [0, 1, 2]).await?;
    note_taught(trainer, run, rewards);
    trainer.takes = unheard;
    for _ in 0..TESTS {
        run.record("done_on_cue", test_stay(trainer, [0, 1, 2]).await?);
    }
    Some(())
}

/// Teaches one dog five tricks and all six exercises, and then tests them in a random order. That takes twelve signals,
/// and a speaker has ten words, so the last two are whistles.
async fn class(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    const TRICKS: [&str; 5] = ["sit", "down", "spin", "shake", "bow"];
    const EXERCISES: [(Exercise, usize); 5] =
        [(Exercise::Come, 10), (Exercise::Heel, 5), (Exercise::Mat, 6), (Exercise::Touch, 7), (Exercise::Leave, 8)];
    const STAY_WORDS: [usize; 3] = [0, 9, 11];
    const ROUNDS: usize = 4;

    trainer.takes.truncate(10);
    for pattern in 0..2 {
        let whistles = (0..30).map(|_| VoiceClip::of(&whistle(pattern, &mut trainer.random))).collect();
        trainer.takes.push(whistles);
    }
    let unheard = trainer.hold_back_takes(3 * ROUNDS);
    trainer.charge().await;
    let mut rewards = 0;
    for (word, trick) in TRICKS.into_iter().enumerate() {
        rewards += put_on_cue(trainer, trick, word).await?;
    }
    rewards += teach_stay(trainer, STAY_WORDS).await?;
    for (exercise, word) in EXERCISES {
        rewards += teach(trainer, exercise, word).await?;
    }
    note_taught(trainer, run, rewards);

    trainer.takes = unheard;
    let mut order = Vec::from_iter((0..=TRICKS.len() + EXERCISES.len()).cycle().take(11 * ROUNDS));
    order.shuffle(&mut trainer.random);
    for index in order {
        if let Some(trick) = TRICKS.get(index) {
            trainer.await_company().await;
            let is_right = trainer.ask(index, trick).await?;
            trainer.judge(is_right).await;
            run.record("tricks", is_right);
        } else if let Some(&(exercise, word)) = EXERCISES.get(index - TRICKS.len()) {
            run.record("exercises", trainer.test_exercise(exercise, word).await?);
        } else {
            run.record("stays", test_stay(trainer, STAY_WORDS).await?);
        }
    }
    Some(())
}

async fn toys(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.charge().await;
    let mut rewards = teach_fetch(trainer, run).await?;
    for (word, toy) in TOYS.into_iter().enumerate() {
        rewards += trainer.teach_exercise(Exercise::Toy(toy), word).await?;
    }
    note_taught(trainer, run, rewards);
    for _ in 0..2 * TESTS {
        trainer.await_company().await;
        for toy in TOYS {
            let metres = trainer.random.random_range(3.0..6.0);
            let spot = trainer.spot_around(trainer.look().me, metres);
            trainer.put(toy, spot);
        }
        let word = *[0, 1, 2].choose(&mut trainer.random)?;
        run.record("right_toy", trainer.test_exercise(Exercise::Toy(TOYS[word]), word).await?);
    }
    Some(())
}
