//! The solids that a sculpture is made of, as signed distances.

use glam::{Quat, Vec3};

/// A solid that moves with one bone.
#[derive(Clone, Copy)]
pub struct Shape {
    pub(super) bone: u8,
    form: Form,
    /// The width of the fillet where it meets the shapes before it.
    blend: f32,
}

#[derive(Clone, Copy)]
enum Form {
    Limb { start: Vec3, along: Vec3, radii: [f32; 2] },
    Egg { centre: Vec3, radii: Vec3, unturn: Quat },
    Block { centre: Vec3, half_size: Vec3, rounding: f32 },
}

impl Shape {
    /// A tapering rod with round ends, each given as a centre and a radius.
    pub fn limb(bone: u8, start: (Vec3, f32), end: (Vec3, f32)) -> Self {
        Self { bone, form: Form::Limb { start: start.0, along: end.0 - start.0, radii: [start.1, end.1] }, blend: 0.0 }
    }

    pub fn ball(bone: u8, centre: Vec3, radius: f32) -> Self {
        Self::limb(bone, (centre, radius), (centre, radius))
    }

    pub fn egg(bone: u8, centre: Vec3, radii: Vec3) -> Self {
        Self::turned_egg(bone, centre, radii, Quat::IDENTITY)
    }

    pub fn turned_egg(bone: u8, centre: Vec3, radii: Vec3, turn: Quat) -> Self {
        Self { bone, form: Form::Egg { centre, radii, unturn: turn.inverse() }, blend: 0.0 }
    }

    /// An upright box whose edges are rounded to this radius.
    pub fn block(bone: u8, centre: Vec3, half_size: Vec3, rounding: f32) -> Self {
        Self { bone, form: Form::Block { centre, half_size, rounding }, blend: 0.0 }
    }

    pub fn blended(self, blend: f32) -> Self {
        Self { blend, ..self }
    }

    /// Roughly how far a point is outside the surface.
    pub fn distance(&self, point: Vec3) -> f32 {
        match self.form {
            Form::Limb { start, along, radii: [near, far] } => {
                let share = ((point - start).dot(along) / along.length_squared().max(1e-9)).clamp(0.0, 1.0);
                point.distance(start + along * share) - (near + (far - near) * share)
            }
            Form::Egg { centre, radii, unturn } => {
                let scaled = unturn * (point - centre) / radii;
                let level = scaled.length();
                let slope = (scaled / radii).length();
                if slope > 0.0 { level * (level - 1.0) / slope } else { -radii.min_element() }
            }
            Form::Block { centre, half_size, rounding } => {
                let beyond = (point - centre).abs() - half_size + rounding;
                beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0) - rounding
            }
        }
    }

    /// The distance to the union of this shape and others that are `others` away.
    pub(super) fn melt_into(&self, others: f32, point: Vec3) -> f32 {
        let own = self.distance(point);
        let overlap = self.blend - (own - others).abs();
        own.min(others) - if overlap > 0.0 { overlap * overlap / (4.0 * self.blend) } else { 0.0 }
    }

    /// The corners of a box that holds it and its fillet.
    pub(super) fn bounds(&self) -> (Vec3, Vec3) {
        let (start, end, radius) = match self.form {
            Form::Limb { start, along, radii: [near, far] } => (start, start + along, near.max(far)),
            Form::Egg { centre, radii, .. } => (centre, centre, radii.max_element()),
            Form::Block { centre, half_size, .. } => (centre - half_size, centre + half_size, 0.0),
        };
        (start.min(end) - radius - self.blend, start.max(end) + radius + self.blend)
    }
}
