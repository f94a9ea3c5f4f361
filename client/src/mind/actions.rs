//! The action tuples, trick by trick, with their value, reliability and novelty.

use courtyard_protocol::{Mind, TupleLine};
use eframe::egui::{Align2, Color32, Label, Rect, Sense, Ui, vec2};

use super::widgets::{line, note, paint_meter, percent, rows, text, tile};
use crate::theme::{AMBER, BRICK, CREAM, FADED_INK, HONEY, INK, LAKE, LEAF, SMALL, trick_name};

const MEASURES: [(&str, Color32, &str); 3] = [
    ("value", AMBER, "How much it expects from doing this, then."),
    ("reliability", LEAF, "How often doing this, then, has been rewarded."),
    ("novelty", LAKE, "How untried it is. A dog likes to try what is new."),
];

pub(super) fn show(ui: &mut Ui, mind: &Mind) {
    let tuples = rows(&mind.tuples);
    let greatest = tuples.iter().map(|tuple| tuple.value.abs()).fold(1.0, f32::max);
    // Cued tricks come first. The order does not follow the values, which would shuffle the page.
    let mut tricks: Vec<&str> = Vec::new();
    for tuple in tuples.iter().filter(|tuple| tuple.cue.is_some()).chain(tuples) {
        if !tricks.contains(&tuple.trick.as_str()) {
            tricks.push(&tuple.trick);
        }
    }
    for trick in tricks {
        let own = || tuples.iter().filter(|tuple| tuple.trick == trick);
        let fill = if own().any(|tuple| tuple.active) { CREAM.lerp_to_gamma(HONEY, 0.3) } else { Color32::WHITE };
        tile(ui, fill, |ui| {
            line(ui, trick_name(trick));
            for (rect, (name, colour, meaning)) in columns(ui).into_iter().zip(MEASURES) {
                ui.painter().text(rect.left_center(), Align2::LEFT_CENTER, name, SMALL, colour.lerp_to_gamma(INK, 0.3));
                ui.interact(rect, ui.scope_id().with((trick, name)), Sense::hover()).on_hover_text(meaning);
            }
            own().for_each(|tuple| show_tuple(ui, tuple, greatest));
        });
    }
    note(ui, "A cue that is only watched sets nothing off, until it has proved reliable.");
}

fn show_tuple(ui: &mut Ui, tuple: &TupleLine, greatest: f32) {
    let mut when = tuple.when.clone();
    if !tuple.target.is_empty() {
        when += &format!(", aimed at {}", tuple.target);
    }
    let is_watched = tuple.cue.is_some() && !tuple.specialised;
    when += if is_watched { " (only watched)" } else { "" };
    when += if tuple.active { " · now" } else { "" };
    ui.add_space(2.0);
    ui.add(Label::new(text(&when).font(SMALL).color(if is_watched { FADED_INK } else { INK })).wrap());

    let value = tuple.value.clamp(-999.0, 999.0);
    let decimals = usize::from(value.abs() < 10.0) + usize::from((0.0..1.0).contains(&value));
    let meters = [
        (tuple.value.abs() / greatest, format!("{value:.decimals$}")),
        (tuple.reliability, percent(tuple.reliability)),
        (tuple.novelty, percent(tuple.novelty)),
    ];
    for ((rect, (share, number)), (name, colour, _)) in columns(ui).into_iter().zip(meters).zip(MEASURES) {
        let colour = if name == "value" && value < 0.0 { BRICK } else { colour };
        paint_meter(ui, rect, share, &number, colour.gamma_multiply(if is_watched { 0.5 } else { 1.0 }));
    }
}

fn columns(ui: &mut Ui) -> [Rect; 3] {
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::hover());
    let width = row.width() / 3.0;
    [0.0, 1.0, 2.0]
        .map(|column| Rect::from_min_size(row.min + vec2(column * width, 0.0), vec2(width - 4.0, row.height())))
}
