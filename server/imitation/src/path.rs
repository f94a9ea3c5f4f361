//! Polylines on the ground, parameterised by distance.

use glam::Vec2;

const SHAPE_POINTS: usize = 32;

/// A path resampled to a fixed number of evenly spaced points, so that two paths can be compared.
pub(crate) type Shape = [Vec2; SHAPE_POINTS];

/// A polyline, with the distance along it of each point.
pub(crate) struct Path {
    pub points: Vec<Vec2>,
    /// The distance along the path from its start to each point.
    pub metres: Vec<f32>,
}

/// A straight line that stands in for the points of a path between two indices.
struct Span {
    from: usize,
    to: usize,
    /// The index of the point that is farthest from the line.
    farthest: usize,
    /// The greatest distance, in metres, from the straight line to any point of the path that it replaces.
    error: f32,
}

impl Path {
    pub fn new(points: impl IntoIterator<Item = Vec2>) -> Self {
        let points = Vec::from_iter(points);
        let mut metres = vec![0.0; points.len()];
        for index in 1..points.len() {
            metres[index] = metres[index - 1] + points[index - 1].distance(points[index]);
        }
        Self { points, metres }
    }

    pub fn length(&self) -> f32 {
        self.metres.last().copied().unwrap_or_default()
    }

    /// Returns the point at a distance along the path, clamped to its ends.
    pub fn at(&self, metres: f32) -> Vec2 {
        interpolate(&self.metres, &self.points, metres)
    }

    pub fn shape(&self) -> Shape {
        std::array::from_fn(|index| self.at(self.length() * share_of(index)))
    }

    /// Returns the index and angle of each point at which the path turns by more than `min_angle` radians.
    pub fn turns(&self, min_angle: f32) -> Vec<(usize, f32)> {
        let moves = self.points.windows(2).map(|pair| pair[1] - pair[0]).enumerate();
        let moves = Vec::from_iter(moves.filter(|(_, way)| way.length() >= crate::recording::STANDING_METRES));
        let turns = moves.windows(2).map(|pair| (pair[1].0, angle_between(pair[0].1, pair[1].1)));
        turns.filter(|(_, angle)| *angle > min_angle).collect()
    }

    /// Simplifies the path to at most `max_points` points, by the Ramer-Douglas-Peucker method.
    pub fn outline(&self, max_points: usize) -> Vec<Vec2> {
        /// A deviation from the true path that is too small to see, at which the outline needs no more points.
        const TOLERANCE_METRES: f32 = 0.04;
        let Some(last) = self.points.len().checked_sub(1) else { return Vec::new() };
        let mut spans = vec![self.span(0, last)];
        while spans.len() + 1 < max_points {
            let worst = (0..spans.len()).max_by(|a, b| spans[*a].error.total_cmp(&spans[*b].error)).unwrap_or_default();
            let Span { from, to, farthest, error } = spans[worst];
            if error < TOLERANCE_METRES {
                break;
            }
            spans.splice(worst..=worst, [self.span(from, farthest), self.span(farthest, to)]);
        }
        spans.iter().map(|span| span.from).chain([last]).map(|index| self.points[index]).collect()
    }

    fn span(&self, from: usize, to: usize) -> Span {
        let start = self.points[from];
        let (direction, length) = (self.points[to] - start).normalize_and_length();
        let error = |point: Vec2| point.distance(start + direction * (point - start).dot(direction).clamp(0.0, length));
        let errors = (from..=to).map(|index| (index, error(self.points[index])));
        let (farthest, error) = errors.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        Span { from, to, farthest, error }
    }
}

fn share_of(index: usize) -> f32 {
    index as f32 / (SHAPE_POINTS - 1) as f32
}

/// Returns the point at a fraction, from 0 to 1, of the way along an evenly resampled path.
pub(crate) fn on_shape(shape: &Shape, share: f32) -> Vec2 {
    interpolate(&std::array::from_fn::<_, SHAPE_POINTS, _>(share_of), shape, share)
}

/// Interpolates linearly between `values`, which lie at the ascending `keys`. It is clamped at both ends.
pub(crate) fn interpolate(keys: &[f32], values: &[Vec2], key: f32) -> Vec2 {
    match keys.partition_point(|each| *each < key) {
        0 => values.first().copied().unwrap_or_default(),
        after if after == keys.len() => values[after - 1],
        after => values[after - 1].lerp(values[after], (key - keys[after - 1]) / (keys[after] - keys[after - 1])),
    }
}

/// Returns the distance between each pair of corresponding points of two evenly resampled paths.
pub(crate) fn gaps(a: &Shape, b: &Shape) -> impl Iterator<Item = f32> {
    a.iter().zip(b).map(|(a, b)| a.distance(*b))
}

pub(crate) fn mean_gap(a: &Shape, b: &Shape) -> f32 {
    gaps(a, b).sum::<f32>() / SHAPE_POINTS as f32
}

/// Returns the angle between two vectors, from 0 to π. Unlike an arc cosine, it is accurate for small angles.
pub(crate) fn angle_between(a: Vec2, b: Vec2) -> f32 {
    a.perp_dot(b).atan2(a.dot(b)).abs()
}
