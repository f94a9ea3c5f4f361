//! The shaders, and the layouts of what they read.

use eframe::wgpu;

use super::quality::Quality;
use crate::scene::garden::FacetVertex;
use crate::scene::sculpt::SkinVertex;

/// What egui asks of a texture.
pub(super) const COLOUR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

const SHADERS: &str = concat!(
    include_str!("common.wgsl"),
    include_str!("scenery.wgsl"),
    include_str!("water.wgsl"),
    include_str!("figure.wgsl"),
);

const FACETS: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<FacetVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4],
};

const SKIN: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<SkinVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![
        0 => Float32x3, 1 => Float32x3, 2 => Uint8x4, 3 => Float32x4, 4 => Float32x4, 5 => Uint32
    ],
};

/// Bind groups 0, 1 and 2.
pub(super) struct Layouts {
    pub frame: wgpu::BindGroupLayout,
    pub shadows: wgpu::BindGroupLayout,
    pub figure: wgpu::BindGroupLayout,
}

pub(super) struct Pipelines {
    pub scenery: wgpu::RenderPipeline,
    pub pool: wgpu::RenderPipeline,
    pub spray: wgpu::RenderPipeline,
    pub sky: wgpu::RenderPipeline,
    pub figure: wgpu::RenderPipeline,
    pub scenery_shadow: wgpu::RenderPipeline,
    pub figure_shadow: wgpu::RenderPipeline,
}

impl Layouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = |types: &[wgpu::BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let uniform = |has_dynamic_offset| wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let depth = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        Self {
            frame: layout(&[uniform(false)]),
            shadows: layout(&[depth, depth, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison)]),
            figure: layout(&[uniform(true)]),
        }
    }
}

pub(super) fn bind<const N: usize>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: [wgpu::BindingResource; N],
) -> wgpu::BindGroup {
    let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = resources.into_iter().zip(0..).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, layouts: &Layouts, quality: Quality) -> Self {
        let source = format!("const SOFT_SHADOWS = {};\n{SHADERS}", quality.soft_shadows);
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("scene"), source });
        let maker = Maker { device, module, samples: quality.samples };
        let [frame, shadows, figure] = [&layouts.frame, &layouts.shadows, &layouts.figure].map(Some);
        Self {
            scenery: maker.make("scenery_vertex", Some("scenery_fragment"), &[Some(FACETS)], &[frame, shadows]),
            pool: maker.make("pool_vertex", Some("pool_fragment"), &[Some(FACETS)], &[frame, shadows]),
            spray: maker.make("spray_vertex", Some("spray_fragment"), &[Some(FACETS)], &[frame]),
            sky: maker.make("sky_vertex", Some("sky_fragment"), &[], &[frame]),
            figure: maker.make("figure_vertex", Some("figure_fragment"), &[Some(SKIN)], &[frame, shadows, figure]),
            scenery_shadow: maker.make("scenery_shadow", None, &[Some(FACETS)], &[frame]),
            figure_shadow: maker.make("figure_shadow", None, &[Some(SKIN)], &[frame, None, figure]),
        }
    }
}

struct Maker<'a> {
    device: &'a wgpu::Device,
    module: wgpu::ShaderModule,
    samples: u32,
}

impl Maker<'_> {
    /// A pipeline with no fragment shader draws into a shadow map.
    fn make(
        &self,
        vertex: &str,
        fragment: Option<&str>,
        buffers: &[Option<wgpu::VertexBufferLayout>],
        bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::RenderPipeline {
        let (module, label) = (&self.module, Some(vertex));
        let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 };
        let (count, compare, bias) = match fragment {
            Some(_) => (self.samples, wgpu::CompareFunction::GreaterEqual, wgpu::DepthBiasState::default()),
            None => {
                (1, wgpu::CompareFunction::Less, wgpu::DepthBiasState { constant: 2, slope_scale: 2.0, clamp: 0.0 })
            }
        };
        let targets = [Some(COLOUR_FORMAT.into())];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState { module, entry_point: label, buffers, compilation_options: Default::default() },
            fragment: fragment.map(|_| wgpu::FragmentState {
                module,
                entry_point: fragment,
                targets: &targets,
                compilation_options: Default::default(),
            }),
            primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias,
            }),
            multisample: wgpu::MultisampleState { count, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
