//! Walking a leg that was never shown, in the rhythm of those that were.

use glam::Vec2;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::path::Path;
use crate::walk::{Mark, Step};
use crate::{Recording, Terrain, Walk};

/// A longer pause belonged to the place where it was made.
const LONGEST_PAUSE_TICKS: usize = 20;
/// Recordings that are drawn on for one leg. They are gone through again if it is longer.
const MOST_BORROWED: usize = 8;

impl Walk {
    /// The shortest way, with strides, short pauses and glances from the person's recordings.
    /// With none, each stride is `usual_stride` long.
    pub fn improvising(
        recordings: &[&Recording],
        usual_stride: f32,
        [start, end]: [Vec2; 2],
        terrain: &impl Terrain,
        random: &mut impl Rng,
    ) -> Option<Self> {
        let way = Path::new([start].into_iter().chain(terrain.way(start, terrain.end_near(end)?)?));
        let mut rhythm = Vec::from_iter(recordings.sample(random, MOST_BORROWED).flat_map(|it| rhythm_of(it)));
        if rhythm.is_empty() {
            rhythm.push(Mark { position: start, stride: usual_stride.max(0.01), manner: Step::default() });
        }
        let (mut marks, mut metres) = (Vec::new(), 0.0);
        for mark in rhythm.iter().cycle() {
            if metres >= way.length() {
                break;
            }
            metres += mark.stride;
            marks.push(Mark { position: Vec2::X * metres.min(way.length()), ..*mark });
        }
        Some(Self::laid_along(&marks, Vec2::ZERO, &way))
    }
}

/// From its first stride to its last.
fn rhythm_of(recording: &Recording) -> Vec<Mark> {
    let marks = Vec::from_iter(Mark::trace(&recording.samples).skip_while(Mark::is_pause));
    let walked = marks.iter().rposition(|mark| !mark.is_pause()).map_or(0, |last| last + 1);
    let runs = marks[..walked].chunk_by(|a, b| a.is_pause() == b.is_pause());
    let kept = runs.flat_map(|run| if run[0].is_pause() { &run[..run.len().min(LONGEST_PAUSE_TICKS)] } else { run });
    kept.map(|mark| Mark { manner: Step { turn: None, jumps: false, ..mark.manner }, ..*mark }).collect()
}
