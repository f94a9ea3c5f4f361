//! Scenery in square tiles, so that a large garden costs only what is in view.

use std::collections::BTreeMap;
use std::ops::Range;

use eframe::wgpu;
use glam::{Mat4, Vec3, Vec3Swizzles};

use super::mesh::Mesh;
use crate::scene::bounds::Aabb;
use crate::scene::flat_mesh::{FlatMesh, FlatVertex};

const TILE_METRES: f32 = 12.0;
/// The distance from the garden's centre, along each axis, beyond which the tiles of scenery are four times as wide,
/// since there is less in them.
const EVEN_METRES: f32 = 60.0;

pub(super) struct Tiles {
    mesh: Mesh,
    tiles: Vec<(Aabb, Range<u32>)>,
}

impl Tiles {
    pub fn new(device: &wgpu::Device, facets: &FlatMesh) -> Self {
        let mut sorted: BTreeMap<[i32; 2], Vec<FlatVertex>> = BTreeMap::new();
        for triangle in facets.vertices.chunks_exact(3) {
            let tile = triangle[0].position.xz().to_array().map(|metres| {
                let beyond = (metres.abs() - EVEN_METRES).max(0.0);
                ((metres - 0.75 * beyond.copysign(metres)) / TILE_METRES).floor() as i32
            });
            sorted.entry(tile).or_default().extend(triangle);
        }
        let mut all = FlatMesh::default();
        let tiles = sorted.into_values().map(|vertices| {
            let first = all.vertices.len() as u32;
            all.vertices.extend(&vertices);
            (Aabb::of(vertices.iter().map(|vertex| vertex.position)), first..all.vertices.len() as u32)
        });
        Self { tiles: tiles.collect(), mesh: Mesh::from_flat(device, &all) }
    }

    /// Draws the tiles that are in view and within `reach` of the eye. The nearest go first, so that hidden pixels are
    /// not shaded.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, world_to_clip: Mat4, eye: Vec3, reach: f32) {
        let in_view = self.tiles.iter().filter(|(bounds, _)| bounds.is_in_view(world_to_clip));
        let mut near: Vec<_> = in_view.map(|(bounds, range)| (bounds.distance(eye), range.clone())).collect();
        near.retain(|(distance, _)| *distance <= reach);
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.mesh.draw_ranges(pass, near.into_iter().map(|(_, range)| range));
    }
}
