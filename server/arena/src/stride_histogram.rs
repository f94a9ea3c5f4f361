//! A histogram of the velocities of a person's strides, which are the short moves in their takes. Agents are penalised
//! for rare strides, since by fitness alone they would pick out the few straightest and lose the person's style.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// The width of a bin, in metres a second.
const BIN_WIDTH: f32 = 0.25;
/// The cap on rarity: a velocity that was demonstrated this many times less often than the commonest gets the full
/// rarity of 1.
const MAX_RARITY_RATIO: f32 = 12.0;

/// Smoothed counts of how often a person moved at each velocity in their takes, measured relative to their goal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct StrideHistogram {
    counts: BTreeMap<[i32; 2], u32>,
    /// The largest count in any bin.
    max_count: u32,
}

impl StrideHistogram {
    /// Counts one demonstrated velocity: twice in its own bin, and once in each neighbouring bin, which smooths the
    /// histogram.
    pub fn add(&mut self, stride: Vec2) {
        for offset in (-1..=1).flat_map(|x| (-1..=1).map(move |y| IVec2::new(x, y))) {
            let count = self.counts.entry((bin(stride) + offset).to_array()).or_default();
            *count += if offset == IVec2::ZERO { 2 } else { 1 };
            self.max_count = self.max_count.max(*count);
        }
    }

    /// Returns how rare a velocity is in the person's takes, on a logarithmic scale from 0 for the commonest to 1.
    pub fn rarity(&self, stride: Vec2) -> f32 {
        let count = self.counts.get(&bin(stride).to_array()).map_or(0.0, |count| *count as f32);
        (self.max_count as f32 / count.max(0.01)).clamp(1.0, MAX_RARITY_RATIO).log(MAX_RARITY_RATIO)
    }
}

fn bin(stride: Vec2) -> IVec2 {
    (stride / BIN_WIDTH).round().as_ivec2()
}
