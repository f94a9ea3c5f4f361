//! Polylines: resampling and comparing the tracks that a creature walks, and the gestures that it sees.

use glam::Vec3;

pub(crate) fn length(points: &[Vec3]) -> f32 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

pub(crate) fn centre(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len().max(1) as f32
}

/// Returns `count` points evenly spaced along a polyline, from its first point to its last. `points` must not be empty.
pub(crate) fn resampled(points: &[Vec3], count: usize) -> Vec<Vec3> {
    let step = length(points) / (count - 1) as f32;
    let mut index = 0;
    let mut passed = 0.0;
    let point_at = |number: usize| {
        while let [from, to, ..] = points[index..] {
            let span = from.distance(to);
            let left = step * number as f32 - passed;
            if left < span {
                return from.lerp(to, left / span);
            }
            index += 1;
            passed += span;
        }
        points[index]
    };
    (0..count).map(point_at).collect()
}

/// The root mean square distance between two polylines of as many points, by dynamic time warping in which either may
/// run up to `slack` points ahead.
pub(crate) fn gap(a: &[Vec3], b: &[Vec3], slack: usize) -> f32 {
    let mut above = vec![f32::INFINITY; b.len()];
    for (row, point) in a.iter().enumerate() {
        let mut left = f32::INFINITY;
        let mut diagonal = if row == 0 { 0.0 } else { f32::INFINITY };
        for (column, (other, above)) in b.iter().zip(&mut above).enumerate() {
            let cost = if row.abs_diff(column) <= slack { point.distance_squared(*other) } else { f32::INFINITY };
            left = cost + (diagonal + cost).min(left).min(*above);
            diagonal = std::mem::replace(above, left);
        }
    }
    above.last().map_or(f32::INFINITY, |total| (total / (a.len() + b.len()) as f32).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resampling_ignores_pace_and_pauses() {
        let corner = [Vec3::ZERO, Vec3::ZERO, Vec3::X * 0.1, Vec3::X * 2.0, Vec3::X * 2.0, Vec3::new(2.0, 2.0, 0.0)];
        let expected = [[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [2.0, 1.0], [2.0, 2.0]].map(|[x, y]| Vec3::new(x, y, 0.0));
        assert!(resampled(&corner, 5).iter().zip(expected).all(|(found, wanted)| found.distance(wanted) < 1e-5));
        assert_eq!(resampled(&[Vec3::X], 3), [Vec3::X; 3]);
    }

    #[test]
    fn parallel_lines_are_as_far_apart_as_they_look() {
        let line = |y: f32| resampled(&[Vec3::Y * y, Vec3::Y * y + Vec3::X], 8);
        assert!((gap(&line(0.0), &line(0.3), 2) - 0.3).abs() < 1e-5);
    }
}
