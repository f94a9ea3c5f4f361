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
/// A recording lends its bends to a stretch that is so many times as long.
const BORROWED_SCALES: std::ops::Range<f32> = 0.4..4.0;
const MOST_BENDS: usize = 6;
/// How far they may stray: as a share of the stretch, and at all.
const MOST_BEND_SHARE: f32 = 0.2;
const MOST_BEND_METRES: f32 = 2.0;

impl Walk {
    /// The shortest way, made as crooked as the person's recordings are, with their strides, short pauses and glances.
    /// With none, each stride is `usual_stride` long.
    ///
    /// None if the terrain leaves no way.
    pub fn improvising(
        recordings: &[&Recording],
        usual_stride: f32,
        [start, end]: [Vec2; 2],
        terrain: &impl Terrain,
        random: &mut impl Rng,
    ) -> Option<Self> {
        let way = Path::new([start].into_iter().chain(terrain.way(start, terrain.end_near(end)?)?));
        let mut corners = vec![start];
        for stretch in way.points.windows(2) {
            let bends = recordings.sample(random, MOST_BORROWED).find_map(|it| bent_like(it, stretch, terrain));
            corners.extend(bends.unwrap_or_else(|| vec![stretch[1]]));
        }
        let way = Path::new(corners);
        let mut rhythm = Vec::from_iter(recordings.sample(random, MOST_BORROWED).flat_map(|it| rhythm_of(it)));
        if rhythm.is_empty() {
            rhythm.push(Mark {
                position: start,
                stride: usual_stride.max(0.01),
                manner: Step::default(),
                keyed_way: Vec2::ZERO,
            });
        }
        let mut marks = Vec::new();
        let mut metres = 0.0;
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

/// The corners that give a straight stretch the bends of a recording, if it is about as long and they are clear.
fn bent_like(recording: &Recording, stretch: &[Vec2], terrain: &impl Terrain) -> Option<Vec<Vec2>> {
    let outline = recording.outline(MOST_BENDS + 2);
    let from = stretch[0];
    let way = stretch[1] - stretch[0];
    let chord = recording.end() - outline[0];
    let widest = MOST_BEND_SHARE.min(MOST_BEND_METRES / way.length());
    let shares =
        outline.iter().map(|point| (point - outline[0]).rotate(chord * Vec2::new(1.0, -1.0)) / chord.length_squared());
    let shares = Vec::from_iter(shares);
    let corners = shares.iter().map(|share| from + way.rotate(Vec2::new(share.x, share.y.clamp(-widest, widest))));
    let corners = Vec::from_iter(corners.take(shares.len() - 1).chain([stretch[1]]));
    let is_alike = BORROWED_SCALES.contains(&(way.length() / chord.length())) && shares.is_sorted_by(|a, b| a.x < b.x);
    (is_alike && corners.windows(2).all(|pair| terrain.is_clear(pair[0], pair[1]))).then(|| corners[1..].into())
}

/// From its first stride to its last.
fn rhythm_of(recording: &Recording) -> Vec<Mark> {
    let marks = Vec::from_iter(Mark::trace(&recording.samples).skip_while(Mark::is_pause));
    let walked = marks.iter().rposition(|mark| !mark.is_pause()).map_or(0, |last| last + 1);
    let runs = marks[..walked].chunk_by(|a, b| a.is_pause() == b.is_pause());
    let kept = runs.flat_map(|run| if run[0].is_pause() { &run[..run.len().min(LONGEST_PAUSE_TICKS)] } else { run });
    kept.map(|mark| Mark { manner: Step { turn: None, jumps: false, ..mark.manner }, keyed_way: Vec2::ZERO, ..*mark })
        .collect()
}
