//! Whistles, which are compared by their tune. The speech encoder is no use for them, since it would take the same
//! whistle a semitone higher for a different sound.

use std::ops::Range;

use super::{BANDS, Spectrum, energy};

/// The lower end of the mel bands, which are evenly spaced in mels up to `HIGHEST_HZ`.
const LOWEST_HZ: f32 = 60.0;
const HIGHEST_HZ: f32 = 7_000.0;
/// The bands in which a whistle can peak: about 750 Hz to 4 kHz.
const WHISTLE_BANDS: Range<usize> = 7..22;
/// The least share of a frame's energy that must lie in two neighbouring bands for it to be a pure tone.
const MIN_PURITY: f32 = 0.75;
/// The least share of a sound's loud frames that must be pure tones for it to count as a whistle.
const MIN_PURE_SHARE: f32 = 0.8;
const MIN_PURE_FRAMES: usize = 8;
/// The power ratio to the loudest frame within which a frame counts as loud.
const LOUD_RANGE: f32 = 10.0;
/// The power ratio to the loudest frame within which a tone counts as a note, and not as a rest.
const SOUNDING_RANGE: f32 = 100.0;

/// The number of steps to which every tune is resampled, so that pace does not matter.
const STEPS: usize = 32;
/// How many steps one whistled tune may run ahead of another when they are aligned.
const MAX_STRAY: usize = 6;
/// The cap on the cost of a wrong note when two whistled tunes are aligned, in semitones.
const WRONG_NOTE: f32 = 6.0;
/// The cost of aligning a note of one whistled tune with a silence in the other, in semitones.
const NOTE_AGAINST_REST: f32 = 6.0;
/// The cost, in semitones, of an alignment step that advances only one of two whistled tunes.
const STRAY_COST: f32 = 0.3;
/// The difference in mean pitch between two whistles that costs nothing when they are compared, in semitones, since
/// people miss their key. Each further semitone costs `KEY_COST`.
const KEY_FREEDOM: f32 = 4.0;
const KEY_COST: f32 = 0.3;
/// The difference in duration between two whistles that costs nothing when they are compared, in doublings. Each
/// further doubling costs `LENGTH_COST`.
const LENGTH_FREEDOM: f32 = 0.7;
const LENGTH_COST: f32 = 1.5;
/// The distance given to two identical whistles, as a multiple of the match threshold. This offset puts whistles on the
/// same scale as spoken words.
const MIN_RELATIVE_DISTANCE: f32 = 0.3;
/// How much the distance between two whistles grows, in multiples of the match threshold, for each semitone of cost in
/// comparing them.
const RELATIVE_DISTANCE_PER_SEMITONE: f32 = 0.75;

/// The melody of a whistle.
pub(super) struct Tune {
    /// The pitch at evenly spaced moments of the whistle, in semitones above its mean pitch, or None in a silence.
    notes: [Option<f32>; STEPS],
    /// The mean pitch, in semitones above 1 Hz.
    key: f32,
    frames: usize,
}

impl Tune {
    /// Extracts the tune from band powers every 10 ms. None unless the sound is a whistle.
    pub fn find(noise: &Spectrum, frames: &[Spectrum]) -> Option<Self> {
        let denoise = |frame: &Spectrum| std::array::from_fn(|band| (frame[band] - noise[band]).max(0.0));
        let frames: Vec<Spectrum> = frames.iter().map(denoise).collect();
        let peak = frames.iter().map(energy).fold(0.0, f32::max);
        let sounding = |frame: &Spectrum| if energy(frame) > peak / SOUNDING_RANGE { pure_tone(frame) } else { None };
        let pitches: Vec<Option<f32>> = frames.iter().map(sounding).collect();

        let loud = || frames.iter().zip(&pitches).filter(|(frame, _)| energy(frame) > peak / LOUD_RANGE);
        let pure = loud().filter(|(_, pitch)| pitch.is_some()).count();
        if pure < MIN_PURE_FRAMES || (pure as f32) < MIN_PURE_SHARE * loud().count() as f32 {
            return None;
        }
        // The tune starts and ends with three pitched frames in a row, so that a clink beside the whistle is no part of
        // it.
        let is_held = |run: &[Option<f32>]| run.iter().all(Option::is_some);
        let pitches = &pitches[pitches.windows(3).position(is_held)?..pitches.windows(3).rposition(is_held)? + 3];
        let notes: [Option<f32>; STEPS] =
            std::array::from_fn(|step| pitches[(2 * step + 1) * pitches.len() / (2 * STEPS)]);
        let key = notes.iter().flatten().sum::<f32>() / notes.iter().flatten().count().max(1) as f32;
        Some(Self { notes: notes.map(|note| Some(note? - key)), key, frames: pitches.len() })
    }

    /// The distance between two whistled tunes, as a multiple of the match threshold, so that up to 1 is a match.
    pub fn relative_distance(&self, other: &Self) -> f32 {
        let off_key = ((self.key - other.key).abs() - KEY_FREEDOM).max(0.0);
        let off_length = ((self.frames as f32 / other.frames as f32).log2().abs() - LENGTH_FREEDOM).max(0.0);
        let cost = self.alignment_cost(other) + KEY_COST * off_key + LENGTH_COST * off_length;
        MIN_RELATIVE_DISTANCE + RELATIVE_DISTANCE_PER_SEMITONE * cost
    }

    /// The mean difference between two tunes at each step, in semitones, once they are aligned by symmetric dynamic
    /// time warping.
    fn alignment_cost(&self, other: &Self) -> f32 {
        let mut totals = [[f32::INFINITY; STEPS + 1]; STEPS + 1];
        totals[0][0] = 0.0;
        for i in 0..STEPS {
            for j in i.saturating_sub(MAX_STRAY)..STEPS.min(i + MAX_STRAY + 1) {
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
    if pair(band) <= MIN_PURITY * energy(frame) {
        return None;
    }
    let mel = |hertz: f32| (hertz / 700.0).ln_1p();
    let place = (band as f32 + 1.0 + frame[band + 1] / pair(band)) / (BANDS + 1) as f32;
    let hertz = 700.0 * (mel(LOWEST_HZ) + place * (mel(HIGHEST_HZ) - mel(LOWEST_HZ))).exp_m1();
    Some(12.0 * hertz.log2())
}
