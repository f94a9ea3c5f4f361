//! A cheaper painter for egui's cards and signs, used on the low graphics setting. A software renderer runs every
//! branch of egui's own shader for each pixel, which costs more than the whole garden does.

mod batch;

use std::sync::Arc;

use eframe::egui::epaint::{ClippedPrimitive, ClippedShape, Primitive, Vertex};
use eframe::egui::{Context, FullOutput, Plugin, Shape, TextureId};
use eframe::{egui_wgpu, wgpu};

use batch::Batch;

struct PlainPaint(Arc<Pipelines>);

struct Pipelines {
    state: egui_wgpu::RenderState,
    layout: wgpu::BindGroupLayout,
    blended: wgpu::RenderPipeline,
    solid: wgpu::RenderPipeline,
}

/// Replaces egui's painter with one whose shader is cheaper, if graphics are on the low setting and the window's format
/// is not sRGB.
pub fn install(context: &Context, state: &egui_wgpu::RenderState) {
    if courtyard::scene::is_low(&state.adapter) && !state.target_format.is_srgb() {
        // Prerasterised discs are stretched from the atlas, and would need filtering.
        context.tessellation_options_mut(|options| options.prerasterized_discs = false);
        context.add_plugin(PlainPaint(Arc::new(Pipelines::new(state))));
    }
}

impl Plugin for PlainPaint {
    fn debug_name(&self) -> &'static str {
        "plain paint"
    }

    fn output_hook(&mut self, context: &Context, output: &mut FullOutput) {
        let window = context.viewport_rect();
        let mut batch = Batch::default();
        let primitives = context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let shape = match primitive {
                Primitive::Mesh(mesh) if mesh.texture_id == TextureId::default() => {
                    batch.add(&mesh, clip_rect, window);
                    continue;
                }
                Primitive::Mesh(mesh) => Shape::mesh(mesh),
                Primitive::Callback(callback) => Shape::Callback(callback),
                Primitive::Clear(rect) => Shape::Clear(rect),
            };
            output.shapes.extend(std::mem::take(&mut batch).into_shape(&self.0, window));
            output.shapes.push(ClippedShape::new(clip_rect, shape));
        }
        output.shapes.extend(batch.into_shape(&self.0, window));
    }
}

impl Pipelines {
    fn new(state: &egui_wgpu::RenderState) -> Self {
        let device = &state.device;
        let sample_type = wgpu::TextureSampleType::Float { filterable: false };
        let ty = wgpu::BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let atlas =
            wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::VERTEX_FRAGMENT, ty, count: None };
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[atlas] });
        let groups = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&layout)], ..Default::default() };
        let groups = device.create_pipeline_layout(&groups);
        let module = &device.create_shader_module(wgpu::include_wgsl!("paint.wgsl"));
        let vertices = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
        };
        let pipeline = |name, blend| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&groups),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    buffers: &[Some(vertices.clone())],
                    compilation_options: Default::default(),
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(name),
                    targets: &[Some(wgpu::ColorTargetState { blend, ..state.target_format.into() })],
                    compilation_options: Default::default(),
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let blended = pipeline("blended", Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING));
        Self { state: state.clone(), layout, blended, solid: pipeline("solid", None) }
    }
}
