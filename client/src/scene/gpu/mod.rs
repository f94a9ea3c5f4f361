//! Draws a frame in three passes: the shadow map of the fixed scenery (the props) if it is out of date, the shadow map
//! of the moving figures, and then the picture.

mod canvas;
mod mesh;
mod model;
mod pipelines;
mod present;
mod quality;
mod shadow;
mod tiles;
mod uniforms;

use std::ops::Range;

use courtyard_protocol::walk;
use eframe::{egui, egui_wgpu, wgpu};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::Camera;
use super::building::DrawList;
use super::figure::{Figure, ModelId};
use super::flat_mesh::FlatMesh;
use super::garden::Garden;
use super::sculpt::{Part, SkinnedMesh};
use canvas::Canvas;
use mesh::Mesh;
use model::Model;
use pipelines::{Layouts, Pipelines, bind};
use present::Present;
use quality::Quality;
pub use quality::is_low;
use shadow::{ShadowMap, TOWARD_SUN};
use tiles::Tiles;
use uniforms::Uniforms;

/// The distance from the camera within which a figure's mesh strays from its true shape by at most `FACE_ERROR_METRES`,
/// however low the resolution. A rougher mesh would swallow a dog's eyes.
const FACE_METRES: f32 = 6.0;
const FACE_ERROR_METRES: f32 = 0.0065;
/// The most figures that can be in view within `CROWD_METRES` of the camera before the nearest ones lose the extra mesh
/// detail that keeps their faces clear.
const CROWD_FIGURES: usize = 12;
const CROWD_METRES: f32 = 14.0;

/// The most figures drawn in a frame. In a larger crowd, the farthest are left out.
const MAX_FIGURES: usize = 512;

/// Half the width, in metres, of the area in which fixed scenery casts shadows. The area's centre follows the camera's
/// target in steps.
const PROP_SHADOW_REACH: f32 = 29.0;
const PROP_SHADOW_STEP: f32 = 8.0;
/// The largest half-width of garden, in metres, that the scenery's shadow map covers from the garden's centre. In a
/// larger garden, the map follows the camera's target.
const PROP_SHADOW_FITS: f32 = 20.0;

pub(super) struct Renderer {
    state: egui_wgpu::RenderState,
    quality: Quality,
    /// The render scale: the share of its full width and height at which the picture is drawn.
    pub sharpness: f32,
    layouts: Layouts,
    pipelines: Pipelines,
    canvas: Canvas,
    frame: Uniforms,
    figures: Uniforms,
    models: Vec<Model>,
    props: Tiles,
    backdrop: Tiles,
    undergrowth: Tiles,
    buildings: Mesh,
    pools: Mesh,
    spray: Mesh,
    half_size: Vec2,
    prop_shadows: ShadowMap,
    /// The point on which the scenery's shadow map was centred when it was last drawn, or `None` before the first
    /// frame.
    prop_shadow_focus: Option<Vec3>,
    /// The vertex ranges of the buildings that cast shadows when the scenery's shadow map was last drawn. The map is
    /// drawn again when they change.
    shadow_casters: Vec<Range<u32>>,
    figure_shadows: ShadowMap,
    shadows: wgpu::BindGroup,
}

impl Renderer {
    pub fn new(state: &egui_wgpu::RenderState, garden: &Garden, buildings: &FlatMesh, half_size: Vec2) -> Self {
        let device = &state.device;
        let quality = Quality::of(&state.adapter);
        let layouts = Layouts::new(device);
        let prop_shadows = ShadowMap::new(device, quality.prop_shadow_texels, PROP_SHADOW_REACH);
        let figure_shadows = ShadowMap::new(device, quality.figure_shadow_texels, quality.figure_shadow_reach);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let [props, figures] = [&prop_shadows.depths, &figure_shadows.depths].map(wgpu::BindingResource::TextureView);
        Self {
            state: state.clone(),
            quality,
            sharpness: 1.0,
            pipelines: Pipelines::new(device, &layouts, quality, state.target_format),
            canvas: Canvas::new(device, &layouts.picture, UVec2::ONE, quality.samples),
            frame: Uniforms::new::<uniforms::Frame>(device, &layouts.frame, 1),
            figures: Uniforms::new::<uniforms::Figure>(device, &layouts.figure, MAX_FIGURES),
            models: Vec::new(),
            props: Tiles::new(device, &garden.props),
            backdrop: Tiles::new(device, &garden.backdrop),
            undergrowth: Tiles::new(device, &garden.undergrowth),
            buildings: Mesh::from_flat(device, buildings),
            pools: Mesh::from_flat(device, &garden.pools),
            spray: Mesh::from_flat(device, &garden.spray),
            half_size,
            shadows: bind(device, &layouts.shadows, [props, figures, wgpu::BindingResource::Sampler(&sampler)]),
            layouts,
            prop_shadows,
            prop_shadow_focus: None,
            shadow_casters: Vec::new(),
            figure_shadows,
        }
    }

