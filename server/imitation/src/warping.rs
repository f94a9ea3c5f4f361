//! Warping a recording so that it starts and ends where a leg must.

use glam::Vec2;

use crate::path::{self, Path, Shape};
use crate::walk::{MIN_BEND, Waypoint};
use crate::{Sample, Walk, keyboard};

/// A turn of more than this many radians in a recorded walk marks an anchor: a point that the person was heading for,
/// which stays put when the walk's ends are moved.
const SHARP_TURN: f32 = 0.7;
/// A stop of at least this many ticks in a recorded walk marks an anchor: a point that stays put when the walk's ends
/// are moved.
const STOP_TICKS: usize = 10;
/// If a recorded walk's end must shift by this much or more, its destination is taken to have moved. The walk's stops
/// and sharp turns then shift too, instead of staying put.
const MOVED_METRES: f32 = 3.0;

/// A recorded walk that has been bent to a new start and end. Each end's shift fades to nothing by the nearest stop or
/// sharp turn, so that those stay put.
pub(crate) struct Warp {
    waypoints: Vec<Waypoint>,
    path: Path,
    /// Whether the recording was walked with a keyboard, in which case its angles must be preserved.
    is_keyed: bool,
}

impl Warp {
    pub fn new(samples: &[Sample], start: Vec2, end: Vec2) -> Self {
        let waypoints = Vec::from_iter(Waypoint::from_samples(samples));
        let old = Path::new(samples.iter().map(|sample| sample.position));
        let length = old.length();
        let start_shift = start - old.at(0.0);
        let end_shift = end - old.at(length);

        // The distance along the path of each anchor.
        let mut anchors = Vec::new();
        if end_shift.length() < MOVED_METRES {
            let sharp = Vec::from_iter(old.turns(SHARP_TURN).into_iter().map(|(index, _)| index));
            for index in 0..waypoints.len() {
                let is_stop =
                    waypoints.get(index..index + STOP_TICKS).is_some_and(|it| it.iter().all(Waypoint::is_pause));
                if is_stop || sharp.contains(&index) {
                    anchors.push(old.metres[index]);
                }
            }
        }
        let ahead = fade_distance(start_shift, anchors.iter().copied(), length);
        let behind = fade_distance(end_shift, anchors.iter().map(|metres| length - metres), length);
        let moved = old.points.iter().zip(&old.metres).map(|(&point, &metres)| {
            let point = point + start_shift * (1.0 - metres / ahead).max(0.0);
            point + end_shift * (1.0 - (length - metres) / behind).max(0.0)
        });
        Self { waypoints, path: Path::new(moved), is_keyed: keyboard::are_keyed([&old]) }
    }

    pub fn shape(&self) -> Shape {
        self.path.shape()
    }

    /// Makes a walk by pulling this warped recording onto another path, given as evenly spaced points. Only its bends
    /// are moved, so that straight stretches stay straight. A recording that was walked with a keyboard keeps its own
    /// path.
    pub fn toward(self, shape: &Shape) -> Walk {
        let path = &self.path;
        let own = self.shape();
        let shape = if self.is_keyed { &own } else { shape };
        let bends = path.turns(MIN_BEND).into_iter().map(|(index, _)| path.metres[index]);
        let bends = Vec::from_iter([0.0].into_iter().chain(bends).chain([path.length()]));
        let shifts = bends.iter().map(|metres| {
            let share = metres / path.length().max(f32::EPSILON);
            path::on_shape(shape, share) - path::on_shape(&own, share)
        });
        let shifts = Vec::from_iter(shifts);
        let points = path.points.iter().zip(&path.metres).skip(1);
        let waypoints = self.waypoints.iter().zip(points).map(|(waypoint, (point, metres))| Waypoint {
            position: point + path::interpolate(&bends, &shifts, *metres),
            ..*waypoint
        });
        Walk::new(path.at(0.0), waypoints)
    }
}

/// Returns the distance along a path over which the shift of one of its ends fades out. `anchors` are the distances
/// from that end to the points that should stay put.
fn fade_distance(shift: Vec2, anchors: impl Iterator<Item = f32>, path_length: f32) -> f32 {
    // A small shift that faded out at once would show as a twitch.
    let min_distance = shift.length() + (3.0 * shift.length()).min(1.5);
    anchors.filter(|metres| *metres > min_distance).fold(path_length, f32::min).max(f32::EPSILON)
}
