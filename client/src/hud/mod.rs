//! The cards round the picture: a column in each top corner, and the trainer's hands along the bottom.

mod console;
mod help;
mod voice;
mod words;

use std::time::Duration;

use eframe::egui::{self, Align2, Area, ComboBox, Id, Label, Rect, RichText, ScrollArea, Ui, vec2};

use crate::complain;
use crate::host::Invitation;
use crate::play::keys::{Action, HANDS};
use crate::settings::{Settings, SettingsFile};
use crate::theme::{self, GAP, aside, card, key_button};
use crate::visit::Visit;
use console::Console;
use voice::Voice;
use words::Words;

const COLUMN_WIDTH: f32 = 250.0;
const BUTTON_HEIGHT: f32 = 28.0;
const HAND_HEIGHT: f32 = 38.0;
/// How long a hand's button stays lit.
const FLASH: Duration = Duration::from_millis(250);

pub struct Hud {
    console: Console,
    voice: Voice,
    words: Words,
    invitation: Option<Invitation>,
    /// What is wrong with the settings file, until it has been read.
    trouble: Option<String>,
    /// Where the left and right columns were in the last frame.
    columns: [Rect; 2],
}

impl Hud {
    pub fn new(visit: &Visit, invitation: Option<Invitation>, settings: &Settings) -> Self {
        let (console, voice, words) = (Console::new(visit), Voice::new(settings), Words::new(settings));
        Self { console, voice, words, invitation, trouble: None, columns: [Rect::NOTHING; 2] }
    }

    pub fn act(&mut self, action: Action, visit: &Visit, settings: &mut SettingsFile) {
        match action {
            Action::RepeatWord(slot) => self.words.repeat(slot, visit),
            Action::TypeWord => self.words.begin_typing(),
            Action::Console => self.console.open(),
            Action::Help => {
                let show_help = self.console.close() || !settings.get().show_help;
                settings.change(|settings| settings.show_help = show_help);
            }
            Action::Mute => self.voice.toggle_mute(visit, settings),
            Action::NextDog => {
                let (dogs, addressed) = my_dogs(visit);
                let next = addressed.map_or(0, |index| (index + 1) % dogs.len());
                dogs.into_iter().nth(next).into_iter().for_each(|dog| visit.address(dog));
            }
            Action::CloseCards => {
                self.console.close();
                self.voice.fold();
            }
            Action::Hand(_) | Action::ResetCamera => {}
        }
    }

    pub fn columns(&self) -> [Rect; 2] {
        self.columns
    }

    /// Returns what was asked for with the mouse.
    pub fn show(&mut self, context: &egui::Context, visit: &Visit, settings: &mut SettingsFile) -> Vec<Action> {
        let mut actions = Vec::new();
        let bar = Area::new(Id::unique("hands")).anchor(Align2::CENTER_BOTTOM, [0.0, -GAP]).show(context, |ui| {
            card(ui, None, |ui| self.show_bar(ui, visit, settings, &mut actions));
        });
        let height = context.content_rect().height() - bar.response.rect.height() - 3.0 * GAP;

        let left = column(context, Align2::LEFT_TOP, height, |ui| {
            card(ui, None, |ui| self.show_menu(ui, visit, settings.get(), &mut actions));
            if self.console.is_open() {
                self.console.show(ui, visit, height - ui.min_rect().height() - GAP);
            } else if settings.get().show_help {
                card(ui, COLUMN_WIDTH, |ui| actions.extend(help::show(ui)));
            }
        });
        let right = column(context, Align2::RIGHT_TOP, height, |ui| {
            card(ui, COLUMN_WIDTH, |ui| self.voice.show(ui, visit, settings));
            self.show_notices(ui, visit, settings);
            if !self.voice.is_unfolded() {
                self.show_invitation(ui);
            }
        });
        self.columns = [left, right];
        actions
    }

