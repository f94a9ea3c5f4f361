//! The signed distance primitives that a sculpture is made of.

use glam::{Quat, Vec3};

/// A primitive solid of a model (a capsule, an ellipsoid or a rounded box), which moves with one bone.
#[derive(Clone, Copy)]
pub struct Shape {
    pub(super) bone: u8,
    form: Form,
    /// The width, in metres, of the smooth blend where this shape meets the shapes listed before it in its part. At 0
    /// they meet in a crease.
    blend: f32,
}

#[derive(Clone, Copy)]
enum Form {
    Capsule { start: Vec3, along: Vec3, radii: [f32; 2] },
    Ellipsoid { centre: Vec3, radii: Vec3, inverse_rotation: Quat },
    RoundedBox { centre: Vec3, half_size: Vec3, rounding: f32 },
}

impl Shape {
    /// A tapered capsule, with each end given as a centre and a radius.
    pub fn capsule(bone: u8, start: (Vec3, f32), end: (Vec3, f32)) -> Self {
        Self {
            bone,
            form: Form::Capsule { start: start.0, along: end.0 - start.0, radii: [start.1, end.1] },
            blend: 0.0,
        }
    }

    pub fn sphere(bone: u8, centre: Vec3, radius: f32) -> Self {
        Self::capsule(bone, (centre, radius), (centre, radius))
    }

    pub fn ellipsoid(bone: u8, centre: Vec3, radii: Vec3) -> Self {
        Self::rotated_ellipsoid(bone, centre, radii, Quat::IDENTITY)
    }

    pub fn rotated_ellipsoid(bone: u8, centre: Vec3, radii: Vec3, turn: Quat) -> Self {
        Self { bone, form: Form::Ellipsoid { centre, radii, inverse_rotation: turn.inverse() }, blend: 0.0 }
    }

    /// Creates an axis-aligned box whose edges are rounded to the radius `rounding`.
    pub fn rounded_box(bone: u8, centre: Vec3, half_size: Vec3, rounding: f32) -> Self {
        Self { bone, form: Form::RoundedBox { centre, half_size, rounding }, blend: 0.0 }
    }

    pub fn blended(self, blend: f32) -> Self {
        Self { blend, ..self }
    }

    /// The approximate signed distance from a point to the surface, which is negative inside.
    pub fn distance(&self, point: Vec3) -> f32 {
        match self.form {
            Form::Capsule { start, along, radii: [near, far] } => {
                let share = ((point - start).dot(along) / along.length_squared().max(1e-9)).clamp(0.0, 1.0);
                point.distance(start + along * share) - (near + (far - near) * share)
            }
            Form::Ellipsoid { centre, radii, inverse_rotation } => {
                let scaled = inverse_rotation * (point - centre) / radii;
                let level = scaled.length();
                let slope = (scaled / radii).length();
                if slope > 0.0 { level * (level - 1.0) / slope } else { -radii.min_element() }
            }
            Form::RoundedBox { centre, half_size, rounding } => {
                let beyond = (point - centre).abs() - half_size + rounding;
                beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0) - rounding
            }
        }
    }

    /// Returns the signed distance from `point` to the smooth union of this shape with some others. `others` is the
    /// signed distance from `point` to those other shapes.
    pub(super) fn smooth_union(&self, others: f32, point: Vec3) -> f32 {
        let own = self.distance(point);
        let overlap = self.blend - (own - others).abs();
        own.min(others) - if overlap > 0.0 { overlap * overlap / (4.0 * self.blend) } else { 0.0 }
    }

    /// The lowest and highest corners of a box that holds the shape and its fillet.
    pub(super) fn bounds(&self) -> (Vec3, Vec3) {
        let (start, end, radius) = match self.form {
            Form::Capsule { start, along, radii: [near, far] } => (start, start + along, near.max(far)),
            Form::Ellipsoid { centre, radii, .. } => (centre, centre, radii.max_element()),
            Form::RoundedBox { centre, half_size, .. } => (centre - half_size, centre + half_size, 0.0),
        };
        (start.min(end) - radius - self.blend, start.max(end) + radius + self.blend)
    }
}
