//! What shows while a lost connection is being mended.

use courtyard::theme::{self, BRICK, aside};
use eframe::egui::{Context, Frame, Id, Label, Modal, RichText};

use crate::visit::Visit;

const WIDTH: f32 = 380.0;
/// A hiccup needs no card.
const QUIET_SECONDS: f32 = 0.7;

pub(super) fn show(context: &Context, visit: &Visit) {
    let interruption = visit.live().interruption.clone();
    let Some((cause, since)) = interruption.filter(|(_, since)| since.elapsed().as_secs_f32() > QUIET_SECONDS) else {
        return;
    };
    Modal::new(Id::unique("interruption")).frame(Frame::NONE).show(context, |ui| {
        theme::card(ui, WIDTH, |ui| {
            ui.label(RichText::new("Reconnecting…").font(theme::LARGE));
            let cause = String::from_iter(cause.to_string().chars().take(300));
            ui.add(Label::new(RichText::new(theme::sentence(&cause)).color(BRICK)).wrap());
            let seconds = since.elapsed().as_secs();
            ui.add(Label::new(aside(format!("It has been {seconds} s. You will be put back where you were."))).wrap());
            if ui.button("Leave").clicked() {
                visit.leave();
            }
        });
    });
}
