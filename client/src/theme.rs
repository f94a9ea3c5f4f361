//! The one palette and type scale, and the few shapes that everything is made of.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    self, Align2, Color32, CornerRadius, FontId, Frame, Margin, Modal, ModalResponse, Rect, Response, RichText, Sense,
    Shadow, Stroke, TextEdit, TextStyle, Ui, Vec2, vec2,
};

pub const CREAM: Color32 = Color32::from_rgb(255, 249, 236);
pub const SAND: Color32 = Color32::from_rgb(240, 226, 198);
pub const INK: Color32 = Color32::from_rgb(48, 33, 22);
pub const FADED_INK: Color32 = Color32::from_rgb(104, 82, 60);
pub const HONEY: Color32 = Color32::from_rgb(255, 199, 89);
pub const LEAF: Color32 = Color32::from_rgb(48, 122, 66);
pub const MINT: Color32 = Color32::from_rgb(214, 250, 200);
pub const BRICK: Color32 = Color32::from_rgb(168, 54, 34);
pub const SKY: Color32 = Color32::from_rgb(196, 226, 244);
pub const LAKE: Color32 = Color32::from_rgb(52, 120, 184);
pub const NAVY: Color32 = Color32::from_rgb(36, 54, 100);
pub const PLUM: Color32 = Color32::from_rgb(112, 72, 170);
pub const TEAL: Color32 = Color32::from_rgb(30, 150, 150);
pub const AMBER: Color32 = Color32::from_rgb(222, 142, 20);
pub const BLUSH: Color32 = Color32::from_rgb(255, 222, 210);

pub const SMALL: FontId = FontId::proportional(13.0);
pub const BODY: FontId = FontId::proportional(15.0);
pub const LARGE: FontId = FontId::proportional(20.0);
pub const HEADLINE: FontId = FontId::proportional(28.0);
pub const TITLE: FontId = FontId::proportional(36.0);

/// Between cards, and from them to the window's edge.
pub const GAP: f32 = 10.0;
pub const CARD_PADDING: f32 = 12.0;

pub fn install(context: &egui::Context) {
    context.add_plugin(crate::right_to_left::RightToLeft);
    context.set_theme(egui::Theme::Light);
    context.global_style_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Small, SMALL),
            (TextStyle::Body, BODY),
            (TextStyle::Button, BODY),
            (TextStyle::Heading, LARGE),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]);
        style.spacing.item_spacing = vec2(6.0, 6.0);
        style.spacing.button_padding = vec2(9.0, 4.0);
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.panel_fill, visuals.extreme_bg_color) = (CREAM, CREAM, Color32::WHITE);
        (visuals.weak_text_color, visuals.error_fg_color) = (Some(FADED_INK), BRICK);
        (visuals.selection.bg_fill, visuals.selection.stroke) = (HONEY, Stroke::new(1.0, INK));
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        for (state, fill) in [
            (&mut widgets.noninteractive, CREAM),
            (&mut widgets.inactive, SAND),
            (&mut widgets.hovered, SAND.lerp_to_gamma(HONEY, 0.5)),
            (&mut widgets.active, HONEY),
            (&mut widgets.open, SAND),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, INK);
            (state.bg_stroke, state.corner_radius) = (Stroke::new(1.0, SAND), CornerRadius::same(7));
        }
    });
}

/// A card of exactly this width, or with None as wide as what it holds.
pub fn card<T>(ui: &mut Ui, width: impl Into<Option<f32>>, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let shadow = Shadow { offset: [0, 2], blur: 8, spread: 0, color: Color32::from_black_alpha(40) };
    let frame = Frame::new().fill(CREAM).corner_radius(12).inner_margin(Margin::from(CARD_PADDING)).shadow(shadow);
    let inside = |ui: &mut Ui| {
        if let Some(width) = width.into() {
            ui.set_width(width - 2.0 * CARD_PADDING);
        }
        contents(ui)
    };
    frame.show(ui, inside).inner
}

