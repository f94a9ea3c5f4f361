//! Levels, mixing, and a poorer microphone.

use std::f32::consts::TAU;

use courtyard_ear::{RATE, Recording};

const FRAME: usize = RATE as usize / 100;

pub fn recording(samples: &[f32]) -> Recording {
    Recording::new(samples, RATE).expect("the ear takes its own rate")
}

pub fn silence(seconds: f32) -> Vec<f32> {
    vec![0.0; (seconds * RATE as f32) as usize]
}

pub fn power(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32
}

/// The mean power of the 10 ms frames that are within 30 dB of the loudest.
pub fn active_power(samples: &[f32]) -> f32 {
    let mut frames: Vec<f32> = samples.chunks(FRAME).map(power).collect();
    let loudest = frames.iter().copied().fold(0.0, f32::max);
    frames.retain(|&frame| frame >= loudest / 1000.0);
    frames.iter().sum::<f32>() / frames.len().max(1) as f32
}

pub fn amplified(samples: &[f32], decibels: f32) -> Vec<f32> {
    let gain = 10f32.powf(decibels / 20.0);
    samples.iter().map(|sample| sample * gain).collect()
}

/// Noise at a level `decibels` below a voice of this power.
pub fn below(noise: &[f32], voice_power: f32, decibels: f32) -> Vec<f32> {
    amplified(noise, 10.0 * (voice_power / power(noise).max(f32::MIN_POSITIVE)).log10() - decibels)
}

/// As a cheap microphone would hear it from farther off: 300 Hz to 3.4 kHz, and 15 dB quieter.
pub fn through_poor_microphone(samples: &[f32]) -> Vec<f32> {
    let low_pass = |samples: &[f32], hertz: f32| -> Vec<f32> {
        let share = 1.0 - (-TAU * hertz / RATE as f32).exp();
        let follow = |level: &mut f32, sample: &f32| {
            *level += share * (sample - *level);
            Some(*level)
        };
        samples.iter().scan(0.0, follow).collect()
    };
    let band_pass = |samples: &[f32]| {
        let without_bass: Vec<f32> =
            samples.iter().zip(low_pass(samples, 300.0)).map(|(all, bass)| all - bass).collect();
        low_pass(&without_bass, 3400.0)
    };
    amplified(&band_pass(&band_pass(samples)), -15.0)
}
