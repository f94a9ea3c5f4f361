//! Lessons in backward chaining: teaching a sequence of tricks (its *links*) from the last to the first.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::Summary::{Median, Pooled};
use super::clicker::{CAPTURING_REWARDS, alone};
use super::luring::LURED_WALKS;
use super::{Lesson, Run};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::stage::ScriptCommand;
use crate::trainer::{LurePath, TRICKS, Timing, Trainer};

const EXAMPLES: usize = 20;
const MAX_EXAMPLES: usize = 30;
const FIRST_LINK_REWARDS: usize = 5;
const TEST_TAKES: usize = 6;
const RANDOM_SECONDS: f64 = 1200.0;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson {
        minutes: AtMost(6.0),
        ..Lesson::new(
            "chain",
            |materials, seed| alone(materials, seed, chain),
            &[
                Median("examples", AtMost(20.0)),
                Pooled("within_20_examples", AtLeast(0.9)),
                Pooled("answered", AtLeast(0.9)),
            ],
        )
    },
    Lesson {
        minutes: AtMost(6.0),
        ..Lesson::new("chain_cued_early", |materials, seed| alone(materials, seed, cued_early), &[])
    },
    Lesson::new(
        "chain_on_own_cue",
        |materials, seed| alone(materials, seed, own_cue),
        &[Pooled("answered", AtLeast(0.9))],
    ),
    Lesson::new("chain_with_path", |materials, seed| alone(materials, seed, with_path), &[]),
    Lesson::new(
        "chain_of_four",
        |materials, seed| alone(materials, seed, four),
        &[Median("examples", Target::None), Pooled("answered", AtLeast(0.9))],
    ),
    Lesson::new(
        "random_rewards",
        |materials, seed| alone(materials, seed, async |trainer, run| random_rewards(trainer, run, seed).await),
        &[Pooled("made_a_chain", AtMost(0.049))],
    ),
];

fn some_tricks<const COUNT: usize>(trainer: &mut Trainer) -> [&'static str; COUNT] {
    let mut tricks = TRICKS;
    tricks.shuffle(&mut trainer.random);
    std::array::from_fn(|index| tricks[index])
}

/// Rewards a trick whenever the dog offers it, and then pairs it with the trainer's word number `word` until that is
/// its cue. Returns the number of rewarded pairings.
pub(super) async fn put_on_cue(trainer: &mut Trainer, trick: &str, word: usize) -> Option<usize> {
    trainer.capture(trick, CAPTURING_REWARDS).await?;
    trainer.name(trick, word).await
}

/// Cues a chain of tricks until the dog performs it twice running, and teaches the cue again after each failure. The
/// trainer in the paper on backward chaining rehearses like this before adding a trick to a chain.
async fn rehearse(trainer: &mut Trainer, links: &[&str], word: usize) -> Option<()> {
    while !(trainer.ask_for(links, word).await? && trainer.ask_for(links, word).await?) {
        trainer.name_whole(links, word).await?;
    }
    Some(())
}

/// Teaches the dog to do the trick `links[0]` before the rest of `links`, a chain whose cue is `word`. Returns how many
/// examples and minutes the joining took, not counting the rehearsal and the rewards that first get the dog to offer
/// the trick.
pub(super) async fn lengthen(trainer: &mut Trainer, links: &[&str], word: usize) -> Option<(usize, f64)> {
    rehearse(trainer, &links[1..], word).await?;
    if !links[0].starts_with("trick-") {
        trainer.capture(links[0], FIRST_LINK_REWARDS).await?;
    }
    let began = trainer.now();
    let (examples, is_found) = trainer.prepend(links, (None, word), Timing::AtItsEnd, MAX_EXAMPLES).await?;
    is_found.then_some((examples, (trainer.now() - began) / 60.0))
}

async fn test(trainer: &mut Trainer, run: &mut Run, links: &[&str], word: usize) -> Option<()> {
    for _ in 0..TEST_TAKES {
        run.record("answered", trainer.ask_for(links, word).await?);
    }
    Some(())
}

async fn chain(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let links: [_; 2] = some_tricks(trainer);
    trainer.charge().await;
    put_on_cue(trainer, links[1], 0).await?;
    let found = lengthen(trainer, &links, 0).await;
    run.record("within_20_examples", found.is_some_and(|(examples, _)| examples <= EXAMPLES));
    let (examples, minutes) = found?;
    run.measure("examples", examples as f64);
    trainer.name_whole(&links, 1).await?;
    run.taught = Some((examples.div_ceil(2), minutes));
    test(trainer, run, &links, 1).await
}