/// A card before everything else. It hangs from the top, so that its buttons stay put as it grows.
pub fn modal<T>(
    context: &egui::Context,
    name: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> T,
) -> ModalResponse<T> {
    let (id, window) = (egui::Id::unique(name), context.content_rect());
    let area =
        Modal::default_area(id).anchor(Align2::CENTER_TOP, [0.0, (window.height() - 560.0).max(4.0 * GAP) / 2.0]);
    let width = width.min(window.width() - 4.0 * GAP);
    Modal::new(id).area(area).frame(Frame::NONE).show(context, |ui| card(ui, width, contents))
}

/// A button that shows its key. A lit one looks pressed.
pub fn key_button(ui: &mut Ui, key: &str, label: &str, height: f32, is_lit: bool) -> Response {
    let text = ui.painter().layout_no_wrap(label.into(), BODY, INK);
    let (cap, padding) = (cap_size(ui, key), key_padding(height));
    let size = vec2(key_button_width(ui, key, label, height), height);
    // It takes no focus, or the talk key would press it.
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, label));
    let fill = if is_lit { HONEY } else { ui.style().interact(&response).weak_bg_fill };
    ui.painter().rect_filled(rect, 8, fill);
    let cap = Align2::LEFT_CENTER.anchor_size(rect.left_center() + vec2(padding, 0.0), cap);
    paint_cap(ui, cap, key);
    ui.painter().galley(cap.right_center() + vec2(6.0, -text.size().y / 2.0), text, INK);
    response.on_hover_cursor(egui::CursorIcon::PointingHand)
}

/// A button as wide as the card, whose size and place do not change with its label. A dull one can still be clicked,
/// so that it can say why it is dull.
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

/// A row of names that fills the width, one of which is chosen. Returns whether one was clicked.
pub fn tabs<'a, T: PartialEq>(ui: &mut Ui, chosen: &mut T, tabs: impl IntoIterator<Item = (T, &'a str)>) -> bool {
    let laid_out = |(value, name): (T, &str)| (value, ui.painter().layout_no_wrap(name.into(), SMALL, INK));
    let tabs: Vec<_> = tabs.into_iter().map(laid_out).collect();
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::hover());
    let spare = (row.width() - tabs.iter().map(|(_, text)| text.size().x).sum::<f32>()) / tabs.len() as f32;
    ui.painter().rect_filled(row, 8, SAND);
    let (mut left, mut is_clicked) = (row.left(), false);
    for (value, text) in tabs {
        let rect = Rect::from_x_y_ranges(left..=left + text.size().x + spare, row.y_range());
        let response = ui.interact(rect, ui.scope_id().with(text.text()), Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Tab, true, text.text()));
        let fill = if value == *chosen { HONEY } else { ui.style().interact(&response).weak_bg_fill };
        ui.painter().rect_filled(rect, 8, fill);
        ui.painter().galley(rect.center() - text.size() / 2.0, text, INK);
        if response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
            (*chosen, is_clicked) = (value, true);
        }
        left = rect.right();
    }
    is_clicked
}

/// A key, drawn as one.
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

/// Puts a text box's cursor after the text that it now holds.
pub fn put_cursor_after(context: &egui::Context, text_box: egui::Id, text: &str) {
    let mut state = TextEdit::load_state(context, text_box).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(text.chars().count()))));
    TextEdit::store_state(context, text_box, state);
}

/// Keeps a text box from bringing back what it held, which may have been a password.
pub fn forget_undo(context: &egui::Context, text_box: egui::Id) {
    if let Some(mut state) = TextEdit::load_state(context, text_box) {
        state.clear_undoer();
        TextEdit::store_state(context, text_box, state);
    }
}

pub fn aside(text: impl Into<String>) -> RichText {
    RichText::new(text).font(SMALL).color(FADED_INK)
}

/// A trick's name as it is read.
pub fn trick_name(name: &str) -> &str {
    if name == "roll_over" { "roll over" } else { name }
}

/// A sentence that may name a trick.
pub fn readable(text: &str) -> String {
    text.replace("roll_over", trick_name("roll_over"))
}

/// An error's text, with a capital and a full stop.
pub fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    let stop = (!text.ends_with(['!', '?', '。'])).then_some('.');
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(stop).collect()
}
