//! One frame in a world: read the keys, draw the garden, and lay the signs and cards over it.

mod cast;
pub mod keys;
mod orbit;
mod signs;

use std::time::{Duration, Instant};

use courtyard::scene::{Scene, View};
use courtyard_link::LinkError;
use eframe::egui::{Sense, Ui};
use eframe::{egui_wgpu, wgpu};

use crate::door::Arrival;
use crate::hud::Hud;
use crate::settings::{Settings, SettingsFile};
use crate::visit::Visit;
use cast::Cast;
use keys::{Action, Keys};
use orbit::Orbit;

/// Drawing in software would otherwise take every core from the sound and the server.
const SOFTWARE_REST: Duration = Duration::from_millis(35);
/// A longer gap between frames is not played out.
const LONGEST_FRAME_SECONDS: f32 = 0.25;

pub struct Play {
    visit: Visit,
    scene: Scene,
    keys: Keys,
    orbit: Orbit,
    cast: Cast,
    hud: Hud,
    rest: Duration,
    began: Instant,
    last_frame: Instant,
}

impl Play {
    pub fn new(Arrival { visit, invitation }: Arrival, graphics: &egui_wgpu::RenderState, settings: &Settings) -> Self {
        // A copy, since making the meshes takes too long to hold up the connection.
        let view = visit.live().link.view().clone();
        let is_software = graphics.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Self {
            scene: Scene::new(graphics, &view.map, &view.rig),
            keys: Keys::default(),
            orbit: Orbit::new(&view),
            cast: Cast::default(),
            hud: Hud::new(&visit, invitation, settings),
            rest: if is_software { SOFTWARE_REST } else { Duration::ZERO },
            began: Instant::now(),
            last_frame: Instant::now(),
            visit,
        }
    }

    pub fn ended(&self) -> Option<LinkError> {
        self.visit.live().ended.clone()
    }

    pub fn show(&mut self, ui: &mut Ui, settings: &mut SettingsFile) {
        // Before the picture moves on, because a key answers the picture that is on screen.
        for action in self.keys.read(ui.ctx()) {
            self.act(action, settings);
        }
        self.visit.microphone.controls().is_key_held = self.keys.is_talking();

        self.show_world(ui);
        for action in self.hud.show(ui.ctx(), &self.visit, settings) {
            self.act(action, settings);
        }
        ui.ctx().request_repaint_after(self.rest);
    }

    fn act(&mut self, action: Action, settings: &mut SettingsFile) {
        match action {
            Action::Hand(hand) => self.visit.use_hand(hand),
            Action::ResetCamera => self.orbit.reset(self.visit.live().link.view()),
            other => self.hud.act(other, &self.visit, settings),
        }
    }

    fn show_world(&mut self, ui: &mut Ui) {
        let (rect, now) = (ui.max_rect(), Instant::now());
        let seconds = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f32().min(LONGEST_FRAME_SECONDS);
        let ground = ui.allocate_rect(rect, Sense::DRAG);
        let columns = self.hud.columns();
        self.orbit.keep_clear_of(columns[0], rect);
        // A slow frame also holds the pointer's way to where the drag began.
        if !ground.drag_started() {
            self.orbit.drag(ground.drag_delta());
        }
        if ground.hovered() {
            self.orbit.zoom(ui.input(|input| (-input.smooth_scroll_delta().y / 300.0).exp() / input.zoom_delta()));
        }

        let is_speaking = self.visit.microphone.status().is_in_word;
        let mut live = self.visit.live();
        live.stride = self.keys.walk().map(|(way, run)| (self.orbit.to_ground(way), run));
        live.news.forget_old(now);
        let (moment, me) = live.picture(now);
        let (dogs, avatars) = self.cast.figures(&live, &moment, me, is_speaking, seconds);
        let signs = signs::gather(&live, &moment, is_speaking);
        let view = live.link.view();
        let my_dog = moment.dogs.iter().find(|dog| Some(dog.id) == view.me.dog).map(|dog| dog.position);
        let camera = self.orbit.follow(me, my_dog, live.stride.is_some() || view.me.moving, seconds);
        drop(live);

        let seconds = (now - self.began).as_secs_f32();
        self.scene.paint(ui, rect, &View { camera, seconds, dogs, avatars, treats: moment.treats });
        signs::paint(ui.painter(), rect, columns, &camera, signs);
    }
}

/// The share of a gap that closes in `seconds`, if it shrinks `rate` times its size each second.
fn easing(rate: f32, seconds: f32) -> f32 {
    1.0 - (-rate * seconds).exp()
}
