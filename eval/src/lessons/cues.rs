//! Lessons that put tricks on spoken cues.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::Summary::{Median, Pooled, Worst};
use super::clicker::{CAPTURING_REWARDS, alone};
use super::{Lesson, Materials, Run, teach};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::sound::{active_power, below, recording, through_poor_microphone};
use crate::stage::{InProcess, ScriptCommand};
use crate::trainer::{TRICKS, Trainer};
use crate::voices::VoiceClip;

const TEST_TAKES: usize = 10;
/// How long the trainer stops rewarding uncued tricks, before testing whether the dog still sits when no cue is given.
const EXTINCTION_SECONDS: f64 = 60.0;
/// How long the trainer watches for a sit in each trial in which no cue is given.
const SILENT_TRIAL_SECONDS: f64 = 2.0;
const CUES: usize = 5;
const TAKES_PER_CUE: usize = 6;
const NOISE_BELOW_VOICE_DB: f32 = 10.0;
const CHORUS_STARTS: f64 = 420.0;
const DIN_SECONDS: f64 = 600.0;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson {
        name: "first_cue",
        run: |materials, seed| alone(materials, seed, first_cue),
        rewards: AtMost(6.0),
        minutes: AtMost(4.0),
        summaries: &[
            Pooled("answered_promptly", AtLeast(0.9)),
            Pooled("silent_trial_sits", AtMost(0.3)),
            Pooled("answered_on_other_microphone", AtLeast(0.85)),
        ],
    },
    Lesson {
        name: "word_first",
        run: |materials, seed| alone(materials, seed, word_first),
        rewards: AtMost(6.0),
        minutes: AtMost(4.0),
        summaries: &[Pooled("answered_promptly", AtLeast(0.9))],
    },
    Lesson {
        name: "five_cues",
        run: |materials, seed| alone(materials, seed, async |trainer, run| five_cues(materials, trainer, run).await),
        rewards: Target::None,
        minutes: Target::None,
        summaries: &[
            Pooled("answered", AtLeast(0.9)),
            Pooled("strangers_taken", AtMost(0.1)),
            Pooled("answered_over_noise", AtLeast(0.8)),
            Median("cues_set_off_by_din", AtMost(1.0)),
            Worst("most_cues_set_off_by_din", "cues_set_off_by_din"),
        ],
    },
    Lesson {
        name: "delay",
        run: |materials, seed| {
            let script = async |_, trainer: &mut Trainer, run: &mut Run| teach_and_test(trainer, run, "sit").await;
            teach(&mut InProcess::new(seed, 1, 300), vec![materials.trainer(seed)], script)
        },
        rewards: AtMost(6.0),
        minutes: AtMost(4.0),
        summaries: &[Pooled("answered", AtLeast(0.9)), Pooled("answered_promptly", Target::None)],
    },
    Lesson {
        name: "side_by_side",
        run: side_by_side,
        rewards: AtMost(6.0),
        minutes: AtMost(4.0),
        summaries: &[
            Pooled("answered", AtLeast(0.9)),
            Pooled("answered_in_chorus", AtLeast(0.9)),
            Pooled("neighbour_obeyed", AtMost(0.1)),
        ],
    },
];

/// Runs a whole first lesson: teaches that a click means a treat, rewards `trick` whenever it is offered, makes the
/// trainer's first word its cue, and tests the cue with clips that the dog has not heard.
async fn teach_and_test(trainer: &mut Trainer, run: &mut Run, trick: &str) -> Option<()> {
    trainer.charge().await;
    trainer.capture(trick, CAPTURING_REWARDS).await?;
    run.taught = Some((trainer.name(trick, 0).await?, trainer.now() / 60.0));
    test(trainer, run, trick).await
}

async fn test(trainer: &mut Trainer, run: &mut Run, trick: &str) -> Option<()> {
    for _ in 0..TEST_TAKES {
        let take = trainer.takes[0].pop()?;
        let response = trainer.cue(take, Some(trick)).await;
        run.record("answered", response.right);
        run.record("answered_promptly", response.prompt);
    }
    Some(())
}

async fn first_cue(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    teach_and_test(trainer, run, "sit").await?;
    let end = trainer.now() + EXTINCTION_SECONDS;
    while trainer.now() < end {
        trainer.next_offer().await?;
        trainer.judge(false).await;
    }
    for _ in 0..TEST_TAKES {
        trainer.await_attention().await;
        run.record("silent_trial_sits", trainer.trick_within(SILENT_TRIAL_SECONDS).await == Some("sit"));
    }
    for _ in 0..TAKES_PER_CUE {
        let take = trainer.takes[0].pop()?;
        let take = VoiceClip { sound: recording(&through_poor_microphone(take.sound.samples())).into(), ..take };
        run.record("answered_on_other_microphone", trainer.cue(take, Some("sit")).await.right);
    }
    Some(())
}

