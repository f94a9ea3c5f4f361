//! The window is either at the door of a world, or in it.

use std::time::Duration;

use eframe::egui;

use crate::controls::Gamepad;
use crate::door::Door;
use crate::play::Play;
use crate::settings::SettingsFile;
use crate::size::Size;
use crate::visibility::Visibility;

/// How often a window that is off the screen looks whether it is back, in case nothing tells it.
const HIDDEN_REST: Duration = Duration::from_secs(2);
/// A gamepad cannot wake the window, so the door looks for a touch this often.
const GAMEPAD_REST: Duration = Duration::from_millis(250);

pub struct App<'a> {
    door: Door,
    play: Option<Play>,
    settings: SettingsFile,
    visibility: Visibility,
    size: Size,
    gamepad: Gamepad,
    /// Stops the window's own world.
    at_exit: &'a dyn Fn(),
}

impl<'a> App<'a> {
    pub fn new(door: Door, settings: SettingsFile, at_exit: &'a dyn Fn()) -> Self {
        Self {
            door,
            play: None,
            settings,
            visibility: Visibility::default(),
            size: Size::default(),
            gamepad: Gamepad::open(),
            at_exit,
        }
    }
}

impl eframe::App for App<'_> {
    /// This runs even while the window is hidden, so that a hidden window still joins and leaves.
    fn logic(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        if let Some(end) = self.play.as_ref().and_then(Play::ended) {
            self.play = None;
            self.door.turn_out(end);
        }
        if let Some(token) = self.play.as_ref().and_then(Play::take_token) {
            self.door.keep_token(Some(&token));
        }
        if let Some(play) = &mut self.play {
            play.guard_closing(context);
        }
        if let Some(graphics) = frame.wgpu_render_state()
            && let Some(arrival) = self.door.poll(context, &mut self.settings)
        {
            self.play = Some(Play::new(arrival, graphics, self.settings.get()));
        }
    }

    /// After Cmd+Q on macOS, this is the last that the program does.
    fn on_exit(&mut self) {
        self.play = None;
        (self.at_exit)();
    }

    fn raw_input_hook(&mut self, _: &egui::Context, input: &mut egui::RawInput) {
        input.events.extend(self.gamepad.cursor.take_events());
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        self.size.follow(ui.ctx(), &mut self.settings);
        match &mut self.play {
            Some(_) if self.visibility.is_unmapped(frame) => ui.ctx().request_repaint_after(HIDDEN_REST),
            Some(play) => play.show(ui, &mut self.gamepad, &mut self.settings),
            None => {
                self.gamepad.read(ui.ctx(), false);
                self.door.show(ui);
                ui.ctx().request_repaint_after(if self.gamepad.is_in_use() { Duration::ZERO } else { GAMEPAD_REST });
            }
        }
    }
}
