//! Data augmentation that imitates connected speech, from a recording of a word said alone.
//!
//! In a sentence a word is quicker, most of all at its end and in its faint edges, and its voice does not die away.

use std::f32::consts::PI;
use std::ops::Range;

use courtyard_brain::hearing::{BANDS, Spectrum};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use crate::take::{Take, energy, scaled};

/// The share of the peak energy above which a frame is part of the word, and is sped up.
const WORD_SHARE: f32 = 0.002;
/// The share of the peak energy below which a frame is one of the word's faint edges.
const LOUD_SHARE: f32 = 0.03;
/// The greatest factor by which a whole word is sped up to imitate connected speech.
const FASTEST_PACE: f32 = 1.9;
/// The greatest factor by which the end of a word is sped up, on top of the whole word's speed-up.
const FASTEST_ENDING: f32 = 2.0;
/// The greatest factor by which a word's faint edges are sped up, on top of the whole word's speed-up.
const FASTEST_EDGES: f32 = 2.5;
/// The greatest amplitude of each of the few waves by which the pace varies within a word, as a share of the pace.
const PACE_SWING: f32 = 0.2;
/// The fewest 10 ms frames to which speeding up may shorten a word.
const SHORTEST_WORD: f32 = 14.0;
/// The strongest compression of a word's loudness: each frame's energy is divided by itself to at most this power.
const MAX_LEVELLING: f32 = 0.25;
const FAINTEST_LEVELLED: f32 = 0.01;
/// The range from which the gain at a word's end, relative to its start, is drawn. It imitates connected speech, in
/// which the voice does not die away.
const RISE_DB: Range<f32> = -1.8..6.0;

/// A map of a recording's change of pace: the new position at which each original frame begins, in frames, and then
/// where the last one ends.
pub struct Timing(Vec<f32>);

impl Timing {
    pub fn unchanged(take: &Take) -> Self {
        Self((0..=take.longest()).map(|frame| frame as f32).collect())
    }

    fn quickened(take: &Take, random: &mut ChaCha8Rng) -> Self {
        let word = take.extent(WORD_SHARE);
        let loud = take.extent(LOUD_SHARE);
        let pace = FASTEST_PACE.powf(random.random());
        let [ending, edges] = [FASTEST_ENDING, FASTEST_EDGES].map(|fastest| random.random_range(1.0..fastest));
        let waves = [2.0, 3.0, 5.0].map(|order: f32| (order, random.random_range(-PACE_SWING..PACE_SWING)));
        let duration = |frame: usize| {
            let progress = progress(&word, frame);
            let swing: f32 = waves.iter().map(|(order, size)| size * (PI * order * progress).cos()).sum();
            let edge = if loud.contains(&frame) { 1.0 } else { edges };
            let pace = pace * swing.exp() * (1.0 + (ending - 1.0) * progress * progress) * edge;
            pace.recip().max(SHORTEST_WORD / word.len() as f32).min(1.0)
        };
        let mut starts = vec![0.0];
        for frame in 0..take.longest() {
            starts.push(starts[frame] + if word.contains(&frame) { duration(frame) } else { 1.0 });
        }
        Self(starts)
    }

    pub fn new_place(&self, old_frame: usize) -> f32 {
        self.0[old_frame]
    }

    pub fn new_frames(&self, old_frames: &Range<usize>) -> Range<usize> {
        self.0[old_frames.start] as usize..self.0[old_frames.end].ceil() as usize
    }

    pub fn old_frame(&self, new_frame: usize) -> usize {
        self.0.partition_point(|start| *start <= new_frame as f32 + 0.5) - 1
    }

    /// Resamples a recording's frames to the new pace, scaling each by `gain`. An old frame lasts for one new frame at
    /// most, and so its energy is shared between at most two.
    fn apply(&self, frames: &[Spectrum], gain: impl Fn(usize) -> f32) -> Vec<Spectrum> {
        let mut quickened = vec![[0.0; BANDS]; self.0[frames.len()].ceil() as usize + 1];
        for (index, frame) in frames.iter().enumerate() {
            let start = self.0[index];
            let end = self.0[index + 1];
            let gain = gain(index);
            let boundary = end.min(start.floor() + 1.0);
            for (sum, duration) in quickened[start as usize..].iter_mut().zip([boundary - start, end - boundary]) {
                *sum = std::array::from_fn(|band| sum[band] + gain * duration * frame[band]);
            }
        }
        scaled(quickened)
    }
}

/// How far through a word a frame is, from 0 to 1.
fn progress(word: &Range<usize>, frame: usize) -> f32 {
    (frame - word.start.min(frame)).min(word.len()) as f32 / word.len() as f32
}

/// Returns a recorded word as it might be said in a sentence, both without reverberation and in one of its rooms. It
/// also returns the map from its old frames to the new ones.
pub fn flowing(take: &Take, random: &mut ChaCha8Rng) -> (Take, Timing) {
    let timing = Timing::quickened(take, random);
    let word = take.extent(WORD_SHARE);
    let levelling = random.random_range(0.0..MAX_LEVELLING);
    let rise_db = random.random_range(RISE_DB);
    let gain = |frame: usize| {
        let energy = energy(&take.dry[frame.clamp(word.start, word.end - 1)]).max(FAINTEST_LEVELLED);
        energy.powf(-levelling) * 10f32.powf(rise_db * progress(&word, frame) / 10.0)
    };
    let in_rooms = Vec::from_iter(take.in_rooms.choose(random).map(|in_room| timing.apply(in_room, gain)));
    (Take { dry: timing.apply(&take.dry, gain), in_rooms }, timing)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_flowing_word_is_shorter_and_its_timing_says_where_each_sound_went() {
        // Each band sounds by itself for two frames.
        let frame = |index: usize| std::array::from_fn(|band| f32::from(band == index / 2));
        let take = Take { dry: (0..2 * BANDS).map(frame).collect(), in_rooms: Vec::new() };
        for seed in 0..20 {
            let (said, timing) = flowing(&take, &mut ChaCha8Rng::seed_from_u64(seed));
            let word = timing.new_frames(&(0..2 * BANDS));
            assert!((SHORTEST_WORD as usize..2 * BANDS).contains(&word.len()), "{word:?}");
            assert!((0..BANDS).all(|band| said.dry[timing.new_place(2 * band) as usize][band] > 0.0));
            assert!((0..word.end - 1).all(|frame| said.dry[frame][timing.old_frame(frame) / 2] > 0.0));
        }
    }
}
