//! A host's page of everybody who has an account.

use std::time::{Duration, Instant};

use courtyard_link::Command;
use courtyard_protocol::limits::CHAT_CHARS;
use courtyard_protocol::{Moderation, RollLine, name_key};
use eframe::egui::{Align, Key, Label, Layout, Ui};

use super::{Asked, clipped, field, heading, note};
use crate::shell::{ClientHandle, Request};

const REFRESH_TIME: Duration = Duration::from_secs(3);
const MAX_SHOWN: usize = 60;

#[derive(Default)]
pub(super) struct Sheet {
    announcement: String,
    sought: String,
    listing: Option<(Request, Instant)>,
}

impl Sheet {
    pub fn look_again(&mut self) {
        self.listing = None;
    }

    pub fn show(&mut self, ui: &mut Ui, client: &ClientHandle) -> Asked {
        if self.listing.as_ref().is_none_or(|(_, asked)| asked.elapsed() > REFRESH_TIME) {
            self.listing = Some((client.request(Command::Moderate(Moderation::List)), Instant::now()));
        }
        let mut order = None;
        ui.horizontal(|ui| {
            let width = ui.available_width() - 120.0;
            let line = ui.add(field(&mut self.announcement, "A line for everybody", width).char_limit(CHAT_CHARS));
            if ui.button("Announce").clicked() || (line.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter))) {
                order = Some(Moderation::Announce { text: std::mem::take(&mut self.announcement) });
            }
        });
        let roll = client.state().roll.clone().unwrap_or_default();
        heading(ui, &format!("Accounts: {}", roll.people.len()));
        if roll.people.len() > MAX_SHOWN / 4 {
            ui.add(field(&mut self.sought, "Find a name", 200.0));
        }
        let sought = name_key(self.sought.trim());
        let mut found = roll.people.iter().filter(|person| name_key(&person.name).contains(&sought));
        for person in found.by_ref().take(MAX_SHOWN) {
            order = row(ui, &person.to_string(), |ui| buttons(ui, person)).or(order);
        }
        if found.next().is_some() {
            note(ui, "There are more. Type a name to find them.");
        }
        if !roll.invitations.is_empty() {
            heading(ui, "Open invitations");
        }
        for invitation in roll.invitations.iter().take(MAX_SHOWN) {
            let withdraw = Moderation::Uninvite { number: Some(invitation.number) };
            order = row(ui, &invitation.to_string(), |ui| ui.small_button("Withdraw").clicked().then_some(withdraw))
                .or(order);
        }
        order.map(Command::Moderate)
    }
}

fn row<T>(ui: &mut Ui, text: &str, buttons: impl FnOnce(&mut Ui) -> T) -> T {
    let row = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        let clicked = buttons(ui);
        ui.vertical(|ui| ui.add(Label::new(clipped(text)).wrap()));
        clicked
    });
    row.inner
}

/// Draws the moderation buttons for one person, from right to left. Returns the action of one that was clicked.
fn buttons(ui: &mut Ui, line: &RollLine) -> Option<Moderation> {
    if line.is_host {
        return None;
    }
    let person = || line.name.clone();
    let offered = [
        Some(("New password", Moderation::ResetPassword { person: person() })),
        Some((
            if line.is_banned { "Unban" } else { "Ban" },
            Moderation::Ban { person: person(), is_banned: !line.is_banned },
        )),
        Some((
            if line.is_muted { "Unmute" } else { "Mute" },
            Moderation::Mute { person: person(), is_muted: !line.is_muted },
        )),
        line.is_here.then(|| ("Kick", Moderation::Kick { person: person() })),
    ];
    let offered = offered.into_iter().flatten();
    offered.fold(None, |chosen, (label, order)| ui.small_button(label).clicked().then_some(order).or(chosen))
}
