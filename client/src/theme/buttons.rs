//! Buttons that show their shortcut keys, and rows of tabs. None of them takes the keyboard focus, or the talk key
//! would press it.

use eframe::egui::{self, Align2, Color32, Rect, Response, Sense, Stroke, Ui, Vec2, vec2};

use super::{AMBER, BODY, CREAM, FADED_INK, HONEY, INK, SAND, SMALL};

/// Shows a button with a picture of its shortcut key beside the label. If `is_lit`, the button is highlighted as if
/// pressed.
pub fn key_button(ui: &mut Ui, key: &str, label: &str, height: f32, is_lit: bool) -> Response {
    let text = ui.painter().layout_no_wrap(label.into(), BODY, INK);
    let cap = cap_size(ui, key);
    let padding = key_padding(height);
    let size = vec2(key_button_width(ui, key, label, height), height);
    // The button takes no focus, or the talk key would press it.
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, label));
    let fill = if is_lit { HONEY } else { ui.style().interact(&response).weak_bg_fill };
    ui.painter().rect_filled(rect, 8, fill);
    let cap = Align2::LEFT_CENTER.anchor_size(rect.left_center() + vec2(padding, 0.0), cap);
    paint_cap(ui, cap, key);
    ui.painter().galley(cap.right_center() + vec2(6.0, -text.size().y / 2.0), text, INK);
    response.on_hover_cursor(egui::CursorIcon::PointingHand)
}

/// Shows a button as wide as the card, whose size and place do not change with its label. Unless `is_bright`, it is
/// greyed out, but still reports clicks, so that the caller can say why it is unavailable.
pub fn wide_button(ui: &mut Ui, id: egui::Id, key: Option<&str>, label: &str, is_bright: bool) -> Response {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 32.0));
    let response = ui.interact(rect, id, Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, label));
    let (fill, ink) = match (is_bright, response.hovered()) {
        (true, true) => (HONEY.lerp_to_gamma(AMBER, 0.4), INK),
        (true, false) => (HONEY, INK),
        (false, _) => (SAND.lerp_to_gamma(CREAM, 0.4), FADED_INK.gamma_multiply(0.6)),
    };
    ui.painter().rect_filled(rect, 8, fill);
    if let Some(key) = key {
        paint_cap(ui, Align2::LEFT_CENTER.anchor_size(rect.left_center() + vec2(7.0, 0.0), cap_size(ui, key)), key);
    }
    let mut job = egui::text::LayoutJob::simple_singleline(label.into(), BODY, ink);
    job.wrap = egui::text::TextWrapping::truncate_at_width(rect.width() - if key.is_some() { 60.0 } else { 12.0 });
    let text = ui.painter().layout_job(job);
    ui.painter().galley(rect.center() - text.size() / 2.0, text, ink);
    response.on_hover_cursor(egui::CursorIcon::PointingHand)
}

pub fn key_button_width(ui: &Ui, key: &str, label: &str, height: f32) -> f32 {
    let text = ui.painter().layout_no_wrap(label.into(), BODY, INK);
    cap_size(ui, key).x + text.size().x + 2.0 * key_padding(height) + 9.0
}

fn key_padding(height: f32) -> f32 {
    (height - 18.0) / 2.0
}

/// Shows a row of tabs that fills the width, one of which is chosen. Returns whether one was clicked.
pub fn tabs<'a, T: PartialEq>(ui: &mut Ui, chosen: &mut T, tabs: impl IntoIterator<Item = (T, &'a str)>) -> bool {
    let laid_out = |(value, name): (T, &str)| (value, ui.painter().layout_no_wrap(name.into(), SMALL, INK));
    let tabs: Vec<_> = tabs.into_iter().map(laid_out).collect();
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::hover());
    let spare = (row.width() - tabs.iter().map(|(_, text)| text.size().x).sum::<f32>()) / tabs.len() as f32;
    ui.painter().rect_filled(row, 8, SAND);
    let mut left = row.left();
    let mut is_clicked = false;
    for (value, text) in tabs {
        let rect = Rect::from_x_y_ranges(left..=left + text.size().x + spare, row.y_range());
        let response = ui.interact(rect, ui.scope_id().with(text.text()), Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Tab, true, text.text()));
        let fill = if value == *chosen { HONEY } else { ui.style().interact(&response).weak_bg_fill };
        ui.painter().rect_filled(rect, 8, fill);
        ui.painter().galley(rect.center() - text.size() / 2.0, text, INK);
        if response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
            *chosen = value;
            is_clicked = true;
        }
        left = rect.right();
    }
    is_clicked
}

/// Shows a key's name on a small key cap.
pub fn key_cap(ui: &mut Ui, key: &str) {
    let (rect, _) = ui.allocate_exact_size(cap_size(ui, key), Sense::hover());
    paint_cap(ui, rect, key);
}

fn cap_size(ui: &Ui, key: &str) -> Vec2 {
    vec2((ui.painter().layout_no_wrap(key.into(), SMALL, INK).size().x + 9.0).max(19.0), 19.0)
}

fn paint_cap(ui: &Ui, rect: Rect, key: &str) {
    ui.painter().rect(
        rect,
        4,
        Color32::WHITE,
        Stroke::new(1.0, SAND.lerp_to_gamma(INK, 0.3)),
        egui::StrokeKind::Inside,
    );
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, key, SMALL, INK);
}
