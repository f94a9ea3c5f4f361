//! One frame in a world: read the controls, draw the garden, and lay the signs and cards over it.

mod animator;
mod captions;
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
mod toys;
mod trails;

use std::time::{Duration, Instant};

use courtyard::keymap::Legend;
use courtyard::scene::{self, Camera, Held, Ring, Scene, Subject, View};
use courtyard_link::Command;
use courtyard_link::client::{HeldControls, Playhead, Step};
use courtyard_protocol::{Intent, Thing, walk};
use eframe::egui::{Context, Rect, Response, Sense, Ui};
use eframe::{egui_wgpu, wgpu};
use glam::{Vec2, Vec3};

use crate::controls::{Action, Controls, Gamepad, Keys};
use crate::hud::Hud;
use crate::settings::{Settings, SettingsFile};
use crate::shell::{ClientHandle, Input};
use crate::sign_in::Arrival;
use animator::Animator;
use frame_rate::FrameRate;
use hand::{RightHand, SteeringContext};
use orbit::Orbit;
use overlay::Overlay;
use trails::Trails;

/// The pause between frames when drawing in software, which would otherwise starve the sound and the server.
const SOFTWARE_PAUSE: Duration = Duration::from_millis(35);
/// The most that the animation advances in one frame, however long the frame took.
const MAX_FRAME_SECONDS: f32 = 0.25;
/// The colour of the ring that shows where a prop would be put.
const PLACING_COLOUR: Vec3 = Vec3::new(1.0, 0.98, 0.92);

/// The state of the client's window while it is connected to a world: the 3D scene, the camera, the controls and the
/// HUD.
pub struct Play {
    pub client: ClientHandle,
    playhead: Playhead,
    scene: Scene,
    keys: Keys,
    hand: RightHand,
    /// The spot on the ground that was under the pointer in the last frame.
    pointed_at: Option<Vec2>,
    orbit: Orbit,
    animator: Animator,
    trails: Trails,
    hud: Hud,
    rest: Duration,
    frame_rate: FrameRate,
    began: Instant,
    last_frame: Instant,
}

impl Play {
    pub fn new(Arrival { client, invites }: Arrival, graphics: &egui_wgpu::RenderState, settings: &Settings) -> Self {
        let view = client.view();
        let is_software = graphics.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Self {
            scene: Scene::new(graphics, &view.map, &view.rig),
            playhead: Playhead::new(&client.state().history, Instant::now()),
            keys: Keys::default(),
            hand: RightHand::default(),
            pointed_at: None,
            trails: Trails::default(),
            orbit: Orbit::new(view),
            animator: Animator::default(),
            hud: Hud::new(&client, invites, settings),
            rest: if is_software { SOFTWARE_PAUSE } else { Duration::ZERO },
            frame_rate: FrameRate::new(scene::is_low(&graphics.adapter)),
            began: Instant::now(),
            last_frame: Instant::now(),
            client,
        }
    }

    pub fn guard_closing(&mut self, context: &Context) {
        self.hud.quitting.guard(context, &self.client);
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
        self.client.microphone.controls().is_key_held = controls.is_talking;

        let picture = self.hud.picture(ui.max_rect());
        self.show_world(ui, picture, &controls);
        for action in self.hud.show(ui, picture, &self.client, settings) {
            self.act(action, settings);
        }
        ui.ctx().request_repaint_after(self.rest);
    }

    fn act(&mut self, action: Action, settings: &mut SettingsFile) {
        let is_holding_out = self.hand.lure().is_some() || self.hand.is_target();
        match action {
            Action::Hand(hand) => self.client.send(Command::Hand(hand)),
            Action::LowerHand => self.hand.lower(),
            Action::Lure if self.hand.lure().is_some() => self.hand.lower(),
            Action::Lure => {
                self.hud.tray.is_open = false;
                self.hand.take_out_lure(self.client.view());
            }
            Action::Target if self.hand.is_target() => self.hand.lower(),
            Action::Target => self.hand.hold_out_as_target(self.client.view()),
            Action::NextProp => {
                // The pointer cannot both steer the lure and choose a spot.
                self.hand.lower();
                self.hud.tray.advance();
            }
            Action::PutAtPointer => self.client.send(self.hud.tray.put(self.pointed_at)),
            Action::PutAhead => self.client.send(self.hud.tray.put(None)),
            Action::ThrowAtPointer | Action::ThrowAhead => {
                self.hand.lower();
                let point = if action == Action::ThrowAtPointer { self.pointed_at } else { None };
                self.client.send(Command::Intent(Intent::Throw { point }));
            }
            Action::Send(control) => {
                if let Some(command) = control.command() {
                    self.client.send(command);
                }
            }
            Action::Game(_) => {
                self.client.push(Input::StopWalking);
                self.hud.act(action, &self.client, settings);
            }
            Action::ResetCamera => self.orbit.reset(self.client.view()),
            Action::CloseCards if is_holding_out && !self.hud.is_console_open() => self.hand.lower(),
            other => self.hud.act(other, &self.client, settings),
        }
    }

