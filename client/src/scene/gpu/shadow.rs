//! Shadow maps: the depth of the world as seen from the sun.

use eframe::wgpu;
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, UVec2, Vec3};

use super::canvas::{cleared_depth, target};
use super::pipelines::DEPTH_FORMAT;

pub(super) const TOWARD_SUN: Vec3 = Vec3::new(0.48, 0.768, 0.424);
/// How far a shadow map reaches toward the sun and away from it, in metres.
const HALF_DEPTH: f32 = 200.0;

pub(super) struct ShadowMap {
    pub depths: wgpu::TextureView,
    /// Half the width of the area that the map covers, in metres.
    reach: f32,
    texels: u32,
}

impl ShadowMap {
    pub fn new(device: &wgpu::Device, texels: u32, reach: f32) -> Self {
        Self { depths: target(device, UVec2::splat(texels), DEPTH_FORMAT, 1), reach, texels }
    }

    pub fn texel_metres(&self) -> f32 {
        2.0 * self.reach / self.texels as f32
    }

    /// Returns the transform from world space into this shadow map's clip space, with the map centred on the point
    /// `focus`. The centre moves by whole texels, so that the edges of shadows do not crawl as the camera moves.
    pub fn world_to_clip(&self, focus: Vec3) -> Mat4 {
        let from_sun = view::look_to_mat4(Vec3::ZERO, -TOWARD_SUN.normalize(), Vec3::Y);
        let texel = self.texel_metres();
        let centre = (from_sun.transform_point3(focus) / texel).round() * texel;
        directx::orthographic(-self.reach, self.reach, -self.reach, self.reach, -HALF_DEPTH, HALF_DEPTH)
            * Mat4::from_translation(-centre)
            * from_sun
    }

    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(cleared_depth(&self.depths, 1.0, wgpu::StoreOp::Store)),
            ..Default::default()
        })
    }
}
