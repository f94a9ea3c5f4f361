//! The 3D picture: the garden, and the dogs, people and treats in it. Every mesh is made here.

mod avatar;
mod camera;
mod colour;
mod dog;
mod figure;
mod garden;
mod gpu;
mod sculpt;
#[cfg(test)]
mod tests;
mod treat;

use courtyard_protocol::{Hand, Map, Pose, Rig};
use eframe::emath::GuiRounding;
use eframe::{egui, egui_wgpu};
use glam::{Vec2, Vec3};

pub use camera::Camera;

use avatar::AvatarModel;
use dog::DogModel;
use figure::{Figure, ModelId};
use gpu::Renderer;

/// Draws one world. It keeps that world's meshes on the graphics device.
pub struct Scene {
    renderer: Renderer,
    dog: DogModel,
    avatar: AvatarModel,
    treat: ModelId,
}

/// All that changes from frame to frame.
#[derive(Clone, Debug)]
pub struct View {
    pub camera: Camera,
    /// Any steadily rising time. It moves the water and blinks the eyes.
    pub seconds: f32,
    pub dogs: Vec<DogFigure>,
    pub avatars: Vec<AvatarFigure>,
    /// A treat whose Y is 0 lies on the ground.
    pub treats: Vec<Vec3>,
}

#[derive(Clone, Debug)]
pub struct DogFigure {
    /// Chooses the coat.
    pub id: u64,
    pub position: Vec2,
    pub heading: f32,
    pub pose: Pose,
    /// A point of the world that the head turns a little toward. It may change abruptly.
    pub look_at: Option<Vec3>,
    /// From 0 to 1: pricks the ears and tilts the head.
    pub alert: f32,
}

#[derive(Clone, Debug)]
pub struct AvatarFigure {
    /// Chooses the clothes, skin and hair.
    pub id: u64,
    pub position: Vec2,
    pub heading: f32,
    /// Metres so far, which drive the stride.
    pub walked: f32,
    pub speed: f32,
    /// What the hand is doing, and how far through it is, from 0 to 1.
    pub gesture: Option<(Hand, f32)>,
}

impl Scene {
    pub fn new(render_state: &egui_wgpu::RenderState, map: &Map, rig: &Rig) -> Self {
        let mut renderer = Renderer::new(render_state, &garden::build(map), map.half_size);
        let dog = DogModel::new(rig, |sculpture| renderer.add_model(sculpture));
        let avatar = AvatarModel::new(|sculpture| renderer.add_model(sculpture));
        let treat = renderer.add_model(&treat::sculpture());
        Self { renderer, dog, avatar, treat }
    }

    /// Draws `view` into `rect`. Call it at most once a frame, since each call draws over the same texture.
    /// The window itself must have no multisampling or depth buffer, which is how eframe makes it.
    pub fn paint(&mut self, ui: &egui::Ui, rect: egui::Rect, view: &View) {
        let pixels = rect.round_to_pixels(ui.pixels_per_point()) * ui.pixels_per_point();
        if !(pixels.is_finite() && pixels.size().min_elem() >= 0.5) {
            return;
        }
        let dogs = self.dog.figures(&view.dogs, view.seconds).into_iter();
        let avatars = view.avatars.iter().map(|avatar| self.avatar.figure(avatar, view.seconds));
        let treats = view.treats.iter().map(|&place| treat::figure(self.treat, place));
        let figures: Vec<Figure> = dogs.chain(avatars).chain(treats).collect();
        let present = self.renderer.draw(pixels, &view.camera, view.seconds, figures);
        ui.painter().add(egui_wgpu::Callback::new_paint_callback(rect, present));
    }
}
