//! A dog that the scripted trainer has taught ten cues, for benchmarks to make copies of.

use anyhow::ensure;
use courtyard_ear::{Ear, Hearing, RATE};
use courtyard_protocol::limits::UPLOAD_PART_BYTES;
use courtyard_protocol::{Intent, TICKS_PER_SECOND};
use courtyard_world::memory::{CueMemory, Example, Memory, Signal, Verdict};
use courtyard_world::{SavedDog, SavedPerson};
use rayon::prelude::*;

use crate::sound::silence;
use crate::stage::{InProcess, act};
use crate::trainer::{TRICKS, Trainer};
use crate::voices::{Speaker, VoiceClip};

pub(super) const CUES: usize = 10;
pub(super) const EXAMPLES: usize = 6;
const CAPTURING_REWARDS: usize = 8;
const PRACTICE_ROUNDS: usize = 6;
const MAX_DOGS: usize = 4;
/// How many new dogs are trained with one speaker's voice, at most, to get one that has learned all ten cues properly.
/// A lesson can end with a word unlearned, or learned as two cues.
const MAX_TRIES: u64 = 12;

/// A spoken word after the client's audio processing: what the `Ear` output at each tick while it played.
pub(super) type Spoken = Vec<Vec<Hearing>>;

/// A dog that knows ten cues, for benchmarks to copy, with voice clips of each cue that it has not heard.
pub struct TrainedDog {
    memory: Memory,
    /// For each cue word, the trick that it asks for, and clips of the word that the dog has never heard.
    pub(super) words: Vec<(&'static str, Vec<Spoken>)>,
}

impl TrainedDog {
    /// Trains one dog for each of the first few speakers who have enough clips.
    pub fn train_several(speakers: &[Speaker]) -> anyhow::Result<Vec<Self>> {
        let is_fit = |it: &&Speaker| it.words.len() >= CUES && it.words.iter().all(|takes| takes.len() >= 9);
        let speakers = Vec::from_iter(speakers.iter().filter(is_fit).take(MAX_DOGS));
        ensure!(!speakers.is_empty(), "no speaker has {CUES} words with 9 takes or more of each");
        let trained_dogs: Vec<Self> = speakers.into_par_iter().filter_map(Self::of).collect();
        ensure!(!trained_dogs.is_empty(), "no puppy learned all ten words of any speaker");
        Ok(trained_dogs)
    }

    /// Trains a dog on ten words in one speaker's voice, holding out the last third of each word's clips. There are
    /// nine inborn tricks, so one trick gets two words.
    fn of(speaker: &Speaker) -> Option<Self> {
        let parts = Vec::from_iter(speaker.words[..CUES].iter().map(|takes| takes.split_at(takes.len() * 2 / 3)));
        let tricks = Vec::from_iter(TRICKS.into_iter().cycle().take(CUES));
        let memory = (0..MAX_TRIES).find_map(|seed| {
            let mut stage = InProcess::new(seed, 1, 0);
            let mut trainer = Trainer::new(speaker, seed);
            trainer.takes = parts.iter().map(|(taught, _)| taught.iter().cycle().take(40).cloned().collect()).collect();
            act(&mut stage, &mut trainer, async |trainer| teach(trainer, &tricks).await)?;
            trimmed(stage.memory()?.clone())
        })?;
        let words = tricks.into_iter().zip(parts).map(|(trick, (_, kept))| (trick, kept.iter().map(heard).collect()));
        Some(Self { memory, words: words.collect() })
    }

    /// Returns how many rewards the dog has had in its life.
    pub(super) fn rewards(&self) -> u32 {
        self.memory.trials.last().map_or(0, |trial| trial.rewards)
    }

    /// Returns the intents that import a copy of this dog, with its examples relabelled as the voice of `trainer`.
    pub(super) fn import(&self, trainer: &str, dog: &str) -> Vec<Intent> {
        let mut memory = self.memory.clone();
        for cue in &mut memory.cues {
            if let Signal::Spoken(examples) = &mut cue.signal {
                *examples = examples.iter().map(|it| Example { voice: trainer.into(), ..it.clone() }).collect();
            }
        }
        let row = SavedDog { owner: 0, name: dog.into(), ..SavedDog::default() };
        let (_, file) = SavedPerson { dogs: vec![(1, row, memory)], ..SavedPerson::default() }.files().remove(0);
        let parts = file.as_bytes().chunks(UPLOAD_PART_BYTES).enumerate();
        let parts = parts.map(|(index, part)| Intent::ImportPart { first: index == 0, bytes: part.into() });
        parts.chain([Intent::Import { name: None }]).collect()
    }
}

async fn teach(trainer: &mut Trainer, tricks: &[&'static str]) -> Option<()> {
    trainer.adopt().await;
    trainer.charge().await;
    for (word, trick) in tricks.iter().enumerate() {
        trainer.capture(trick, CAPTURING_REWARDS).await?;
        trainer.name(trick, word).await?;
    }
    for (word, trick) in (0..PRACTICE_ROUNDS).flat_map(|_| tricks.iter().enumerate()) {
        let take = trainer.takes[word].pop()?;
        trainer.cue(take, Some(trick)).await;
    }
    trainer.wait(5.0).await;
    Some(())
}

/// Cuts a memory down to exactly ten cues of six examples each, plus any counterexamples. Returns `None` if the dog has
/// not learned that much.
fn trimmed(mut memory: Memory) -> Option<Memory> {
    let is_obeyed = |cue: u32| memory.tuples.iter().any(|tuple| tuple.cue == Some(cue) && tuple.specialised);
    memory.cues.retain_mut(|CueMemory { id, signal, .. }| {
        let Signal::Spoken(examples) = signal else { return false };
        let mut count = 0;
        let kept = examples.iter().filter(|example| {
            if example.verdict != Verdict::Is {
                return true;
            }
            count += 1;
            count <= EXAMPLES
        });
        *examples = kept.cloned().collect();
        count >= EXAMPLES && is_obeyed(*id)
    });
    memory.tuples.retain(|tuple| tuple.cue.is_none_or(|cue| memory.cues.iter().any(|it| it.id == cue)));
    (memory.cues.len() == CUES).then_some(memory)
}

fn heard(take: &VoiceClip) -> Spoken {
    let mut ear = Ear::new(RATE).expect("the ear takes its own rate");
    ear.hear(&silence(0.5));
    let samples = [take.sound.samples(), &silence(0.6)].concat();
    let mut ticks: Spoken = samples.chunks(RATE as usize / TICKS_PER_SECOND as usize).map(|it| ear.hear(it)).collect();
    while ticks.pop_if(|hearings| hearings.is_empty()).is_some() {}
    ticks
}
