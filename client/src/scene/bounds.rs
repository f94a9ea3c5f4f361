//! Axis-aligned bounding boxes, with tests for frustum culling and occlusion.

use courtyard_protocol::Area;
use courtyard_protocol::walk::on_ground;
use glam::{Mat4, Vec3, Vec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    pub fn at(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    /// The smallest box round some points. With no points, it holds nothing and is never in view.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let nothing = Self { min: Vec3::splat(1e9), max: Vec3::splat(-1e9) };
        points.into_iter().fold(nothing, |all, point| Self { min: all.min.min(point), max: all.max.max(point) })
    }

    pub fn over(area: Area, low: f32, high: f32) -> Self {
        Self { min: on_ground(area.min).with_y(low), max: on_ground(area.max).with_y(high) }
    }

    pub fn grown(self, by: Vec3) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn distance(self, point: Vec3) -> f32 {
        point.max(self.min).min(self.max).distance(point)
    }

    /// Whether any of the box may be within the four side planes of the view frustum.
    pub fn is_in_view(self, world_to_clip: Mat4) -> bool {
        let [x, y, w] = [0, 1, 3].map(|row| world_to_clip.row(row));
        let reaches_inside = |side: Vec4| {
            let innermost = Vec3::select(side.truncate().cmpgt(Vec3::ZERO), self.max, self.min);
            side.dot(innermost.extend(1.0)) >= 0.0
        };
        [w + x, w - x, w + y, w - y].into_iter().all(reaches_inside)
    }

    /// Whether some straight line from a point of `from` to a point of `to` passes through this box.
    pub fn is_between(self, from: Self, to: Self) -> bool {
        // All those lines lie in a box that slides from the one to the other. Each face of that box
        // is past the facing side of this one for only a part of the way.
        let starts = [from.max - self.min, self.max - from.min];
        let ends = [to.max - self.min, self.max - to.min];
        let mut first = 0.0_f32;
        let mut last = 1.0_f32;
        for (start, end) in starts.iter().flat_map(Vec3::to_array).zip(ends.iter().flat_map(Vec3::to_array)) {
            match (start >= 0.0, end >= 0.0) {
                (true, true) => {}
                (false, false) => return false,
                (false, true) => first = first.max(start / (start - end)),
                (true, false) => last = last.min(start / (start - end)),
            }
        }
        first <= last
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::scene::Camera;

    const WALL: Aabb = Aabb { min: vec3(-2.0, 0.0, -0.1), max: vec3(2.0, 3.0, 0.1) };

    #[test]
    fn a_line_passes_over_round_or_through() {
        let hides = |eye, point| WALL.is_between(Aabb::at(eye), Aabb::at(point));
        assert!(hides(vec3(0.0, 2.0, 5.0), vec3(0.0, 1.0, -1.0)));
        assert!(!hides(vec3(0.0, 9.0, 2.0), vec3(0.0, 1.0, -3.0)), "over");
        assert!(!hides(vec3(6.0, 1.0, 3.0), vec3(0.0, 1.0, -3.0)), "round");
        assert!(!hides(vec3(0.0, 1.0, 5.0), vec3(0.0, 1.0, 0.2)), "short of it");
        let wide = Aabb::at(vec3(0.0, 1.0, -3.0)).grown(Vec3::X * 3.0);
        assert!(WALL.is_between(Aabb::at(vec3(6.0, 1.0, 3.0)), wide), "it hides a part");
    }

    #[test]
    fn only_what_is_before_the_camera_is_in_view() {
        let sees = |eye, target| WALL.is_in_view(Camera { eye, target }.world_to_clip(1.5));
        assert!(sees(vec3(0.0, 1.0, 0.5), Vec3::Y), "with every corner outside the picture");
        assert!(!sees(vec3(0.0, 1.0, 9.0), vec3(0.0, 1.0, 10.0)));
        assert!(!sees(vec3(20.0, 1.0, 9.0), vec3(20.0, 1.0, 0.0)));
    }
}
