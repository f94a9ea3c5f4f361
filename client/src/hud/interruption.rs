//! The card that is shown while the client is reconnecting.

use courtyard::theme::{self, BRICK, aside};
use courtyard_link::client::Connection;
use eframe::egui::{Context, Frame, Id, Label, Modal, RichText};

use crate::shell::{ClientHandle, Input};

const WIDTH: f32 = 380.0;
/// How many seconds the connection must be down before the "Reconnecting…" card appears.
const QUIET_SECONDS: f32 = 0.7;

pub(super) fn show(context: &Context, client: &ClientHandle) {
    let Connection::Reconnecting { cause, since } = &client.state().connection else { return };
    if since.elapsed().as_secs_f32() <= QUIET_SECONDS {
        return;
    }
    Modal::new(Id::unique("interruption")).frame(Frame::NONE).show(context, |ui| {
        theme::card(ui, WIDTH, |ui| {
            ui.label(RichText::new("Reconnecting…").font(theme::LARGE));
            let cause = String::from_iter(cause.to_string().chars().take(300));
            ui.add(Label::new(RichText::new(theme::sentence(&cause)).color(BRICK)).wrap());
            let seconds = since.elapsed().as_secs();
            ui.add(Label::new(aside(format!("It has been {seconds} s. You will be put back where you were."))).wrap());
            if ui.button("Leave").clicked() {
                client.push(Input::Leave);
            }
        });
    });
}
