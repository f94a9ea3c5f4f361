//! The mind panel's first page: the dog's drives, the clicker's charge, and its mood.

use courtyard_protocol::Mind;
use eframe::egui::{Align, Align2, Color32, Label, Layout, Mesh, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::markers::show_strength;
use crate::theme::{BLUSH, CREAM, FADED_INK, HONEY, INK, LAKE, MINT, SAND, SKY, SMALL};
use crate::widgets::{gauge, note, rows, text};

const NAME_WIDTH: f32 = 60.0;
const MOOD_SIZE: Vec2 = vec2(84.0, 62.0);
const CLICKER: &str = "Past the mark, a click is a reward. Each treat after a click charges it.";

pub(super) fn show(ui: &mut Ui, mind: &Mind) {
    note(ui, &format!("By nature it is {}.", mind.temperament));
    ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        ui.spacing_mut().item_spacing = vec2(8.0, 2.0);
        ui.allocate_ui_with_layout(MOOD_SIZE, Layout::top_down(Align::Center), |ui| show_mood(ui, mind));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            for drive in rows(&mind.drives) {
                gauge(ui, &drive.name, NAME_WIDTH, drive.level, LAKE);
            }
            show_strength(ui, "clicker", mind.clicker_charge, CLICKER);
        });
    });
}

/// Draws the mood as a dot that moves right with valence and up with arousal.
fn show_mood(ui: &mut Ui, mind: &Mind) {
    let (rect, response) = ui.allocate_exact_size(MOOD_SIZE, Sense::hover());
    let painter = ui.painter();
    let inner = rect.shrink(2.0);
    let mut wash = Mesh::default();
    let corners = [inner.left_top(), inner.right_top(), inner.right_bottom(), inner.left_bottom()];
    for (corner, colour) in corners.into_iter().zip([BLUSH, HONEY, MINT, SKY]) {
        wash.colored_vertex(corner, colour);
    }
    wash.add_triangle(0, 1, 2);
    wash.add_triangle(0, 2, 3);
    painter.add(wash);
    painter.rect_stroke(rect, 6, Stroke::new(3.0, SAND), StrokeKind::Inside);
    let cross = Stroke::new(1.0, Color32::from_white_alpha(170));
    painter.hline(inner.x_range(), rect.center().y, cross);
    painter.vline(rect.center().x, inner.y_range(), cross);
    let mood = vec2(mind.valence, -mind.arousal).clamp(Vec2::splat(-1.0), Vec2::splat(1.0));
    painter.text(rect.left_top() + vec2(6.0, 3.0), Align2::LEFT_TOP, "mood", SMALL, FADED_INK);
    painter.circle(rect.center() + mood * (rect.size() / 2.0 - Vec2::splat(8.0)), 5.0, INK, Stroke::new(1.5, CREAM));
    response.on_hover_text("Happier to the right, and more excited toward the top.");
    ui.add(Label::new(text(&mind.mood).font(SMALL)).wrap());
}
