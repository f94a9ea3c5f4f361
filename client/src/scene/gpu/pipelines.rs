//! The shaders, and the layouts of what they read.

use eframe::wgpu;

use super::quality::Quality;
use crate::scene::flat_mesh::FlatVertex;
use crate::scene::sculpt::SkinVertex;

pub(super) const COLOUR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

const SHADERS: &str = concat!(
    include_str!("common.wgsl"),
    include_str!("scenery.wgsl"),
    include_str!("water.wgsl"),
    include_str!("figure.wgsl"),
    include_str!("present.wgsl"),
);

const FACETS: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<FlatVertex>() as u64,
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

/// The bind group layouts. The frame is group 0, the shadows or the picture group 1, and the figure group 2.
pub(super) struct Layouts {
    pub frame: wgpu::BindGroupLayout,
    pub shadows: wgpu::BindGroupLayout,
    pub picture: wgpu::BindGroupLayout,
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
    pub present: wgpu::RenderPipeline,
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
        let [depth, colour] = [wgpu::TextureSampleType::Depth, wgpu::TextureSampleType::Float { filterable: true }]
            .map(|sample_type| wgpu::BindingType::Texture {
                sample_type,
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            });
        Self {
            frame: layout(&[uniform(false)]),
            shadows: layout(&[depth, depth, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison)]),
            picture: layout(&[colour, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)]),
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
    pub fn new(device: &wgpu::Device, layouts: &Layouts, quality: Quality, window: wgpu::TextureFormat) -> Self {
        let soft = quality.soft_shadows;
        let linear = window.is_srgb();
        let source = format!("const SOFT_SHADOWS = {soft};\nconst LINEAR_WINDOW = {linear};\n{SHADERS}");
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("scene"), source });
        let depth = |compare, bias| wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias,
        };
        let nearer = depth(wgpu::CompareFunction::GreaterEqual, Default::default());
        let sunward =
            depth(wgpu::CompareFunction::Less, wgpu::DepthBiasState { constant: 2, slope_scale: 2.0, clamp: 0.0 });
        let canvas =
            Target { device, module, colour: Some(COLOUR_FORMAT), depth: Some(nearer), samples: quality.samples };
        let shadow_map = Target { device, module, colour: None, depth: Some(sunward), samples: 1 };
        let window = Target { device, module, colour: Some(window), depth: None, samples: 1 };
        let [frame, shadows, picture, figure] =
            [&layouts.frame, &layouts.shadows, &layouts.picture, &layouts.figure].map(Some);
        Self {
            scenery: canvas.pipeline("scenery", &[Some(FACETS)], &[frame, shadows]),
            pool: canvas.pipeline("pool", &[Some(FACETS)], &[frame, shadows]),
            spray: canvas.pipeline("spray", &[Some(FACETS)], &[frame]),
            sky: canvas.pipeline("sky", &[], &[frame]),
            figure: canvas.pipeline(
                if quality.fine_light { "figure" } else { "plain_figure" },
                &[Some(SKIN)],
                &[frame, shadows, figure],
            ),
            scenery_shadow: shadow_map.pipeline("scenery_shadow", &[Some(FACETS)], &[frame]),
            figure_shadow: shadow_map.pipeline("figure_shadow", &[Some(SKIN)], &[frame, None, figure]),
            present: window.pipeline("present", &[], &[frame, picture]),
        }
    }
}

/// The formats and sample count of one kind of render target, with the device and shaders needed to make pipelines for
/// it.
struct Target<'a> {
    device: &'a wgpu::Device,
    module: &'a wgpu::ShaderModule,
    colour: Option<wgpu::TextureFormat>,
    depth: Option<wgpu::DepthStencilState>,
    samples: u32,
}

impl Target<'_> {
    /// Creates the render pipeline whose shader entry points are `{name}_vertex` and, if the target has colour,
    /// `{name}_fragment`.
    fn pipeline(
        &self,
        name: &str,
        buffers: &[Option<wgpu::VertexBufferLayout>],
        bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::RenderPipeline {
        let module = self.module;
        let label = Some(name);
        let vertex = format!("{name}_vertex");
        let fragment = format!("{name}_fragment");
        let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 };
        let targets = [self.colour.map(Into::into)];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&vertex),
                buffers,
                compilation_options: Default::default(),
            },
            fragment: self.colour.map(|_| wgpu::FragmentState {
                module,
                entry_point: Some(&fragment),
                targets: &targets,
                compilation_options: Default::default(),
            }),
            primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
            depth_stencil: self.depth.clone(),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
