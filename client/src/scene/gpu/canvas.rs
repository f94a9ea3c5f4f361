//! The textures that a frame is drawn into.

use eframe::wgpu;
use glam::{UVec2, Vec2};

use super::pipelines::{COLOUR_FORMAT, DEPTH_FORMAT, bind};

pub(super) struct Canvas {
    pub size: UVec2,
    exact: wgpu::BindGroup,
    stretched: wgpu::BindGroup,
    picture: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Canvas {
    pub fn new(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, size: UVec2, samples: u32) -> Self {
        let picture = target(device, size, COLOUR_FORMAT, 1);
        let [exact, stretched] = [wgpu::FilterMode::Nearest, wgpu::FilterMode::Linear].map(|filter| {
            let sampler = wgpu::SamplerDescriptor { mag_filter: filter, min_filter: filter, ..Default::default() };
            let sampler = device.create_sampler(&sampler);
            bind(
                device,
                layout,
                [wgpu::BindingResource::TextureView(&picture), wgpu::BindingResource::Sampler(&sampler)],
            )
        });
        let multisampled = (samples > 1).then(|| target(device, size, COLOUR_FORMAT, samples));
        let depth = target(device, size, DEPTH_FORMAT, samples);
        Self { size, exact, stretched, picture, multisampled, depth }
    }

    /// Returns the bind group through which `present.wgsl` reads the rendered picture, to show it at a size of
    /// `pixels`. Linear filtering is slow on a software renderer, so it is used only if the picture must be stretched.
    pub fn group(&self, pixels: Vec2) -> &wgpu::BindGroup {
        if pixels.round().as_uvec2() == self.size { &self.exact } else { &self.stretched }
    }

    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let (view, resolve_target, store) = match &self.multisampled {
            Some(multisampled) => (multisampled, Some(&self.picture), wgpu::StoreOp::Discard),
            None => (&self.picture, None, wgpu::StoreOp::Store),
        };
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                resolve_target,
                ops,
                depth_slice: None,
            })],
            depth_stencil_attachment: Some(cleared_depth(&self.depth, 0.0, wgpu::StoreOp::Discard)),
            ..Default::default()
        })
    }
}

/// Creates a texture to render into. If it is not multisampled, shaders can also read it.
pub(super) fn target(
    device: &wgpu::Device,
    size: UVec2,
    format: wgpu::TextureFormat,
    samples: u32,
) -> wgpu::TextureView {
    let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
    usage.set(wgpu::TextureUsages::TEXTURE_BINDING, samples == 1);
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

pub(super) fn cleared_depth(
    view: &wgpu::TextureView,
    farthest: f32,
    store: wgpu::StoreOp,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(farthest), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
