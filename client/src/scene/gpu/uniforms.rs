//! The uniform buffers that the shaders read. The layouts match the structs of the same names in WGSL.

use bytemuck::{Pod, Zeroable};
use eframe::wgpu;
use glam::{Mat4, Vec2, Vec3, Vec4};

use super::pipelines::bind;
use crate::scene::figure::{self, BONES, PAINTS};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Frame {
    pub world_to_clip: Mat4,
    pub clip_to_world: Mat4,
    pub world_to_prop_shadow: Mat4,
    pub world_to_figure_shadow: Mat4,
    pub eye: Vec3,
    pub seconds: f32,
    pub toward_sun: Vec4,
    pub corner: Vec2,
    pub size: Vec2,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Figure {
    bones: [[Vec4; 3]; BONES],
    paints: [Vec4; PAINTS],
    markings: [Vec4; 4],
    padding: [Vec4; 4],
}

// No device asks for a larger alignment of dynamic offsets.
const _: () = assert!(size_of::<Figure>().is_multiple_of(256));

impl From<&figure::Figure> for Figure {
    fn from(figure: &figure::Figure) -> Self {
        let bones = figure.bones.map(|bone| [0, 1, 2].map(|row| Mat4::from(bone).row(row)));
        Self { bones, paints: figure.palette.paints, markings: figure.palette.markings, padding: [Vec4::ZERO; 4] }
    }
}

/// A uniform buffer that holds an array of values, and a bind group that exposes one of them at a time.
pub(super) struct Uniforms {
    pub buffer: wgpu::Buffer,
    pub group: wgpu::BindGroup,
}

impl Uniforms {
    pub fn new<T: Pod>(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, count: usize) -> Self {
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (count * size_of::<T>()) as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let one =
            wgpu::BufferBinding { buffer: &buffer, offset: 0, size: wgpu::BufferSize::new(size_of::<T>() as u64) };
        Self { group: bind(device, layout, [wgpu::BindingResource::Buffer(one)]), buffer }
    }
}