    pub fn add_model(&mut self, sculpture: &[Part]) -> ModelId {
        self.models.push(Model::new(&self.state.device, SkinnedMesh::of(sculpture, self.quality.coarseness)));
        ModelId(self.models.len() - 1)
    }

    /// Renders the scene to a texture, for showing in `place`, a rectangle in the window's pixels. Returns the egui
    /// callback that copies the texture there.
    pub fn draw(
        &mut self,
        place: egui::Rect,
        camera: &Camera,
        seconds: f32,
        mut figures: Vec<Figure>,
        buildings: &DrawList,
    ) -> Present {
        let pixels = Vec2::new(place.width(), place.height());
        self.fit_canvas(pixels);
        // Draw the nearest first, so that hidden pixels are never shaded.
        figures.sort_by(|a, b| a.centre.distance(camera.eye).total_cmp(&b.centre.distance(camera.eye)));
        figures.truncate(MAX_FIGURES);

        let prop_focus = self.prop_focus(camera.target);
        let world_to_clip = camera.world_to_clip(pixels.x / pixels.y);
        let frame = uniforms::Frame {
            world_to_clip,
            clip_to_world: world_to_clip.inverse(),
            world_to_prop_shadow: self.prop_shadows.world_to_clip(prop_focus),
            world_to_figure_shadow: self.figure_shadows.world_to_clip(camera.target),
            eye: camera.eye,
            seconds,
            toward_sun: TOWARD_SUN.extend(0.0),
            corner: Vec2::new(place.left(), place.top()),
            size: pixels,
        };
        let posed: Vec<uniforms::Figure> = figures.iter().map(Into::into).collect();
        self.state.queue.write_buffer(&self.frame.buffer, 0, bytemuck::bytes_of(&frame));
        self.state.queue.write_buffer(&self.figures.buffer, 0, bytemuck::cast_slice(&posed));

        let mut encoder = self.state.device.create_command_encoder(&Default::default());
        if self.prop_shadow_focus.replace(prop_focus) != Some(prop_focus) || self.shadow_casters != buildings.casters {
            self.shadow_casters.clone_from(&buildings.casters);
            self.draw_prop_shadows(&mut encoder, frame.world_to_prop_shadow);
        }
        self.draw_figure_shadows(&mut encoder, &figures, frame.world_to_figure_shadow);
        self.draw_picture(&mut encoder, &figures, buildings, &frame);
        self.state.queue.submit([encoder.finish()]);
        Present {
            pipeline: self.pipelines.present.clone(),
            frame: self.frame.group.clone(),
            picture: self.canvas.group(pixels).clone(),
        }
    }

    /// Returns the point on which to centre the scenery's shadow map. It follows the camera's `target` only once that
    /// is `PROP_SHADOW_STEP` metres away, since each move means drawing the map again.
    fn prop_focus(&self, target: Vec3) -> Vec3 {
        let roam = (self.half_size - PROP_SHADOW_FITS).max(Vec2::ZERO);
        let wanted = walk::on_ground(target.xz().clamp(-roam, roam));
        self.prop_shadow_focus.filter(|focus| focus.distance(wanted) < PROP_SHADOW_STEP).unwrap_or(wanted)
    }

    fn fit_canvas(&mut self, pixels: Vec2) {
        let longest_side = self.state.device.limits().max_texture_dimension_2d as f32;
        let scale = (self.quality.max_pixels / pixels.element_product()).sqrt().min(1.0) * self.sharpness;
        let size = (pixels * scale).round().clamp(Vec2::ONE, Vec2::splat(longest_side)).as_uvec2();
        if size != self.canvas.size {
            self.canvas = Canvas::new(&self.state.device, &self.layouts.picture, size, self.quality.samples);
        }
    }

