//! The signals that can become cues: spoken words, typed words and gestures.

use std::sync::Arc;

use courtyard_brain::Stimulus;
use courtyard_protocol::{name_key, seconds};

use super::crosstalk::{self, Crosstalk};
use super::voice::Speech;
use super::{TrainerContext, Training};
use crate::avatars::Avatars;
use crate::creatures::AttentionClaim;
use crate::ids::PersonId;
use crate::refusal::{Refusal, clean_name};

/// In a large world, a word is checked for crosstalk against the words of only this many of the nearest speakers.
const NEAREST_SPEAKERS: usize = 4;

/// The most 10 ms frames that a sound which is no word may have, with the quiet round it, to count as a bang.
const MAX_BANG_FRAMES: usize = 120;

impl Training {
    /// Gives the dog a typed word. `seen` is the tick that was on the person's screen.
    pub fn type_word(&mut self, trainer: TrainerContext, word: &str, seen: u64) -> Result<(), Refusal> {
        let word = name_key(&clean_name("word", word)?);
        self.allow_signal(&trainer)?;
        signal(trainer, Stimulus::TypedWord { word, at: seconds(seen) })
    }

    /// Gives the dog a gesture that the person's hand has finished. If the person has no dog, it does nothing and does
    /// not fail.
    pub fn gesture(&mut self, trainer: TrainerContext, gesture: Stimulus) -> Result<(), Refusal> {
        if !trainer.has_dog() {
            return Ok(());
        }
        self.allow_signal(&trainer)?;
        signal(trainer, gesture)
    }

    /// Ends the word that the person is saying, and gives it to their dog. If they have no dog, the word is dropped
    /// without an error.
    pub fn end_word(&mut self, trainer: TrainerContext) -> Result<(), Refusal> {
        let Some(speech) = self.voice(trainer.person).end(trainer.context.now) else { return Ok(()) };
        if !trainer.has_dog() {
            return Ok(());
        }
        // The rate limit comes first, since checking for crosstalk is costly.
        self.allow_signal(&trainer)?;
        match self.spoken_word(trainer.person, &speech, trainer.avatars) {
            Some(word) => signal(trainer, word),
            None => Ok(()),
        }
    }

    /// Ends a sound that was no word. The dog turns its ears, and may know a short one, such as a clicker's, as a marker.
    pub fn abandon_word(&mut self, trainer: TrainerContext) {
        let Some(speech) = self.voice(trainer.person).end(trainer.context.now) else { return };
        let bang = if speech.frames.len() <= MAX_BANG_FRAMES { speech.utterance() } else { None };
        let noise =
            bang.map_or(Stimulus::Noise, |it| Stimulus::Bang { sound: Arc::new(it), at: seconds(speech.began) });
        trainer.dogs.hear_noise(trainer.person, trainer.avatar.position(), noise);
    }

    /// Checks that the person has a dog, and counts a signal against their rate limit.
    fn allow_signal(&mut self, trainer: &TrainerContext) -> Result<(), Refusal> {
        if !trainer.has_dog() {
            Err(Refusal::NoDog)
        } else if !self.trainers[trainer.person].word_limit.spend(trainer.context.now) {
            Err(Refusal::TooManyWords)
        } else {
            Ok(())
        }
    }

    /// Makes the stimulus for a spoken word. Returns None if the word was a neighbour's, overheard by this microphone.
    fn spoken_word(&mut self, person: PersonId, speech: &Speech, avatars: &Avatars) -> Option<Stimulus> {
        let crosstalk =
            self.nearest_overlap(person, speech, avatars).and_then(|other| crosstalk::compare(speech, other));
        let cleaned = match crosstalk {
            Some(Crosstalk::OneVoice { lead }) if self.voice(person).leads.is_overheard(lead) => return None,
            Some(Crosstalk::TwoVoices(cleaned)) => cleaned.utterance(),
            _ => None,
        };
        let sound = Arc::new(speech.utterance()?);
        let second_guess = cleaned.map(Arc::new);
        Some(Stimulus::Word { sound, second_guess, pitch: speech.pitch, at: seconds(speech.began) })
    }

    /// Returns the word of the nearest other person who spoke at the same time.
    fn nearest_overlap(&self, person: PersonId, speech: &Speech, avatars: &Avatars) -> Option<&Speech> {
        let position = avatars[person].position();
        let speakers = self.speakers.near(&self.trainers, position, NEAREST_SPEAKERS, |it| it.detail >= speech.began);
        let others = speakers.filter(|(other, _)| *other != person);
        let words = others.filter_map(|(other, trainer)| Some((other, trainer.voice.latest.as_ref()?)));
        let overlapping = words.filter(|(_, word)| crosstalk::overlap(speech, word).is_some());
        let distance = |other: PersonId| avatars[other].position().distance(position);
        overlapping.min_by(|a, b| distance(a.0).total_cmp(&distance(b.0))).map(|(_, word)| word)
    }
}

/// Gives a signal to the addressed dog, if it will attend to the person.
fn signal(trainer: TrainerContext, stimulus: Stimulus) -> Result<(), Refusal> {
    trainer.dogs.claim_attention(trainer.person, AttentionClaim::Signal, trainer.context)?.perceive(stimulus);
    Ok(())
}
