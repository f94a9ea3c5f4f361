//! The keys, and the three steps of a first lesson.

use eframe::egui::{self, Label, Ui, text::LayoutJob};

use crate::play::keys::Action;
use crate::theme::{self, aside, key_cap};

const STEPS: [(&str, &str); 3] = [
    ("1. Charge the clicker", "Click, then treat. Do it about ten times."),
    ("2. Capture a sit", "Each time it sits, click and treat."),
    ("3. Name it", "Say your word as it starts to sit, then click and treat. Three to six times."),
];

const KEYS: [[(&str, &str); 2]; 4] = [
    [("WASD", "walk"), ("Shift", "run")],
    [("Drag", "look"), ("Wheel", "zoom")],
    [("Space", "talk"), ("M", "mute")],
    [("V", "reset view"), ("N", "next dog")],
];

pub(super) fn show(ui: &mut Ui) -> Option<Action> {
    ui.heading("A first lesson");
    for (step, how) in STEPS {
        let mut text = LayoutJob::default();
        text.append(&format!("{step}\n"), 0.0, egui::TextFormat::simple(theme::BODY, theme::LEAF));
        text.append(how, 0.0, egui::TextFormat::simple(theme::SMALL, theme::INK));
        ui.add(Label::new(text).wrap());
    }
    ui.separator();
    egui::Grid::new("keys").spacing([6.0, 3.0]).min_col_width(0.0).show(ui, |ui| {
        for row in KEYS {
            for (key, effect) in row {
                key_cap(ui, key);
                ui.label(aside(effect));
            }
            ui.end_row();
        }
    });
    ui.button("Got it").clicked().then_some(Action::Help)
}
