//! The timeline of cues, tricks and rewards, with an arrow from each reward to the trick that it was credited to. It is
//! drawn to scale, and again as a list with names.

use courtyard_protocol::{Happening, HappeningKind, Mind};
use eframe::egui::{
    Align2, Color32, Painter, Pos2, Rangef, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2,
};

use crate::theme::{AMBER, BLUSH, BRICK, FADED_INK, HONEY, INK, LAKE, LEAF, MINT, SAND, SKY, SMALL, trick_name};
use crate::widgets::{clipped, heading, note};

const STRIP_SECONDS: f64 = 30.0;
const LANES: [(Lane, &str); 3] = [(Lane::Cues, "cues"), (Lane::Tricks, "tricks"), (Lane::Clicks, "clicks")];
const LANE_HEIGHT: f32 = 20.0;
/// The width of the timeline's left margin, in points, which holds a lane's name or an entry's age.
const MARGIN: f32 = 42.0;
/// The width of the margin at the right of the timeline's list, in points, where arrows run from rewards to tricks.
const GUTTER: f32 = 22.0;
const LANE_INDENT: f32 = 26.0;
const MAX_ENTRIES: usize = 80;
/// The tolerance, in seconds, for matching a reward's credited time to the start of a trick.
const SAME_MOMENT: f64 = 0.26;

pub(super) fn show(ui: &mut Ui, mind: &Mind) {
    let entries = &mind.timeline[mind.timeline.len().saturating_sub(MAX_ENTRIES)..];
    heading(ui, "What each click was for");
    show_strip(ui, entries, mind.time);
    if entries.is_empty() {
        note(ui, "Words, tricks and clicks appear here as they happen.");
    }
    show_list(ui, entries, mind.time);
}

/// One of the timeline's three rows, from the top.
#[derive(Clone, Copy, PartialEq)]
enum Lane {
    Cues,
    Tricks,
    Clicks,
}

fn lane(entry: &Happening) -> Lane {
    match entry.kind() {
        Some(HappeningKind::Trick) => Lane::Tricks,
        Some(HappeningKind::Click | HappeningKind::Marker) => Lane::Clicks,
        Some(HappeningKind::Treat | HappeningKind::Pet | HappeningKind::Scold) => Lane::Clicks,
        _ => Lane::Cues,
    }
}

/// Returns the colours of a timeline entry: a pale one to fill with, and a strong one to draw with.
fn colours(entry: &Happening) -> (Color32, Color32) {
    match lane(entry) {
        Lane::Cues => (SKY, LAKE),
        Lane::Tricks => (HONEY, AMBER),
        _ if entry.kind() == Some(HappeningKind::Scold) => (BLUSH, BRICK),
        _ if entry.credited.is_some() => (MINT, LEAF),
        _ => (SAND, FADED_INK),
    }
}

/// Returns the index in `entries` of the trick that `entry`, such as a click, was credited to. Returns `None` if it was
/// credited to nothing, or that trick is no longer in `entries`.
fn credited(entries: &[Happening], entry: &Happening) -> Option<usize> {
    let (_, began) = entry.credited.as_ref()?;
    let tricks = entries.iter().enumerate().filter(|(_, each)| lane(each) == Lane::Tricks);
    let gaps = tricks.map(|(index, trick)| (index, (trick.began - began).abs()));
    gaps.filter(|(_, gap)| *gap < SAME_MOMENT).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

fn caption(entry: &Happening) -> String {
    let kind = entry.kind.as_str();
    let label = entry.label.as_str();
    let mark = if entry.kind() == Some(HappeningKind::Marker) && !label.is_empty() { label } else { kind };
    clipped(&match (lane(entry), &entry.credited) {
        (Lane::Tricks, _) => trick_name(label),
        (_, Some((trick, _))) => format!("{mark} for {}", trick_name(trick)),
        (Lane::Clicks, _) if entry.is_wasted => format!("{mark}, credited to nothing"),
        (Lane::Cues, _) if label.is_empty() && entry.kind() != Some(HappeningKind::Throw) => format!("unknown {kind}"),
        (Lane::Cues, _) if !label.is_empty() => label.into(),
        _ => mark.into(),
    })
}

fn show_strip(ui: &mut Ui, entries: &[Happening], now: f64) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 3.0 * LANE_HEIGHT), Sense::hover());
    let field = rect.with_min_x(rect.left() + MARGIN);
    let level = |lane: Lane| rect.top() + (f32::from(lane as u8) + 0.5) * LANE_HEIGHT;
    let across =
        |time: f64| field.right() - 6.0 - ((now - time) / STRIP_SECONDS).clamp(0.0, 2.0) as f32 * field.width();
    ui.painter().rect_filled(field, 6, Color32::WHITE);
    for (lane, name) in LANES {
        ui.painter().text(pos2(rect.left(), level(lane)), Align2::LEFT_CENTER, name, SMALL, FADED_INK);
        ui.painter().hline(field.x_range().shrink(4.0), level(lane), Stroke::new(1.0, SAND));
    }
    let painter = ui.painter_at(field);
    // Newest first, so that a click is drawn over the treat that follows it.
    for entry in entries.iter().rev() {
        let start = across(entry.began);
        let y = level(lane(entry));
        let (_, colour) = colours(entry);
        if let Some(trick) = credited(entries, entry).map(|index| &entries[index]) {
            let last_of_it = (across(trick.ended).min(start) - 4.0).max(across(trick.began) + 2.0);
            painter
                .line_segment([pos2(start, y), pos2(last_of_it, level(Lane::Tricks) + 5.0)], Stroke::new(1.5, colour));
        }
        if lane(entry) == Lane::Clicks {
            painter.circle_filled(
                pos2(start, y),
                if matches!(entry.kind(), Some(HappeningKind::Click | HappeningKind::Marker)) { 4.0 } else { 2.5 },
                colour,
            );
        } else {
            let span = Rangef::new(start, (across(entry.ended) - 1.0).max(start + 4.0));
            painter.rect_filled(Rect::from_x_y_ranges(span, y - 5.0..=y + 5.0), 3, colour);
        }
    }
}

