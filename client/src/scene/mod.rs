//! The 3D picture: the garden, its buildings, and the dogs, people and things in them. Every mesh is made here.

mod avatar;
mod ball;
mod bounds;
mod building;
mod butterfly;
mod camera;
mod colour;
mod dog;
mod figure;
mod fish;
mod flat_mesh;
mod garden;
mod gpu;
mod pieces;
mod props;
mod sculpt;
mod stick;
#[cfg(test)]
mod tests;
mod treat;

pub use courtyard_link::client::{Act, Held};
use courtyard_protocol::{Map, Pose, Rig, Thing};
use eframe::emath::GuiRounding;
use eframe::{egui, egui_wgpu};
use glam::{Vec2, Vec3};

pub use camera::Camera;
pub use gpu::is_low;
pub use pieces::{PIECE_COLOURS, PieceFigure, Ring};

use avatar::AvatarModel;
use building::Buildings;
use dog::DogModel;
use figure::{Figure, ModelId};
use gpu::Renderer;
use pieces::PieceModels;
use props::PropModels;

/// Draws one world. It keeps that world's meshes on the graphics device.
pub struct Scene {
    renderer: Renderer,
    buildings: Buildings,
    dog: DogModel,
    avatar: AvatarModel,
    pieces: PieceModels,
    props: PropModels,
    treat: ModelId,
    fish: ModelId,
    ball: ModelId,
    stick: ModelId,
    butterfly: ModelId,
}

/// All that a [`Scene`] needs to draw one frame.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub camera: Camera,
    /// The animation's clock, in seconds from any starting point. It moves the water and blinks the eyes.
    pub seconds: f32,
    pub subject: Subject,
    /// The lamp of each door, by its index in the map. A door that is left out is shut.
    pub doors: Vec<Light>,
    pub dogs: Vec<DogFigure>,
    pub avatars: Vec<AvatarFigure>,
    /// The position of each treat. One whose Y is 0 lies on the ground.
    pub treats: Vec<Vec3>,
    pub fish: Vec<Vec3>,
    pub balls: Vec<Vec3>,
    /// The mats, toys and treats that have been put on the ground, each with its position.
    pub props: Vec<(Thing, Vec3)>,
    pub butterflies: Vec<ButterflyFigure>,
    pub pieces: Vec<PieceFigure>,
    pub rings: Vec<Ring>,
}

/// The place and the person that the picture must show. Any wall or roof that would hide them is cut away.
#[derive(Clone, Copy, Debug, Default)]
pub struct Subject {
    /// The index in the map of the place whose floor is kept in view.
    pub place: u32,
    pub person: Option<Vec2>,
}

/// Where a door's sign is mounted. It stands on the lintel, or when that is cut away it hangs from the wall's stub,
/// clear of whoever is behind.
#[derive(Clone, Copy, Debug)]
pub struct SignMount {
    pub height: f32,
    /// The share of the sign that hangs below the mount's `height`, from 0 when it stands on the lintel to 1 when the
    /// lintel is cut away.
    pub share_below: f32,
}

/// The colour of the lamp over a door. The door is drawn open only while its lamp is green.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Light {
    Green,
    Red,
    /// The lamp is unlit, since the door is not a way out of the place that this person is in.
    #[default]
    Off,
}

#[derive(Clone, Debug, Default)]
pub struct DogFigure {
    pub id: u64,
    pub coat: u8,
    pub position: Vec2,
    pub heading: f32,
    pub pose: Pose,
    /// A point in the world that the dog turns its head a little toward. It may change abruptly, since the scene eases
    /// the turn.
    pub look_at: Option<Vec3>,
    /// How far the ears are pricked and the head is tilted, from 0 to 1.
    pub alert: f32,
    /// Where the ears turn, from -1 for the dog's right to 1 for its left.
    pub ear_side: f32,
    /// The ball or the toy that the dog has in its mouth.
    pub carried: Option<Thing>,
}

