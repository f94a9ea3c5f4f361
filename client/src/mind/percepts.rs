//! The mind panel's page that draws the dog's tree of percepts, and highlights those that the dog notices now.

use courtyard_protocol::{Mind, PerceptLine};
use eframe::egui::{Color32, Pos2, Rect, Shape, Stroke, Ui, UiBuilder, pos2, vec2};

use super::Subject;
use crate::prompt::Prompt;
use crate::theme::{FADED_INK, INK, LAKE, LEAF, MINT, SAND};
use crate::widgets::{line, note, paint_meter, percent, rows, with_buttons};

const INDENT: f32 = 15.0;
const DEEPEST: u8 = 5;
const DOT_RADIUS: f32 = 5.0;
const NOVELTY_WIDTH: f32 = 66.0;

pub(super) fn show(ui: &mut Ui, mind: &Mind, subject: &Subject) -> Option<Prompt> {
    note(ui, "Each lights up when noticed. Bars show novelty.");
    ui.spacing_mut().item_spacing.y = 5.0;
    let mut prompt = None;
    // The dot of each percept from the root down to the last one shown.
    let mut ancestors: Vec<Pos2> = Vec::new();
    for percept in rows(&mind.percepts) {
        let depth = percept.depth.min(DEEPEST);
        let free = ui.available_rect_before_wrap();
        let dot = free.min + vec2(DOT_RADIUS + 2.0 + INDENT * f32::from(depth), 9.0);
        let glow = ui.painter().add(Shape::Noop);
        let row = ui.scope_builder(
            UiBuilder::new().max_rect(free.with_min_x(dot.x + 11.0).with_max_x(free.right() - NOVELTY_WIDTH - 6.0)),
            |ui| {
                let cue = if subject.is_mine { percept.cue } else { None };
                let buttons: &[&str] = match cue {
                    Some(_) if percept.takes_label() => &["Label", "Forget"],
                    Some(_) => &["Forget"],
                    None => &[],
                };
                let clicked = with_buttons(ui, buttons, |ui| describe(ui, percept))?;
                Some(match buttons[clicked] {
                    "Label" => Prompt::label_cue(cue?, &percept.name),
                    _ => Prompt::forget_cue(cue?, &percept.name, &subject.name),
                })
            },
        );
        prompt = prompt.or(row.inner);
        if percept.active {
            let patch = Rect::from_x_y_ranges(dot.x + 7.0..=free.right(), row.response.rect.y_range().expand(1.0));
            ui.painter().set(glow, Shape::rect_filled(patch, 6, MINT));
        }

        ancestors.truncate(depth.into());
        if let Some(parent) = ancestors.last() {
            let branch = vec![*parent + vec2(0.0, DOT_RADIUS), pos2(parent.x, dot.y), dot - vec2(DOT_RADIUS, 0.0)];
            ui.painter().line(branch, Stroke::new(1.0, SAND.lerp_to_gamma(INK, 0.3)));
        }
        let fill = if percept.active { LEAF } else { Color32::WHITE };
        ui.painter().circle(dot, DOT_RADIUS, fill, Stroke::new(1.0, FADED_INK));
        let novelty = Rect::from_x_y_ranges(free.right() - NOVELTY_WIDTH..=free.right(), dot.y..=dot.y);
        paint_meter(ui, novelty, percept.novelty, &percent(percept.novelty), LAKE);
        ancestors.push(dot);
    }
    prompt
}

fn describe(ui: &mut Ui, percept: &PerceptLine) {
    ui.spacing_mut().item_spacing.y = 0.0;
    line(ui, &percept.name);
    if !percept.detail.is_empty() {
        note(ui, &percept.detail);
    }
}
