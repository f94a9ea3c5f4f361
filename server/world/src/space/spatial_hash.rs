//! A spatial hash, which finds the nearest of many points without looking at them all.

use glam::{IVec2, Vec2};

/// Points sorted into the squares of a grid. Squares share buckets, so the grid's size follows the number of points and
/// not the size of the ground.
pub(crate) struct SpatialHash {
    reach: f32,
    /// The index in `points` at which each bucket starts, and then where the last ends.
    starts: Vec<u32>,
    /// The points in order of bucket, each with its index in the list that was given.
    points: Vec<(u32, Vec2)>,
}

impl SpatialHash {
    pub fn new(points: &[Vec2], reach: f32) -> Self {
        let starts = vec![0; (2 * points.len()).next_power_of_two() + 1];
        let mut grid = Self { reach, starts, points: vec![Default::default(); points.len()] };
        let buckets = Vec::from_iter(points.iter().map(|point| grid.bucket(grid.square(*point))));
        for bucket in &buckets {
            grid.starts[*bucket] += 1;
        }
        for bucket in 1..grid.starts.len() {
            grid.starts[bucket] += grid.starts[bucket - 1];
        }
        for (index, bucket) in buckets.into_iter().enumerate().rev() {
            grid.starts[bucket] -= 1;
            grid.points[grid.starts[bucket] as usize] = (index as u32, points[index]);
        }
        grid
    }

    /// Returns the nearest point within reach, other than the one with the index `except`.
    pub fn nearest(&self, to: Vec2, except: usize) -> Option<Vec2> {
        let corner = self.square(to - self.reach);
        let mut nearest = None;
        let mut least = self.reach * self.reach;
        for square in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
            let bucket = self.bucket(corner.wrapping_add(square));
            for &(index, point) in &self.points[self.starts[bucket] as usize..self.starts[bucket + 1] as usize] {
                if point.distance_squared(to) < least && index as usize != except {
                    nearest = Some(point);
                    least = point.distance_squared(to);
                }
            }
        }
        nearest
    }

    /// Returns the square that a point is in. Squares are twice the reach wide, so four of them cover all that is
    /// within reach.
    fn square(&self, point: Vec2) -> IVec2 {
        (point / (2.0 * self.reach)).floor().as_ivec2()
    }

    fn bucket(&self, square: IVec2) -> usize {
        square.x.wrapping_add(square.y.wrapping_mul(7919)) as usize & (self.starts.len() - 2)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_finds_what_a_look_at_every_point_would() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for (count, width) in [(1, 1.0), (2, 0.3), (40, 0.01), (300, 8.0), (300, 300.0)] {
            let mut point = |_| Vec2::from_array([(); 2].map(|()| random.random_range(-width..width)));
            let points = Vec::from_iter((0..count).map(&mut point));
            let grid = SpatialHash::new(&points, 0.66);
            for (index, from) in points.iter().enumerate() {
                let others = points.iter().enumerate().filter(|(other, _)| *other != index);
                let least = others.map(|(_, it)| it.distance(*from)).filter(|it| *it < 0.66).reduce(f32::min);
                assert_eq!(grid.nearest(*from, index).map(|it| it.distance(*from)), least);
            }
        }
    }
}
