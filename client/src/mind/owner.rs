//! The mind panel's page for the owner: who may train the dog, and exporting and importing.

use courtyard_link::Command;
use courtyard_protocol::{Intent, Mind, name_key};
use eframe::egui::{Color32, Ui};

use super::Subject;
use crate::files;
use crate::prompt::Prompt;
use crate::widgets::{heading, line, note, rows, tile, with_buttons};

pub(super) fn show(ui: &mut Ui, subject: &Subject, mind: Option<&Mind>, commands: &mut Vec<Command>) -> Option<Prompt> {
    let mut prompt = None;
    let mut offer = |ui: &mut Ui, label: &str, ask: &dyn Fn() -> Prompt| {
        if ui.button(label).clicked() {
            prompt = Some(ask());
        }
    };
    heading(ui, "Files");
    ui.horizontal_wrapped(|ui| {
        if mind.is_some() && subject.is_mine {
            offer(ui, "Export dog…", &|| Prompt::save_dog(&subject.name));
        }
        offer(ui, "Import dog…", &|| Prompt::import(&files::usual_folder().join("")));
        if mind.is_some() {
            offer(ui, "Save record as CSV…", &|| Prompt::save_record(&subject.name));
        }
    });
    note(ui, "A dog file holds all that it has learned.");

    if let Some(mind) = mind {
        ui.add_space(4.0);
        heading(ui, "Who may train it");
        show_trainers(ui, subject, rows(&mind.trainers), commands);
        if subject.is_mine {
            offer(ui, "Allow somebody by name…", &|| Prompt::allow(&subject.name));
        }
    }
    prompt
}

fn show_trainers(ui: &mut Ui, subject: &Subject, trainers: &[String], commands: &mut Vec<Command>) {
    let is_trainer = |person: &String| trainers.iter().any(|trainer| name_key(trainer) == name_key(person));
    let others = rows(&subject.people).iter().filter(|person| subject.is_mine && !is_trainer(person));
    let people = trainers.iter().map(|person| (person, true)).chain(others.map(|person| (person, false)));
    tile(ui, Color32::WHITE, |ui| {
        line(ui, &subject.owner);
        note(ui, "its owner");
    });
    for (person, is_allowed) in people {
        let button = [if is_allowed { "Disallow" } else { "Allow" }];
        let describe = |ui: &mut Ui| {
            line(ui, person);
            note(ui, if is_allowed { "may train it" } else { "is here, and may not" });
        };
        let buttons: &[&str] = if subject.is_mine { &button } else { &[] };
        if tile(ui, Color32::WHITE, |ui| with_buttons(ui, buttons, describe)).is_some() {
            commands.push(Command::Intent(Intent::Allow { person: person.clone(), allowed: !is_allowed }));
        }
    }
}