/// Teaches a two-trick chain, giving the second trick's cue as the first trick begins. The cue interrupts the first
/// trick, so a separate test afterward checks whether the chain was learned.
async fn cued_early(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let links: [_; 2] = some_tricks(trainer);
    trainer.charge().await;
    put_on_cue(trainer, links[1], 0).await?;
    rehearse(trainer, &links[1..], 0).await?;
    trainer.capture(links[0], FIRST_LINK_REWARDS).await?;
    let began = trainer.now();
    // Ignore the result, since running out of clips only ends this step early.
    trainer.prepend(&links, (None, 0), Timing::AtItsStart, EXAMPLES).await;
    let minutes = (trainer.now() - began) / 60.0;
    run.taught = trainer.probe(&links).await?.then_some((EXAMPLES / 2, minutes));
    Some(())
}

/// Teaches a chain of two tricks that each have a cue already. In about half the runs, the trainer does not cue the
/// first trick while teaching the chain, but waits for the dog to offer it.
async fn own_cue(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let links: [_; 2] = some_tricks(trainer);
    trainer.charge().await;
    put_on_cue(trainer, links[1], 0).await?;
    put_on_cue(trainer, links[0], 1).await?;
    let began = trainer.now();
    let first_word = trainer.random.random_bool(0.5).then_some(1);
    let (examples, is_found) = trainer.prepend(&links, (first_word, 0), Timing::AtItsEnd, MAX_EXAMPLES).await?;
    run.taught = is_found.then_some((examples.div_ceil(2), (trainer.now() - began) / 60.0));
    for _ in 0..3 {
        trainer.ask_for(&links, 1).await?;
    }
    test(trainer, run, &links, 1).await
}

async fn with_path(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let [last] = some_tricks(trainer);
    trainer.charge().await;
    put_on_cue(trainer, last, 0).await?;
    trainer.teach_path(LurePath::Circle, LURED_WALKS).await;
    let (examples, minutes) = lengthen(trainer, &["trick-1", last], 0).await?;
    run.taught = Some((examples.div_ceil(2), minutes));
    Some(())
}

async fn four(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let links: [_; 4] = some_tricks(trainer);
    let mut examples = 0;
    trainer.charge().await;
    put_on_cue(trainer, links[3], 0).await?;
    let mut word = 0;
    for links in [&links[2..], &links[1..], &links] {
        // When a word's clips run out, the lesson goes on under another word.
        loop {
            let takes = trainer.takes[word].len();
            let is_found = lengthen(trainer, links, word).await.is_some();
            examples += takes - trainer.takes[word].len();
            word += 1;
            trainer.takes.get(word)?;
            trainer.command("dog Rex");
            trainer.name_whole(if is_found { links } else { &links[1..] }, word).await?;
            if is_found {
                break;
            }
        }
    }
    run.measure("examples", examples as f64);
    run.taught = Some((examples.div_ceil(2), trainer.now() / 60.0));
    test(trainer, run, &links, word).await
}

/// Rewards the dog's unprompted tricks at random, to check that it learns no chain of tricks by accident. With an even
/// seed, the trainer also gives a known cue now and then.
async fn random_rewards(trainer: &mut Trainer, run: &mut Run, seed: u64) -> Option<()> {
    let [cued] = some_tricks(trainer);
    let gives_cues = seed.is_multiple_of(2);
    let chance = trainer.random.random_range(0.2..0.7);
    trainer.charge().await;
    if gives_cues {
        put_on_cue(trainer, cued, 0).await?;
    }
    let end = trainer.now() + RANDOM_SECONDS;
    let mut rewards = 0;
    let mut is_chained = false;
    while trainer.now() < end {
        trainer.next_offer().await?;
        if gives_cues
            && trainer.random.random_bool(0.1)
            && let Some(take) = trainer.takes[0].pop()
        {
            trainer.command(ScriptCommand::Say(take));
            trainer.trick_within(3.0).await;
        }
        if trainer.random.random_bool(chance) {
            trainer.react_late().await;
            trainer.click_and_treat().await;
            rewards += 1;
        } else if TRICKS.contains(&&*trainer.look().doing) {
            let heard_before = trainer.cues_heard;
            trainer.watch_walk().await;
            is_chained |= TRICKS.contains(&&*trainer.look().doing) && trainer.cues_heard == heard_before;
        }
    }
    run.taught = Some((rewards, RANDOM_SECONDS / 60.0));
    run.record("made_a_chain", is_chained);
    Some(())
}
