//! Batches egui's triangles, in their own order, into runs that each need one pipeline and one clip rectangle.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::epaint::{ClippedShape, Vertex, ViewportInPixels, WHITE_UV};
use eframe::egui::{Mesh, PaintCallbackInfo, Rect, TextureId, pos2};
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait};
use eframe::wgpu::{self, util::DeviceExt};

use super::Pipelines;

/// The least area, in square points, at which an opaque triangle is drawn without blending. For a smaller one, the
/// saving is not worth a switch of pipeline.
const MIN_SOLID_AREA: f32 = 600.0;

#[derive(Default)]
pub(super) struct Batch {
    /// The vertices, in clip space.
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    runs: Vec<Run>,
}

struct Run {
    indices: Range<u32>,
    clip: Rect,
    is_solid: bool,
}

struct Uploaded {
    pipelines: Arc<Pipelines>,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    runs: Vec<Run>,
}

fn is_solid(vertices: [Vertex; 3]) -> bool {
    let [a, b] = [1, 2].map(|corner| vertices[corner].pos - vertices[0].pos);
    let is_plain = |corner: &Vertex| corner.uv == WHITE_UV && corner.color.is_opaque();
    a.dot(b.rot90()).abs() >= 2.0 * MIN_SOLID_AREA && vertices.iter().all(is_plain)
}

impl Batch {
    pub fn add(&mut self, mesh: &Mesh, clip: Rect, window: Rect) {
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let start = self.indices.len() as u32;
            let is_solid = is_solid(triangle.map(|it| mesh.vertices[it as usize]));
            self.indices.extend(triangle.map(|index| self.vertices.len() as u32 + index));
            match self.runs.last_mut().filter(|run| (run.clip, run.is_solid) == (clip, is_solid)) {
                Some(run) => run.indices.end = start + 3,
                None => self.runs.push(Run { indices: start..start + 3, clip, is_solid }),
            }
        }
        self.vertices.extend(mesh.vertices.iter().map(|corner| {
            let share = (corner.pos - window.min) / window.size();
            Vertex { pos: pos2(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y), ..*corner }
        }));
    }

    pub fn into_shape(self, pipelines: &Arc<Pipelines>, window: Rect) -> Option<ClippedShape> {
        if self.runs.is_empty() {
            return None;
        }
        let upload = |contents, usage| {
            pipelines.state.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let uploaded = Uploaded {
            pipelines: pipelines.clone(),
            vertices: upload(bytemuck::cast_slice(&self.vertices), wgpu::BufferUsages::VERTEX),
            indices: upload(bytemuck::cast_slice(&self.indices), wgpu::BufferUsages::INDEX),
            runs: self.runs,
        };
        Some(ClippedShape::new(window, Callback::new_paint_callback(window, uploaded)))
    }
}

impl CallbackTrait for Uploaded {
    fn paint(&self, info: PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, _: &CallbackResources) {
        let Pipelines { state, layout, blended, solid } = &*self.pipelines;
        // The font atlas is looked up only now, since egui replaces it when it grows.
        let atlas = state.renderer.read().texture(&TextureId::default()).and_then(|it| it.texture.clone());
        let Some(atlas) = atlas.map(|texture| texture.create_view(&Default::default())) else { return };
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&atlas) }];
        pass.set_bind_group(
            0,
            &state.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
            &[],
        );
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        for Run { indices, clip, is_solid } in &self.runs {
            let ViewportInPixels { left_px, top_px, width_px, height_px, .. } =
                ViewportInPixels::from_points(clip, info.pixels_per_point, info.screen_size_px);
            if width_px > 0 && height_px > 0 {
                pass.set_scissor_rect(left_px as u32, top_px as u32, width_px as u32, height_px as u32);
                pass.set_pipeline(if *is_solid { solid } else { blended });
                pass.draw_indexed(indices.clone(), 0, 0..1);
            }
        }
    }
}
