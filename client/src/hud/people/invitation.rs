//! The page that shows an address with its code.

use courtyard::theme::{self, HONEY};
use courtyard_link::Command;
use courtyard_protocol::Moderation;
use eframe::egui::{Button, Color32, Frame, Label, RichText, Ui};

use super::{Asked, clipped, note};
use crate::visit::Visit;

const MOST_ADDRESSES: usize = 4;

pub(super) fn for_a_class() -> Command {
    Command::Moderate(Moderation::Invite { people: Moderation::USUAL_PEOPLE, days: Moderation::USUAL_DAYS, name: None })
}

pub(super) fn show(ui: &mut Ui, visit: &Visit) -> Asked {
    let Some(invitation) = visit.live().link.view().invitation.clone() else {
        return ui.button("Make an invitation").clicked().then(for_a_class);
    };
    ui.add(Label::new("Friends choose Other worlds in their own Menu, and paste this:").wrap());
    for address in invitation.addresses.iter().take(MOST_ADDRESSES) {
        Frame::new().fill(Color32::WHITE).corner_radius(8).inner_margin(10).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(RichText::new(clipped(address)).font(theme::LARGE)).wrap().selectable(true));
        });
    }
    ui.add(Label::new(clipped(&invitation.reach)).wrap());
    note(ui, &invitation.terms);
    if visit.is_at_home() {
        note(ui, "Your world is open to them until you quit. Choose Invite friends another day to open it again.");
    }
    let buttons = ui.horizontal(|ui| {
        if ui.add(Button::new("Copy").fill(HONEY)).clicked() {
            ui.ctx().copy_text(invitation.addresses.join("\n"));
            visit.live().news.tell("copied".into());
        }
        ui.button("Another code").on_hover_text("Earlier codes stay open until you withdraw them").clicked()
    });
    buttons.inner.then(for_a_class)
}
