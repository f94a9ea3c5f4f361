//! A small formant synthesiser, so that benchmarks need no recordings. Its words are about as long as spoken digits.

use std::f32::consts::{PI, TAU};

use courtyard_ear::RATE;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::sound::{active_power, amplified};
use crate::voices::{Speaker, VoiceClip};

const TAKES: usize = 30;
/// Each synthetic speaker's pitch in hertz, and the factor by which their formants are scaled.
const VOICES: [(f32, f32); 3] = [(110.0, 0.95), (150.0, 1.03), (210.0, 1.14)];
const WORDS: [&str; 10] = ["sit", "aun", "nia", "shu", "oisa", "umo", "tai", "ease", "mash", "iou"];
const WORD_SECONDS: f32 = 0.45;
const BANDWIDTHS: [f32; 3] = [90.0, 120.0, 200.0];

/// Returns a letter's sound: three formant frequencies, the strength of voicing, and the strength of hiss.
fn phone(letter: u8) -> [f32; 5] {
    match letter {
        b'a' => [750.0, 1250.0, 2500.0, 1.0, 0.0],
        b'e' => [480.0, 1850.0, 2550.0, 0.9, 0.0],
        b'i' => [290.0, 2250.0, 3000.0, 0.8, 0.0],
        b'o' => [500.0, 850.0, 2450.0, 0.9, 0.0],
        b'u' => [310.0, 750.0, 2250.0, 0.7, 0.0],
        b'm' => [250.0, 1050.0, 2200.0, 0.2, 0.0],
        b'n' => [260.0, 1650.0, 2650.0, 0.2, 0.0],
        b'h' => [1900.0, 2700.0, 3600.0, 0.0, 0.5],
        b't' => [1700.0, 3200.0, 4300.0, 0.0, 0.2],
        _ => [3900.0, 4900.0, 5800.0, 0.0, 0.5],
    }
}

/// Synthesises the samples of one utterance of a word, with random variation in pitch, pace, formants and loudness.
fn take(word: &str, (pitch, size): (f32, f32), random: &mut ChaCha8Rng) -> Vec<f32> {
    let mut about = |share: f32| random.random_range(1.0 - share..1.0 + share);
    let phones = Vec::from_iter(word.bytes().map(|letter| phone(letter).map(|part| part * about(0.04))));
    let pitch = pitch * about(0.08);
    let length = WORD_SECONDS * about(0.15) * RATE as f32;
    let lateness = about(0.15);
    let mut phase = 0.0;
    let mut echoes = [[0.0; 2]; 3];
    let sample = |index: usize| {
        let time = index as f32 / length;
        let place = (time.powf(lateness) * phones.len() as f32 - 0.5).clamp(0.0, phones.len() as f32 - 1.001);
        let from = place as usize;
        let share = (1.0 - (PI * place.fract()).cos()) / 2.0;
        let now: [f32; 5] = std::array::from_fn(|it| phones[from][it] * (1.0 - share) + phones[from + 1][it] * share);
        phase += pitch * (1.1 - 0.2 * time) / RATE as f32;
        let pulse = f32::from(phase >= 1.0);
        phase -= pulse;
        let source = pulse * now[3] + random.random_range(-0.1..0.1) * (now[4] + 0.02);
        let resonances = echoes.iter_mut().zip(now).zip(BANDWIDTHS).map(|(([last, before], hertz), width)| {
            let decay = (-PI * width / RATE as f32).exp();
            let angle = TAU * hertz * size / RATE as f32;
            let next = source * angle.sin() + 2.0 * decay * angle.cos() * *last - decay * decay * *before;
            *before = std::mem::replace(last, next);
            next
        });
        resonances.sum::<f32>() * (10.0 * time.min(1.0 - time)).min(1.0)
    };
    let samples = Vec::from_iter((0..length as usize).map(sample));
    amplified(&samples, random.random_range(-28.0..-22.0) - 10.0 * active_power(&samples).log10())
}

/// Synthesises three speakers, with ten words each.
pub fn speakers() -> Vec<Speaker> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut speaker = |voice| {
        let mut take = |word| VoiceClip::of(&take(word, voice, &mut random));
        Speaker { words: WORDS.map(|word| (0..TAKES).map(|_| take(word)).collect()).into() }
    };
    VOICES.map(&mut speaker).into()
}
