//! The map card, which shows the garden from above. A click on a place walks there.

use courtyard_link::{Command, View};
use courtyard_protocol::Intent;
use courtyard_protocol::{Area, PlaceKind};
use eframe::egui::{self, Button, CursorIcon, Pos2, Rect, Sense, StrokeKind, Ui, vec2};
use glam::Vec2;

use super::spaced;
use crate::Submission;
use crate::games;
use crate::theme::{BRICK, CREAM, FADED_INK, HONEY, LEAF, MINT, SAND, SKY, SMALL};
use crate::widgets::{clipped, rows, text};

const MAX_HEIGHT: f32 = 150.0;
const MAX_BUTTONS: usize = 16;

/// Draws a button for each building and arena, which walks the person there.
pub fn show_destinations(ui: &mut Ui, view: &View, submissions: &mut Vec<Submission>) {
    let buildings = view.map.buildings.iter().map(|it| (spaced(&it.name), &it.name, &it.about));
    let arenas = view.map.arenas.iter().map(|it| (games::title(it), &it.name, &it.about));
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        for (label, name, about) in buildings.take(MAX_BUTTONS).chain(arenas.take(MAX_BUTTONS)) {
            let mut button = ui.add(Button::new(text(&label).font(SMALL)).truncate());
            if !about.is_empty() {
                button = button.on_hover_text(clipped(about));
            }
            if button.clicked() {
                submissions.push(Ok(Command::GoTo(name.clone())));
            }
        }
    });
}

pub fn show(ui: &mut Ui, view: &View, submissions: &mut Vec<Submission>) {
    // A long garden is turned to lie across the card.
    let turn = if view.map.half_size.y > view.map.half_size.x { Vec2::Y } else { Vec2::X };
    let turned = |point: Vec2| egui::Vec2::from(turn.rotate(point).to_array());
    let size = turned(2.0 * view.map.half_size.max(Vec2::ONE)).abs();
    let scale = (ui.available_width() / size.x).min(MAX_HEIGHT / size.y);
    let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), size.y * scale), Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Map of the garden"));
    let on_paper = |point: Vec2| row.center() + turned(point) * scale;
    let rect_of = |area: &Area| Rect::from_two_pos(on_paper(area.min), on_paper(area.max));
    let on_ground =
        |at: Pos2| Vec2::new(turn.x, -turn.y).rotate(Vec2::new(at.x - row.center().x, at.y - row.center().y) / scale);
    let place_at = |at: Pos2| {
        let mut places = (0..).zip(&view.map.places);
        places.find(|(_, place)| place.floor.iter().any(|area| area.contains(on_ground(at)))).map(|(index, _)| index)
    };
    let arena_at = |at: Pos2| view.map.arenas.iter().find(|it| it.centre.distance(on_ground(at)) < it.radius);
    let pointed_arena = response.hover_pos().and_then(arena_at);
    let pointed_at: Option<u32> = response.hover_pos().and_then(place_at);

    let painter = ui.painter_at(row);
    painter.rect_filled(Rect::from_center_size(row.center(), size * scale), 6, MINT);
    for landmark in rows(&view.map.landmarks) {
        painter.circle_filled(
            on_paper(landmark.position),
            (landmark.radius * scale).max(1.0),
            LEAF.gamma_multiply(0.4),
        );
    }
    for arena in rows(&view.map.arenas) {
        let fill = if arena.floats(arena.centre) { SKY } else { SAND };
        let fill = if pointed_arena == Some(arena) { HONEY } else { fill };
        painter.circle(on_paper(arena.centre), arena.radius * scale, fill, egui::Stroke::new(1.0, FADED_INK));
    }
    for (index, place) in (0..).zip(rows(&view.map.places)) {
        for rect in rows(&place.floor).iter().map(rect_of) {
            let is_room = place.kind == PlaceKind::Room;
            let fill = if is_room { CREAM } else { SAND.lerp_to_gamma(FADED_INK, 0.3) };
            let edge = if is_room { egui::Stroke::new(1.0, FADED_INK) } else { egui::Stroke::NONE };
            painter.rect(rect, 0, if pointed_at == Some(index) { HONEY } else { fill }, edge, StrokeKind::Middle);
        }
    }
    let me = on_paper(view.me.position);
    let ahead = turned(view.me.heading.sin_cos().into());
    let corners = [7.0 * ahead, -4.0 * (ahead + ahead.rot90()), -4.0 * (ahead - ahead.rot90())];
    painter.add(egui::Shape::convex_polygon(corners.map(|corner| me + corner).into(), BRICK, egui::Stroke::NONE));

    if response.clicked()
        && let Some(at) = response.interact_pointer_pos()
    {
        let name = place_at(at).map(|place| view.full_name(place)).or(arena_at(at).map(|arena| arena.name.clone()));
        submissions.push(Ok(name.map_or(Command::Intent(Intent::WalkTo { point: on_ground(at) }), Command::GoTo)));
    }
    let response = response.on_hover_cursor(CursorIcon::PointingHand);
    if let Some(place) = pointed_at {
        response.on_hover_text_at_pointer(spaced(&view.full_name(place)).replacen('.', ": ", 1));
    } else if let Some(arena) = pointed_arena {
        response.on_hover_text_at_pointer(clipped(&games::title(arena)));
    }
}
