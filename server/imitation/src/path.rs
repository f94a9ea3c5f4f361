//! A line on the ground, measured by length.

use glam::Vec2;

const SHAPE_POINTS: usize = 32;

/// Points that are evenly spaced along a path, so that two paths can be compared.
pub(crate) type Shape = [Vec2; SHAPE_POINTS];

pub(crate) struct Path {
    pub points: Vec<Vec2>,
    /// From the start to each point.
    pub metres: Vec<f32>,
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

    pub fn at(&self, metres: f32) -> Vec2 {
        interpolate(&self.metres, &self.points, metres)
    }

    pub fn shape(&self) -> Shape {
        std::array::from_fn(|index| self.at(self.length() * share_of(index)))
    }

    /// Where it turns by more than an angle: the index of the point, and by how much.
    pub fn turns(&self, least: f32) -> Vec<(usize, f32)> {
        let moves = self.points.windows(2).map(|pair| pair[1] - pair[0]).enumerate();
        let moves = Vec::from_iter(moves.filter(|(_, way)| way.length() >= crate::recording::STANDING_METRES));
        let turns = moves.windows(2).map(|pair| (pair[1].0, angle_between(pair[0].1, pair[1].1)));
        turns.filter(|(_, angle)| *angle > least).collect()
    }

    /// Its ends, and then whichever point is farthest from the outline so far, while that shows.
    pub fn outline(&self, most: usize) -> Vec<Vec2> {
        const UNSEEN_METRES: f32 = 0.04;
        let Some(last) = self.points.len().checked_sub(1) else { return Vec::new() };
        let farthest = |from: usize, to: usize| {
            let start = self.points[from];
            let end = self.points[to];
            let (way, length) = (end - start).normalize_and_length();
            let gap = |point: Vec2| point.distance(start + way * (point - start).dot(way).clamp(0.0, length));
            let worst = (from..=to).map(|index| (gap(self.points[index]), index)).max_by(|a, b| a.0.total_cmp(&b.0));
            (from, to, worst.unwrap_or_default())
        };
        let mut spans = vec![farthest(0, last)];
        while spans.len() + 1 < most {
            let worst = (0..spans.len()).max_by(|a, b| spans[*a].2.0.total_cmp(&spans[*b].2.0)).unwrap_or_default();
            let (from, to, (gap, corner)) = spans[worst];
            if gap < UNSEEN_METRES {
                break;
            }
            spans.splice(worst..=worst, [farthest(from, corner), farthest(corner, to)]);
        }
        spans.iter().map(|(from, ..)| *from).chain([last]).map(|index| self.points[index]).collect()
    }
}

fn share_of(index: usize) -> f32 {
    index as f32 / (SHAPE_POINTS - 1) as f32
}

pub(crate) fn on_shape(shape: &Shape, share: f32) -> Vec2 {
    interpolate(&std::array::from_fn::<_, SHAPE_POINTS, _>(share_of), shape, share)
}

/// The value at `key`, between those at rising keys.
pub(crate) fn interpolate(keys: &[f32], values: &[Vec2], key: f32) -> Vec2 {
    match keys.partition_point(|each| *each < key) {
        0 => values.first().copied().unwrap_or_default(),
        after if after == keys.len() => values[after - 1],
        after => values[after - 1].lerp(values[after], (key - keys[after - 1]) / (keys[after] - keys[after - 1])),
    }
}

/// The distance between each pair of matching points.
pub(crate) fn gaps(a: &Shape, b: &Shape) -> impl Iterator<Item = f32> {
    a.iter().zip(b).map(|(a, b)| a.distance(*b))
}

pub(crate) fn mean_gap(a: &Shape, b: &Shape) -> f32 {
    gaps(a, b).sum::<f32>() / SHAPE_POINTS as f32
}

/// From 0 to π. It is exact for small angles, where an arc cosine is not.
pub(crate) fn angle_between(a: Vec2, b: Vec2) -> f32 {
    a.perp_dot(b).atan2(a.dot(b)).abs()
}
