//! The textures that a frame is drawn into, and that egui then shows.

use eframe::{egui, egui_wgpu, wgpu};
use glam::UVec2;

use super::pipelines::{COLOUR_FORMAT, DEPTH_FORMAT};

pub(super) struct Canvas {
    pub size: UVec2,
    pub id: egui::TextureId,
    picture: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
    state: egui_wgpu::RenderState,
}

impl Canvas {
    pub fn new(state: &egui_wgpu::RenderState, size: UVec2, samples: u32) -> Self {
        let device = &state.device;
        let picture = target(device, size, COLOUR_FORMAT, 1);
        let id = state.renderer.write().register_native_texture(device, &picture, wgpu::FilterMode::Linear);
        let multisampled = (samples > 1).then(|| target(device, size, COLOUR_FORMAT, samples));
        let depth = target(device, size, DEPTH_FORMAT, samples);
        Self { size, id, picture, multisampled, depth, state: state.clone() }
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

impl Drop for Canvas {
    fn drop(&mut self) {
        self.state.renderer.write().free_texture(&self.id);
    }
}

/// A texture to draw into. One with a single sample can be read afterward.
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
