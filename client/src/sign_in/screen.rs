//! The sign-in screen, which also says why a world is out of reach.

use courtyard_protocol::limits::{NAME_CHARS, PASSWORD_BYTES};
use courtyard_protocol::trust::PIN_QUERY;
use eframe::egui::{self, Align2, Button, Color32, Key, Label, RichText, TextEdit, Ui, vec2};

use super::{Form, SignInFlow, State};
use courtyard::theme::{self, aside};

const WIDTH: f32 = 440.0;
const KNOWN_HEIGHT: f32 = 104.0;
const MAX_URL_CHARS: usize = 300;
const MAX_TROUBLE_CHARS: usize = 400;
const REPORT_WIDTH: f32 = 900.0;
const MAX_REPORT_CHARS: usize = 40_000;
/// The height, in points, that the sign-in card needs besides the scrolling report of why a world cannot start,
/// including a margin round the card.
const CHROME_HEIGHT: f32 = 230.0;

impl SignInFlow {
    pub fn show(&mut self, ui: &mut Ui) {
        paint_hills(ui);
        let has_report = self.trouble.as_ref().is_some_and(|trouble| trouble.to_string().contains('\n'));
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
        if self.is_for_own_world {
            return drop(ui.label("Opening your garden…"));
        }
        ui.add(Label::new(format!("Joining {}…", without_pin(&super::plain(&self.form.url)))).truncate());
        if ui.button("Cancel").clicked() {
            self.state = State::Asking;
        }
    }

    fn ask(&mut self, ui: &mut Ui) {
        if !self.is_for_own_world {
            self.show_known(ui);
            self.show_form(ui);
        } else if self.trouble.as_ref().is_some_and(|trouble| trouble.is_refusal()) {
            field(ui, "Your name", TextEdit::singleline(&mut self.own_name).char_limit(NAME_CHARS));
        }
        if let Some(trouble) = &self.trouble {
            show_trouble(ui, &trouble.to_string());
        }
        ui.add_space(6.0);
        let (verb, other) =
            if self.is_for_own_world { ("Try again", "Other worlds") } else { ("Join", "My own garden") };
        ui.horizontal(|ui| {
            let join = ui.add(Button::new(verb).fill(theme::HONEY).min_size(vec2(110.0, 32.0)));
            if ui.add(Button::new(other).min_size(vec2(110.0, 32.0))).clicked() {
                self.is_for_own_world = !self.is_for_own_world;
                self.trouble = None;
                self.state = if self.is_for_own_world { State::Ready } else { State::Asking };
            } else if ui.add(Button::new("Quit").min_size(vec2(70.0, 32.0))).clicked() {
                ui.ctx().send_viewport_cmd(egui::ViewportCommand::Close);
            } else if join.clicked() || ui.input(|input| input.key_pressed(Key::Enter)) {
                self.state = State::Ready;
            }
        });
        if !matches!(self.state, State::Asking) {
            ui.ctx().request_repaint();
        }
    }

    fn show_known(&mut self, ui: &mut Ui) {
        if self.sign_ins.known.is_empty() {
            return;
        }
        ui.label(aside("Worlds that you have joined"));
        egui::ScrollArea::vertical().min_scrolled_height(KNOWN_HEIGHT).max_height(KNOWN_HEIGHT).show(ui, |ui| {
            for known in self.sign_ins.known.clone() {
                ui.horizontal(|ui| {
                    let world = Button::new(format!("{} at {}", known.name, without_pin(&known.url)))
                        .truncate()
                        .fill(theme::MINT);
                    if ui.add_sized([ui.available_width() - 86.0, 28.0], world).clicked() {
                        self.form = Form {
                            url: known.url.clone(),
                            name: known.name.clone(),
                            remembers: known.token.is_some(),
                            ..Form::default()
                        };
                        self.state = if known.token.is_some() { State::Ready } else { State::Asking };
                    } else if ui.add_sized([70.0, 28.0], Button::new("Forget")).clicked() {
                        self.sign_ins.forget(&known);
                    }
                });
            }
        });
        ui.separator();
    }

    fn show_form(&mut self, ui: &mut Ui) {
        let hint = if self.token().is_some() { "Remembered" } else { "" };
        let Form { url, name, password, remembers } = &mut self.form;
        let is_blank = url.is_empty();
        let edit = TextEdit::singleline(url).hint_text("wss://192.168.1.5:7878/?pin=…#K7QM-2XPA-9FHD");
        let address = field(ui, "The world's address, with its code if you are new", edit.char_limit(MAX_URL_CHARS));
        field(ui, "Your name", TextEdit::singleline(name).char_limit(NAME_CHARS));
        let secret = TextEdit::singleline(password).hint_text(hint).password(true).char_limit(PASSWORD_BYTES);
        let secret = field(ui, "Password, which you choose if you are new", secret);
        courtyard::widgets::forget_undo(ui.ctx(), secret.id);
        if ui.memory(|memory| memory.focused().is_none()) {
            if is_blank { address } else { secret }.request_focus();
        }
        ui.checkbox(remembers, "Stay signed in on this computer");
    }
}

fn without_pin(url: &str) -> &str {
    url.split_once(PIN_QUERY).map_or(url, |(rest, _)| rest)
}

/// Shows why joining failed. A cause of several lines is a report from the rule checker, which points at columns of the
/// source, so it is set in a monospaced font.
fn show_trouble(ui: &mut Ui, cause: &str) {
    let first = |most| cause.chars().take(most).collect::<String>();
    if !cause.contains('\n') {
        let text = RichText::new(theme::sentence(&first(MAX_TROUBLE_CHARS))).color(theme::BRICK);
        ui.add(Label::new(text).wrap().selectable(true));
        return;
    }
    ui.label(RichText::new("The world cannot start, for this reason:").color(theme::BRICK));
    let height = ui.ctx().content_rect().height() - CHROME_HEIGHT;
    egui::Frame::new().fill(Color32::WHITE).corner_radius(8).inner_margin(8).show(ui, |ui| {
        let report = egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height);
        report.auto_shrink([false, true]).show(ui, |ui| {
            ui.add(Label::new(RichText::new(first(MAX_REPORT_CHARS)).monospace()).wrap().selectable(true));
        });
    });
}

fn field(ui: &mut Ui, name: &str, edit: TextEdit) -> egui::Response {
    let label = ui.label(aside(name));
    ui.add(edit.desired_width(f32::INFINITY).margin(vec2(8.0, 6.0))).labelled_by(label.id)
}

fn paint_hills(ui: &Ui) {
    let rect = ui.max_rect();
    let painter = ui.painter();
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
