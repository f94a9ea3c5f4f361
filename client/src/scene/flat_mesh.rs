//! Builds flat-shaded meshes.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use courtyard_protocol::walk;
use glam::{Vec3, vec3};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FlatVertex {
    pub position: Vec3,
    /// The surface normal, or zero for something that glows. Water, which needs no normal, keeps its own values here
    /// and in the colour's alpha: see `water.wgsl`.
    pub normal: Vec3,
    pub colour: [u8; 4],
}

/// A flat-shaded triangle list. Each triangle has three vertices of its own, anticlockwise as seen from its visible
/// side.
#[derive(Default)]
pub struct FlatMesh {
    pub vertices: Vec<FlatVertex>,
}

impl FlatMesh {
    pub fn triangle(&mut self, corners: [Vec3; 3], colour: Vec3) {
        if let Some(normal) = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize() {
            self.lit_as(normal, corners, colour);
        }
    }

    /// Adds a triangle that is lit as if it faced along `normal`.
    pub fn lit_as(&mut self, normal: Vec3, corners: [Vec3; 3], colour: Vec3) {
        let colour = colour.extend(1.0).to_array().map(|channel| (channel * 255.0) as u8);
        self.vertices.extend(corners.map(|position| FlatVertex { position, normal, colour }));
    }

    /// Makes whatever `build` adds emissive, so that it keeps its colour in any light, as a lamp does.
    pub fn glowing(&mut self, build: impl FnOnce(&mut Self)) {
        let first = self.vertices.len();
        build(self);
        for vertex in &mut self.vertices[first..] {
            vertex.normal = Vec3::ZERO;
        }
    }

    /// Adds a convex polygon.
    pub fn polygon(&mut self, corners: &[Vec3], colour: Vec3) {
        for pair in corners[1..].windows(2) {
            self.triangle([corners[0], pair[0], pair[1]], colour);
        }
    }

    /// Adds a solid made by extruding a convex face along `depth`.
    pub fn prism(&mut self, face: &[Vec3], depth: Vec3, colour: Vec3) {
        self.polygon(face, colour);
        self.polygon(&face.iter().rev().map(|&corner| corner + depth).collect::<Vec<_>>(), colour);
        for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
            // Nobody sees what lies on the ground.
            if from.y.max(to.y) > 0.0 {
                self.polygon(&[to, from, from + depth, to + depth], colour);
            }
        }
    }

    /// Adds a surface of revolution: a profile of (radius, height) pairs, from the bottom up, turned about the vertical
    /// through `base`.
    pub fn lathe(&mut self, base: Vec3, profile: &[(f32, f32)], sides: usize, twist: f32, colour: Vec3) {
        let point = |(radius, height): (f32, f32), side: usize| {
            base + horizontal_direction(twist + TAU * (side % sides) as f32 / sides as f32) * radius + Vec3::Y * height
        };
        for pair in profile.windows(2) {
            for side in 0..sides {
                let corners = [(0, side), (0, side + 1), (1, side + 1), (1, side)];
                self.polygon(&corners.map(|(end, side)| point(pair[end], side)), colour);
            }
        }
    }

    /// Adds a rough ball with `sides` corners round its middle, each facet a slightly different shade.
    pub fn lump(&mut self, centre: Vec3, radii: Vec3, sides: usize, colour: Vec3, rng: &mut ChaCha8Rng) {
        let rings = sides / 2;
        let twist = rng.random_range(0.0..TAU);
        let mut below = vec![centre - Vec3::Y * radii.y; sides];
        for ring in 1..=rings {
            let (width, drop) = (TAU / 2.0 * ring as f32 / rings as f32).sin_cos();
            let corner = |side: usize| {
                let out = horizontal_direction(twist + TAU * (side as f32 + ring as f32 / 2.0) / sides as f32);
                let bulge = rng.random_range(0.9..1.08);
                let place = if ring == rings { Vec3::Y } else { vec3(out.x * width, -drop, out.z * width) * bulge };
                centre + radii * place
            };
            let above: Vec<Vec3> = (0..sides).map(corner).collect();
            for side in 0..sides {
                let next = (side + 1) % sides;
                for corners in [[below[side], below[next], above[side]], [below[next], above[next], above[side]]] {
                    self.triangle(corners, colour * rng.random_range(0.96..1.04));
                }
            }
            below = above;
        }
    }
}

pub fn horizontal_direction(angle: f32) -> Vec3 {
    walk::on_ground(walk::facing(angle))
}
