//! Moving a recording to a leg's true start and end.

use glam::Vec2;

use crate::path::{self, Path, Shape};
use crate::walk::{LEAST_BEND, Mark};
use crate::{Sample, Walk, keys};

/// A sharp turn or a stop marks a spot that the person was making for.
const SHARP_TURN: f32 = 0.7;
const STOP_TICKS: usize = 10;
/// With an end that is farther off than this, the door has moved, and such spots have moved with it.
const MOVED_METRES: f32 = 3.0;

/// A recording, with its ends moved. Each move fades out by the nearest spot that the person was making for.
pub(crate) struct Warp {
    marks: Vec<Mark>,
    path: Path,
    /// Whether it was walked with keys, whose angles must be kept.
    is_keyed: bool,
}

impl Warp {
    pub fn new(samples: &[Sample], start: Vec2, end: Vec2) -> Self {
        let marks = Vec::from_iter(Mark::trace(samples));
        let old = Path::new(samples.iter().map(|sample| sample.position));
        let length = old.length();
        let moves = [start - old.at(0.0), end - old.at(old.length())];

        let is_stop =
            |index: usize| marks.get(index..index + STOP_TICKS).is_some_and(|it| it.iter().all(Mark::is_pause));
        let sharp = Vec::from_iter(old.turns(SHARP_TURN).into_iter().map(|(index, _)| index));
        let spots = (0..marks.len()).filter(|index| sharp.contains(index) || is_stop(*index));
        let spots = Vec::from_iter(spots.map(|index| old.metres[index]).filter(|_| moves[1].length() < MOVED_METRES));
        let fading = |shift: Vec2, spots: &mut dyn Iterator<Item = f32>| {
            // A small move that faded out at once would show as a twitch.
            spots
                .filter(|metres| *metres > shift.length() + (3.0 * shift.length()).min(1.5))
                .fold(length, f32::min)
                .max(f32::EPSILON)
        };
        let ahead = fading(moves[0], &mut spots.iter().copied());
        let behind = fading(moves[1], &mut spots.iter().map(|metres| length - metres));
        let moved = old.points.iter().zip(&old.metres).map(|(&point, &metres)| {
            let point = point + moves[0] * (1.0 - metres / ahead).max(0.0);
            point + moves[1] * (1.0 - (length - metres) / behind).max(0.0)
        });
        Self { marks, path: Path::new(moved), is_keyed: keys::are_keyed([&old]) }
    }

    pub fn shape(&self) -> Shape {
        self.path.shape()
    }

    /// Only its bends are moved onto the shape, so that whoever walks in straight lines still does.
    /// One that was walked with keys stays as it is.
    pub fn toward(self, shape: &Shape) -> Walk {
        let path = &self.path;
        let own = self.shape();
        let shape = if self.is_keyed { &own } else { shape };
        let bends = path.turns(LEAST_BEND).into_iter().map(|(index, _)| path.metres[index]);
        let bends = Vec::from_iter([0.0].into_iter().chain(bends).chain([path.length()]));
        let shifts = bends.iter().map(|metres| {
            let share = metres / path.length().max(f32::EPSILON);
            path::on_shape(shape, share) - path::on_shape(&own, share)
        });
        let shifts = Vec::from_iter(shifts);
        let points = path.points.iter().zip(&path.metres).skip(1);
        let marks = self.marks.iter().zip(points).map(|(mark, (point, metres))| Mark {
            position: point + path::interpolate(&bends, &shifts, *metres),
            ..*mark
        });
        Walk::new(path.at(0.0), marks)
    }
}
