//! The parts of an answer that tell of institutions.

use courtyard_protocol::{Board, Desk, Field, FieldKind, Owed, Sayable, seconds};
use serde_json::{Value, json};

use crate::View;

pub(super) fn obligation(owed: &Owed) -> Value {
    json!({"norm": owed.norm, "text": owed.text, "discharge": owed.discharge, "due": owed.due.map(seconds),
           "sanction": owed.sanction})
}

pub(super) fn scene(view: &View, board: &Board) -> Value {
    let lines = board.lines.iter().map(|(label, value)| json!({"label": label, "value": value}));
    let members = board.members.iter().map(|(name, role)| json!({"name": name, "role": role}));
    json!({
        "name": view.place_name(board.place),
        "institution": view.institution(board.place),
        "instance": board.instance,
        "state": board.state,
        "headline": board.headline,
        "held": board.held,
        "since": board.timer.map(|(began, _)| seconds(began)),
        "until": board.timer.map(|(_, ends)| seconds(ends)),
        "lines": Value::from_iter(lines),
        "members": Value::from_iter(members),
    })
}

pub(super) fn sayable(sayable: &Sayable) -> Value {
    json!({"message": sayable.message, "particle": sayable.particle, "about": sayable.about,
           "quick": sayable.is_quick, "fields": Value::from_iter(sayable.fields.iter().map(field))})
}

fn field(field: &Field) -> Value {
    let kind = match field.kind {
        FieldKind::Text => "text",
        FieldKind::Number => "number",
        FieldKind::Truth => "truth",
        FieldKind::Password => "password",
        FieldKind::Choice(_) => "choice",
    };
    let mut json = json!({"name": field.name, "kind": kind, "suggestion": field.suggestion});
    if let FieldKind::Choice(choices) = &field.kind {
        json["choices"] = json!(choices);
    }
    json
}

pub(super) fn desk(desk: &Desk) -> Value {
    let institutions = desk.institutions.iter().map(|institution| {
        let scenes = institution.scenes.iter().map(|scene| {
            let instances = scene.instances.iter().map(|(state, people)| json!({"state": state, "people": people}));
            json!({"name": scene.name, "paused": scene.is_paused, "instances": Value::from_iter(instances)})
        });
        let settings =
            institution.settings.iter().map(|it| json!({"name": it.name, "about": it.about, "value": it.value}));
        json!({"name": institution.name, "scenes": Value::from_iter(scenes), "settings": Value::from_iter(settings),
               "staff_roles": institution.staff_roles})
    });
    let people =
        desk.people.iter().map(|(name, credit, roles)| json!({"name": name, "credit": credit, "roles": roles}));
    json!({"institutions": Value::from_iter(institutions), "people": Value::from_iter(people), "faults": desk.faults})
}
