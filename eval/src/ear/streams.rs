//! Helpers that pad a voice clip with silence or mix it with noise, as a microphone would deliver it, and run it
//! through a new `Ear` a tick at a time.

use std::sync::Arc;

use courtyard_brain::hearing::Utterance;
use courtyard_brain::internal::{Phrase, WordModel};
use courtyard_ear::{Ear, Hearing, RATE};
use courtyard_protocol::Cepstrum;

use crate::sound::{active_power, below, silence};
use crate::voices::VoiceClip;

struct Heard {
    word: Arc<Phrase>,
    hertz: Option<f32>,
}

fn hear(samples: &[f32]) -> Vec<Heard> {
    let mut ear = Ear::new(RATE).expect("the ear takes its own rate");
    let mut heard = Vec::new();
    let mut cepstra = Vec::new();
    let mut pitch = None;
    let mut intonation = Vec::new();
    for hearing in samples.chunks(RATE as usize / 20).flat_map(|tick| ear.hear(tick)) {
        match hearing {
            Hearing::Begins { noise, .. } => cepstra = vec![noise],
            Hearing::Continues(more) => cepstra.extend(more),
            Hearing::Intonation(hertz) => intonation = hertz,
            Hearing::Pitch { hertz } => pitch = Some(hertz),
            Hearing::Ends => {
                let sound = Utterance::new(cepstra[0].levels(), cepstra[1..].iter().map(Cepstrum::levels));
                let sound = sound.map(|sound| sound.with_intonation(&std::mem::take(&mut intonation)));
                let hertz = pitch.take();
                heard.extend(sound.map(|sound| Heard { word: Arc::new(Phrase::new(Arc::new(sound))), hertz }));
            }
            _ => {}
        }
    }
    heard
}

fn loudest(samples: &[f32]) -> Option<Heard> {
    hear(samples).into_iter().max_by(|a, b| a.word.loudness().total_cmp(&b.word.loudness()))
}

/// Runs audio samples through a new `Ear`, and returns the words that it detects.
pub fn words_in(samples: &[f32]) -> Vec<Arc<Phrase>> {
    hear(samples).into_iter().map(|heard| heard.word).collect()
}

/// Pads a voice clip with silence, and returns the loudest word that the ear detects in it.
pub(super) fn word_of(take: &[f32]) -> Option<Arc<Phrase>> {
    Some(loudest(&in_silence(take))?.word)
}

/// Returns the pitch of the loudest word in a stream, in semitones above 1 Hz.
pub(super) fn pitch_in(samples: &[f32]) -> Option<f32> {
    Some(12.0 * loudest(samples)?.hertz?.log2())
}

pub(super) fn model_of(examples: impl IntoIterator<Item = Arc<Phrase>>) -> WordModel {
    let mut model = WordModel::default();
    for (id, word) in (0..).zip(examples) {
        model.learn(id, word.whole());
    }
    model
}

/// Returns a word model's distance to the nearest of the words `heard`, as a multiple of its match threshold. The
/// nearest counts because a dog hears every word that the ear detects.
pub(super) fn best_relative_distance(model: &WordModel, heard: &[Arc<Phrase>]) -> f32 {
    heard.iter().map(|word| model.relative_distance(word)).fold(f32::INFINITY, f32::min)
}

pub(super) fn in_silence(samples: &[f32]) -> Vec<f32> {
    [&silence(0.3), samples, &silence(0.4)].concat()
}

/// Pads a voice clip with silence, and mixes in noise 10 dB below the voice, from the very first sample. `serial` picks
/// which of `noises` is used, and the offset into it.
pub(super) fn in_noise(samples: &[f32], noises: &[VoiceClip], serial: usize) -> Vec<f32> {
    let noise = noises[serial % noises.len()].sound.samples();
    let padded = [&silence(0.3), samples, &silence(0.3)].concat();
    let cut: Vec<f32> =
        noise.iter().copied().cycle().skip(serial * 7919 * 13 % noise.len()).take(padded.len()).collect();
    let mixed = padded.iter().zip(below(&cut, active_power(samples), 10.0)).map(|(voice, noise)| voice + noise);
    mixed.chain(silence(0.4)).collect()
}
