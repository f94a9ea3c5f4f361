//! Builds the shapes of an avatar's arm and leg, for its left or its right side.

use glam::{Vec3, vec3};

use super::skeleton::PALM;
use crate::scene::figure::Armature;
use crate::scene::sculpt::Shape;

pub(super) struct Limbs<'a> {
    pub armature: &'a Armature,
    pub side: &'a str,
    pub sign: f32,
}

impl Limbs<'_> {
    /// Returns a tapered capsule from the joint `from`, where its radius is `near`, to the joint `to`, where it is
    /// `far`.
    pub fn segment(&self, from: &str, near: f32, to: &str, far: f32) -> Shape {
        Shape::capsule(self.bone(from), (self.place(from), near), (self.place(to), far))
    }

    /// The shapes of a hand: a mitten and its thumb.
    pub fn hand(&self, radius: f32) -> [Shape; 2] {
        let bone = self.bone("wrist");
        let wrist = self.place("wrist");
        [
            Shape::sphere(bone, wrist + PALM * vec3(self.sign, 1.0, 1.0), radius),
            Shape::sphere(bone, wrist + vec3(0.015 * self.sign, -0.05, radius), 0.44 * radius).blended(0.012),
        ]
    }

    pub fn shoe(&self, radii: Vec3) -> Shape {
        Shape::ellipsoid(self.bone("ankle"), self.place("ankle") + vec3(0.0, -0.04, 0.04), radii)
    }

    fn bone(&self, joint: &str) -> u8 {
        self.armature.bone(&format!("{joint}_{}", self.side))
    }

    fn place(&self, joint: &str) -> Vec3 {
        self.armature.place(&format!("{joint}_{}", self.side))
    }
}
