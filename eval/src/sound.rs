//! Basic audio helpers: levels, WAV files, a poor microphone, and synthetic whistles.

use std::f32::consts::{PI, TAU};
use std::io::Cursor;

use courtyard_ear::{RATE, Recording};
use hound::{SampleFormat, WavSpec, WavWriter};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

/// The number of samples in 10 ms.
const FRAME: usize = RATE as usize / 100;

pub fn recording(samples: &[f32]) -> Recording {
    Recording::new(samples, RATE).expect("the ear takes its own rate")
}

/// Encodes samples as a 16-bit WAV file.
pub fn wav_file(samples: &[f32]) -> Vec<u8> {
    let spec = WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, spec).expect("memory can be written");
    for sample in samples {
        writer.write_sample((sample * f32::from(i16::MAX)) as i16).expect("memory can be written");
    }
    writer.finalize().expect("memory can be written");
    file.into_inner()
}

pub fn silence(seconds: f32) -> Vec<f32> {
    vec![0.0; (seconds * RATE as f32) as usize]
}

/// Returns the sound of a toy clicker: a strip of metal that rings for a few milliseconds.
pub fn click() -> Vec<f32> {
    let sample = |index: usize| {
        let seconds = index as f32 / RATE as f32;
        let ring: f32 = [2300.0, 3700.0, 5200.0].iter().map(|hertz| (TAU * hertz * seconds).sin()).sum();
        0.25 * ring * (-seconds / 0.002).exp()
    };
    (0..RATE as usize / 5).map(sample).collect()
}

pub fn power(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32
}

/// Returns the mean power of a sound's active part: the 10 ms frames that are within 30 dB of the loudest.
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

/// Scales noise to be `decibels` below a voice of the given power.
pub fn below(noise: &[f32], voice_power: f32, decibels: f32) -> Vec<f32> {
    amplified(noise, 10.0 * (voice_power / power(noise).max(f32::MIN_POSITIVE)).log10() - decibels)
}

/// Returns a sound as a cheap, distant microphone would hear it: only 300 Hz to 3.4 kHz, and 15 dB quieter.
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

/// One note of a whistle: its length, the rest after it, and the semitones that it glides through.
struct Note {
    seconds: f32,
    rest_seconds: f32,
    semitones: &'static [f32],
}

const PIP: Note = Note { seconds: 0.11, rest_seconds: 0.1, semitones: &[1.0, 2.0, 2.0] };
const WHISTLES: [&[Note]; WHISTLE_PATTERNS] = [
    &[Note { seconds: 0.5, rest_seconds: 0.0, semitones: &[-5.0, 4.0] }],
    &[Note { seconds: 0.5, rest_seconds: 0.0, semitones: &[4.0, -5.0] }],
    &[Note { seconds: 0.7, rest_seconds: 0.0, semitones: &[-4.0, 4.0, -5.0] }],
    &[Note { seconds: 0.6, rest_seconds: 0.0, semitones: &[0.0, 0.0] }],
    &[PIP, PIP],
];
const WHISTLE_HERTZ: f32 = 1750.0;

/// The number of whistle patterns: rising, falling, rise and fall, flat, and two pips.
pub const WHISTLE_PATTERNS: usize = 5;

/// Synthesises a whistle that is as unsteady as a person's: up to 2 semitones off its key and 20% off its pace, with
/// uneven glides, vibrato and breath. `pattern` wraps at [`WHISTLE_PATTERNS`].
pub fn whistle(pattern: usize, random: &mut ChaCha8Rng) -> Vec<f32> {
    let key = random.random_range(-2.0..2.0);
    let pace = random.random_range(0.8..1.2);
    let mut samples = Vec::new();
    for note in WHISTLES[pattern % WHISTLE_PATTERNS] {
        samples.extend(whistled_note(note, key, pace * random.random_range(0.92..1.08), random));
        samples.extend(silence(note.rest_seconds * pace * random.random_range(0.8..1.2)));
    }
    amplified(&samples, random.random_range(-20.0..-14.0))
}

fn whistled_note(note: &Note, key: f32, pace: f32, random: &mut ChaCha8Rng) -> Vec<f32> {
    let mut between = |low: f32, high: f32| random.random_range(low..high);
    let seconds = note.seconds * pace;
    let reach = between(0.8, 1.2);
    let lateness = between(0.8, 1.25);
    let targets: Vec<f32> = note.semitones.iter().map(|target| key + reach * target + between(-0.5, 0.5)).collect();
    let vibrato_hertz = between(4.5, 7.0);
    let vibrato = between(0.05, 0.35);
    let scoop = between(0.0, 1.5);
    let attack = between(0.015, 0.04);
    let release = between(0.02, 0.06);
    let swell_db = between(-6.0, 6.0);
    let breath = between(0.02, 0.08);
    let mut phase = 0.0f32;
    let mut air = 0.0;
    let sample = |index: usize| {
        let time = index as f32 / RATE as f32;
        let place = (time / seconds).powf(lateness) * (targets.len() - 1) as f32;
        let leg = (place as usize).min(targets.len() - 2);
        let glide = targets[leg] + (targets[leg + 1] - targets[leg]) * (1.0 - (PI * (place - leg as f32)).cos()) / 2.0;
        let semitones = glide + vibrato * (TAU * vibrato_hertz * time).sin() - scoop * (-time / attack).exp();
        phase = (phase + TAU * WHISTLE_HERTZ * (semitones / 12.0).exp2() / RATE as f32) % TAU;
        air = 0.6 * air + between(-breath, breath);
        let edges = (time / attack).min((seconds - time) / release).clamp(0.0, 1.0);
        edges * 10f32.powf(swell_db * (time / seconds - 0.5) / 20.0) * (phase.sin() + 0.03 * (2.0 * phase).sin() + air)
    };
    (0..(seconds * RATE as f32) as usize).map(sample).collect()
}