#[derive(Clone, Debug, Default)]
pub struct AvatarFigure {
    /// The avatar's id, which chooses a person's clothes, skin and hair, or the colour of a refrigerator avatar.
    pub id: u64,
    pub is_fridge: bool,
    /// Whether the person is staff, and so wears the uniform.
    pub is_staff: bool,
    pub position: Vec2,
    pub heading: f32,
    /// How far the avatar looks to the left of its heading (X) and upward (Y), in radians. The head and the trunk share
    /// the turn.
    pub glance: Vec2,
    /// The metres walked so far, which set the phase of the stride.
    pub walked: f32,
    pub speed: f32,
    /// The act that the avatar is performing, such as a click, a throw or a jump, and its progress from 0 to 1.
    pub gesture: Option<(Act, f32)>,
    /// The lure or the gesture that the right hand holds, with its point in the world, and how far the arm has reached
    /// toward it, from 0 to 1.
    pub held: Option<(Held, f32)>,
    /// The centre of a box that the avatar carries in both hands, and how far the hands have reached toward it, from 0
    /// to 1.
    pub load: Option<(Vec3, f32)>,
    /// Whether the avatar is in a submarine.
    pub is_afloat: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ButterflyFigure {
    pub place: Vec3,
    pub heading: f32,
    /// The phase of the butterfly's wings, counted in whole beats. Only the fractional part matters.
    pub beats: f32,
    /// How hard the butterfly is flying, from 0 when perched to 1 in flight.
    pub effort: f32,
}

impl Scene {
    pub fn new(render_state: &egui_wgpu::RenderState, map: &Map, rig: &Rig) -> Self {
        let buildings = Buildings::new(map);
        let mut renderer = Renderer::new(render_state, &garden::build(map), &buildings.facets, map.half_size);
        let dog = DogModel::new(rig, |sculpture| renderer.add_model(sculpture));
        let avatar = AvatarModel::new(|sculpture| renderer.add_model(sculpture));
        let pieces = PieceModels::new(|sculpture| renderer.add_model(sculpture));
        let props = PropModels::new(|sculpture| renderer.add_model(sculpture));
        let things = [treat::sculpture, fish::sculpture, ball::sculpture, stick::sculpture, butterfly::sculpture];
        let [treat, fish, ball, stick, butterfly] = things.map(|sculpture| renderer.add_model(&sculpture()));
        Self { renderer, buildings, dog, avatar, pieces, props, treat, fish, ball, stick, butterfly }
    }

    /// Draws `view` into `rect`. Call it at most once a frame, since each call draws over the same texture.
    /// The window itself must have no multisampling or depth buffer, which is how eframe makes it.
    pub fn paint(&mut self, ui: &egui::Ui, rect: egui::Rect, view: &View) {
        let pixels = rect.round_to_pixels(ui.pixels_per_point()) * ui.pixels_per_point();
        if !(pixels.is_finite() && pixels.size().min_elem() >= 0.5) {
            return;
        }
        let figures = self.figures(view);
        self.buildings.follow(view);
        let buildings = self.buildings.draw_list(view, view.camera.world_to_clip(pixels.aspect_ratio()));
        let present = self.renderer.draw(pixels, &view.camera, view.seconds, figures, &buildings);
        ui.painter().add(egui_wgpu::Callback::new_paint_callback(rect, present));
    }

    /// Sets the render scale: the picture is drawn at this share of its width and height, and stretched.
    pub fn set_sharpness(&mut self, share: f32) {
        self.renderer.sharpness = share;
    }

    /// Returns whether a building hides `point` from `eye`, with its walls and roof cut away as they were in the last
    /// frame.
    pub fn hides(&self, eye: Vec3, point: Vec3) -> bool {
        self.buildings.hides(eye, point)
    }

    /// Returns where to mount the sign of the door with this index, given how far its frame was cut away in the last
    /// frame drawn.
    pub fn sign_mount(&self, door: usize) -> SignMount {
        self.buildings.sign_mount(door)
    }

    fn figures(&mut self, view: &View) -> Vec<Figure> {
        let mut figures = Vec::new();
        for (figure, dog) in self.dog.figures(&view.dogs, view.seconds).into_iter().zip(&view.dogs) {
            match dog.carried {
                Some(Thing::Ball) => figures.push(ball::figure(self.ball, self.dog.mouth(&figure))),
                Some(toy) => figures.extend(self.props.carried(toy, self.dog.mouth(&figure))),
                None => {}
            }
            figures.push(figure);
        }
        for avatar in &view.avatars {
            let (mut figure, stick) = self.avatar.figure(avatar, view.seconds);
            if avatar.is_staff && !avatar.is_fridge {
                figures.push(self.avatar.dress_as_staff(&mut figure, avatar.id));
            }
            figures.push(figure);
            if avatar.is_afloat {
                let colour =
                    if Some(avatar.position) == view.subject.person { PIECE_COLOURS[2] } else { PIECE_COLOURS[0] };
                figures.push(self.pieces.submarine(avatar.position, avatar.heading, colour));
            }
            if let Some(stick) = stick {
                figures.push(stick.figure(self.stick));
                figures.extend(stick.bait().map(|place| treat::dangling(self.treat, place, view.seconds)));
            }
        }
        figures.extend(view.pieces.iter().filter_map(|piece| self.pieces.piece(piece)));
        figures.extend(view.rings.iter().map(|ring| self.pieces.ring(ring)));
        figures.extend(view.treats.iter().map(|&place| treat::loose(self.treat, place)));
        figures.extend(view.fish.iter().map(|&place| fish::figure(self.fish, place)));
        figures.extend(view.balls.iter().map(|&place| ball::loose(self.ball, place)));
        figures.extend(view.props.iter().filter_map(|&(kind, place)| self.props.lying(kind, place)));
        figures.extend(view.butterflies.iter().map(|each| butterfly::figure(self.butterfly, each)));
        figures
    }
}