/// Draws the timeline's entries as a list, newest first, with an arrow from each reward to the trick that it was
/// credited to.
fn show_list(ui: &mut Ui, entries: &[Happening], now: f64) {
    ui.spacing_mut().item_spacing.y = 3.0;
    let padding = vec2(8.0, 2.0);
    let right = ui.max_rect().right();
    let pills = entries.iter().rev().map(|entry| {
        let indent = MARGIN + LANE_INDENT * f32::from(lane(entry) as u8);
        let room = ui.available_width() - indent - GUTTER - 2.0 * padding.x;
        let words = ui.painter().layout(caption(entry), SMALL, INK, room);
        let size = words.size() + 2.0 * padding;
        let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), size.y), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, words.text()));
        let pill = Rect::from_min_size(row.min + vec2(indent, 0.0), size);
        let age = format!("{:.0} s", (now - entry.began).clamp(0.0, 999.0));
        ui.painter().text(
            pos2(row.left() + MARGIN - 8.0, pill.center().y),
            Align2::RIGHT_CENTER,
            age,
            SMALL,
            FADED_INK,
        );
        ui.painter().rect_filled(pill, 9, colours(entry).0);
        ui.painter().galley(pill.min + padding, words, INK);
        pill
    });
    let mut pills: Vec<Rect> = pills.collect();
    pills.reverse();
    for (index, entry) in entries.iter().enumerate() {
        if let Some(trick) = credited(entries, entry) {
            let passed = &pills[index.min(trick)..=index.max(trick)];
            let turn = passed.iter().map(|pill| pill.right() + GUTTER - 4.0).fold(0.0, f32::max).min(right - 2.0);
            paint_arrow(ui.painter(), pills[index].right_center(), turn, pills[trick].right_center(), colours(entry).1);
        }
    }
}

/// Draws an arrow that goes right from `from` as far as the X of `turn`, and comes back to `to`.
fn paint_arrow(painter: &Painter, from: Pos2, turn: f32, to: Pos2, colour: Color32) {
    let bevel = 4.0_f32.copysign(to.y - from.y);
    let way = vec![
        from,
        pos2(turn - 4.0, from.y),
        pos2(turn, from.y + bevel),
        pos2(turn, to.y - bevel),
        pos2(turn - 4.0, to.y),
        to + vec2(6.0, 0.0),
    ];
    painter.line(way, Stroke::new(1.5, colour));
    let head = [vec2(1.0, 0.0), vec2(8.0, -4.0), vec2(8.0, 4.0)].map(|corner| to + corner);
    painter.add(Shape::convex_polygon(head.into(), colour, Stroke::NONE));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_click_points_at_the_performance_that_had_the_credit_and_not_the_latest() {
        let sit = |began| Happening { kind: "trick".into(), label: "sit".into(), began, ..Happening::default() };
        let click = |began| Happening { kind: "click".into(), credited: Some(("sit".into(), began)), ..sit(9.0) };
        let entries = [sit(3.0), sit(5.0), sit(8.8)];
        assert_eq!([5.0, 1.0].map(|began| credited(&entries, &click(began))), [Some(1), None]);
    }
}
