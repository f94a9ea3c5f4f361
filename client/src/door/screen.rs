//! The sign-in screen, which also says why a world is out of reach.

use courtyard_protocol::limits::{NAME_CHARS, PASSWORD_BYTES};
use eframe::egui::{self, Align2, Button, Color32, Key, Label, RichText, TextEdit, Ui, vec2};

use super::{Destination, Door, State};
use courtyard::theme::{self, aside};

const WIDTH: f32 = 400.0;
const MOST_URL_CHARS: usize = 300;
const MOST_TROUBLE_CHARS: usize = 400;
const REPORT_WIDTH: f32 = 900.0;
const MOST_REPORT_CHARS: usize = 40_000;
/// The card's height without the report, with some room round it.
const TRIMMINGS: f32 = 230.0;

impl Door {
    pub fn show(&mut self, ui: &mut Ui) {
        paint_hills(ui);
        let has_report = self.trouble.as_ref().is_some_and(|trouble| trouble.cause.contains('\n'));
        let width = if has_report { REPORT_WIDTH.min(ui.max_rect().width() - 2.0 * theme::GAP) } else { WIDTH };
        egui::Area::new(egui::Id::unique("door")).anchor(Align2::CENTER_CENTER, [0.0, 0.0]).show(ui.ctx(), |ui| {
            theme::card(ui, width, |ui| {
                egui::Frame::new().inner_margin(10).show(ui, |ui| {
                    ui.label(RichText::new("Courtyard").font(theme::TITLE));
                    if matches!(self.state, State::Asking) { self.ask(ui) } else { self.show_progress(ui) }
                });
            });
        });
    }

    fn show_progress(&mut self, ui: &mut Ui) {
        match &self.destination {
            Destination::Home { .. } => drop(ui.label("Opening your garden…")),
            Destination::Away { url, .. } => {
                ui.add(Label::new(format!("Joining {url}…")).truncate());
                if ui.button("Cancel").clicked() {
                    self.state = State::Asking;
                }
            }
        }
    }

    fn ask(&mut self, ui: &mut Ui) {
        if let Destination::Away { url, password } = &mut self.destination {
            field(ui, "World", TextEdit::singleline(url).char_limit(MOST_URL_CHARS));
            field(ui, "Your name", TextEdit::singleline(&mut self.name).char_limit(NAME_CHARS));
            let secret =
                field(ui, "Password", TextEdit::singleline(password).password(true).char_limit(PASSWORD_BYTES));
            if ui.memory(|memory| memory.focused().is_none()) {
                secret.request_focus();
            }
            ui.label(aside("New here? Any unused name becomes your account."));
        } else if self.trouble.as_ref().is_some_and(|trouble| trouble.is_refusal) {
            field(ui, "Your name", TextEdit::singleline(&mut self.name).char_limit(NAME_CHARS));
        }
        if let Some(trouble) = &self.trouble {
            show_trouble(ui, &trouble.cause);
        }
        ui.add_space(6.0);
        let verb = match (self.has_been_inside, &self.trouble) {
            (true, _) => "Rejoin",
            (false, Some(_)) => "Try again",
            (false, None) => "Join",
        };
        ui.horizontal(|ui| {
            let join = ui.add(Button::new(verb).fill(theme::HONEY).min_size(vec2(110.0, 32.0)));
            if ui.add(Button::new("Quit").min_size(vec2(70.0, 32.0))).clicked() {
                ui.ctx().send_viewport_cmd(egui::ViewportCommand::Close);
            } else if join.clicked() || ui.input(|input| input.key_pressed(Key::Enter)) {
                self.state = State::Ready;
                ui.ctx().request_repaint();
            }
        });
    }
}

/// A checker's report points at columns, so it keeps its lines and has letters of one width.
fn show_trouble(ui: &mut Ui, cause: &str) {
    let first = |most| cause.chars().take(most).collect::<String>();
    if !cause.contains('\n') {
        let text = RichText::new(theme::sentence(&first(MOST_TROUBLE_CHARS))).color(theme::BRICK);
        ui.add(Label::new(text).wrap().selectable(true));
        return;
    }
    ui.label(RichText::new("The world cannot start, for this reason:").color(theme::BRICK));
    let height = ui.ctx().content_rect().height() - TRIMMINGS;
    egui::Frame::new().fill(Color32::WHITE).corner_radius(8).inner_margin(8).show(ui, |ui| {
        let report = egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height);
        report.auto_shrink([false, true]).show(ui, |ui| {
            ui.add(Label::new(RichText::new(first(MOST_REPORT_CHARS)).monospace()).wrap().selectable(true));
        });
    });
}

fn field(ui: &mut Ui, name: &str, edit: TextEdit) -> egui::Response {
    let label = ui.label(aside(name));
    ui.add(edit.desired_width(f32::INFINITY).margin(vec2(8.0, 6.0))).labelled_by(label.id)
}

fn paint_hills(ui: &Ui) {
    let (rect, painter) = (ui.max_rect(), ui.painter());
    painter.rect_filled(rect, 0, theme::SKY);
    painter.circle_filled(rect.lerp_inside([0.84, 0.18]), 44.0, theme::CREAM);
    for (across, top, colour) in [
        (0.85, 0.55, Color32::from_rgb(165, 204, 140)),
        (0.1, 0.62, Color32::from_rgb(138, 189, 108)),
        (0.65, 0.78, Color32::from_rgb(112, 170, 86)),
    ] {
        let radius = rect.size() * vec2(0.9, 0.5);
        painter.add(egui::Shape::ellipse_filled(rect.lerp_inside([across, top + 0.5]), radius, colour));
    }
}
