//! Draws the doors' signs in the picture.

use std::sync::Arc;

use courtyard::scene::Light;
use courtyard::theme::{BODY, BRICK, CREAM, FADED_INK, INK, LEAF, SAND, SMALL};
use courtyard_protocol::walk::on_ground;
use eframe::egui::{Align2, Color32, FontId, Galley, Rect, Stroke, StrokeKind, Vec2, vec2};

use super::Plaque;
use crate::play::overlay::Overlay;

const PADDING: Vec2 = vec2(10.0, 4.0);
const WIDEST: f32 = 230.0;

/// Draws the signs over doors. A sign that a building hides, or that would cover a nearer sign, is left out.
pub fn paint(overlay: &mut Overlay, plaques: Vec<Plaque>) {
    for plaque in plaques {
        let mount = overlay.scene.sign_mount(plaque.door);
        let over = on_ground(plaque.spot).with_y(mount.height);
        let Some(foot) = overlay.camera.project(overlay.rect, over) else { continue };
        let lines = lines(overlay, &plaque);
        let size = lines.iter().fold(Vec2::ZERO, |all, line| vec2(all.x.max(line.size().x), all.y + line.size().y));
        let board = Align2::CENTER_BOTTOM.anchor_size(foot, size + 2.0 * PADDING);
        let board = board.translate(Vec2::Y * board.height() * mount.share_below);
        // A reason is wanted just when the door is too near for its lintel to be in the picture.
        let board = if plaque.reason.is_some() { overlay.clear_of_edges(board) } else { board };
        let is_in_picture = overlay.rect.x_range().contains(foot.x) && overlay.rect.intersects(board);
        if is_in_picture && !overlay.hides(over) && overlay.obstacle(board).is_none() {
            draw(overlay, board, plaque.light, lines);
        }
    }
}

fn lines(overlay: &Overlay, plaque: &Plaque) -> Vec<Arc<Galley>> {
    let line = |text: &str, font: FontId, ink: Color32, rows| overlay.wrapped(text, font, ink, WIDEST, rows);
    let is_way = plaque.light != Light::Off;
    let mut lines =
        vec![if is_way { line(&plaque.title, BODY, INK, 2) } else { line(&plaque.title, SMALL, FADED_INK, 2) }];
    lines.extend(plaque.by_way_of.as_ref().map(|text| line(text, SMALL, FADED_INK, 2)));
    lines.extend(plaque.reason.as_ref().map(|text| line(text, SMALL, BRICK, 5)));
    lines
}

fn draw(overlay: &mut Overlay, board: Rect, light: Light, lines: Vec<Arc<Galley>>) {
    let (fill, edge) = match light {
        Light::Green => (CREAM, LEAF),
        Light::Red => (CREAM, BRICK),
        Light::Off => (SAND, SAND.lerp_to_gamma(INK, 0.3)),
    };
    overlay.painter.rect(board, 4, fill, Stroke::new(2.0, edge), StrokeKind::Inside);
    let mut top = board.center_top() + Vec2::Y * PADDING.y;
    for line in lines {
        let height = line.size().y;
        overlay.painter.galley(top, line, INK);
        top.y += height;
    }
    overlay.take(board);
}
