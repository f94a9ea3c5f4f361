//! Triangles on the graphics device.

use std::ops::Range;

use bytemuck::Pod;
use eframe::wgpu::{self, util::DeviceExt};

use crate::scene::facets::Facets;
use crate::scene::sculpt::Skin;

pub(super) struct Mesh {
    vertices: wgpu::Buffer,
    indices: Option<wgpu::Buffer>,
    corners: u32,
}

impl Mesh {
    pub fn of_facets(device: &wgpu::Device, facets: &Facets) -> Self {
        let vertices = upload(device, &facets.vertices, wgpu::BufferUsages::VERTEX);
        Self { vertices, indices: None, corners: facets.vertices.len() as u32 }
    }

    pub fn of_skin(device: &wgpu::Device, skin: &Skin) -> Self {
        let vertices = upload(device, &skin.vertices, wgpu::BufferUsages::VERTEX);
        let indices = Some(upload(device, &skin.indices, wgpu::BufferUsages::INDEX));
        Self { vertices, indices, corners: skin.indices.len() as u32 }
    }

    /// Draws some of a mesh of facets.
    pub fn draw_ranges(&self, pass: &mut wgpu::RenderPass, ranges: impl IntoIterator<Item = Range<u32>>) {
        if self.corners > 0 {
            pass.set_vertex_buffer(0, self.vertices.slice(..));
            for range in ranges {
                pass.draw(range, 0..1);
            }
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        // An empty buffer cannot be bound.
        if self.corners == 0 {
            return;
        }
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        match &self.indices {
            Some(indices) => {
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..self.corners, 0, 0..1);
            }
            None => pass.draw(0..self.corners, 0..1),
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
