//! The mind panel's page that lists the dog's tricks, the learned ones first.

use courtyard_protocol::{Mind, TrickKind, TrickLine};
use eframe::egui::{self, Color32, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2};
use glam::Vec2;

use super::Subject;
use crate::prompt::Prompt;
use crate::theme::{AMBER, CREAM, INK, LEAF, MINT, qualifiers, trick_name};
use crate::widgets::{gauge, heading, line, note, rows, tile, with_buttons};

const THUMBNAIL: f32 = 68.0;
/// The least width of ground, in metres, that the thumbnail of a trick's path covers, so that a small shuffle is not
/// magnified to look like a walk.
const MIN_SPAN_METRES: f32 = 1.0;

pub(super) fn show(ui: &mut Ui, mind: &Mind, subject: &Subject) -> Option<Prompt> {
    let (inborn, learned): (Vec<_>, Vec<_>) =
        rows(&mind.tricks).iter().partition(|trick| trick.kind() == Some(TrickKind::Inborn));
    let mut prompt = None;
    for (title, tricks) in [("Learned", learned), ("Inborn", inborn)] {
        heading(ui, title);
        if tricks.is_empty() {
            note(ui, "None yet. Lure it along a path of your own, or reward two tricks in a row.");
        }
        for trick in tricks {
            prompt = tile(ui, Color32::WHITE, |ui| show_trick(ui, trick, mind, subject)).or(prompt);
        }
    }
    prompt
}

fn show_trick(ui: &mut Ui, trick: &TrickLine, mind: &Mind, subject: &Subject) -> Option<Prompt> {
    let is_inborn = trick.kind() == Some(TrickKind::Inborn);
    let has_fixed_name = is_inborn || trick.kind() == Some(TrickKind::Aimed);
    let buttons: &[&str] = match (subject.is_mine, has_fixed_name) {
        (false, _) => &[],
        (true, true) => &["Forget"],
        (true, false) => &["Name", "Forget"],
    };
    let clicked = with_buttons(ui, buttons, |ui| line(ui, &trick_name(&trick.name)));
    if trick.track.len() > 1 {
        ui.horizontal_top(|ui| {
            paint_track(ui, rows(&trick.track));
            ui.vertical(|ui| describe(ui, trick, mind));
        });
    } else {
        describe(ui, trick, mind);
    }
    Some(match buttons[clicked?] {
        "Name" => Prompt::name_trick(&trick.name),
        _ => Prompt::forget_trick(&trick.name, is_inborn, &subject.name),
    })
}

fn describe(ui: &mut Ui, trick: &TrickLine, mind: &Mind) {
    if !trick.links.is_empty() {
        let links: Vec<String> = rows(&trick.links).iter().map(|link| trick_name(link)).collect();
        note(ui, &format!("A chain: {}.", links.join(", then ")));
    } else if trick.kind() == Some(TrickKind::Lured) {
        let metres: f32 = trick.track.windows(2).map(|step| step[0].distance(step[1])).sum();
        note(ui, &if metres < 0.3 { "Lured, on the spot.".into() } else { format!("Lured, over {metres:.1} m.") });
    } else if trick.kind() == Some(TrickKind::Aimed) {
        note(ui, "A trick with a target that it has learned.");
    }
    let cued = mind.tuples.iter().filter(|tuple| tuple.trick == trick.name && tuple.specialised && tuple.cue.is_some());
    for tuple in cued {
        note(ui, &format!("On cue: {}{}.", tuple.when, qualifiers(tuple)));
    }
    for parameter in rows(&trick.parameters) {
        gauge(ui, &parameter.name, 0.3 * ui.available_width(), parameter.level, AMBER);
    }
}

/// Draws a trick's path from above, with the dog setting off up the page from a dot.
fn paint_track(ui: &mut Ui, track: &[Vec2]) {
    let (rect, _) = ui.allocate_exact_size(egui::Vec2::splat(THUMBNAIL), Sense::hover());
    let from_above: Vec<Pos2> = track.iter().map(|point| pos2(-point.x, -point.y)).collect();
    let bounds = Rect::from_points(&from_above);
    let scale = (THUMBNAIL - 18.0) / bounds.size().max_elem().max(MIN_SPAN_METRES);
    let way: Vec<Pos2> = from_above.iter().map(|&point| rect.center() + (point - bounds.center()) * scale).collect();
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 6, MINT);
    let ([start, .., end], true) = (&way[..], way.iter().all(|point| point.is_finite())) else { return };
    let start = *start;
    let end = *end;
    if let Some(before) = way.iter().rev().find(|point| point.distance(end) > 4.0) {
        let ahead = (end - *before).normalized();
        let head =
            vec![end + 5.0 * ahead, end - 3.0 * ahead - 4.5 * ahead.rot90(), end - 3.0 * ahead + 4.5 * ahead.rot90()];
        painter.add(Shape::convex_polygon(head, LEAF, Stroke::NONE));
    }
    for step in way.windows(2) {
        painter.line_segment([step[0], step[1]], Stroke::new(2.2, LEAF));
    }
    painter.circle(start, 3.0, CREAM, Stroke::new(1.5, INK));
}
