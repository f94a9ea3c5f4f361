//! Moods as turns that are added to any pose, and how much of them each pose has room for.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use serde::Deserialize;

use super::controls::{Controls, Settings};
use super::pose::Pose;
use super::posing::rotation;
use super::skeleton::{Ball, BallEntry, Skeleton, lowest};

/// The moods that can show at once: each alone, and each valence with each arousal.
const MIXTURES: [&[usize]; 8] = [&[0], &[1], &[2], &[3], &[0, 2], &[0, 3], &[1, 2], &[1, 3]];
const LEEWAY_STEP: f32 = 1.0 / 16.0;
/// A mood brings no part nearer to the ground than this, in metres, which leaves room for blends between nodes.
const GROUND_MARGIN: f32 = 0.035;
/// A head lower than this is busy with the ground, and shows less and less of a mood.
const BUSY_BELOW: f32 = 0.2;

#[derive(Debug)]
pub(super) struct Adverbs {
    /// For each joint: miserable, happy, sleepy and excited, as an axis times radians.
    pub turns: Vec<[Vec3; 4]>,
    pub parts: BTreeMap<String, Part>,
}

/// Joints that give way together.
#[derive(Debug)]
pub(super) struct Part {
    joints: Vec<usize>,
    pub balls: Vec<Ball>,
    /// The least pitch of the first joint, in radians.
    least_pitch: f32,
    carries_nose: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AdverbsFile {
    miserable: Settings,
    happy: Settings,
    sleepy: Settings,
    excited: Settings,
    parts: BTreeMap<String, PartEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PartEntry {
    joints: Vec<String>,
    #[serde(default)]
    balls: Vec<BallEntry>,
    least_pitch: Option<f32>,
}

impl Adverbs {
    pub fn parse(text: &str, skeleton: &Skeleton) -> Result<Self, String> {
        let file: AdverbsFile = toml::from_str(text).map_err(|error| error.to_string())?;
        let mut turns = vec![[Vec3::ZERO; 4]; skeleton.joints.len()];
        for (mood, settings) in [file.miserable, file.happy, file.sleepy, file.excited].iter().enumerate() {
            let controls = Controls::rest(skeleton).with(settings, skeleton)?;
            for (joint, turns) in turns.iter_mut().enumerate() {
                turns[mood] = rotation(controls.joint(joint)).to_scaled_axis();
            }
        }
        let mut parts = BTreeMap::new();
        for (name, entry) in file.parts {
            let joints: Vec<usize> = entry.joints.iter().map(|name| skeleton.joint(name)).collect::<Result<_, _>>()?;
            parts.insert(
                name,
                Part {
                    carries_nose: skeleton.joints[skeleton.nose]
                        .parent
                        .is_some_and(|head| joints.contains(&head.into())),
                    joints,
                    balls: skeleton.balls(&entry.balls)?,
                    least_pitch: entry.least_pitch.map_or(f32::NEG_INFINITY, f32::to_radians),
                },
            );
        }
        Ok(Self { turns, parts })
    }

    /// For each joint and mood, the share out of 255 that all these versions of a pose can take.
    /// A part that is named in `allowed` takes no more than that share.
    pub fn leeway(&self, versions: &[&Pose], allowed: &BTreeMap<String, f32>, skeleton: &Skeleton) -> Vec<[u8; 4]> {
        let mut leeway = vec![[0; 4]; self.turns.len()];
        for (name, part) in &self.parts {
            let mut shares = [allowed.get(name).copied().unwrap_or(1.0); 4];
            for pose in versions {
                let height = lowest(&part.balls, &skeleton.transforms(pose));
                if part.carries_nose {
                    let free = ((height - GROUND_MARGIN) / BUSY_BELOW).max(0.0);
                    shares = shares.map(|share| share.min(free));
                }
                for moods in MIXTURES {
                    self.give_way(part, pose, height, moods, &mut shares, skeleton);
                }
            }
            for &joint in &part.joints {
                leeway[joint] = shares.map(|share| (share * 255.0) as u8);
            }
        }
        leeway
    }

    /// Cuts the shares of these moods until the part, now at `height`, keeps within its limits.
    fn give_way(
        &self,
        part: &Part,
        pose: &Pose,
        height: f32,
        moods: &[usize],
        shares: &mut [f32; 4],
        skeleton: &Skeleton,
    ) {
        let pitch = |pose: &Pose| part.joints.first().map_or(0.0, |&joint| pose.rotations[joint].to_scaled_axis().x);
        let least_height = height.min(GROUND_MARGIN);
        let least_pitch = pitch(pose).min(part.least_pitch);
        let mut turned = pose.clone();
        while let Some(&mood) = moods.iter().rfind(|&&mood| shares[mood] > 0.0) {
            for &joint in &part.joints {
                let turn = moods.iter().map(|&mood| self.turns[joint][mood] * shares[mood]).sum();
                turned.rotations[joint] = pose.rotations[joint] * Quat::from_scaled_axis(turn);
            }
            let is_clear =
                || part.balls.is_empty() || lowest(&part.balls, &skeleton.transforms(&turned)) >= least_height;
            if pitch(&turned) >= least_pitch && is_clear() {
                return;
            }
            // Arousal gives way first, since valence says more.
            shares[mood] = (shares[mood] - LEEWAY_STEP).max(0.0);
        }
    }
}
