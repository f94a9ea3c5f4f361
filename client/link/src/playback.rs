//! Plays recordings into an ear in world time, for the `say` and `ambience` commands.

use std::sync::Arc;

use courtyard_ear::{Ear, Hearing, RATE, Recording};
use courtyard_protocol::TICKS_PER_SECOND;

use crate::CommandError;

const SAMPLES_PER_TICK: usize = RATE as usize / TICKS_PER_SECOND as usize;
/// The most recordings that can play at once.
pub(crate) const MAX_RECORDINGS: usize = 32;

/// Plays recordings into an ear, in world time.
pub(crate) struct Playback {
    ear: Ear,
    /// Each recording, and how many of its samples have been played.
    playing: Vec<(Arc<Recording>, usize)>,
    ambience: Option<(Arc<Recording>, usize)>,
}

impl Playback {
    pub fn new() -> Self {
        let mut ear = Ear::new(RATE).expect("the ear takes its own rate");
        // The room was quiet before the first command, so a word can come at once.
        ear.hear(&[0.0; RATE as usize / 2]);
        Self { ear, playing: Vec::new(), ambience: None }
    }

    pub fn say(&mut self, recording: Arc<Recording>) -> Result<(), CommandError> {
        if self.playing.len() == MAX_RECORDINGS {
            return Err(CommandError::TooManyRecordings);
        }
        self.playing.push((recording, 0));
        Ok(())
    }

    pub fn set_ambience(&mut self, recording: Option<Arc<Recording>>) {
        self.ambience = recording.filter(|recording| !recording.samples().is_empty()).map(|recording| (recording, 0));
    }

    /// Plays one tick's worth of sound, and returns what the ear heard in it.
    pub fn tick(&mut self) -> Vec<Hearing> {
        let mut mix = [0.0; SAMPLES_PER_TICK];
        self.playing.retain_mut(|(recording, played)| {
            for (sum, sample) in mix.iter_mut().zip(&recording.samples()[*played..]) {
                *sum += sample;
            }
            *played += SAMPLES_PER_TICK;
            *played < recording.samples().len()
        });
        if let Some((recording, played)) = &mut self.ambience {
            let samples = recording.samples();
            let looped = samples[*played..].iter().chain(samples.iter().cycle());
            for (sum, sample) in mix.iter_mut().zip(looped) {
                *sum += sample;
            }
            *played = (*played + SAMPLES_PER_TICK) % samples.len();
        }
        self.ear.hear(&mix)
    }
}