/// Has two trainers teach their own dogs different tricks at once, each audible in the other's microphone. With an even
/// seed, both use the same word as their cue.
fn side_by_side(materials: &Materials, seed: u64) -> Vec<Run> {
    let mut trainers = vec![materials.trainer(seed), Trainer::new(materials.speaker(seed + 1), !seed)];
    let word_of = |takes: &[VoiceClip]| takes.first().and_then(|take| Some(take.word()?.to_owned()));
    let first_word = word_of(&trainers[0].takes[0]);
    trainers[1].takes.sort_by_key(|takes| (word_of(takes) == first_word) != seed.is_multiple_of(2));

    let mut stage = InProcess::new(seed, 2, 0);
    stage.crosstalk = Some(10.0);
    teach(&mut stage, trainers, async |index, trainer, run| {
        let trick = ["sit", "spin"][index];
        teach_and_test(trainer, run, trick).await?;
        // Both lessons are over by `CHORUS_STARTS`, so the clock lets the trainers speak in the same instant.
        for round in 0..TAKES_PER_CUE {
            trainer.wait(CHORUS_STARTS + 6.0 * round as f64 - trainer.now()).await;
            let take = trainer.takes[0].pop()?;
            run.record("answered_in_chorus", trainer.cue_now(take, Some(trick)).await.right);
        }
        for round in TAKES_PER_CUE..2 * TAKES_PER_CUE {
            trainer.wait(CHORUS_STARTS + 6.0 * round as f64 - trainer.now()).await;
            if round % 2 == index {
                let take = trainer.takes[0].pop()?;
                trainer.cue_now(take, Some(trick)).await;
            } else {
                let heard_before = trainer.cues_heard;
                trainer.wait(3.0).await;
                run.record("neighbour_obeyed", trainer.cues_heard > heard_before);
            }
        }
        Some(())
    })
}

/// Teaches a cue by saying the word first, and rewarding the trick whenever it happens to follow.
async fn word_first(trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    trainer.charge().await;
    trainer.capture("sit", CAPTURING_REWARDS).await?;
    for pairings in 0.. {
        trainer.await_attention().await;
        let take = trainer.takes[0].pop()?;
        let length = take.sound.seconds();
        let heard_before = trainer.cues_heard;
        trainer.command(ScriptCommand::Say(take));
        let offer = trainer.trick_within(length + 3.0).await;
        if offer.is_some() {
            trainer.judge(offer == Some("sit")).await;
        }
        if trainer.cues_heard > heard_before {
            run.taught = Some((pairings, trainer.now() / 60.0));
            break;
        }
    }
    test(trainer, run, "sit").await
}

async fn five_cues(materials: &Materials, trainer: &mut Trainer, run: &mut Run) -> Option<()> {
    let mut tricks = TRICKS;
    tricks.shuffle(&mut trainer.random);
    let tricks = &tricks[..CUES.min(trainer.takes.len())];
    let mut pairings = 0;
    trainer.charge().await;
    for (word, trick) in tricks.iter().enumerate() {
        trainer.capture(trick, CAPTURING_REWARDS).await?;
        pairings += trainer.name(trick, word).await?;
    }
    run.taught = Some((pairings, trainer.now() / 60.0));

    let mut voice: Vec<f32> = trainer.takes.iter().flatten().map(|take| active_power(take.sound.samples())).collect();
    voice.sort_by(f32::total_cmp);
    let voice = *voice.get(voice.len() / 2)?;
    let under_voice = |noise: &VoiceClip| VoiceClip {
        sound: recording(&below(noise.sound.samples(), voice, NOISE_BELOW_VOICE_DB)).into(),
        ..noise.clone()
    };

    for (word, take) in mixed_takes(trainer, usize::MAX) {
        let response = trainer.cue(take, tricks.get(word).copied()).await;
        if word < tricks.len() {
            run.record("answered", response.right);
        } else {
            run.record("strangers_taken", response.known);
        }
    }

    let is_cafe = |noise: &&VoiceClip| noise.is_named("cafe");
    let Some(cafe) = materials.noises.iter().find(is_cafe).or(materials.noises.first()) else { return Some(()) };
    trainer.command(ScriptCommand::Ambience(under_voice(cafe)));
    trainer.wait(3.0).await;
    for (word, take) in mixed_takes(trainer, tricks.len()) {
        run.record("answered_over_noise", trainer.cue(take, Some(tricks[word])).await.right);
    }

    // Play each noise in turn and then none, with a clap, a tick or the like every few seconds.
    trainer.wait(3.0).await;
    let heard_before = trainer.cues_heard;
    for noise in materials.noises.iter().map(Some).chain([None]) {
        trainer.command(noise.map_or("ambience off".into(), |noise| ScriptCommand::Ambience(under_voice(noise))));
        let end = trainer.now() + DIN_SECONDS / (materials.noises.len() + 1) as f64;
        while trainer.now() < end {
            let Some(sound) = materials.sounds.choose(&mut trainer.random).cloned() else { return Some(()) };
            let pause = sound.sound.seconds() + trainer.random.random_range(0.5..4.0);
            trainer.command(ScriptCommand::Say(sound));
            trainer.wait(pause).await;
        }
    }
    run.measure("cues_set_off_by_din", (trainer.cues_heard - heard_before) as f64);
    Some(())
}

/// Removes a few voice clips of each of the trainer's first `words` words from their supply. Returns the clips in a
/// random order, each with its word's index.
fn mixed_takes(trainer: &mut Trainer, words: usize) -> Vec<(usize, VoiceClip)> {
    let mut mixed = Vec::new();
    for (word, takes) in trainer.takes.iter_mut().enumerate().take(words) {
        mixed.extend(takes.drain(takes.len().saturating_sub(TAKES_PER_CUE)..).map(|take| (word, take)));
    }
    mixed.shuffle(&mut trainer.random);
    mixed
}
