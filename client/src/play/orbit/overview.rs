//! The view of a whole arena, which the camera draws back to during a game.

use courtyard::scene::Camera;
use courtyard_protocol::walk::{facing, on_ground};
use glam::{FloatExt, Vec2, Vec3};

use super::easing;

const PITCH: f32 = 0.72;
/// The camera's distance from its target in a wide picture, before any zoom, in radii of the arena.
const DISTANCE: f32 = 2.25;
/// The camera's distance from its target in a square picture, before any zoom, in radii of the arena.
const SQUARE_DISTANCE: f32 = 3.8;
/// How far on the near side of the arena's centre the camera aims, in radii of the arena.
const SHORT: f32 = 0.24;
/// The picture's aspect ratio below which the arena is shifted left, clear of the game's card in the HUD. A picture
/// that is taller than it is wide has no such card, and is not shifted.
const WIDE_ASPECT: f32 = 1.75;
const MAX_ZOOM: f32 = 1.5;

/// How the person has aimed the camera: its yaw and its pitch above the default, in radians, and its distance as a
/// multiple of the default.
pub struct Aim {
    pub yaw: f32,
    pub rise: f32,
    pub zoom: f32,
}

#[derive(Default)]
pub struct Overview {
    /// The centre and radius of the arena that is being shown, or that was shown last.
    arena: (Vec2, f32),
    is_on: bool,
    /// How far the camera has eased from its usual view, at 0, to the view of the whole arena, at 1.
    share: f32,
}

impl Overview {
    /// Sets the centre and radius of the arena to show whole, or `None` outside a game. After a game, the overview
    /// lasts until the person walks out of the arena. Returns whether the overview has just begun or ended.
    pub fn turn_to(&mut self, arena: Option<(Vec2, f32)>, person: Vec2) -> bool {
        let arena =
            arena.or(Some(self.arena).filter(|(centre, radius)| self.is_on && centre.distance(person) < *radius));
        self.arena = arena.unwrap_or(self.arena);
        std::mem::replace(&mut self.is_on, arena.is_some()) != self.is_on
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// Returns the usual camera, `near`, blended with the view of the whole arena. The further the person zooms in, the
    /// more that view centres on the player.
    pub fn blend(&mut self, near: Camera, player: Vec2, aim: Aim, aspect: f32, seconds: f32) -> Camera {
        self.share = self.share.lerp(f32::from(self.is_on), easing(3.0, seconds));
        let (centre, radius) = self.arena;
        let zoom = aim.zoom.min(MAX_ZOOM);
        let aside = -facing(aim.yaw).perp() * (WIDE_ASPECT - aspect).clamp(0.0, 0.5) * f32::from(aspect > 1.0);
        let whole = centre + (facing(aim.yaw) * SHORT + aside) * radius;
        let target = on_ground(whole.lerp(player, (2.0 * (1.0 - zoom)).clamp(0.0, 1.0)));
        let pitch = (PITCH + aim.rise).min(1.45);
        let outward = on_ground(facing(aim.yaw)) * pitch.cos() + Vec3::Y * pitch.sin();
        let eye = target + outward * radius * zoom * DISTANCE.max(SQUARE_DISTANCE / aspect);
        Camera { eye: near.eye.lerp(eye, self.share), target: near.target.lerp(target, self.share) }
    }
}
