//! Mesh simplification, which makes the levels of detail for figures that are small in the picture.

use glam::Vec3;
use optimesh::simplifier::{
    Attributes, SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_PRUNE, SimplifyTarget, VertexData, simplify_with_attributes,
};
use optimesh::vcacheoptimizer::optimize_vertex_cache;

use super::{SkinVertex, SkinnedMesh};

/// The weight of normals in mesh simplification: changing a vertex's normal by 1 counts as moving it this many metres.
const NORMAL_METRES: f32 = 0.01;
/// The weight of skinning in mesh simplification: moving a vertex wholly to another bone counts as moving it roughly
/// this many metres.
const BONE_METRES: f32 = 0.04;
/// The distance from the edge of a colour marking, such as a dog's patch, within which simplification tries to keep
/// each vertex's distance to that edge.
const MARKING_METRES: f32 = 0.02;
const ATTRIBUTES: usize = 10;

fn attributes(vertex: &SkinVertex) -> [f32; ATTRIBUTES] {
    // Each bone is mapped to an arbitrary point, so that different weights give different values.
    let point = |bone: u8| Vec3::from([1.0, 2.4, 4.1].map(|rate| (rate * f32::from(bone)).sin()));
    let bones: Vec3 = vertex.bones.into_iter().zip(vertex.weights).map(|(bone, weight)| point(bone) * weight).sum();
    let [a, b, c] = (vertex.normal * NORMAL_METRES).into();
    let [d, e, f] = (bones * BONE_METRES).into();
    let [g, h, i, j] = vertex.markings.map(|metres| 0.5 * metres.clamp(-MARKING_METRES, MARKING_METRES));
    [a, b, c, d, e, f, g, h, i, j]
}

impl SkinnedMesh {
    /// Returns a simpler mesh that strays from this one by about `metres` at most. Parts that are smaller than that are
    /// left out.
    pub fn simplified(&self, metres: f32) -> Self {
        let positions = Vec::from_iter(self.vertices.iter().map(|vertex| vertex.position));
        let [low, high] = [Vec3::min, Vec3::max].map(|pick| positions.iter().copied().reduce(pick).unwrap_or_default());
        // The library takes the whole skin's size as its unit.
        let weights = [(high - low).max_element().max(f32::EPSILON).recip(); ATTRIBUTES];
        let attributes = Vec::from_iter(self.vertices.iter().map(attributes));
        let mut kept = vec![0; self.indices.len()];
        let (count, _) = simplify_with_attributes(
            &mut kept,
            &self.indices,
            &VertexData { positions: bytemuck::cast_slice(&positions), count: positions.len(), stride: 12 },
            &Attributes {
                data: attributes.as_flattened(),
                stride: 4 * ATTRIBUTES,
                weights: &weights,
                count: ATTRIBUTES,
            },
            None,
            &SimplifyTarget {
                target_index_count: 0,
                target_error: metres,
                options: SIMPLIFY_ERROR_ABSOLUTE | SIMPLIFY_PRUNE,
            },
        );
        let mut skin = Self { vertices: Vec::new(), indices: vec![0; count] };
        let mut places = vec![None; positions.len()];
        optimize_vertex_cache(&mut skin.indices, &kept[..count], positions.len());
        for index in &mut skin.indices {
            *index = *places[*index as usize].get_or_insert_with(|| {
                skin.vertices.push(self.vertices[*index as usize]);
                skin.vertices.len() as u32 - 1
            });
        }
        skin
    }
}
