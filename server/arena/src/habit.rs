//! Which strides a person usually takes. Left to the given fitness, an agent would pick out their few straightest.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// Strides within about this many metres a second of each other count as alike.
const CELL: f32 = 0.25;
/// A stride is never odder than one that is so many times rarer than the commonest.
const RAREST: f32 = 12.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Habit {
    counts: BTreeMap<[i32; 2], u32>,
    most: u32,
}

impl Habit {
    pub fn note(&mut self, stride: Vec2) {
        for offset in (-1..=1).flat_map(|x| (-1..=1).map(move |y| IVec2::new(x, y))) {
            let count = self.counts.entry((cell(stride) + offset).to_array()).or_default();
            *count += 1 + u32::from(offset == IVec2::ZERO);
            self.most = self.most.max(*count);
        }
    }

    /// From 0 for the commonest to 1.
    pub fn oddness(&self, stride: Vec2) -> f32 {
        let count = self.counts.get(&cell(stride).to_array()).map_or(0.0, |count| *count as f32);
        (self.most as f32 / count.max(0.01)).clamp(1.0, RAREST).log(RAREST)
    }
}

fn cell(stride: Vec2) -> IVec2 {
    (stride / CELL).round().as_ivec2()
}
