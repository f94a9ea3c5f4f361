//! The desk's page for setting credit, and for giving and taking back staff roles.

use courtyard_link::Command;
use courtyard_protocol::limits::NAME_CHARS;
use courtyard_protocol::{Desk, HostOrder, name_key};
use eframe::egui::{Align, Layout, TextEdit, Ui, vec2};

use super::short;
use crate::institution::spaced;
use crate::theme::{SAND, aside};
use crate::widgets::{line, note, rows, tile};
use crate::{Refusal, Submission};

const MAX_SHOWN: usize = 60;

#[derive(Default)]
pub(super) struct People {
    amount: String,
    search: String,
}

impl People {
    pub fn show(&mut self, ui: &mut Ui, desk: &Desk, submissions: &mut Vec<Submission>) {
        ui.horizontal(|ui| {
            text_box(ui, "Credit", &mut self.amount);
            if ui.button("Set for everybody here").clicked() {
                submissions.push(self.credit(None));
            }
        });
        ui.horizontal(|ui| text_box(ui, "Find", &mut self.search));
        let wanted = name_key(self.search.trim());
        let mut found = desk.people.iter().filter(|(name, ..)| name_key(name).contains(&wanted));
        for (name, credit, roles) in found.by_ref().take(MAX_SHOWN) {
            tile(ui, SAND.gamma_multiply(0.45), |ui| {
                ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                    if ui.button("Set credit").clicked() {
                        submissions.push(self.credit(Some(name.clone())));
                    }
                    submissions.extend(show_roles(ui, desk, name, roles).map(|order| Ok(Command::Host(order))));
                    ui.vertical(|ui| {
                        line(ui, name);
                        let holds =
                            [format!("{credit} credit")].into_iter().chain(rows(roles).iter().map(|role| short(role)));
                        note(ui, &Vec::from_iter(holds).join(", "));
                    });
                });
            });
        }
        if let more @ 1.. = found.count() {
            note(ui, &format!("And {more} more. Type part of a name to find them."));
        }
    }

    fn credit(&self, person: Option<String>) -> Submission {
        let amount = self.amount.trim().parse().map_err(|_| Refusal::BadCredit)?;
        Ok(Command::Host(HostOrder::Credit { person, amount }))
    }
}

fn show_roles(ui: &mut Ui, desk: &Desk, person: &str, held: &[String]) -> Option<HostOrder> {
    let mut order = None;
    ui.push_id(person, |ui| {
        ui.menu_button("Staff role…", |ui| {
            for institution in rows(&desk.institutions) {
                for role in rows(&institution.staff_roles) {
                    if ui.button(format!("{} of {}", short(role), spaced(&institution.name))).clicked() {
                        order = Some(HostOrder::Appoint { person: person.into(), role: role.clone() });
                    }
                }
            }
        });
    });
    if !held.is_empty() && ui.button("Dismiss").clicked() {
        order = Some(HostOrder::Dismiss { person: person.into() });
    }
    order
}

fn text_box(ui: &mut Ui, name: &str, text: &mut String) {
    let label = ui.add_sized([44.0, 26.0], eframe::egui::Label::new(aside(name)));
    let edit = TextEdit::singleline(text).char_limit(NAME_CHARS).desired_width(120.0);
    ui.add(edit.margin(vec2(6.0, 4.0))).labelled_by(label.id);
}
