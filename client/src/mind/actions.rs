//! The mind panel's page of the dog's action tuples, grouped by trick, each with its value, reliability and novelty.

use courtyard_protocol::{Mind, TrickKind, TupleLine};
use eframe::egui::{Align2, Color32, Frame, Label, Margin, Rect, Sense, TextFormat, Ui, text::LayoutJob, vec2};

use crate::theme::{AMBER, BODY, BRICK, CREAM, FADED_INK, HONEY, INK, LAKE, LEAF, SMALL, qualifiers, trick_name};
use crate::widgets::{clipped, note, paint_meter, percent, rows, tile};

const MEASURES: [(&str, Color32, &str); 3] = [
    ("value", AMBER, "How much it expects from doing this, then."),
    ("reliability", LEAF, "How often doing this, then, has been rewarded."),
    ("novelty", LAKE, "How untried it is. A dog likes to try what is new."),
];

/// Draws the column headings, which stay put while the page scrolls.
pub(super) fn show_legend(ui: &mut Ui) {
    Frame::new().inner_margin(Margin { left: 8, right: 16, ..Margin::ZERO }).show(ui, |ui| {
        for (rect, (name, colour, meaning)) in columns(ui).into_iter().zip(MEASURES) {
            ui.painter().text(rect.left_center(), Align2::LEFT_CENTER, name, SMALL, colour.lerp_to_gamma(INK, 0.3));
            ui.interact(rect, ui.scope_id().with(name), Sense::hover()).on_hover_text(meaning);
        }
    });
}

pub(super) fn show(ui: &mut Ui, mind: &Mind) {
    let tuples = rows(&mind.tuples);
    let greatest = tuples.iter().map(|tuple| tuple.value.abs()).fold(1.0, f32::max);
    // Cued and learned tricks come first. The order does not follow the values, which would shuffle the page.
    let mut tricks: Vec<&str> = Vec::new();
    let is_learned = |name: &str| {
        rows(&mind.tricks).iter().any(|trick| trick.name == name && trick.kind() != Some(TrickKind::Inborn))
    };
    for tuple in tuples.iter().filter(|tuple| tuple.cue.is_some() || is_learned(&tuple.trick)).chain(tuples) {
        if !tricks.contains(&tuple.trick.as_str()) {
            tricks.push(&tuple.trick);
        }
    }
    for trick in tricks {
        let own = || tuples.iter().filter(|tuple| tuple.trick == trick);
        let fill = if own().any(|tuple| tuple.active) { CREAM.lerp_to_gamma(HONEY, 0.3) } else { Color32::WHITE };
        let title = trick_name(trick);
        tile(ui, fill, |ui| {
            for (index, tuple) in own().enumerate() {
                show_tuple(ui, if index == 0 { &title } else { "" }, tuple, greatest);
            }
        });
    }
    note(ui, "A cue that is only watched sets nothing off, until it has proved reliable.");
}

fn show_tuple(ui: &mut Ui, title: &str, tuple: &TupleLine, greatest: f32) {
    // "Always" would contradict a condition.
    let occasion = if tuple.cue.is_none() && !tuple.conditions.is_empty() { "unasked" } else { &tuple.when };
    let mut when = format!("{occasion}{}", qualifiers(tuple));
    let is_watched = tuple.cue.is_some() && !tuple.specialised;
    when += if is_watched { " (only watched)" } else { "" };
    when += if tuple.active { " · now" } else { "" };
    let mut words = LayoutJob::default();
    words.append(&clipped(title), 0.0, TextFormat::simple(BODY, INK));
    let format = TextFormat::simple(SMALL, if is_watched || tuple.cue.is_none() { FADED_INK } else { INK });
    words.append(&clipped(&when), if title.is_empty() { 0.0 } else { 8.0 }, format);
    ui.add(Label::new(words).wrap());

    let value = tuple.value.clamp(-999.0, 999.0);
    let decimals = match value {
        0.0..1.0 => 2,
        _ if value.abs() < 10.0 => 1,
        _ => 0,
    };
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
