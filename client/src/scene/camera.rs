//! The camera: its projection, and how it frames a room for a spectator.

use std::f32::consts::FRAC_PI_2;

use courtyard_protocol::walk::{facing, heading_of, on_ground};
use courtyard_protocol::{Area, Map};
use eframe::egui;
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};

const VERTICAL_FIELD_OF_VIEW: f32 = 0.8;
const NEAREST_METRES: f32 = 0.1;

/// A perspective camera, given by where it is and the point that it looks at.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera {
    pub eye: Vec3,
    pub target: Vec3,
}

impl Camera {
    /// Returns a camera that shows a whole place to a spectator, or `None` if the place has no floor. It looks from the
    /// side with the doors, since staff stand far from the doors and face them.
    pub fn watching(map: &Map, place: u32, aspect_ratio: f32, seconds: f32) -> Option<Self> {
        let room = map.places.get(place as usize)?.floor.iter().copied().reduce(Area::joined)?;
        let to_doors: Vec2 = map.doors.iter().filter_map(|door| Some(door.leads_from(place)?.1)).sum();
        let side = (heading_of(to_doors) / FRAC_PI_2).round() * FRAC_PI_2;
        Some(Self::overlooking(room, side, aspect_ratio, seconds))
    }

    /// Returns a camera that shows a whole room from above, drifting slowly to and fro as `seconds` pass. It stands
    /// toward a corner, about half a radian round from the heading `side` as seen from the room's centre.
    fn overlooking(room: Area, side: f32, aspect_ratio: f32, seconds: f32) -> Self {
        const PITCH: f32 = 0.55;
        /// The share of the picture's upper half that a room may fill for a spectator. The HUD covers the rest.
        const BELOW_BOARD: f32 = 0.6;
        const HEADROOM: f32 = 2.4;
        let yaw = side + 0.5 + 0.18 * (0.12 * seconds).sin();
        let back = on_ground(facing(yaw)) * PITCH.cos() + Vec3::Y * PITCH.sin();
        let right = Vec3::Y.cross(back).normalize();
        let up = back.cross(right);
        let spread = (VERTICAL_FIELD_OF_VIEW / 2.0).tan();
        let target = on_ground(room.centre());
        let corners = [room.min, room.max, room.min.with_x(room.max.x), room.max.with_x(room.min.x)];
        let needs =
            corners.into_iter().flat_map(|corner| [0.0, HEADROOM].map(|y| on_ground(corner).with_y(y) - target));
        let needs = needs.map(|to| {
            to.dot(back)
                + (to.dot(right).abs() / aspect_ratio).max((to.dot(up) / BELOW_BOARD).max(-to.dot(up))) / spread
        });
        Self { eye: target + back * (needs.fold(1.0, f32::max) * 1.03), target }
    }

    /// Projects a point of the world to the screen, when the scene fills `rect`. None if it is behind the camera. The
    /// answer may lie outside `rect`.
    pub fn project(&self, rect: egui::Rect, point: Vec3) -> Option<egui::Pos2> {
        let clip = self.world_to_clip(rect.aspect_ratio()) * point.extend(1.0);
        let place = rect.center() + egui::vec2(clip.x, -clip.y) / clip.w * rect.size() / 2.0;
        (clip.w > NEAREST_METRES && place.is_finite()).then_some(place)
    }

    /// The point of the ground that is seen at a screen position. None if that shows sky.
    pub fn ground_at(&self, rect: egui::Rect, place: egui::Pos2) -> Option<Vec2> {
        let across = (place - rect.center()) / (rect.size() / 2.0);
        let nearby =
            self.world_to_clip(rect.aspect_ratio()).inverse().project_point3(Vec3::new(across.x, -across.y, 0.1));
        let ray = nearby - self.eye;
        let ground = (self.eye - ray * self.eye.y / ray.y).xz();
        (ray.y < 0.0 && ground.is_finite()).then_some(ground)
    }

    /// The horizontal direction that points to the right of the picture.
    pub fn right(&self) -> Vec3 {
        self.forward().cross(Vec3::Y).normalize_or(Vec3::X)
    }

    pub(super) fn forward(&self) -> Vec3 {
        (self.target - self.eye).normalize_or(Vec3::NEG_Z)
    }

    /// The view-projection matrix. It uses reversed depth, from 1 nearby to 0 at infinity, which stays precise out to
    /// the hills.
    pub(super) fn world_to_clip(&self, aspect_ratio: f32) -> Mat4 {
        let forward = self.forward();
        let up = if forward.y.abs() < 0.9999 { Vec3::Y } else { Vec3::NEG_Z };
        directx::perspective_infinite_reverse(VERTICAL_FIELD_OF_VIEW, aspect_ratio, NEAREST_METRES)
            * view::look_to_mat4(self.eye, forward, up)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_fall_where_they_are_seen() {
        let rect = egui::Rect::from_min_size(egui::pos2(100.0, 50.0), egui::vec2(800.0, 600.0));
        let camera = Camera { eye: Vec3::new(0.0, 1.0, 4.0), target: Vec3::Y };
        assert!(camera.project(rect, camera.target).unwrap().distance(rect.center()) < 0.01);
        let up_and_right = camera.project(rect, Vec3::new(1.0, 2.0, 0.0)).unwrap() - rect.center();
        assert!(up_and_right.x > 100.0 && (up_and_right.x + up_and_right.y).abs() < 0.01);
        assert_eq!(camera.project(rect, Vec3::new(0.0, 1.0, 5.0)), None);

        let spot = Vec3::new(-1.0, 0.0, 0.5);
        assert!(camera.ground_at(rect, camera.project(rect, spot).unwrap()).unwrap().distance(spot.xz()) < 0.001);
        assert_eq!(camera.ground_at(rect, rect.center_top()), None);
    }

    #[test]
    fn an_overlooked_room_is_large_and_whole_below_the_board() {
        for (size, width) in [([8.0, 8.0], 1600.0), ([30.0, 7.0], 1600.0), ([7.0, 30.0], 600.0)] {
            let room = Area { min: Vec2::splat(20.0), max: Vec2::from(size) + 20.0 };
            let rect = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(width, 900.0));
            for seconds in [0.0, 13.0, 39.0] {
                let camera = Camera::overlooking(room, 0.0, rect.aspect_ratio(), seconds);
                let corners = [room.min, room.max, room.min.with_x(room.max.x), room.max.with_x(room.min.x)];
                let seen = egui::Rect::from_points(&corners.map(|it| camera.project(rect, on_ground(it)).unwrap()));
                let below_board = rect.with_min_y(0.25 * rect.height());
                assert!(below_board.contains_rect(seen), "{size:?} {seen}");
                assert!((seen.size() / below_board.size()).max_elem() > 0.5, "{size:?} {seen}");
            }
        }
    }

    #[test]
    fn a_camera_may_look_straight_down_or_at_itself() {
        for target in [Vec3::ZERO, Vec3::Y] {
            assert!(Camera { eye: Vec3::Y, target }.world_to_clip(1.5).is_finite());
        }
    }
}
