//! The page of the host's desk for editing institutions' settings: a box or a list of choices for a single value, and a
//! table for a list of records.

use std::collections::BTreeMap;

use courtyard_link::Command;
use courtyard_protocol::{Desk, Field, FieldKind, HostOrder, Setting};
use eframe::egui::{Button, ComboBox, Grid, Id, Key, Label, TextEdit, Ui, vec2};

use super::short;
use crate::institution::{field, spaced};
use crate::theme::{HONEY, SAND, aside};
use crate::widgets::{clipped, heading, line, note, rows, tile};
use crate::{Refusal, Submission};

/// The most records that a list setting may have and still be edited as a table. A longer list is edited as text.
const MAX_ROWS: usize = 200;
const MAX_COLUMNS: usize = 8;
const REMOVE_WIDTH: f32 = 90.0;

#[derive(Clone, PartialEq)]
enum Draft {
    Text(String),
    Table(Vec<Vec<String>>),
}

struct Edit {
    draft: Draft,
    /// The setting's value on the server when the host applied this edit, or `None` if the edit has not been sent. The
    /// edit stays on screen until that value changes, so a refusal loses nothing.
    sent_over: Option<String>,
}

#[derive(Default)]
pub(super) struct Settings {
    /// The edits in progress, by the setting's name.
    edits: BTreeMap<String, Edit>,
}

impl Settings {
    pub fn show(&mut self, ui: &mut Ui, desk: &Desk, submissions: &mut Vec<Submission>) {
        let mut earlier = std::mem::take(&mut self.edits);
        for institution in rows(&desk.institutions).iter().filter(|it| !it.settings.is_empty()) {
            heading(ui, &spaced(&institution.name));
            for setting in rows(&institution.settings) {
                let name = setting.name.clone();
                let edit =
                    earlier.remove(&name).filter(|it| it.sent_over.as_ref().is_none_or(|it| *it == setting.value));
                let mut edit = edit.unwrap_or_else(|| Edit { draft: Draft::of(setting), sent_over: None });
                if tile(ui, SAND.gamma_multiply(0.45), |ui| edit.show(ui, Id::unique(&name), setting)) {
                    let value = edit.draft.written(&setting.columns);
                    edit.sent_over = value.is_ok().then(|| setting.value.clone());
                    submissions.push(value.map(|value| Command::Host(HostOrder::Set { setting: name.clone(), value })));
                }
                if edit.draft != Draft::of(setting) {
                    self.edits.insert(name, edit);
                }
            }
        }
    }
}

impl Edit {
    /// Draws the editor for one setting. Returns whether the host chose to apply it.
    fn show(&mut self, ui: &mut Ui, id: Id, setting: &Setting) -> bool {
        ui.spacing_mut().item_spacing.y = 4.0;
        line(ui, &short(&setting.name));
        if !setting.about.is_empty() {
            note(ui, &setting.about);
        }
        if let Draft::Table(table) = &mut self.draft {
            show_table(ui, id, &setting.columns, table);
        }
        let row = ui.horizontal(|ui| {
            let mut is_entered = false;
            match &mut self.draft {
                Draft::Text(value) if !setting.choices.is_empty() => {
                    let plain = |value: &str| clipped(value.trim_matches('"'));
                    ComboBox::from_id_salt(id).selected_text(plain(value)).truncate().show_ui(ui, |ui| {
                        for choice in rows(&setting.choices) {
                            ui.selectable_value(value, choice.clone(), plain(choice));
                        }
                    });
                }
                Draft::Text(value) => {
                    let edit = TextEdit::singleline(value).id(id).margin(vec2(6.0, 4.0));
                    let edit = ui.add(edit.desired_width(ui.available_width() - 150.0));
                    is_entered = edit.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                }
                Draft::Table(table) => {
                    if ui.add_enabled(table.len() < MAX_ROWS, Button::new("Add a row")).clicked() {
                        table.push(table.last().cloned().unwrap_or_default());
                    }
                }
            }
            if self.draft == Draft::of(setting) {
                return false;
            }
            let is_applied = ui.add(Button::new("Apply").fill(HONEY)).clicked();
            if ui.button("Undo").clicked() {
                self.draft = Draft::of(setting);
            }
            is_applied || is_entered
        });
        row.inner
    }
}

fn show_table(ui: &mut Ui, id: Id, columns: &[Field], table: &mut Vec<Vec<String>>) {
    let width = ((ui.available_width() - REMOVE_WIDTH) / columns.len() as f32 - 4.0).max(30.0);
    let mut removed = None;
    Grid::new(id).spacing([4.0, 3.0]).min_col_width(0.0).show(ui, |ui| {
        for column in columns {
            ui.add_sized([width, 16.0], Label::new(aside(spaced(&column.name))).truncate());
        }
        ui.end_row();
        for (index, row) in table.iter_mut().enumerate() {
            row.resize(columns.len(), String::new());
            for (column, cell) in columns.iter().zip(row) {
                field::show(ui, id.with((index, &column.name)), column, cell, width);
            }
            if ui.button(aside("Remove")).clicked() {
                removed = Some(index);
            }
            ui.end_row();
        }
    });
    if let Some(index) = removed {
        table.remove(index);
    }
}

impl Draft {
    fn of(setting: &Setting) -> Self {
        if (1..=MAX_COLUMNS).contains(&setting.columns.len()) && setting.rows.len() <= MAX_ROWS {
            Self::Table(setting.rows.clone())
        } else {
            Self::Text(setting.value.clone())
        }
    }

    /// Returns the draft as TOML, as a rule file would have it.
    fn written(&self, columns: &[Field]) -> Result<String, Refusal> {
        let table = match self {
            Self::Text(value) => return Ok(value.trim().into()),
            Self::Table(table) => table,
        };
        let records = (1..).zip(table).map(|(number, row)| {
            let cells = columns.iter().enumerate().map(|(index, column)| {
                let value = field::value(column, row.get(index).map_or("", String::as_str));
                if let Some(fault) = field::fault(column, value) {
                    return Err(Refusal::InRow { row: number, cause: Box::new(fault) });
                }
                let value = match (&column.kind, value.parse::<i64>()) {
                    (FieldKind::Number, Ok(number)) => toml::Value::Integer(number),
                    (FieldKind::Truth, _) => toml::Value::Boolean(value == "true"),
                    _ => value.into(),
                };
                Ok((column.name.clone(), value))
            });
            cells.collect::<Result<toml::Table, Refusal>>().map(toml::Value::Table)
        });
        Ok(toml::Value::Array(records.collect::<Result<_, _>>()?).to_string())
    }
}