    fn show_world(&mut self, ui: &mut Ui, rect: Rect, controls: &Controls) {
        let now = Instant::now();
        let seconds = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f32().min(MAX_FRAME_SECONDS);
        let ground = ui.interact(rect, ui.scope_id().with("ground"), Sense::CLICK | Sense::DRAG);
        self.aim_camera(&ground, controls, seconds);

        let is_speaking = self.client.microphone.status().is_in_word;
        let is_walking = controls.walk != Vec2::ZERO;
        let step =
            is_walking.then(|| Step { direction: self.orbit.to_ground(controls.walk), run: controls.is_running });
        self.client.refresh();
        let state = self.client.state();
        let moment = self.playhead.advance(&state.history, now);
        let me = state.own_position.at(now);
        let view = state.view();
        let my_dog = moment.dogs.iter().find(|dog| Some(dog.id) == view.me.dog);
        let my_dog = my_dog.map(|dog| (dog.position, dog.state.attends == Some(view.my_id)));
        self.orbit.set_indoors(view.me.place != 0, to_stage(view, me));
        self.orbit.overlook(view.game_of(view.my_id).map(|(arena, _)| (arena.centre, arena.radius)), me);
        let is_led = view.me.moving && !is_walking;
        self.orbit.trail(is_led.then_some(view.me.heading), seconds);
        let camera = self.orbit.follow(me, my_dog, is_walking || view.me.moving, seconds);
        let clock = (now - self.began).as_secs_f32();
        let watched = view.watching.and_then(|room| Camera::watching(&view.map, room, rect.aspect_ratio(), clock));
        let camera = watched.unwrap_or(camera);
        let subject =
            Subject { place: view.watching.unwrap_or(view.me.place), person: watched.is_none().then_some(me) };
        let doors = plaques::lights(view);
        let plaques = plaques::gather(view, me);
        let half_size = view.map.half_size;
        let stage =
            SteeringContext { ground: &ground, camera: &camera, orbit: &self.orbit, view, trainer: me, seconds };
        let hand = self.hand.steer(controls, &stage);
        let glance = self.orbit.glance(view.me.heading);
        self.client.report_drawn(moment.tick, HeldControls { step, hand, glance });

        let view = self.client.view();
        let mut figures = View { camera, ..self.animator.view(&self.client, &moment, me, seconds) };
        let footprints = footprints::gather(view, self.hud.drawn_recordings(), me);
        let pillars = if footprints.is_empty() { Vec::new() } else { footprints::pillars(view, &figures) };
        let courses = courses::gather(view, self.hud.drawn_take());
        // In a game, the dogs' signs would hide the player whom the dog is following.
        let is_playing = view.game_of(view.my_id).is_some();
        let signs = (!is_playing).then(|| signs::gather(&self.client, &moment, me, &camera, is_speaking));
        let (my_signs, other_signs) = signs.unwrap_or_default();
        let tags = tags::gather(&self.client, &moment, me, now);
        let captions = captions::gather(&self.client, &moment, me, now);
        let is_pointer_free = hand.is_none_or(Held::is_target) && subject.person.is_some();

        self.pointed_at = ground.hover_pos().and_then(|place| camera.ground_at(rect, place));
        match self.pointed_at.filter(|_| is_pointer_free) {
            Some(spot) if self.hud.tray.is_open && ground.clicked() => self.client.send(self.hud.tray.put(Some(spot))),
            Some(centre) if self.hud.tray.is_open => {
                let radius = if self.hud.tray.chosen() == Thing::Mat { 0.6 } else { 0.25 };
                figures.rings.push(Ring { centre, radius, colour: PLACING_COLOUR });
            }
            Some(spot) if ground.clicked() => {
                self.client.send(Command::Intent(Intent::WalkTo { point: spot.clamp(-half_size, half_size) }));
            }
            _ => {}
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
        self.orbit.frame_lure(lure.map(|lure| lure.offset()));
        self.orbit.swing(controls.look * seconds);
        self.orbit.zoom((-controls.zoom * seconds).exp());
        // A drag's first frame is skipped: if it was slow, it includes the pointer's travel to where the drag began.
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

/// Returns the offset from this person to what the camera should face indoors: the room's first member of staff, or
/// else the door that leads on from an entrance hall. Anything within 1.5 metres is skipped.
fn to_stage(view: &courtyard_link::View, me: Vec2) -> Option<Vec2> {
    let staff = view.avatars.values().find(|avatar| avatar.is_staff() && avatar.place == view.me.place);
    let ways = || view.ways().filter(|way| way.from == view.me.place);
    let is_entrance_hall = ways().any(|way| way.to == 0);
    let onward = if is_entrance_hall { ways().find(|way| way.to != 0) } else { None };
    let spots = [staff.map(|staff| staff.footing.position()), onward.map(|way| way.door.centre())];
    spots.into_iter().flatten().map(|spot| spot - me).find(|way| way.length() > 1.5)
}

/// Returns the interpolation factor for exponential smoothing: the share of the gap to a target that closes in
/// `seconds`, at a decay rate of `rate` per second.
fn easing(rate: f32, seconds: f32) -> f32 {
    1.0 - (-rate * seconds).exp()
}
