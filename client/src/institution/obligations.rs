//! The card of obligations: what the person owes, by when, and the sanction for being late.

use courtyard_link::{Command, Message, View, message_name};
use eframe::egui::{Id, Label, Ui};

use super::{seconds_until, spaced};
use crate::keymap::{self, Control};
use crate::theme::{self, BLUSH, BRICK};
use crate::widgets::{clipped, line, note, text, tile};
use crate::{Refusal, Submission};

const MAX_SHOWN: usize = 12;

/// Draws the person's obligations, each with a way to meet it. `quick` names the message that the quick-message key
/// sends, so that a button for that message can show the key.
pub fn show(ui: &mut Ui, view: &View, mut quick: Option<&str>, submissions: &mut Vec<Submission>) {
    for (index, owed) in view.standing.obligations.iter().enumerate().take(MAX_SHOWN) {
        tile(ui, BLUSH, |ui| {
            line(ui, &theme::sentence(&owed.text));
            if let Some(due) = owed.due {
                ui.add(Label::new(text(&format!("{} s left", seconds_until(due, view.tick))).color(BRICK)));
            }
            if !owed.sanction.is_empty() {
                note(ui, &format!("If you are late: {}", theme::sentence(&owed.sanction)));
            }
            let id = Id::unique(("obligation", index));
            let name = message_name(&owed.discharge);
            if !owed.rooms.contains(&view.me.place)
                && let Some(&room) = owed.rooms.first()
            {
                if theme::wide_button(ui, id, None, &format!("Go to {}", spaced(view.place_name(room))), true).clicked()
                {
                    submissions.push(Ok(Command::GoTo(view.full_name(room))));
                }
            } else if owed.has_blanks {
                note(ui, &format!("Use the {} form.", spaced(name.unwrap_or_default())));
            } else if name.is_some() {
                let key = quick.take_if(|quick| name == Some(*quick)).map(|_| keymap::cap(ui.ctx(), Control::Quick));
                if theme::wide_button(ui, id, key, &clipped(&owed.discharge), true).clicked() {
                    submissions.push(Message::typed(&owed.discharge).map(Command::Message).map_err(Refusal::from));
                }
            }
        });
    }
}
