//! The page that shows an invitation: the world's address with a code.

use courtyard::theme::{self, HONEY};
use courtyard_link::Command;
use courtyard_link::client::Tone;
use courtyard_protocol::Moderation;
use eframe::egui::{Button, Color32, Frame, Label, RichText, Ui};

use super::{Asked, clipped, note};
use crate::shell::ClientHandle;

const MAX_ADDRESSES: usize = 4;

pub(super) fn for_a_class() -> Command {
    Command::Moderate(Moderation::Invite { people: Moderation::USUAL_PEOPLE, days: Moderation::USUAL_DAYS, name: None })
}

pub(super) fn show(ui: &mut Ui, client: &ClientHandle) -> Asked {
    let Some(invitation) = &client.state().invitation else {
        return ui.button("Make an invitation").clicked().then(for_a_class);
    };
    ui.add(Label::new("Friends choose Other worlds in their own Menu, and paste this:").wrap());
    for address in invitation.addresses.iter().take(MAX_ADDRESSES) {
        Frame::new().fill(Color32::WHITE).corner_radius(8).inner_margin(10).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(RichText::new(clipped(address)).font(theme::LARGE)).wrap().selectable(true));
        });
    }
    ui.add(Label::new(clipped(&invitation.reach)).wrap());
    note(ui, &invitation.terms);
    if client.is_own_world() {
        note(ui, "Your world is open to them until you quit. Choose Invite friends another day to open it again.");
    }
    let buttons = ui.horizontal(|ui| {
        if ui.add(Button::new("Copy").fill(HONEY)).clicked() {
            ui.ctx().copy_text(invitation.addresses.join("\n"));
            client.notify(Tone::Good, "copied");
        }
        ui.button("Another code").on_hover_text("Earlier codes stay open until you withdraw them").clicked()
    });
    buttons.inner.then(for_a_class)
}