    fn draw_prop_shadows(&self, encoder: &mut wgpu::CommandEncoder, world_to_clip: Mat4) {
        let mut pass = self.prop_shadows.begin(encoder);
        pass.set_bind_group(0, &self.frame.group, &[]);
        pass.set_pipeline(&self.pipelines.scenery_shadow);
        self.props.draw(&mut pass, world_to_clip, Vec3::ZERO, f32::INFINITY);
        self.buildings.draw_ranges(&mut pass, self.shadow_casters.iter().cloned());
    }

    fn draw_figure_shadows(&self, encoder: &mut wgpu::CommandEncoder, figures: &[Figure], world_to_clip: Mat4) {
        let mut pass = self.figure_shadows.begin(encoder);
        pass.set_bind_group(0, &self.frame.group, &[]);
        pass.set_pipeline(&self.pipelines.figure_shadow);
        self.draw_figures(&mut pass, figures, world_to_clip, |_| 2.0 * self.figure_shadows.texel_metres());
    }

    fn draw_picture(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        figures: &[Figure],
        buildings: &DrawList,
        frame: &uniforms::Frame,
    ) {
        let mut pass = self.canvas.begin(encoder);
        pass.set_bind_group(0, &self.frame.group, &[]);
        pass.set_bind_group(1, &self.shadows, &[]);
        pass.set_pipeline(&self.pipelines.figure);
        let metres_a_pixel = 2.0 / (self.canvas.size.y as f32 * frame.world_to_clip.row(1).truncate().length());
        let is_near =
            |it: &&Figure| it.centre.distance(frame.eye) < CROWD_METRES && is_in_view(it, frame.world_to_clip);
        let is_fine = figures.iter().filter(is_near).count() <= CROWD_FIGURES;
        let error = |at: Vec3| {
            let metres = at.distance(frame.eye);
            let error = self.quality.error_pixels * metres_a_pixel * metres;
            if metres < FACE_METRES && is_fine { error.min(FACE_ERROR_METRES) } else { error }
        };
        self.draw_figures(&mut pass, figures, frame.world_to_clip, error);
        let moving = Mesh::from_flat(&self.state.device, &buildings.moving);
        let Pipelines { scenery, pool, spray, sky, .. } = &self.pipelines;
        for (pipeline, mesh) in [(spray, &self.spray), (pool, &self.pools), (scenery, &moving)] {
            pass.set_pipeline(pipeline);
            mesh.draw(&mut pass);
        }
        self.buildings.draw_ranges(&mut pass, buildings.whole.iter().cloned());
        let near = self.quality.undergrowth_metres;
        let far = f32::INFINITY;
        for (tiles, reach) in [(&self.props, far), (&self.undergrowth, near), (&self.backdrop, far)] {
            tiles.draw(&mut pass, frame.world_to_clip, frame.eye, reach);
        }
        pass.set_pipeline(sky);
        pass.draw(0..3, 0..1);
    }

    fn draw_figures(
        &self,
        pass: &mut wgpu::RenderPass,
        figures: &[Figure],
        world_to_clip: Mat4,
        error_at: impl Fn(Vec3) -> f32,
    ) {
        for (index, figure) in figures.iter().enumerate().filter(|(_, figure)| is_in_view(figure, world_to_clip)) {
            pass.set_bind_group(2, &self.figures.group, &[(index * size_of::<uniforms::Figure>()) as u32]);
            self.models[figure.model.0].within(error_at(figure.centre) / figure.max_scale()).draw(pass);
        }
    }
}

/// Whether a figure's bounding sphere reaches within the four side planes of the view frustum.
fn is_in_view(figure: &Figure, world_to_clip: Mat4) -> bool {
    let [x, y, w] = [0, 1, 3].map(|row| world_to_clip.row(row));
    let inside = |side: glam::Vec4| side.dot(figure.centre.extend(1.0)) > -figure.radius * side.truncate().length();
    [w + x, w - x, w + y, w - y].into_iter().all(inside)
}
