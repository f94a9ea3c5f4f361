//! Audio effects that imitate how a spoken cue reaches a microphone at home: with a room's echo, within a phrase, at a
//! raised pitch, or through a telephone's frequency band.

use std::f32::consts::TAU;

use courtyard_ear::RATE;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use crate::sound::{power, recording, silence};

/// The number of samples in 10 ms.
const FRAME: usize = RATE as usize / 100;
/// How many samples before an impulse response's peak are kept. Anything earlier is only delay.
const BEFORE_PEAK: usize = 16;

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(f32::MIN_POSITIVE, |peak, sample| sample.abs().max(peak))
}

fn convolved(samples: &[f32], response: &[f32]) -> Vec<f32> {
    const SIZED: &str = "the buffers have the planned size";
    let length = samples.len() + response.len();
    let size = length.next_power_of_two();
    let mut planner = RealFftPlanner::new();
    let forward = planner.plan_fft_forward(size);
    let inverse = planner.plan_fft_inverse(size);
    let [sound, room] = [samples, response].map(|samples| {
        let mut padded = samples.to_vec();
        let mut bins = forward.make_output_vec();
        padded.resize(size, 0.0);
        forward.process(&mut padded, &mut bins).expect(SIZED);
        bins
    });
    let mut product: Vec<Complex32> = sound.iter().zip(room).map(|(sound, room)| sound * room / size as f32).collect();
    let mut heard = inverse.make_output_vec();
    inverse.process(&mut product, &mut heard).expect(SIZED);
    heard.truncate(length);
    heard
}

/// Returns the sound as heard in a room with this impulse response, scaled back to its original peak level.
pub fn in_room(samples: &[f32], response: &[f32]) -> Vec<f32> {
    let loudest = peak(response);
    let direct = response.iter().position(|sample| sample.abs() == loudest).unwrap_or(0);
    let heard = convolved(samples, &response[direct.saturating_sub(BEFORE_PEAK)..]);
    let gain = peak(samples) / peak(&heard);
    heard.iter().map(|sample| sample * gain).collect()
}

/// Returns the impulse response of a synthetic living room: the direct sound, and an equally strong tail that decays in
/// 0.6 s.
pub fn living_room() -> Vec<f32> {
    const TAIL: usize = 60 * FRAME;
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let echo = |index: usize| random.random_range(-0.066..0.066) * 0.001f32.powf(index as f32 / TAIL as f32);
    [1.0].into_iter().chain((1..TAIL).map(echo)).collect()
}

/// Filters a sound to a telephone's band, 300 to 3,400 Hz, with steep edges.
pub fn through_telephone(samples: &[f32]) -> Vec<f32> {
    const HALF: i32 = 128;
    let tap = |offset: i32| {
        let low_pass = |hertz: f32| match offset {
            0 => 2.0 * hertz / RATE as f32,
            _ => 2.0 * (TAU * hertz * offset as f32 / RATE as f32).sin() / (TAU * offset as f32),
        };
        let window = 0.5 + 0.5 * (TAU * offset as f32 / (2 * HALF) as f32).cos();
        (low_pass(3400.0) - low_pass(300.0)) * window
    };
    convolved(samples, &Vec::from_iter((-HALF..=HALF).map(tap)))
}

/// Raises a sound's pitch and formants by `semitones`, keeping its length. It is sped up, and then stretched again by
/// waveform-similarity overlap-add (WSOLA).
pub fn raised(samples: &[f32], semitones: f32) -> Vec<f32> {
    const GRAIN: usize = 3 * FRAME;
    const HOP: usize = GRAIN / 2;
    const SEARCH: usize = FRAME;
    let ratio = (semitones / 12.0).exp2();
    let faster = recording(samples).at_rate((RATE as f32 / ratio) as u32).expect("the rate is near the ear's own");
    let source = [&[0.0; HOP + SEARCH / 2][..], &faster, &[0.0; 4 * GRAIN]].concat();
    let mut stretched = vec![0.0; samples.len() + 2 * GRAIN];
    let mut natural = SEARCH / 2;
    for place in (0..samples.len() + HOP).step_by(HOP) {
        let earliest = (place as f32 / ratio) as usize;
        let likeness = |start: usize| {
            let grain = &source[start..start + GRAIN];
            grain.iter().zip(&source[natural..]).map(|(a, b)| a * b).sum::<f32>() / (power(grain) + 1e-12).sqrt()
        };
        let starts = (earliest..earliest + SEARCH).map(|start| (start, likeness(start)));
        let (start, _) = starts.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        for index in 0..GRAIN {
            stretched[place + index] += source[start + index] * (0.5 - 0.5 * (TAU * index as f32 / GRAIN as f32).cos());
        }
        natural = start + HOP;
    }
    stretched[HOP..HOP + samples.len()].to_vec()
}

/// Trims the quiet from both ends of a sound. Quiet means 30 dB or more below its loudest 10 ms.
pub fn trimmed(samples: &[f32]) -> &[f32] {
    let powers = Vec::from_iter(samples.chunks(FRAME).map(power));
    let least = powers.iter().copied().fold(0.0, f32::max) / 1000.0;
    let loudest = powers.iter().position(|power| *power / 1000.0 >= least).unwrap_or(0);
    // Stop at a gap of more than 0.2 s, so that a separate breath or tap is left out.
    let reach = |end: usize, frame: usize| if frame.abs_diff(end) <= 20 { frame } else { end };
    let first = (0..loudest).rev().filter(|frame| powers[*frame] > least).fold(loudest, reach);
    let last = (loudest..powers.len()).filter(|frame| powers[*frame] > least).fold(loudest, reach);
    &samples[first * FRAME..samples.len().min((last + 1) * FRAME)]
}

/// Joins words into a phrase, each trimmed, with `gap_seconds` of silence between them.
pub fn phrase<'a>(words: impl IntoIterator<Item = &'a [f32]>, gap_seconds: f32) -> Vec<f32> {
    Vec::from_iter(words.into_iter().map(trimmed)).join(&silence(gap_seconds)[..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(hertz: f32) -> Vec<f32> {
        (0..RATE).map(|index| (TAU * hertz * index as f32 / RATE as f32).sin()).collect()
    }

    #[test]
    fn a_raised_tone_is_higher_and_as_long() {
        let higher = raised(&tone(200.0), 4.0);
        let rises = higher.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
        assert!(higher.len() == RATE as usize && rises.abs_diff(252) <= 4, "{rises} Hz");
    }

    #[test]
    fn a_telephone_passes_only_its_band() {
        let passes = |hertz| power(&through_telephone(&tone(hertz))) > 0.01;
        assert_eq!([120.0, 1000.0, 4000.0].map(passes), [false, true, false]);
    }

    #[test]
    fn a_room_adds_its_echo_and_keeps_the_peak() {
        let heard = in_room(&[0.5], &[0.0, 0.1, 0.0, 0.05]);
        assert!(heard.iter().zip([0.0, 0.5, 0.0, 0.25]).all(|(heard, wanted)| (heard - wanted).abs() < 1e-5));
    }
}
