//! A keyframed clip, and its controls at any time.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::Vec3;
use serde::Deserialize;

use super::controls::{Controls, Settings};

/// The time over which a sway starts and stops.
const SWAY_FADE_SECONDS: f32 = 0.15;

#[derive(Debug)]
pub(super) struct Clip {
    pub name: &'static str,
    pub seconds: f32,
    pub looping: bool,
    /// A body may join the clip at any time up to this.
    pub join_by: f32,
    pub ground_speed: f32,
    pub gait: Option<Gait>,
    pub sound: Option<Sound>,
    /// When it shows the pose that it is known by.
    pub held_at: Option<f32>,
    /// Two times with the same pose. What lies between is repeated to make the clip last longer.
    pub hold: Option<[f32; 2]>,
    /// The share of a mood that each named part may show, where all of it would spoil the clip.
    pub leeway: BTreeMap<String, f32>,
    /// What a trainer can shape by choosing between the examples.
    pub amount: Option<String>,
    /// A low and a high version with the same timing, or neither.
    pub examples: Vec<Clip>,
    pub tempo: Option<Tempo>,
    pub keys: Vec<(f32, Controls)>,
    pub sways: Vec<(Sway, Controls)>,
}

/// A stretch that the examples play at rates of their own, as a hop is over sooner than a leap.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tempo {
    pub during: [f32; 2],
    pub low: f32,
    pub high: f32,
}

/// The timing of footfalls.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Gait {
    pub stride_seconds: f32,
    /// The share of a stride that each paw spends on the ground.
    pub planted: f32,
    /// When in the stride each paw lands, from 0 to 1.
    pub landings: [f32; 4],
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sound {
    pub name: String,
    pub at: f32,
}

/// A sine wave laid over the keys.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Sway {
    hertz: f32,
    /// In cycles.
    #[serde(default)]
    lag: f32,
    during: Option<[f32; 2]>,
    #[serde(flatten)]
    pub amplitudes: Settings,
}

impl Clip {
    /// The end of the keys. Those after `seconds` are never played, but give the graph a way back up.
    pub fn keyed_seconds(&self) -> f32 {
        self.keys.last().map_or(0.0, |(at, _)| *at).max(self.seconds)
    }

    pub fn controls(&self, time: f32) -> Controls {
        let time = if self.looping { time.rem_euclid(self.seconds) } else { time.max(0.0) };
        let mut controls = self.keyed(time);
        for (sway, amplitudes) in &self.sways {
            let inside = sway.during.map_or(f32::INFINITY, |[start, end]| (time - start).min(end - time));
            let wave = (TAU * (sway.hertz * time - sway.lag)).sin() * (inside / SWAY_FADE_SECONDS).clamp(0.0, 1.0);
            for (control, amplitude) in controls.0.iter_mut().zip(&amplitudes.0) {
                *control += *amplitude * wave;
            }
        }
        controls
    }

    /// A monotone cubic through the keys: it flows through a passing key, and never overshoots into the ground.
    fn keyed(&self, time: f32) -> Controls {
        let key = self.keys.partition_point(|(at, _)| *at <= time) - 1;
        let (start, from) = &self.keys[key];
        let Some((end, to)) = self.keys.get(key + 1) else { return from.clone() };
        let span = end - start;
        let t = (time - start) / span;
        let values = (0..from.0.len()).map(|control| {
            let bulge = self.slope(key, control) * (1.0 - t) - self.slope(key + 1, control) * t;
            from.0[control].lerp(to.0[control], t * t * (3.0 - 2.0 * t)) + bulge * span * t * (1.0 - t)
        });
        Controls(values.collect())
    }

    fn slope(&self, key: usize, control: usize) -> Vec3 {
        if key == 0 || key + 1 == self.keys.len() {
            return Vec3::ZERO;
        }
        let [before, after] = [key - 1, key].map(|key| {
            let (start, from) = &self.keys[key];
            let (end, to) = &self.keys[key + 1];
            (to.0[control] - from.0[control]) / (end - start)
        });
        Vec3::select((before * after).cmpgt(Vec3::ZERO), 2.0 * before * after / (before + after), Vec3::ZERO)
    }
}