    fn show_bar(&mut self, ui: &mut Ui, visit: &Visit, settings: &mut SettingsFile, actions: &mut Vec<Action>) {
        let live = visit.live();
        let gesture = live.news.gestures.get(&live.link.view().my_id).filter(|(_, at)| at.elapsed() < FLASH);
        let flashing = gesture.map(|(hand, _)| *hand);
        drop(live);
        self.words.show_keys(ui, actions);
        ui.horizontal(|ui| {
            for (key, hand, label) in HANDS {
                let button = key_button(ui, key.name(), label, HAND_HEIGHT, flashing == Some(hand));
                // On the way down, as a key does: timing is the whole point of a click.
                if button.hovered() && ui.input(|input| input.pointer.primary_pressed()) {
                    actions.push(Action::Hand(hand));
                }
            }
            ui.add_space(4.0);
            self.words.show_box(ui, visit, settings);
        });
    }

    fn show_menu(&mut self, ui: &mut Ui, visit: &Visit, settings: &Settings, actions: &mut Vec<Action>) {
        ui.horizontal(|ui| {
            let is_helping = settings.show_help && !self.console.is_open();
            if key_button(ui, "H", "Help", BUTTON_HEIGHT, is_helping).clicked() {
                actions.push(Action::Help);
            }
            if key_button(ui, "/", "Console", BUTTON_HEIGHT, self.console.is_open()).clicked() && !self.console.close()
            {
                actions.push(Action::Console);
            }
        });
        let (dogs, addressed) = my_dogs(visit);
        if dogs.len() > 1 {
            let shown = addressed.and_then(|index| dogs.get(index)).map_or("Dogs", String::as_str);
            let width = ui.min_rect().width();
            ui.set_max_width(width);
            ComboBox::from_id_salt("dog").selected_text(shown).width(width).truncate().show_ui(ui, |ui| {
                for (index, dog) in dogs.iter().enumerate() {
                    if ui.selectable_label(Some(index) == addressed, dog).clicked() {
                        visit.address(dog.clone());
                    }
                }
            });
        }
    }

    fn show_notices(&mut self, ui: &mut Ui, visit: &Visit, settings: &mut SettingsFile) {
        let notices = visit.live().news.notices.clone();
        for (notice, _) in notices.iter().rev() {
            card(ui, COLUMN_WIDTH, |ui| {
                ui.add(Label::new(RichText::new(theme::sentence(notice)).color(theme::BRICK)).wrap())
            });
        }
        self.trouble = settings.take_trouble().inspect(|trouble| complain(trouble)).or(self.trouble.take());
        self.trouble.take_if(|trouble| {
            card(ui, COLUMN_WIDTH, |ui| {
                ui.add(Label::new(aside(theme::sentence(trouble)).color(theme::BRICK)).wrap());
                ui.button("OK").clicked()
            })
        });
    }

    fn show_invitation(&mut self, ui: &mut Ui) {
        self.invitation.take_if(|Invitation { commands, reach }| {
            card(ui, COLUMN_WIDTH, |ui| {
                ui.label(aside(format!("Friends {reach} join with")));
                for command in commands.iter() {
                    ui.add(Label::new(RichText::new(command.replace(" ws:", "\n  ws:")).monospace()).wrap());
                }
                let buttons = ui.horizontal(|ui| {
                    if ui.button("Copy").clicked() {
                        ui.ctx().copy_text(commands.join("\n"));
                    }
                    ui.button("Hide").clicked()
                });
                buttons.inner
            })
        });
    }
}

/// A corner's cards, which scroll if they would reach the bar.
fn column(context: &egui::Context, corner: Align2, height: f32, cards: impl FnOnce(&mut Ui)) -> Rect {
    let inward = -corner.to_sign() * GAP;
    let area = Area::new(Id::unique(corner)).anchor(corner, inward).default_size(vec2(COLUMN_WIDTH, height)).show(
        context,
        |ui| {
            ui.set_max_height(height);
            ScrollArea::vertical().max_height(height).show(ui, cards);
        },
    );
    area.response.rect
}

/// The names of this person's dogs, and which of them is addressed.
fn my_dogs(visit: &Visit) -> (Vec<String>, Option<usize>) {
    let live = visit.live();
    let view = live.link.view();
    let mine = || view.dogs.iter().filter(|(_, dog)| dog.owner == view.my_name);
    (mine().map(|(_, dog)| dog.name.clone()).collect(), mine().position(|(&id, _)| Some(id) == view.me.dog))
}
