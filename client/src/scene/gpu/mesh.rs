//! Vertex and index buffers on the GPU.

use std::ops::Range;

use bytemuck::Pod;
use eframe::wgpu::{self, util::DeviceExt};

use crate::scene::flat_mesh::FlatMesh;
use crate::scene::sculpt::SkinnedMesh;

pub(super) struct Mesh {
    vertices: wgpu::Buffer,
    indices: Option<wgpu::Buffer>,
    vertex_count: u32,
}

impl Mesh {
    pub fn from_flat(device: &wgpu::Device, facets: &FlatMesh) -> Self {
        let vertices = upload(device, &facets.vertices, wgpu::BufferUsages::VERTEX);
        Self { vertices, indices: None, vertex_count: facets.vertices.len() as u32 }
    }

    pub fn from_skinned(device: &wgpu::Device, skin: &SkinnedMesh) -> Self {
        let vertices = upload(device, &skin.vertices, wgpu::BufferUsages::VERTEX);
        let indices = Some(upload(device, &skin.indices, wgpu::BufferUsages::INDEX));
        Self { vertices, indices, vertex_count: skin.indices.len() as u32 }
    }

    /// Draws these vertex ranges of a mesh that has no indices.
    pub fn draw_ranges(&self, pass: &mut wgpu::RenderPass, ranges: impl IntoIterator<Item = Range<u32>>) {
        if self.vertex_count > 0 {
            pass.set_vertex_buffer(0, self.vertices.slice(..));
            for range in ranges {
                pass.draw(range, 0..1);
            }
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        // An empty buffer cannot be bound.
        if self.vertex_count == 0 {
            return;
        }
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        match &self.indices {
            Some(indices) => {
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..self.vertex_count, 0, 0..1);
            }
            None => pass.draw(0..self.vertex_count, 0..1),
        }
    }
}

fn upload<T: Pod>(device: &wgpu::Device, items: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(items),
        usage,
    })
}
