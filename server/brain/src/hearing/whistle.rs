//! Whistles, which are compared by their tune. The encoder would tell one from itself a semitone higher.

use std::ops::Range;

use super::{BANDS, Spectrum, energy};

/// The bands are evenly spaced in mels between these.
const LOWEST_HZ: f32 = 60.0;
const HIGHEST_HZ: f32 = 7_000.0;
/// The bands in which a whistle can peak: about 750 Hz to 4 kHz.
const WHISTLE_BANDS: Range<usize> = 7..22;
/// The share of a frame's energy that a pure tone has in two neighbouring bands.
const LEAST_PURITY: f32 = 0.75;
/// The share of a whistle's loud frames that are pure tones, and the fewest of them.
const LEAST_PURE_SHARE: f32 = 0.8;
const LEAST_PURE_FRAMES: usize = 8;
/// A frame is loud within this ratio of powers of the loudest, and a tone sounds within the second.
const LOUD_RANGE: f32 = 10.0;
const SOUNDING_RANGE: f32 = 100.0;

/// Every tune is stretched to this many steps, so pace does not matter.
const STEPS: usize = 32;
/// How many steps an alignment may stray from an even pace.
const MOST_STRAY: usize = 6;
/// Costs are in semitones: the most for a wrong note, then for a note against a rest, and for straying a step.
const WRONG_NOTE: f32 = 6.0;
const NOTE_AGAINST_REST: f32 = 6.0;
const STRAY_COST: f32 = 0.3;
/// People miss their key and their length by this much, in semitones and in octaves. Each more has a cost.
const KEY_FREEDOM: f32 = 4.0;
const KEY_COST: f32 = 0.3;
const LENGTH_FREEDOM: f32 = 0.7;
const LENGTH_COST: f32 = 1.5;
/// Puts a cost on the scale of the relative distances of spoken words.
const LEAST_RELATIVE_DISTANCE: f32 = 0.3;
const RELATIVE_DISTANCE_PER_SEMITONE: f32 = 0.75;

pub(super) struct Tune {
    /// Semitones above the key, or None in a rest.
    notes: [Option<f32>; STEPS],
    /// The mean pitch, in semitones above 1 Hz.
    key: f32,
    frames: usize,
}

impl Tune {
    /// From band powers every 10 ms. None unless the sound is a whistle.
    pub fn find(noise: &Spectrum, frames: &[Spectrum]) -> Option<Self> {
        let denoise = |frame: &Spectrum| std::array::from_fn(|band| (frame[band] - noise[band]).max(0.0));
        let frames: Vec<Spectrum> = frames.iter().map(denoise).collect();
        let peak = frames.iter().map(energy).fold(0.0, f32::max);
        let sounding = |frame: &Spectrum| (energy(frame) > peak / SOUNDING_RANGE).then(|| pure_tone(frame))?;
        let pitches: Vec<Option<f32>> = frames.iter().map(sounding).collect();

        let loud = || frames.iter().zip(&pitches).filter(|(frame, _)| energy(frame) > peak / LOUD_RANGE);
        let pure = loud().filter(|(_, pitch)| pitch.is_some()).count();
        if pure < LEAST_PURE_FRAMES || (pure as f32) < LEAST_PURE_SHARE * loud().count() as f32 {
            return None;
        }
        // Three in a row, so that a clink beside the whistle is no part of it.
        let is_held = |run: &[Option<f32>]| run.iter().all(Option::is_some);
        let pitches = &pitches[pitches.windows(3).position(is_held)?..pitches.windows(3).rposition(is_held)? + 3];
        let notes: [Option<f32>; STEPS] =
            std::array::from_fn(|step| pitches[(2 * step + 1) * pitches.len() / (2 * STEPS)]);
        let key = notes.iter().flatten().sum::<f32>() / notes.iter().flatten().count().max(1) as f32;
        Some(Self { notes: notes.map(|note| Some(note? - key)), key, frames: pitches.len() })
    }

    /// Up to 1 is a match.
    pub fn relative_distance(&self, other: &Self) -> f32 {
        let off_key = ((self.key - other.key).abs() - KEY_FREEDOM).max(0.0);
        let off_length = ((self.frames as f32 / other.frames as f32).log2().abs() - LENGTH_FREEDOM).max(0.0);
        let cost = self.alignment_cost(other) + KEY_COST * off_key + LENGTH_COST * off_length;
        LEAST_RELATIVE_DISTANCE + RELATIVE_DISTANCE_PER_SEMITONE * cost
    }

    /// The mean cost of a step, by symmetric dynamic time warping.
    fn alignment_cost(&self, other: &Self) -> f32 {
        let mut totals = [[f32::INFINITY; STEPS + 1]; STEPS + 1];
        totals[0][0] = 0.0;
        for i in 0..STEPS {
            for j in i.saturating_sub(MOST_STRAY)..STEPS.min(i + MOST_STRAY + 1) {
                let cost = match (self.notes[i], other.notes[j]) {
                    (Some(mine), Some(theirs)) => (mine - theirs).abs().min(WRONG_NOTE),
                    (None, None) => 0.0,
                    _ => NOTE_AGAINST_REST,
                };
                let strayed = totals[i][j + 1].min(totals[i + 1][j]) + STRAY_COST;
                totals[i + 1][j + 1] = cost + strayed.min(totals[i][j] + cost);
            }
        }
        totals[STEPS][STEPS] / (2 * STEPS) as f32
    }
}

/// The pitch of a frame that is one tone, in semitones above 1 Hz. The bands are overlapping
/// triangles, so the way that two of them share a tone places it far more finely than their width.
fn pure_tone(frame: &Spectrum) -> Option<f32> {
    let pair = |band: usize| frame[band] + frame[band + 1];
    let band = WHISTLE_BANDS.max_by(|&a, &b| pair(a).total_cmp(&pair(b)))?;
    if pair(band) <= LEAST_PURITY * energy(frame) {
        return None;
    }
    let mel = |hertz: f32| (hertz / 700.0).ln_1p();
    let place = (band as f32 + 1.0 + frame[band + 1] / pair(band)) / (BANDS + 1) as f32;
    let hertz = 700.0 * (mel(LOWEST_HZ) + place * (mel(HIGHEST_HZ) - mel(LOWEST_HZ))).exp_m1();
    Some(12.0 * hertz.log2())
}
