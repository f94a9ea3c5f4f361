//! Parses an animation clip's TOML file, including the low and high variants that are blended to vary a trick's size.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::clip::{Clip, Gait, Sound, Sway, Tempo};
use super::controls::{Controls, Settings};
use super::skeleton::Skeleton;

pub(super) type NamedPoses = BTreeMap<String, Settings>;

#[derive(Clone, Deserialize)]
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
    held_at: Option<f32>,
    hold: Option<[f32; 2]>,
    #[serde(default)]
    leeway: BTreeMap<String, f32>,
    amount: Option<String>,
    tempo: Option<Tempo>,
    keys: Vec<Key>,
    #[serde(default)]
    sways: Vec<Sway>,
    low: Option<Example>,
    high: Option<Example>,
}

#[derive(Clone, Deserialize)]
struct Key {
    at: f32,
    pose: Option<String>,
    #[serde(flatten)]
    settings: Settings,
}

/// The overrides that turn a clip into its low or its high variant, such as a small hop or a big leap.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    /// Changes to the clip's keys. Each applies to the key with the same time.
    keys: Vec<Key>,
    /// The sine-wave motions, such as a tail wag, that this variant has in place of all of the base clip's. None keeps
    /// the base clip's.
    sways: Option<Vec<Sway>>,
}

pub(super) fn named_pose(name: &str, poses: &NamedPoses, skeleton: &Skeleton) -> Result<Controls, String> {
    Controls::rest(skeleton).with(poses.get(name).ok_or_else(|| format!("there is no pose {name:?}"))?, skeleton)
}

pub(super) fn parse(name: &'static str, text: &str, poses: &NamedPoses, skeleton: &Skeleton) -> Result<Clip, String> {
    let mut file: ClipFile = toml::from_str(text).map_err(|error| error.to_string())?;
    if file.keys.first().is_none_or(|key| key.at != 0.0) || !file.keys.is_sorted_by(|a, b| a.at < b.at) {
        return Err("keys must start at 0 and be in order".into());
    }
    if file.low.is_some() != file.high.is_some() {
        return Err("a clip needs both a low and a high example, or neither".into());
    }
    let mut examples = Vec::new();
    for example in [file.low.take(), file.high.take()].into_iter().flatten() {
        examples.push(file.clone().amended(example)?.into_clip(name, poses, skeleton)?);
    }
    Ok(Clip { examples, ..file.into_clip(name, poses, skeleton)? })
}

impl ClipFile {
    fn amended(mut self, example: Example) -> Result<Self, String> {
        for Key { at, pose, settings } in example.keys {
            let key = self.keys.iter_mut().find(|key| key.at == at).ok_or(format!("no key at {at} to amend"))?;
            key.pose = pose.or(key.pose.take());
            key.settings.extend(settings);
        }
        self.sways = example.sways.unwrap_or(self.sways);
        Ok(self)
    }

    fn into_clip(self, name: &'static str, poses: &NamedPoses, skeleton: &Skeleton) -> Result<Clip, String> {
        let mut keys = Vec::new();
        let mut controls = Controls::rest(skeleton);
        for key in &self.keys {
            if let Some(pose) = &key.pose {
                controls = named_pose(pose, poses, skeleton)?;
            }
            controls = controls.with(&key.settings, skeleton)?;
            keys.push((key.at, controls.clone()));
        }
        if self.looping {
            keys.push((self.seconds, keys[0].1.clone()));
        }
        let mut sways = Vec::new();
        for sway in self.sways {
            let amplitudes = Controls::rest(skeleton).with(&sway.amplitudes, skeleton)?;
            sways.push((sway, amplitudes));
        }
        Ok(Clip {
            name,
            seconds: self.seconds,
            looping: self.looping,
            join_by: if self.looping { self.seconds } else { self.join_by },
            ground_speed: self.ground_speed,
            gait: self.gait,
            sound: self.sound,
            held_at: self.held_at.or(self.hold.map(|[start, _]| start)),
            hold: self.hold,
            leeway: self.leeway,
            amount: self.amount,
            examples: Vec::new(),
            tempo: self.tempo,
            keys,
            sways,
        })
    }
}
