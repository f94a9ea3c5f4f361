//! The lure in this person's hand. It is stored as an offset from them, so no move of the camera can shift it.

use courtyard::scene::Camera;
use courtyard_link::View;
use courtyard_protocol::walk::{facing, on_ground};
use eframe::egui::{self, Pos2, Rect};
use glam::{Vec2, Vec3, Vec3Swizzles};

const REACH: f32 = 6.0;
const MIN_HEIGHT: f32 = 0.03;
const MAX_HEIGHT: f32 = 1.8;
/// How far in front of the dog's nose the lure appears when it is taken out, in metres.
const BEFORE_NOSE: f32 = 0.2;
/// The farthest from the trainer, in metres, that the lure appears in front of the dog's nose.
const NEARBY: f32 = 3.5;
/// How far from the trainer the lure appears when no dog is nearby, in metres.
const ARMS_LENGTH: f32 = 1.0;
const NOSE_HEIGHT: f32 = 0.52;

/// The largest share by which the lure's marker moves faster or slower than the mouse pointer, to close a gap between
/// them.
const CATCH_UP: f32 = 0.3;
const CATCH_UP_POINTS: f32 = 120.0;

pub struct Lure {
    /// The offset from the trainer to the lure's marker on the ground.
    offset: Vec2,
    height: f32,
}

impl Lure {
    pub fn take_out(view: &View) -> Self {
        let footing = view.my_dog().map(|dog| dog.motion.footing);
        let before_nose = footing.map(|it| it.position() + facing(it.heading()) * (nose_reach(view) + BEFORE_NOSE));
        let offset = match before_nose.map(|spot| spot - view.me.position) {
            Some(offset) if offset.length() < NEARBY => offset,
            Some(offset) => offset.clamp_length_max(ARMS_LENGTH),
            None => facing(view.me.heading) * ARMS_LENGTH,
        };
        Self { offset, height: NOSE_HEIGHT }
    }

    pub fn offset(&self) -> Vec2 {
        self.offset
    }

    pub fn point(&self, trainer: Vec2) -> Vec3 {
        on_ground(trainer + self.offset).with_y(self.height)
    }

    pub fn marker_on_screen(&self, trainer: Vec2, camera: &Camera, rect: Rect) -> Option<Pos2> {
        camera.project(rect, self.point(trainer).with_y(0.0))
    }

    pub fn shift(&mut self, metres: Vec3) {
        self.offset = (self.offset + metres.xz()).clamp_length_max(REACH);
        self.height = (self.height + metres.y).clamp(MIN_HEIGHT, MAX_HEIGHT);
    }

    /// Moves the lure so that its marker on the ground follows the mouse pointer, which has just moved by `moved` to
    /// reach `pointer`. Both are in screen points.
    pub fn steer(&mut self, pointer: Pos2, moved: egui::Vec2, trainer: Vec2, camera: &Camera, rect: Rect) {
        let Some(from) = self.marker_on_screen(trainer, camera, rect) else { return };
        let behind = (pointer - moved - from).dot(moved.normalized());
        let to = from + moved * (1.0 + CATCH_UP * (behind / CATCH_UP_POINTS).clamp(-1.0, 1.0));
        if let Some(spot) = camera.ground_at(rect, rect.union(Rect::from_pos(from)).clamp(to)) {
            self.shift(on_ground(spot - trainer - self.offset));
        }
    }

    pub fn keep_within(&mut self, trainer: Vec2, half_size: Vec2) {
        let spot = trainer + self.offset;
        self.offset += spot.min(half_size).max(-half_size) - spot;
    }
}

/// Returns how far the nose of this person's selected dog is ahead of the dog's middle in its present pose, in metres,
/// or 0 if there is no such dog.
fn nose_reach(view: &View) -> f32 {
    let pose = view.my_dog().and_then(|dog| view.rig.pose(dog.motion.stance));
    let nose = pose.and_then(|pose| view.rig.transforms(&pose).get(view.rig.joint("nose")?).copied());
    nose.map_or(0.0, |nose| nose.translation.z)
}

#[cfg(test)]
mod tests {
    use courtyard_link::Dog;
    use courtyard_protocol::Footing;
    use eframe::egui::{pos2, vec2};

    use super::*;

    const SCREEN: Rect = Rect { min: Pos2::ZERO, max: pos2(800.0, 600.0) };
    const CAMERA: Camera = Camera { eye: Vec3::new(0.0, 1.5, 4.0), target: Vec3::ZERO };

    #[test]
    fn it_comes_out_before_a_near_dog_and_toward_a_far_one() {
        let start = |dog_at: Vec2| {
            let mut view = View::default();
            let mut dog = Dog::default();
            dog.motion.footing = Footing::new(dog_at, 0.0);
            view.dogs.insert(1, dog);
            view.me.dog = Some(1);
            Lure::take_out(&view).offset()
        };
        assert!(start(Vec2::X * 2.0).distance(Vec2::new(2.0, BEFORE_NOSE)) < 0.01);
        assert!(start(Vec2::X * 20.0).distance(Vec2::X * ARMS_LENGTH) < 0.05);
    }

    #[test]
    fn the_marker_stays_under_the_pointer_and_never_leaps_to_it() {
        let mut lure = Lure { offset: Vec2::ZERO, height: 0.5 };
        let mut steer = |pointer, moved| {
            lure.steer(pointer, moved, Vec2::ZERO, &CAMERA, SCREEN);
            (lure.marker_on_screen(Vec2::ZERO, &CAMERA, SCREEN).unwrap(), lure.point(Vec2::ZERO))
        };
        let pointer = SCREEN.center() + vec2(90.0, 40.0);
        assert!(steer(pointer, vec2(90.0, 40.0)).0.distance(pointer) < 0.5);
        assert!(steer(pos2(5.0, 5.0), vec2(-4.0, 0.0)).0.distance(pointer) < 6.0);
        for rise in 0..100 {
            let (_, point) = steer(pos2(400.0, 300.0 - 3.0 * rise as f32), vec2(0.0, -3.0));
            assert!(point.xz().length() < REACH + 0.01 && point.y == 0.5, "{point}");
        }
    }
}
