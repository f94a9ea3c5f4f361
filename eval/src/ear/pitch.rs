//! Measures pitch detection on recorded words: whether a pitch is found, is steady for one speaker, and follows a known
//! shift.

use courtyard_ear::{RATE, Recording};
use rayon::prelude::*;

use super::streams::{in_noise, in_silence, pitch_in};
use crate::report::{Figure, Target};
use crate::voices::{Speaker, VoiceClip};

const TAKES_OF_EACH_WORD: usize = 5;
/// The sample rates, in hertz, at which a clip plays four semitones lower, and four higher.
const SHIFTED_RATES: [u32; 2] = [12_700, 20_160];
/// The largest difference, in semitones, at which two pitches count as the same.
const SAME: f32 = 1.0;
/// The distance from a speaker's median pitch, in semitones, beyond which a detected pitch counts as a gross error.
const GROSS: f32 = 9.0;

fn takes(speaker: &Speaker) -> Vec<&[f32]> {
    speaker
        .words
        .iter()
        .flat_map(|takes| takes.iter().take(TAKES_OF_EACH_WORD))
        .map(|take| take.sound.samples())
        .collect()
}

/// Returns how far each detected pitch lies from the median of `pitches`, in semitones.
fn deviations(pitches: &[Option<f32>]) -> Vec<f32> {
    let mut found: Vec<f32> = pitches.iter().flatten().copied().collect();
    found.sort_by(f32::total_cmp);
    found.iter().map(|pitch| (pitch - found[found.len() / 2]).abs()).collect()
}

pub(super) fn measure(speakers: &[Speaker], noises: &[VoiceClip]) -> Vec<Figure> {
    let pitches = |speaker| takes(speaker).into_par_iter().map(|take| pitch_in(&in_silence(take))).collect();
    let pitches: Vec<Vec<Option<f32>>> = speakers.iter().map(pitches).collect();
    let deviations: Vec<f32> = pitches.iter().flat_map(|pitches| deviations(pitches)).collect();
    let spread =
        |name, share| Figure::quantile(name, deviations.iter().map(|&off| off.into()).collect(), share, Target::None);

    let all = speakers.iter().flat_map(takes).zip(pitches.iter().flatten());
    let voiced: Vec<(&[f32], f32)> = all.filter_map(|(take, &pitch)| Some((take, pitch?))).collect();
    let has_pitch =
        |samples: &[f32], expected: f32| pitch_in(samples).is_some_and(|found| (found - expected).abs() < SAME);
    let follows_shift = |(&(take, pitch), &rate): (&(&[f32], f32), &u32)| {
        let expected = pitch + 12.0 * (rate as f32 / RATE as f32).log2();
        Recording::new(take, rate).is_ok_and(|shifted| has_pitch(&in_silence(shifted.samples()), expected))
    };
    let shifted = voiced.iter().zip(SHIFTED_RATES.iter().cycle()).map(follows_shift);
    let mut noisy = Vec::new();
    if !noises.is_empty() {
        for (serial, &(take, pitch)) in voiced.iter().enumerate() {
            noisy.push(has_pitch(&in_noise(take, noises, serial), pitch));
        }
    }
    vec![
        Figure::share("found", pitches.iter().flatten().map(Option::is_some), Target::AtLeast(0.9)),
        spread("median_semitones_off", 0.5),
        spread("p90_semitones_off", 0.9),
        Figure::share("gross_errors", deviations.iter().map(|&off| off > GROSS), Target::AtMost(0.05)),
        Figure::share("follows_a_shift", shifted, Target::AtLeast(0.9)),
        Figure::share("same_in_noise", noisy, Target::None),
    ]
}
