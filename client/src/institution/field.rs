//! The input widget for one value of a message, or one cell of a table.

use courtyard_protocol::limits::CHAT_CHARS;
use courtyard_protocol::{Field, FieldKind};
use eframe::egui::{Checkbox, ComboBox, Id, Response, TextEdit, Ui, vec2};

use crate::Refusal;
use crate::theme;
use crate::widgets::{clipped, rows};

/// Returns the value that a form's field would send: `draft`, which the person typed or chose, or else the server's
/// suggestion if the draft is empty or is no longer among the choices. A changing suggestion therefore never overwrites
/// what was typed.
pub(super) fn value<'a>(field: &'a Field, draft: &'a str) -> &'a str {
    let is_withdrawn = matches!(&field.kind, FieldKind::Choice(choices) if !choices.iter().any(|it| it == draft));
    if !draft.is_empty() && !is_withdrawn {
        return if field.kind == FieldKind::Password { draft } else { draft.trim() };
    }
    field.suggestion.as_deref().unwrap_or(if field.kind == FieldKind::Truth { "false" } else { "" })
}

/// Returns why `value` cannot be sent for a form's field: no choice has been made, or a number is not a whole number.
/// Returns `None` if it can be sent.
pub(super) fn fault(field: &Field, value: &str) -> Option<Refusal> {
    let name = super::spaced(&field.name);
    match field.kind {
        FieldKind::Choice(_) if value.is_empty() => Some(Refusal::NothingChosen { field: name }),
        FieldKind::Number if value.parse::<i64>().is_err() => Some(Refusal::NotWholeNumber { field: name }),
        _ => None,
    }
}

pub(super) fn show(ui: &mut Ui, id: Id, field: &Field, draft: &mut String, width: f32) -> Response {
    match &field.kind {
        FieldKind::Truth => {
            let mut is_true = value(field, draft) == "true";
            let response = ui.add(Checkbox::new(&mut is_true, theme::aside(super::spaced(&field.name))));
            if response.changed() {
                *draft = is_true.to_string();
            }
            response
        }
        FieldKind::Choice(choices) => {
            let chosen = value(field, draft).to_owned();
            let shown = if chosen.is_empty() { "Choose…".into() } else { clipped(&chosen) };
            let list = ComboBox::from_id_salt(id).selected_text(shown).width(width).truncate().show_ui(ui, |ui| {
                for choice in rows(choices) {
                    if ui.selectable_label(*choice == chosen, clipped(choice)).clicked() {
                        draft.clone_from(choice);
                    }
                }
            });
            list.response
        }
        kind => {
            let is_password = *kind == FieldKind::Password;
            let hint = match &field.suggestion {
                Some(suggestion) if !is_password => clipped(suggestion),
                // A number's box may have no label beside it.
                None if *kind == FieldKind::Number => super::spaced(&field.name),
                _ => String::new(),
            };
            let edit = TextEdit::singleline(draft).id(id).hint_text(hint).password(is_password).char_limit(CHAT_CHARS);
            let response = ui.add_sized([width, 26.0], edit.margin(vec2(6.0, 4.0)));
            if is_password {
                crate::widgets::forget_undo(ui.ctx(), id);
            }
            response
        }
    }
}
