//! Procedural modelling: makes smooth, skinned meshes from signed distance fields that blend into each other.

mod shape;
mod simplify;
mod surface;
mod weights;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

pub(super) use shape::Shape;

/// One continuous surface in one material. A *sculpture*, from which a model is meshed, is a list of these.
pub(super) struct Part {
    shapes: Vec<Shape>,
    paint: u8,
    /// The size of a triangle at full detail, in metres.
    cell_size: f32,
    markings: Box<dyn Fn(Vec3) -> Vec4>,
}

#[derive(Default)]
pub(super) struct SkinnedMesh {
    pub vertices: Vec<SkinVertex>,
    pub indices: Vec<u32>,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct SkinVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub bones: [u8; 4],
    pub weights: [f32; 4],
    /// How far the vertex is inside each of the four colour markings, such as a dog's patches, in metres. It is
    /// negative outside. Storing a distance keeps a marking's edge crisp on a coarse mesh.
    pub markings: [f32; 4],
    pub paint: u32,
}

impl Part {
    pub fn new(paint: u8, cell_size: f32, shapes: impl IntoIterator<Item = Shape>) -> Self {
        Self { shapes: shapes.into_iter().collect(), paint, cell_size, markings: Box::new(|_| Vec4::NEG_ONE) }
    }

    /// Gives the part up to four colour markings, such as stripes or patches. The function returns how many metres a
    /// point is inside each, which is negative outside.
    pub fn marked(self, markings: impl Fn(Vec3) -> Vec4 + 'static) -> Self {
        Self { markings: Box::new(markings), ..self }
    }

    /// Finds where a ray from a point inside the part first meets its surface.
    pub fn surface_from(&self, inside: Vec3, direction: Vec3) -> Vec3 {
        let direction = direction.normalize_or(Vec3::Z);
        let mut steps = (0..300).map(|millimetres| inside + direction * millimetres as f32 / 1000.0);
        steps.find(|&point| self.distance(point) >= 0.0).unwrap_or(inside)
    }

    /// The signed distance from a point to the part's surface, which is negative inside.
    fn distance(&self, point: Vec3) -> f32 {
        self.shapes.iter().fold(f32::MAX, |others, shape| shape.smooth_union(others, point))
    }

    fn normal(&self, point: Vec3) -> Vec3 {
        let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]].map(Vec3::from);
        let slope = corners.map(|corner| corner * self.distance(point + corner * self.cell_size * 0.2));
        slope.into_iter().sum::<Vec3>().normalize_or(Vec3::Y)
    }
}

impl SkinnedMesh {
    /// Builds one skinned mesh from a model's parts, with triangles `coarseness` times their size at full detail.
    pub fn of(sculpture: &[Part], coarseness: f32) -> Self {
        let mut skin = Self::default();
        for part in sculpture {
            let surface = surface::extract(part, part.cell_size * coarseness);
            let first = skin.vertices.len() as u32;
            skin.indices.extend(surface.triangles.iter().flatten().map(|index| first + index));
            for (&position, (bones, weights)) in surface.points.iter().zip(weights::bind(part, &surface)) {
                let normal = part.normal(position);
                let markings = (part.markings)(position).into();
                skin.vertices.push(SkinVertex { position, normal, bones, weights, markings, paint: part.paint.into() });
            }
        }
        skin
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn two_bones() -> SkinnedMesh {
        let limb = |bone, end: f32| Shape::capsule(bone, (Vec3::ZERO, 0.05), (Vec3::X * end, 0.05));
        SkinnedMesh::of(&[Part::new(0, 0.015, [limb(3, -0.3), limb(7, 0.3)])], 1.0)
    }

    #[test]
    fn a_skin_is_closed_and_faces_outward() {
        let skin = two_bones();
        let triangles = skin.indices.as_chunks::<3>().0;
        let edges: BTreeSet<_> = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert!(edges.len() > 1000 && edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
        let volume = triangles.iter().map(|triangle| {
            let [a, b, c] = triangle.map(|index| skin.vertices[index as usize].position);
            a.dot(b.cross(c)) / 6.0
        });
        let capsule = std::f32::consts::PI * 0.05 * 0.05 * (0.6 + 0.05 * 4.0 / 3.0);
        assert!((volume.sum::<f32>() / capsule - 1.0).abs() < 0.05);
    }

    #[test]
    fn a_simplified_skin_keeps_its_shape_and_its_joint() {
        let skin = two_bones();
        let simple = two_bones().simplified(0.01);
        assert!(simple.indices.len() * 8 < skin.indices.len(), "{} corners are left", simple.indices.len());
        let places = || simple.indices.iter().map(|index| simple.vertices[*index as usize].position.x);
        assert!(places().any(|x| x < -0.33) && places().any(|x| x > 0.33) && places().any(|x| x.abs() < 0.08));
    }

    #[test]
    fn weight_passes_smoothly_from_bone_to_bone() {
        for SkinVertex { position, bones, weights, .. } in two_bones().vertices {
            assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-4);
            let far: f32 = bones.iter().zip(weights).filter(|(bone, _)| **bone == 7).map(|(_, weight)| weight).sum();
            let expected = match position.x {
                ..-0.15 => 0.0..=0.01,
                -0.01..0.01 => 0.3..=0.7,
                0.15.. => 0.99..=1.001,
                _ => continue,
            };
            assert!(expected.contains(&far), "{far} at {position}");
        }
    }
}
