//! Improvising a leg that was never demonstrated, in the style of those that were.

use glam::Vec2;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::path::Path;
use crate::walk::{Step, Waypoint};
use crate::{Recording, Terrain, Walk};

/// Maximum length of a pause that is copied from a recording into an improvised walk. Longer ones are shortened, since
/// they had to do with the place where they were made.
const MAX_PAUSE_TICKS: usize = 20;
/// Maximum number of recordings from which an improvised walk copies its style. Their strides and pauses are repeated
/// if the walk outlasts them.
const MAX_BORROWED: usize = 8;
/// How much a recording may be shrunk or enlarged to copy its bends onto a straight part of an improvised walk, as a
/// range of scale factors.
const BORROWED_SCALES: std::ops::Range<f32> = 0.4..4.0;
const MAX_BENDS: usize = 6;
/// Maximum sideways offset of a bend that is copied from a recording onto a straight part of an improvised walk, as a
/// fraction of that part's length.
const MAX_BEND_SHARE: f32 = 0.2;
/// Maximum sideways offset of a bend that is copied from a recording onto a straight part of an improvised walk,
/// however long that part is.
const MAX_BEND_METRES: f32 = 2.0;

impl Walk {
    /// Makes a walk along the shortest path, with bends, strides, short pauses and glances borrowed from the person's
    /// recordings. With no recordings, each stride is `usual_stride` metres long.
    ///
    /// Returns `None` if the terrain has no path.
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
            let bends = recordings.sample(random, MAX_BORROWED).find_map(|it| bent_like(it, stretch, terrain));
            corners.extend(bends.unwrap_or_else(|| vec![stretch[1]]));
        }
        let way = Path::new(corners);
        let mut rhythm = Vec::from_iter(recordings.sample(random, MAX_BORROWED).flat_map(|it| rhythm_of(it)));
        if rhythm.is_empty() {
            rhythm.push(Waypoint {
                position: start,
                stride: usual_stride.max(0.01),
                pose: Step::default(),
                key_direction: Vec2::ZERO,
            });
        }
        let mut waypoints = Vec::new();
        let mut metres = 0.0;
        for waypoint in rhythm.iter().cycle() {
            if metres >= way.length() {
                break;
            }
            metres += waypoint.stride;
            waypoints.push(Waypoint { position: Vec2::X * metres.min(way.length()), ..*waypoint });
        }
        Some(Self::along_path(&waypoints, Vec2::ZERO, &way))
    }
}

/// Copies the bends of a recording onto the straight line between two points, and returns the corners after the first
/// point. Returns `None` if the recording and the line differ too much in length, the recording doubles back, or the
/// result is blocked.
fn bent_like(recording: &Recording, stretch: &[Vec2], terrain: &impl Terrain) -> Option<Vec<Vec2>> {
    let outline = recording.outline(MAX_BENDS + 2);
    let from = stretch[0];
    let way = stretch[1] - stretch[0];
    let chord = recording.end() - outline[0];
    let widest = MAX_BEND_SHARE.min(MAX_BEND_METRES / way.length());
    let shares =
        outline.iter().map(|point| (point - outline[0]).rotate(chord * Vec2::new(1.0, -1.0)) / chord.length_squared());
    let shares = Vec::from_iter(shares);
    let corners = shares.iter().map(|share| from + way.rotate(Vec2::new(share.x, share.y.clamp(-widest, widest))));
    let corners = Vec::from_iter(corners.take(shares.len() - 1).chain([stretch[1]]));
    let is_alike = BORROWED_SCALES.contains(&(way.length() / chord.length())) && shares.is_sorted_by(|a, b| a.x < b.x);
    (is_alike && corners.windows(2).all(|pair| terrain.is_clear(pair[0], pair[1]))).then(|| corners[1..].into())
}

/// Returns a recording's waypoints from its first stride to its last, with long pauses shortened, and no turns or
/// jumps.
fn rhythm_of(recording: &Recording) -> Vec<Waypoint> {
    let waypoints = Vec::from_iter(Waypoint::from_samples(&recording.samples).skip_while(Waypoint::is_pause));
    let walked = waypoints.iter().rposition(|waypoint| !waypoint.is_pause()).map_or(0, |last| last + 1);
    let runs = waypoints[..walked].chunk_by(|a, b| a.is_pause() == b.is_pause());
    let kept = runs.flat_map(|run| if run[0].is_pause() { &run[..run.len().min(MAX_PAUSE_TICKS)] } else { run });
    kept.map(|waypoint| Waypoint {
        pose: Step { turn: None, jumps: false, ..waypoint.pose },
        key_direction: Vec2::ZERO,
        ..*waypoint
    })
    .collect()
}
