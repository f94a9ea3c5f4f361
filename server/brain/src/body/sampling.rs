//! Chooses the moments of a clip that become nodes of the pose graph: many in fast motion, and few while a pose is
//! held.

use super::clip::Clip;
use super::pose::{Pose, Velocity};
use super::posing::pose_at;
use super::skeleton::Skeleton;

/// The frame rate at which a clip is sampled. Every node is one of these frames.
const FRAMES_PER_SECOND: f32 = 40.0;
const MAX_FRAMES_APART: usize = 10;
/// How far a blend between two neighbouring nodes may stray from the clip's true pose, in metres by `Pose::distance`.
const TOLERANCE: f32 = 0.011;
/// How far a blend between two nodes may lift or sink a paw, in metres.
const PAW_TOLERANCE: f32 = 0.006;

pub(super) struct Sample {
    pub time: f32,
    pub pose: Pose,
    pub examples: Vec<Pose>,
    pub velocity: Velocity,
}

/// Chooses the frames of a clip that become nodes of the pose graph. They include the times of the clip's sound, its
/// latest entry point and its end, and the ends of its held and retimed stretches.
pub(super) fn sample(clip: &Clip, skeleton: &Skeleton) -> Vec<Sample> {
    let frame_at = |time: f32| (time * FRAMES_PER_SECOND).round() as usize;
    let time_at = |frame: usize| frame as f32 / FRAMES_PER_SECOND;
    let last = frame_at(clip.keyed_seconds());
    let frames_of = |clip: &Clip| (0..=last + 1).map(|frame| pose_at(clip, time_at(frame), skeleton)).collect();
    let frames: Vec<Pose> = frames_of(clip);
    let examples: Vec<Vec<Pose>> = clip.examples.iter().map(frames_of).collect();
    let all_blend = |start: usize, end: usize| {
        examples.iter().chain([&frames]).all(|frames| blends(&frames[start..=end], skeleton))
    };
    let sound = clip.sound.as_ref().map_or(0.0, |sound| sound.at);
    let stretches = [clip.hold, clip.tempo.map(|tempo| tempo.during)].into_iter().flatten().flatten();
    let required: Vec<usize> =
        stretches.chain([sound, clip.join_by, clip.seconds]).map(frame_at).chain([last]).collect();

    let mut chosen = vec![0];
    let mut start = 0;
    while start < last {
        let mut end = start + 1;
        while !required.contains(&end) && end - start < MAX_FRAMES_APART && all_blend(start, end + 1) {
            end += 1;
        }
        chosen.push(end);
        start = end;
    }
    if clip.looping {
        chosen.pop();
    }
    let samples = chosen.into_iter().map(|frame| Sample {
        time: time_at(frame),
        pose: frames[frame].clone(),
        examples: examples.iter().map(|frames| frames[frame].clone()).collect(),
        velocity: frames[frame].velocity_to(&frames[frame + 1], time_at(1), skeleton),
    });
    samples.collect()
}

/// Whether a blend from the first frame to the last reproduces the frames between, within the tolerances.
fn blends(frames: &[Pose], skeleton: &Skeleton) -> bool {
    let last = frames.len() - 1;
    (1..last).all(|frame| {
        let blend = frames[0].blend(&frames[last], frame as f32 / last as f32);
        let [blended, wanted] = [&blend, &frames[frame]].map(|pose| skeleton.transforms(pose));
        let paw_error = |paw: usize| (blended[paw].translation.y - wanted[paw].translation.y).abs();
        blend.distance(&frames[frame], skeleton) < TOLERANCE
            && skeleton.legs.iter().all(|leg| paw_error(leg.paw) < PAW_TOLERANCE)
    })
}
