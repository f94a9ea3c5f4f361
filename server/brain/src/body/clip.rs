//! A keyframed clip: its file, and its controls at any time.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::Vec3;
use serde::Deserialize;

use super::controls::{Controls, Settings};
use super::skeleton::Skeleton;

/// The time over which a sway starts and stops.
const SWAY_FADE_SECONDS: f32 = 0.15;

pub(super) type NamedPoses = BTreeMap<String, Settings>;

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
    keys: Vec<(f32, Controls)>,
    sways: Vec<(Sway, Controls)>,
}

/// The timing of footfalls.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Gait {
    pub stride_seconds: f32,
    /// The share of a stride that each paw spends on the ground.
    pub planted: f32,
    /// When in the stride each paw lands, from 0 to 1.
    pub landings: [f32; 4],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sound {
    pub name: String,
    pub at: f32,
}

/// A sine wave laid over the keys.
#[derive(Debug, Deserialize)]
struct Sway {
    hertz: f32,
    /// In cycles.
    #[serde(default)]
    lag: f32,
    during: Option<[f32; 2]>,
    #[serde(flatten)]
    amplitudes: Settings,
}

#[derive(Deserialize)]
struct Key {
    at: f32,
    pose: Option<String>,
    #[serde(flatten)]
    settings: Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ClipFile {
    seconds: f32,
    #[serde(default)]
    looping: bool,
    #[serde(default)]
    join_by: f32,
    #[serde(default)]
    ground_speed: f32,
    gait: Option<Gait>,
    sound: Option<Sound>,
    keys: Vec<Key>,
    #[serde(default)]
    sways: Vec<Sway>,
}

pub(super) fn named_pose(name: &str, poses: &NamedPoses, skeleton: &Skeleton) -> Result<Controls, String> {
    Controls::rest(skeleton).with(poses.get(name).ok_or_else(|| format!("there is no pose {name:?}"))?, skeleton)
}

impl Clip {
    pub fn parse(name: &'static str, text: &str, poses: &NamedPoses, skeleton: &Skeleton) -> Result<Self, String> {
        let file: ClipFile = toml::from_str(text).map_err(|error| error.to_string())?;
        if file.keys.first().is_none_or(|key| key.at != 0.0) || !file.keys.is_sorted_by(|a, b| a.at < b.at) {
            return Err("keys must start at 0 and be in order".into());
        }
        let mut keys = Vec::new();
        let mut controls = Controls::rest(skeleton);
        for key in &file.keys {
            if let Some(pose) = &key.pose {
                controls = named_pose(pose, poses, skeleton)?;
            }
            controls = controls.with(&key.settings, skeleton)?;
            keys.push((key.at, controls.clone()));
        }
        let mut sways = Vec::new();
        for sway in file.sways {
            let amplitudes = Controls::rest(skeleton).with(&sway.amplitudes, skeleton)?;
            sways.push((sway, amplitudes));
        }
        let ClipFile { seconds, looping, ground_speed, gait, sound, .. } = file;
        if looping {
            keys.push((seconds, keys[0].1.clone()));
        }
        let join_by = if looping { seconds } else { file.join_by };
        Ok(Self { name, seconds, looping, join_by, ground_speed, gait, sound, keys, sways })
    }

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
            let ((start, from), (end, to)) = (&self.keys[key], &self.keys[key + 1]);
            (to.0[control] - from.0[control]) / (end - start)
        });
        Vec3::select((before * after).cmpgt(Vec3::ZERO), 2.0 * before * after / (before + after), Vec3::ZERO)
    }
}
