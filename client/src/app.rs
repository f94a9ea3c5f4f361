//! The application, which shows either the sign-in screen or a world.

use std::time::Duration;

use eframe::egui;

use crate::controls::Gamepad;
use crate::play::Play;
use crate::settings::SettingsFile;
use crate::sign_in::SignInFlow;
use crate::size::Size;
use crate::visibility::Visibility;

/// How often a hidden window checks whether it is visible again, in case nothing tells it.
const HIDDEN_PAUSE: Duration = Duration::from_secs(2);
/// How often the sign-in screen polls the gamepad, which cannot wake the window.
const GAMEPAD_PAUSE: Duration = Duration::from_millis(250);

pub struct App<'a> {
    sign_in: SignInFlow,
    play: Option<Play>,
    settings: SettingsFile,
    visibility: Visibility,
    size: Size,
    gamepad: Gamepad,
    /// The callback that stops the server embedded in this program. It is run when the window closes.
    at_exit: &'a dyn Fn(),
}

impl<'a> App<'a> {
    pub fn new(sign_in: SignInFlow, settings: SettingsFile, at_exit: &'a dyn Fn()) -> Self {
        Self {
            sign_in,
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
    /// Joins and leaves worlds. eframe calls it even while the window is hidden.
    fn logic(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        if let Some(play) = &mut self.play {
            play.client.refresh();
            if let Some(token) = play.client.take_new_token() {
                self.sign_in.keep_token(Some(&token));
            }
            if let Some(ending) = play.client.state().ending().cloned() {
                self.play = None;
                self.sign_in.return_from_world(ending);
            } else {
                play.guard_closing(context);
            }
        }
        if let Some(graphics) = frame.wgpu_render_state()
            && let Some(arrival) = self.sign_in.poll(context, &mut self.settings)
        {
            self.play = Some(Play::new(arrival, graphics, self.settings.get()));
        }
    }

    /// Leaves the world and stops the embedded server. After Cmd+Q on macOS, nothing else runs after this.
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
            Some(_) if self.visibility.is_unmapped(frame) => ui.ctx().request_repaint_after(HIDDEN_PAUSE),
            Some(play) => play.show(ui, &mut self.gamepad, &mut self.settings),
            None => {
                self.gamepad.read(ui.ctx(), false);
                self.sign_in.show(ui);
                ui.ctx().request_repaint_after(if self.gamepad.is_in_use() { Duration::ZERO } else { GAMEPAD_PAUSE });
            }
        }
    }
}
