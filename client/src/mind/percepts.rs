//! The mind panel's page that draws the dog's tree of percepts, and highlights those that the dog notices now.

use courtyard_protocol::{Mind, PerceptLine};
use eframe::egui::{Color32, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, UiBuilder, WidgetInfo, pos2, vec2};

use super::Subject;
use crate::prompt::Prompt;
use crate::theme::{FADED_INK, INK, LAKE, LEAF, MINT, SAND, SMALL, readable, trick_name};
use crate::widgets::{clipped, line, note, paint_meter, percent, rows, with_buttons};

const INDENT: f32 = 15.0;
const DEEPEST: u8 = 5;
const DOT_RADIUS: f32 = 5.0;
const NOVELTY_WIDTH: f32 = 66.0;
/// The fewest plain percepts in a row that are packed together as chips.
const MIN_CHIPS: usize = 4;

pub(super) fn show(ui: &mut Ui, mind: &Mind, subject: &Subject) -> Option<Prompt> {
    note(ui, "Each lights up when noticed. Bars show novelty.");
    ui.spacing_mut().item_spacing.y = 5.0;
    let mut prompt = None;
    // The dot of each branch from the root down to the last one shown.
    let mut ancestors: Vec<Pos2> = Vec::new();
    for branch in branches(rows(&mind.percepts)) {
        let depth = branch[0].depth.min(DEEPEST);
        let free = ui.available_rect_before_wrap();
        let dot = free.min + vec2(DOT_RADIUS + 2.0 + INDENT * f32::from(depth), 9.0);
        let beside_dot = free.with_min_x(dot.x + 11.0);
        match branch {
            [percept] => prompt = show_row(ui, beside_dot, percept, subject).or(prompt),
            _ => show_chips(ui, beside_dot, branch),
        }

        ancestors.truncate(depth.into());
        if let Some(parent) = ancestors.last() {
            let twig = vec![*parent + vec2(0.0, DOT_RADIUS), pos2(parent.x, dot.y), dot - vec2(DOT_RADIUS, 0.0)];
            ui.painter().line(twig, Stroke::new(1.0, SAND.lerp_to_gamma(INK, 0.3)));
        }
        let fill = if branch.iter().any(|percept| percept.active) { LEAF } else { Color32::WHITE };
        ui.painter().circle(dot, DOT_RADIUS, fill, Stroke::new(1.0, FADED_INK));
        ancestors.push(dot);
    }
    prompt
}

/// Splits the tree into what is drawn at each dot: one percept, or a run of siblings that have no cue, no detail and no
/// children. Packing those, which are mostly circumstances, leaves the room to the cues.
fn branches(mut percepts: &[PerceptLine]) -> Vec<&[PerceptLine]> {
    let mut branches = Vec::new();
    while let Some(first) = percepts.first() {
        let is_plain = |(index, percept): &(usize, &PerceptLine)| {
            let is_leaf = percepts.get(index + 1).is_none_or(|next| next.depth <= percept.depth);
            is_leaf && percept.depth == first.depth && percept.cue.is_none() && percept.detail.is_empty()
        };
        let run = percepts.iter().enumerate().take_while(is_plain).count();
        let (branch, rest) = percepts.split_at(if run >= MIN_CHIPS { run } else { 1 });
        branches.push(branch);
        percepts = rest;
    }
    branches
}

fn show_row(ui: &mut Ui, room: Rect, percept: &PerceptLine, subject: &Subject) -> Option<Prompt> {
    let glow = ui.painter().add(Shape::Noop);
    let words = UiBuilder::new().max_rect(room.with_max_x(room.right() - NOVELTY_WIDTH - 6.0));
    let row = ui.scope_builder(words, |ui| with_cue_buttons(ui, Some(percept), subject, |ui| describe(ui, percept)));
    if percept.active {
        let patch = Rect::from_x_y_ranges(room.left() - 4.0..=room.right(), row.response.rect.y_range().expand(1.0));
        ui.painter().set(glow, Shape::rect_filled(patch, 6, MINT));
    }
    let middle = room.top() + 9.0;
    let novelty = Rect::from_x_y_ranges(room.right() - NOVELTY_WIDTH..=room.right(), middle..=middle);
    paint_meter(ui, novelty, percept.novelty, &percent(percept.novelty), LAKE);
    row.inner
}

fn show_chips(ui: &mut Ui, room: Rect, percepts: &[PerceptLine]) {
    let padding = vec2(6.0, 1.0);
    let chips = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
        for percept in percepts {
            let (fill, ink) = if percept.active { (MINT, INK) } else { (Color32::WHITE, FADED_INK) };
            let name = ui.painter().layout(clipped(&percept.name), SMALL, ink, room.width() - 2.0 * padding.x);
            let (chip, response) = ui.allocate_exact_size(name.size() + 2.0 * padding, Sense::hover());
            response.widget_info(|| WidgetInfo::labeled(Role::Label, true, name.text()));
            response.on_hover_text(format!("novelty {}", percent(percept.novelty)));
            ui.painter().rect_filled(chip, 8, fill);
            ui.painter().galley(chip.min + padding, name, ink);
        }
    };
    ui.scope_builder(UiBuilder::new().max_rect(room), |ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        ui.horizontal_wrapped(chips)
    });
}

/// Draws `contents` with the buttons by which an owner labels or forgets a percept, if it is a cue or a marker. Returns
/// the question that a pressed button asks.
pub(super) fn with_cue_buttons(
    ui: &mut Ui,
    percept: Option<&PerceptLine>,
    subject: &Subject,
    contents: impl FnOnce(&mut Ui),
) -> Option<Prompt> {
    let editable = percept.filter(|percept| subject.is_mine && percept.cue.is_some());
    let buttons: &[&str] = match editable {
        Some(percept) if percept.takes_label() => &["Label", "Forget"],
        Some(_) => &["Forget"],
        None => &[],
    };
    let clicked = with_buttons(ui, buttons, contents)?;
    let PerceptLine { cue, name, .. } = editable?;
    Some(match buttons[clicked] {
        "Label" => Prompt::label_cue((*cue)?, name),
        _ => Prompt::forget_cue((*cue)?, name, &subject.name),
    })
}

fn describe(ui: &mut Ui, percept: &PerceptLine) {
    ui.spacing_mut().item_spacing.y = 0.0;
    line(ui, &if percept.cue.is_some() { percept.name.clone() } else { trick_name(&percept.name) });
    if !percept.detail.is_empty() {
        note(ui, &readable(&percept.detail));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_of_plain_siblings_shares_a_branch_and_a_cue_or_a_parent_never_does() {
        let percept = |(depth, cue)| PerceptLine { depth, cue, ..PerceptLine::default() };
        let plain = (1, None);
        let tree =
            [(0, None), plain, plain, plain, plain, plain, (2, Some(1)), plain, plain, (1, Some(2))].map(percept);
        assert_eq!(Vec::from_iter(branches(&tree).iter().map(|branch| branch.len())), [1, 4, 1, 1, 1, 1, 1]);
    }
}
