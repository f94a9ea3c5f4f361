//! One frame in a world: read the controls, draw the garden, and lay the signs and cards over it.

mod captions;
mod cast;
mod courses;
mod footprints;
mod frame_rate;
mod hand;
mod lure;
mod orbit;
mod overlay;
mod plaques;
mod props;
mod signal;
mod signs;
mod tags;
mod trails;

use std::time::{Duration, Instant};

use courtyard::keymap::Legend;
use courtyard::scene::{self, Camera, Scene, Subject, View};
use courtyard_link::Command;
use courtyard_protocol::walk;
use eframe::egui::{Context, Rect, Response, Sense, Ui};
use eframe::{egui_wgpu, wgpu};
use glam::Vec2;

use crate::controls::{Action, Controls, Gamepad, Keys};
use crate::door::Arrival;
use crate::hud::Hud;
use crate::settings::{Settings, SettingsFile};
use crate::visit::{Ending, Visit};
use cast::Cast;
use frame_rate::FrameRate;
use hand::{RightHand, Stage};
use orbit::Orbit;
use overlay::Overlay;
use trails::Trails;

/// Drawing in software would otherwise take every core from the sound and the server.
const SOFTWARE_REST: Duration = Duration::from_millis(35);
/// A longer gap between frames is not played out.
const LONGEST_FRAME_SECONDS: f32 = 0.25;

pub struct Play {
    visit: Visit,
    scene: Scene,
    keys: Keys,
    hand: RightHand,
    /// The spot on the ground that was under the pointer in the last frame.
    pointed_at: Option<Vec2>,
    orbit: Orbit,
    cast: Cast,
    trails: Trails,
    hud: Hud,
    rest: Duration,
    frame_rate: FrameRate,
    began: Instant,
    last_frame: Instant,
}

impl Play {
    pub fn new(Arrival { visit, invites }: Arrival, graphics: &egui_wgpu::RenderState, settings: &Settings) -> Self {
        // A copy, since making the meshes takes too long to hold up the connection.
        let view = visit.live().link.view().clone();
        let is_software = graphics.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Self {
            scene: Scene::new(graphics, &view.map, &view.rig),
            keys: Keys::default(),
            hand: RightHand::default(),
            pointed_at: None,
            trails: Trails::default(),
            orbit: Orbit::new(&view),
            cast: Cast::default(),
            hud: Hud::new(&visit, invites, settings),
            rest: if is_software { SOFTWARE_REST } else { Duration::ZERO },
            frame_rate: FrameRate::new(scene::is_low(&graphics.adapter)),
            began: Instant::now(),
            last_frame: Instant::now(),
            visit,
        }
    }

    pub fn ended(&self) -> Option<Ending> {
        self.visit.live().ended.clone()
    }

    /// A new one, as after a change of password.
    pub fn take_token(&self) -> Option<String> {
        self.visit.live().new_token.take()
    }

    pub fn guard_closing(&mut self, context: &Context) {
        self.hud.quitting.guard(context, &self.visit);
    }

    pub fn show(&mut self, ui: &mut Ui, gamepad: &mut Gamepad, settings: &mut SettingsFile) {
        let by_pad = gamepad.read(ui.ctx(), self.hand.lure().is_some());
        let controls = self.keys.read(ui.ctx(), &settings.get().keys, self.hud.wants_keys()).with(by_pad);
        let keymap = settings.get().keys.on(&self.keys.layout);
        Legend { keymap, is_for_pad: gamepad.is_in_use() }.install(ui.ctx());
        // Before the picture moves on, because a key answers the picture that is on screen.
        for &action in &controls.actions {
            self.act(action, settings);
        }
        self.visit.microphone.controls().is_key_held = controls.is_talking;

        let picture = self.hud.picture(ui.max_rect());
        self.show_world(ui, picture, &controls);
        for action in self.hud.show(ui, picture, &self.visit, settings) {
            self.act(action, settings);
        }
        ui.ctx().request_repaint_after(self.rest);
    }

    fn act(&mut self, action: Action, settings: &mut SettingsFile) {
        match action {
            Action::Hand(hand) => self.visit.use_hand(hand),
            Action::LowerHand => self.hand.lower(),
            Action::Lure if self.hand.lure().is_some() => self.hand.lower(),
            Action::Lure => self.hand.take_out_lure(self.visit.live().link.view()),
            Action::ThrowAtPointer | Action::ThrowAhead => {
                self.hand.lower();
                self.visit.order(Command::Throw(self.pointed_at.filter(|_| action == Action::ThrowAtPointer)));
            }
            Action::Jump => self.visit.order(Command::Jump),
            Action::Game(_) => {
                self.visit.live().stride = Default::default();
                self.hud.act(action, &self.visit, settings);
            }
            Action::ResetCamera => self.orbit.reset(self.visit.live().link.view()),
            Action::CloseCards if self.hand.lure().is_some() && !self.hud.is_console_open() => self.hand.lower(),
            other => self.hud.act(other, &self.visit, settings),
        }
    }

