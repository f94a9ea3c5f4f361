//! Measures how near an agent comes to the paths of real pedestrians, after watching others in the same street.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use courtyard_imitation::{Lawn, Recorder, Recording, Sample, Situation, View, Walk};
use courtyard_protocol::TICK_SECONDS;
use glam::Vec2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use crate::report::{Figure, Report, Target};

const MIN_SAMPLES: usize = 8;
const SHORTEST_METRES: f32 = 3.0;
const SAMPLE_SECONDS: f32 = 0.4;
const COMPARED_POINTS: usize = 32;

/// Reads a file of pedestrians' tracks. Returns each person's positions, in order of id and of frame.
pub fn read(path: &Path) -> anyhow::Result<Vec<Vec<Vec2>>> {
    courtyard_arena::read_tracks(&crate::text_of(path)?).map_err(|fault| anyhow!("{}, {fault}", path.display()))
}

pub fn measure(mut walks: Vec<Vec<Vec2>>) -> anyhow::Result<Report> {
    walks.retain(|walk| walk.len() >= MIN_SAMPLES && walk[0].distance(walk[walk.len() - 1]) >= SHORTEST_METRES);
    let recordings = Vec::from_iter(walks.iter().step_by(2).filter_map(|walk| watched(walk)));
    let recordings = Vec::from_iter(recordings.iter().map(|recording| (recording, 1)));
    ensure!(
        !recordings.is_empty() && walks.len() > 1,
        "fewer than two people walk {SHORTEST_METRES} m in {MIN_SAMPLES} samples"
    );

    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut errors = Vec::new();
    let mut straight_errors = Vec::new();
    for truth in walks.iter().skip(1).step_by(2) {
        let start = truth[0];
        let end = truth[truth.len() - 1];
        let view = View::default();
        let to_end = |_: &Recording| end;
        let situation = Situation::new(start, &view, &to_end);
        let mut walk =
            Walk::imitating(&recordings, &situation, &Lawn, &mut random).context("a lawn has no obstacle")?;
        let mut trace = vec![start];
        while let Some(step) = walk.step(trace[trace.len() - 1]) {
            trace.push(trace[trace.len() - 1] + step.offset);
        }
        errors.push(mean_distance(&trace, truth).into());
        straight_errors.push(mean_distance(&[start, end], truth).into());
    }
    let ratio = errors.iter().sum::<f64>() / straight_errors.iter().sum::<f64>();
    Ok(Report(vec![
        Figure::mean("error", &errors, Target::None),
        Figure::mean("straight_line_error", &straight_errors, Target::None),
        Figure { count: errors.len(), ..Figure::mean("ratio", &[ratio], Target::AtMost(0.82)) },
    ]))
}

/// Converts a pedestrian's track into the recording that an agent would have made by watching it, interpolated to a
/// sample at every tick.
fn watched(walk: &[Vec2]) -> Option<Recording> {
    let mut recorder = Recorder::default();
    let ticks = (SAMPLE_SECONDS / TICK_SECONDS).round();
    let between =
        walk.windows(2).flat_map(|pair| (1..=ticks as u32).map(|tick| pair[0].lerp(pair[1], tick as f32 / ticks)));
    for position in [walk[0]].into_iter().chain(between) {
        recorder.watch(Sample::new(position, 0.0), |_| View::default());
    }
    recorder.finish(None)
}

/// Returns the mean distance between corresponding points of two paths, each resampled evenly by length.
pub fn mean_distance(a: &[Vec2], b: &[Vec2]) -> f32 {
    resampled(a).zip(resampled(b)).map(|(a, b)| a.distance(b)).sum::<f32>() / COMPARED_POINTS as f32
}

/// Resamples a path to evenly spaced points. It shares no code with the agent's own resampling, which it is used to
/// check.
pub fn resampled(path: &[Vec2]) -> impl Iterator<Item = Vec2> {
    let length: f32 = path.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    (0..COMPARED_POINTS).map(move |index| {
        let mut left = length * index as f32 / (COMPARED_POINTS - 1) as f32;
        for pair in path.windows(2) {
            if left < pair[0].distance(pair[1]) {
                return pair[0].move_towards(pair[1], left);
            }
            left -= pair[0].distance(pair[1]);
        }
        path[path.len() - 1]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_beats_a_straight_line_only_where_people_share_a_way() {
        let walks = |bend: fn(usize) -> f32| {
            let point =
                |person: usize, at: f32| Vec2::new(10.0 * at, 0.1 * person as f32 + bend(person) * at * (1.0 - at));
            Vec::from_iter((0..20).map(|person| Vec::from_iter((0..=20).map(|step| point(person, step as f32 / 20.0)))))
        };
        let ratio = |bend| measure(walks(bend)).unwrap().to_json()["ratio"].as_f64().unwrap();
        assert!(ratio(|_| 8.0) < 0.05);
        assert!(ratio(|person| if person % 2 == 0 { 8.0 } else { -8.0 }) > 1.8);
        assert!(measure(Vec::new()).is_err());
    }
}
