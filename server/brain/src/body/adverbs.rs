//! Adverbs: moods shown as joint rotations added to any pose, limited so that no part is pushed into the ground.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use serde::Deserialize;

use super::controls::{Controls, Settings};
use super::pose::Pose;
use super::posing::rotation;
use super::skeleton::{Skeleton, Sphere, SphereEntry, lowest};

/// The sets of moods that can show at once, as indices into `Adverbs::turns`: each mood alone, and each valence
/// (miserable, happy) with each arousal (sleepy, excited).
const MOOD_COMBINATIONS: [&[usize]; 8] = [&[0], &[1], &[2], &[3], &[0, 2], &[0, 3], &[1, 2], &[1, 3]];
/// The step by which a mood's strength (from 0 to 1) is reduced, while searching for the strongest that keeps a posed
/// body part within its height and pitch limits.
const LEEWAY_STEP: f32 = 1.0 / 16.0;
/// The least height above the ground to which a mood's joint rotations may lower a body part, in metres. The margin
/// keeps the blends between poses out of the ground too.
const GROUND_MARGIN: f32 = 0.035;
/// The height above `GROUND_MARGIN`, in metres, below which the head is taken to be eating or sniffing. The rotations
/// that moods add to the head fade out over this height.
const HEAD_FADE_HEIGHT: f32 = 0.2;

/// The rotations that express each mood, and the body parts whose limits restrict them.
#[derive(Debug)]
pub(super) struct Adverbs {
    /// For each joint, the rotation added when miserable, happy, sleepy and excited, as an axis times radians.
    pub turns: Vec<[Vec3; 4]>,
    pub parts: BTreeMap<String, Part>,
}

/// A body part, such as the tail: a group of joints whose mood rotations are scaled down together.
#[derive(Debug)]
pub(super) struct Part {
    joints: Vec<usize>,
    pub spheres: Vec<Sphere>,
    /// The lowest pitch to which a mood may rotate the part's first joint, in radians.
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
    #[serde(default, rename = "balls")]
    spheres: Vec<SphereEntry>,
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
                    spheres: skeleton.spheres(&entry.spheres)?,
                    least_pitch: entry.least_pitch.map_or(f32::NEG_INFINITY, f32::to_radians),
                },
            );
        }
        Ok(Self { turns, parts })
    }

    /// Returns, for each joint and mood, the greatest strength (out of 255) at which the mood's rotation keeps the body
    /// part within its height and pitch limits, in all of these versions of a pose. `allowed` caps the strength of the
    /// parts that it names.
    pub fn leeway(&self, versions: &[&Pose], allowed: &BTreeMap<String, f32>, skeleton: &Skeleton) -> Vec<[u8; 4]> {
        let mut leeway = vec![[0; 4]; self.turns.len()];
        for (name, part) in &self.parts {
            let mut shares = [allowed.get(name).copied().unwrap_or(1.0); 4];
            for pose in versions {
                let height = lowest(&part.spheres, &skeleton.transforms(pose));
                if part.carries_nose {
                    let free = ((height - GROUND_MARGIN) / HEAD_FADE_HEIGHT).max(0.0);
                    shares = shares.map(|share| share.min(free));
                }
                for moods in MOOD_COMBINATIONS {
                    self.limit_strengths(part, pose, height, moods, &mut shares, skeleton);
                }
            }
            for &joint in &part.joints {
                leeway[joint] = shares.map(|share| (share * 255.0) as u8);
            }
        }
        leeway
    }

    /// Reduces the strengths (`shares`) of these moods until the part keeps within its height and pitch limits.
    /// `height` is the part's height with no mood.
    fn limit_strengths(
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
                || part.spheres.is_empty() || lowest(&part.spheres, &skeleton.transforms(&turned)) >= least_height;
            if pitch(&turned) >= least_pitch && is_clear() {
                return;
            }
            // The last mood, which is arousal, is reduced first, since valence is more expressive.
            shares[mood] = (shares[mood] - LEEWAY_STEP).max(0.0);
        }
    }
}