    fn show_world(&mut self, ui: &mut Ui, rect: Rect, controls: &Controls) {
        let now = Instant::now();
        let seconds = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f32().min(LONGEST_FRAME_SECONDS);
        let ground = ui.interact(rect, ui.scope_id().with("ground"), Sense::CLICK | Sense::DRAG);
        self.aim_camera(&ground, controls, seconds);

        let is_speaking = self.visit.microphone.status().is_in_word;
        let mut live = self.visit.live();
        live.stride
            .set((controls.walk != Vec2::ZERO).then(|| (self.orbit.to_ground(controls.walk), controls.is_running)));
        live.news.forget_old(now);
        let (moment, me) = live.picture(now);
        let view = live.link.view();
        let my_dog = moment.dogs.iter().find(|dog| Some(dog.id) == view.me.dog);
        let my_dog = my_dog.map(|dog| (dog.position, dog.state.attends == Some(view.my_id)));
        self.orbit.set_indoors(view.me.place != 0, to_stage(view, me));
        self.orbit.overlook(view.game_of(view.my_id).map(|(arena, _)| (arena.centre, arena.radius)), me);
        let is_led = view.me.moving && live.stride.held().is_none();
        self.orbit.trail(is_led.then_some(view.me.heading), seconds);
        let camera = self.orbit.follow(me, my_dog, live.stride.held().is_some() || view.me.moving, seconds);
        let clock = (now - self.began).as_secs_f32();
        let watched = view.watching.and_then(|room| Camera::watching(&view.map, room, rect.aspect_ratio(), clock));
        let camera = watched.unwrap_or(camera);
        let subject =
            Subject { place: view.watching.unwrap_or(view.me.place), person: watched.is_none().then_some(me) };
        let doors = plaques::lights(view);
        let plaques = plaques::gather(view, me);
        let half_size = view.map.half_size;
        let stage = Stage { ground: &ground, camera: &camera, orbit: &self.orbit, view, trainer: me, seconds };
        let hand = self.hand.steer(controls, &stage);
        live.glance = self.orbit.glance(view.me.heading);
        live.hand = hand;
        let figures = View { camera, ..self.cast.view(&live, &moment, me, seconds) };
        let footprints = footprints::gather(live.link.view(), self.hud.drawn_recordings(), me);
        let pillars = if footprints.is_empty() { Vec::new() } else { footprints::pillars(live.link.view(), &figures) };
        let courses = courses::gather(live.link.view(), self.hud.drawn_take());
        // In a game they would hide the player whom the dog is following.
        let is_playing = live.link.view().game_of(live.link.view().my_id).is_some();
        let signs = (!is_playing).then(|| signs::gather(&live, &moment, me, &camera, is_speaking));
        let (my_signs, other_signs) = signs.unwrap_or_default();
        let tags = tags::gather(&live, &moment, me, now);
        let captions = captions::gather(&live, &moment, me, now);
        let may_walk = live.hand.is_none() && subject.person.is_some();
        drop(live);

        self.pointed_at = ground.hover_pos().and_then(|place| camera.ground_at(rect, place));
        if let Some(spot) = self.pointed_at.filter(|_| may_walk && ground.clicked()) {
            self.visit.order(Command::Walk(spot.clamp(-half_size, half_size)));
        }
        let view = View { seconds: clock, subject, doors, ..figures };
        self.scene.set_sharpness(self.frame_rate.sharpness());
        self.scene.paint(ui, rect, &view);
        let places = view.dogs.iter().filter_map(|dog| camera.project(rect, walk::on_ground(dog.position)));
        self.frame_rate.count(now, || places.filter(|place| rect.contains(*place)).count());
        let painter = ui.painter_at(rect);
        self.trails.extend(&view);
        self.trails.paint(&painter, rect, &view);
        let scene = &self.scene;
        let columns = self.hud.columns();
        let mut overlay = Overlay { painter: &painter, rect, camera: &camera, scene, columns, taken: Vec::new() };
        footprints::paint(&overlay, &footprints, &pillars);
        courses::paint(&overlay, courses);
        // A door's sign cannot move, so it takes its place first.
        plaques::paint(&mut overlay, plaques);
        signs::paint(&mut overlay, my_signs);
        tags::paint(&mut overlay, tags);
        signs::paint(&mut overlay, other_signs);
        captions::paint(&mut overlay, captions);
        self.hand.paint(&painter);
    }

    fn aim_camera(&mut self, ground: &Response, controls: &Controls, seconds: f32) {
        let lure = self.hand.lure();
        self.orbit.keep_clear_of(self.hud.columns()[0], ground.rect);
        self.orbit.survey(lure.map(|lure| lure.offset()));
        self.orbit.swing(controls.look * seconds);
        self.orbit.zoom((-controls.zoom * seconds).exp());
        // A slow frame also holds the pointer's way to where the drag began.
        if !ground.drag_started() {
            self.orbit.drag(ground.drag_delta());
        }
        if ground.hovered() {
            let (scrolled, pinched) = ground.ctx.input(|input| (input.smooth_scroll_delta().y, input.zoom_delta()));
            // While the lure is out, the wheel sets its height.
            self.orbit.zoom(if lure.is_some() { 1.0 } else { (-scrolled / 300.0).exp() } / pinched);
        }
    }
}

/// The way to the room's first scripted staff, or else the door that leads on from an entrance hall.
/// What is at arm's length does not count.
fn to_stage(view: &courtyard_link::View, me: Vec2) -> Option<Vec2> {
    let staff = view.avatars.values().find(|avatar| avatar.is_staff() && avatar.place == view.me.place);
    let ways = || view.ways().filter(|way| way.from == view.me.place);
    let onward = ways().find(|way| way.to != 0).filter(|_| ways().any(|way| way.to == 0));
    let spots = [staff.map(|staff| staff.footing.position()), onward.map(|way| way.door.centre())];
    spots.into_iter().flatten().map(|spot| spot - me).find(|way| way.length() > 1.5)
}

/// The share of a gap that closes in `seconds`, if it shrinks `rate` times its size each second.
fn easing(rate: f32, seconds: f32) -> f32 {
    1.0 - (-rate * seconds).exp()
}
