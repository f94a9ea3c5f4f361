//! A keyframed animation clip, and the interpolation that gives its control values at any time.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::Vec3;
use serde::Deserialize;

use super::controls::{Controls, Settings};

/// The time over which a sway (a sine wave added to a clip, such as a tail wag) fades in, and later fades out.
const SWAY_FADE_SECONDS: f32 = 0.15;

/// A keyframed animation. Times are in seconds from its start.
#[derive(Debug)]
pub(super) struct Clip {
    pub name: &'static str,
    pub seconds: f32,
    pub looping: bool,
    /// The latest point in this clip, in seconds from its start, at which a body coming from another clip may begin to
    /// play it.
    pub join_by: f32,
    pub ground_speed: f32,
    pub gait: Option<Gait>,
    pub sound: Option<Sound>,
    /// The time of the clip's characteristic pose, such as the seated pose of a sit.
    pub held_at: Option<f32>,
    /// The start and end times, in seconds, of a stretch that is repeated to make the clip last longer. The pose is the
    /// same at both times.
    pub hold: Option<[f32; 2]>,
    /// The greatest strength, from 0 to 1, at which moods may rotate each named body part during this clip. It is set
    /// where a full mood would spoil the clip.
    pub leeway: BTreeMap<String, f32>,
    /// The name of the quantity that differs between the clip's low and high variants, such as `height`. A trainer can
    /// shape it with rewards.
    pub amount: Option<String>,
    /// The low and the high variant of the clip, with the same key times. Empty if the clip cannot be shaped.
    pub examples: Vec<Clip>,
    pub tempo: Option<Tempo>,
    pub keys: Vec<(f32, Controls)>,
    pub sways: Vec<(Sway, Controls)>,
}

/// A stretch of a clip that its low and high variants play at their own speeds, since a hop is over sooner than a leap.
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
    /// The phase of the stride at which each paw lands, from 0 to 1.
    pub landings: [f32; 4],
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sound {
    pub name: String,
    pub at: f32,
}

/// A sine wave added to the keyframed controls, such as the wag of a tail.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Sway {
    hertz: f32,
    /// The wave's phase delay, in cycles.
    #[serde(default)]
    lag: f32,
    during: Option<[f32; 2]>,
    #[serde(flatten)]
    pub amplitudes: Settings,
}

impl Clip {
    /// The time of the last keyframe in seconds, or the clip's length if that is greater. Keyframes past the clip's
    /// length are never played, but give the pose graph poses for getting back up.
    pub fn keyed_seconds(&self) -> f32 {
        self.keys.last().map_or(0.0, |(at, _)| *at).max(self.seconds)
    }

    /// Returns the animation controls at a time in the clip: the interpolated keyframes, plus any sine-wave sways such
    /// as a tail wag.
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

    /// Interpolates the keys with a monotone cubic spline, which passes smoothly through a key and never overshoots
    /// into the ground.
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

    /// The spline's tangent at a key: the harmonic mean of the slopes on each side, or zero at an end or an extremum.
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
