//! The microphone's card, with its state and level, and when unfolded the sound settings.

use std::time::Instant;

use courtyard_link::client::Tone;
use eframe::egui::{self, Align, ComboBox, Label, Layout, RichText, Slider, Ui};

use crate::audio::{Condition, Mode, Sound, Status, System};
use crate::settings::{Settings, SettingsFile};
use crate::shell::ClientHandle;
use courtyard::theme::{self, aside};
use courtyard::{keymap, widgets};

const MODES: [(Option<Mode>, &str); 4] = [
    (None, "Open only if alone at home"),
    (Some(Mode::Open), "Open microphone"),
    (Some(Mode::PushToTalk), "Push to talk"),
    (Some(Mode::Mute), "Mute"),
];
const DEFAULT_DEVICE: &str = "System default";

pub(super) struct Voice {
    is_unfolded: bool,
    /// The microphone mode that was chosen before muting, which unmuting restores. `None` is the default mode.
    before_mute: Option<Mode>,
    volume: u8,
    /// Whether the microphone had defaulted to push-to-talk, because the world is shared, when the card was last shown.
    /// The person is told when this becomes true.
    was_shared: bool,
}

impl Voice {
    pub fn new(settings: &Settings) -> Self {
        Self { is_unfolded: false, before_mute: None, volume: settings.volume.min(100), was_shared: false }
    }

    pub fn is_unfolded(&self) -> bool {
        self.is_unfolded
    }

    pub fn fold(&mut self) {
        self.is_unfolded = false;
    }

    pub fn toggle_mute(&mut self, client: &ClientHandle, settings: &mut SettingsFile) {
        let mode = if settings.get().mode == Some(Mode::Mute) { self.before_mute } else { Some(Mode::Mute) };
        self.choose(mode, client, settings);
    }

    fn choose(&mut self, mode: Option<Mode>, client: &ClientHandle, settings: &mut SettingsFile) {
        let before = std::mem::replace(&mut client.microphone.controls().chosen_mode, mode);
        if before != Some(Mode::Mute) {
            self.before_mute = before;
        }
        settings.change(|settings| settings.mode = mode);
    }

    pub fn show(&mut self, ui: &mut Ui, client: &ClientHandle, settings: &mut SettingsFile) {
        let status = client.microphone.status();
        let controls = client.microphone.controls().clone();
        let is_shared = controls.chosen_mode.is_none() && !controls.is_alone_at_home;
        if status.condition == Condition::Working {
            if is_shared && !self.was_shared {
                client.notify(
                    Tone::Good,
                    keymap::fill(ui.ctx(), "this world is shared, so hold {talk} to talk to your dog"),
                );
            }
            self.was_shared = is_shared;
        }
        let (title, is_live) = match (controls.mode(), &status.condition) {
            (Mode::Mute, _) => ("Muted ({mute})", false),
            (_, Condition::Closed) => ("Opening…", false),
            (_, Condition::Failed(_)) => ("No microphone", false),
            (Mode::Open, _) => ("Microphone open", true),
            (Mode::PushToTalk, _) if controls.is_key_held => ("Listening", true),
            (Mode::PushToTalk, _) => ("Hold {talk} to talk", false),
        };
        ui.horizontal(|ui| {
            ui.set_min_height(super::BUTTON_HEIGHT);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.is_unfolded ^= ui.add(egui::Button::new("Sound").selected(self.is_unfolded)).clicked();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(keymap::fill(ui.ctx(), title)).truncate())
                });
            });
        });
        if let Condition::Failed(cause) = &status.condition {
            if !self.is_unfolded {
                return;
            }
            ui.add(Label::new(aside(cause).color(theme::BRICK)).wrap());
            ui.add(Label::new(aside("A typed word works as a cue too.")).wrap());
            if ui.button("Try again").clicked() {
                client.microphone.controls().attempt += 1;
            }
        } else {
            show_meter(ui, status.level, is_live);
            show_warning(ui, &status);
        }
        show_miss(ui, client);
        if self.is_unfolded {
            ui.separator();
            show_picker(ui, &status, client, settings);
            for (mode, name) in MODES {
                if ui.radio(controls.chosen_mode == mode, name).clicked() {
                    self.choose(mode, client, settings);
                }
            }
            self.show_volume(ui, client, settings);
        }
    }

    fn show_volume(&mut self, ui: &mut Ui, client: &ClientHandle, settings: &mut SettingsFile) {
        ui.horizontal(|ui| {
            let label = ui.label(aside("Volume"));
            ui.spacing_mut().slider_width = ui.available_width();
            let slider = ui.add(Slider::new(&mut self.volume, 0..=100).show_value(false)).labelled_by(label.id);
            client.speakers.set_volume(self.volume);
            if slider.drag_stopped() || (slider.changed() && !slider.is_pointer_button_down_on()) {
                settings.change(|settings| settings.volume = self.volume);
                client.speakers.play_own(Sound::Pet);
            }
        });
    }
}

fn show_meter(ui: &mut Ui, level: f32, is_live: bool) {
    let colour = match level {
        _ if !is_live => theme::FADED_INK.gamma_multiply(0.5),
        0.99.. => theme::BRICK,
        _ => theme::LEAF,
    };
    widgets::bar(ui, level, colour);
}

fn show_warning(ui: &mut Ui, status: &Status) {
    if status.is_playback {
        ui.add(Label::new(aside("This is your speakers' sound, calls and videos too.").color(theme::BRICK)).wrap());
    } else if status.gives_only_zeros {
        let advice = System::THIS.how_to_unblock();
        ui.add(Label::new(aside(format!("No sound has come from it yet. {advice}"))).wrap());
    }
}

fn show_miss(ui: &mut Ui, client: &ClientHandle) {
    if let Some((advice, opacity)) = client.state().activity.miss_hint.at(Instant::now()) {
        ui.add(Label::new(aside(advice).color(theme::INK.gamma_multiply(opacity))).wrap());
    }
}

fn show_picker(ui: &mut Ui, status: &Status, client: &ClientHandle, settings: &mut SettingsFile) {
    let chosen = settings.get().microphone.clone();
    let listed = status.devices.iter().map(|device| (Some(&device.id), device.title()));
    let choices = [(None, DEFAULT_DEVICE.to_owned())].into_iter().chain(listed);
    let shown =
        choices.clone().find(|(id, _)| *id == chosen.as_ref()).map_or("Not plugged in".into(), |(_, name)| name);
    let picker = ComboBox::from_id_salt("microphone").selected_text(shown).width(ui.available_width()).truncate();
    let list = picker.show_ui(ui, |ui| {
        for (id, name) in choices {
            if ui.selectable_label(id == chosen.as_ref(), RichText::new(name)).clicked() {
                client.microphone.controls().device = id.cloned();
                settings.change(|settings| settings.microphone = id.cloned());
            }
        }
    });
    // Devices are listed when one is opened, and one may have been plugged in since.
    if list.response.clicked() {
        client.microphone.controls().attempt += 1;
    }
}
