//! Small widgets that the panels and cards are made of. Text wraps, so that no name is cut short.

pub use courtyard_link::client::text::clipped;
use eframe::egui::style::ScrollStyle;
use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    self, Align, Align2, Button, Color32, Frame, Label, Layout, Rect, RichText, Sense, TextEdit, Ui, UiBuilder, vec2,
};

use crate::theme::{self, AMBER, BRICK, FADED_INK, INK, LEAF, SMALL};

/// The most items that a panel shows of any one list that the server has sent.
const MAX_ROWS: usize = 400;
const BAR_HEIGHT: f32 = 7.0;
const NUMBER_WIDTH: f32 = 39.0;

pub(crate) fn rows<T>(list: &[T]) -> &[T] {
    &list[..list.len().min(MAX_ROWS)]
}

pub(crate) fn text(words: &str) -> RichText {
    RichText::new(clipped(words)).color(INK)
}

pub(crate) fn line(ui: &mut Ui, words: &str) {
    ui.add(Label::new(text(words)).wrap());
}

pub fn note(ui: &mut Ui, words: &str) {
    ui.add(Label::new(text(words).font(SMALL).color(FADED_INK)).wrap());
}

pub fn heading(ui: &mut Ui, words: &str) {
    ui.add(Label::new(text(words).color(LEAF)).wrap());
}

/// Draws contents on a rounded patch as wide as the page.
pub(crate) fn tile<T>(ui: &mut Ui, fill: Color32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let inside = |ui: &mut Ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 2.0;
        contents(ui)
    };
    Frame::new().fill(fill).corner_radius(8).inner_margin(8).show(ui, inside).inner
}

/// Draws `contents` with a row of small buttons at the top right. Returns the index of the button that was clicked, if
/// any.
pub(crate) fn with_buttons(ui: &mut Ui, buttons: &[&str], contents: impl FnOnce(&mut Ui)) -> Option<usize> {
    let row = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        ui.spacing_mut().button_padding = vec2(6.0, 2.0);
        let mut clicked = None;
        for (index, label) in buttons.iter().enumerate().rev() {
            if ui.add(Button::new(RichText::new(*label).font(SMALL))).clicked() {
                clicked = Some(index);
            }
        }
        ui.vertical(contents);
        clicked
    });
    row.inner
}

/// Draws a warning sign from shapes, since no font that is sure to be there has one.
pub(crate) fn warning_sign(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(vec2(15.0, 15.0), Sense::hover());
    ui.painter().circle_filled(rect.center(), 7.5, BRICK);
    ui.painter().vline(rect.center().x, rect.top() + 3.0..=rect.top() + 9.0, (2.0, Color32::WHITE));
    ui.painter().circle_filled(rect.center_bottom() - vec2(0.0, 3.5), 1.2, Color32::WHITE);
}

pub(crate) fn percent(share: f32) -> String {
    format!("{:.0}%", 100.0 * share.clamp(0.0, 1.0))
}

/// Paints a progress bar that is `share` full.
pub(crate) fn paint_bar(ui: &Ui, bar: Rect, share: f32, colour: Color32) {
    let radius = bar.height() / 2.0;
    ui.painter().rect_filled(bar, radius, AMBER.lerp_to_gamma(INK, 0.4).gamma_multiply(0.18));
    if share > 0.0 {
        ui.painter().rect_filled(bar.with_max_x(bar.left() + bar.width() * share.min(1.0)), radius, colour);
    }
}

/// Adds a progress bar as wide as the page.
pub fn bar(ui: &mut Ui, share: f32, colour: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), BAR_HEIGHT), Sense::hover());
    paint_bar(ui, rect, share, colour);
}

/// Paints a progress bar with its number after it. Returns the bar's rectangle.
pub(crate) fn paint_meter(ui: &Ui, rect: Rect, share: f32, number: &str, colour: Color32) -> Rect {
    let bar = Align2::LEFT_CENTER.anchor_size(rect.left_center(), vec2(rect.width() - NUMBER_WIDTH, BAR_HEIGHT));
    paint_bar(ui, bar, share, colour);
    ui.painter().text(bar.right_center() + vec2(4.0, 0.0), Align2::LEFT_CENTER, number, SMALL, FADED_INK);
    bar
}

/// Draws a row with a name, a bar for a `level` from 0 to 1, and that level as a percentage. Returns the bar's
/// rectangle.
pub(crate) fn gauge(ui: &mut Ui, name: &str, name_width: f32, level: f32, colour: Color32) -> Rect {
    let name = ui.painter().layout(clipped(name), SMALL, INK, name_width - 4.0);
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), name.size().y), Sense::hover());
    ui.painter().galley(rect.min, name, INK);
    paint_meter(ui, rect.with_min_x(rect.left() + name_width), level, &percent(level), colour)
}

/// Returns a child `Ui` for the inside of a side panel.
pub(crate) fn side_panel(ui: &mut Ui, name: &str) -> Ui {
    let mut ui = ui.new_child(UiBuilder::new().id_salt(name).max_rect(ui.max_rect().shrink(theme::CARD_PADDING)));
    ui.spacing_mut().scroll = ScrollStyle { bar_width: 5.0, bar_inner_margin: 3.0, ..ScrollStyle::solid() };
    ui.visuals_mut().widgets.inactive.bg_fill = theme::SAND.lerp_to_gamma(INK, 0.25);
    ui
}

/// Draws a side panel's title and its Close button. Returns whether that was clicked.
pub(crate) fn title(ui: &mut Ui, title: &str, key: &str) -> bool {
    let row = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        let close = theme::key_button(ui, key, "Close", 26.0, false);
        let font = if title.chars().count() > 21 { theme::BODY } else { theme::LARGE };
        ui.vertical(|ui| ui.add(Label::new(text(title).font(font)).wrap()));
        close.clicked()
    });
    row.inner
}

/// Puts a text box's cursor after the text that it now holds.
pub fn put_cursor_after(context: &egui::Context, text_box: egui::Id, text: &str) {
    select(context, text_box, CCursorRange::one(CCursor::new(text.chars().count())));
}

/// Selects all of a text box's text, so that typing replaces it.
pub(crate) fn select_all(context: &egui::Context, text_box: egui::Id, text: &str) {
    select(context, text_box, CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count())));
}

fn select(context: &egui::Context, text_box: egui::Id, range: CCursorRange) {
    let mut state = TextEdit::load_state(context, text_box).unwrap_or_default();
    state.cursor.set_char_range(Some(range));
    TextEdit::store_state(context, text_box, state);
}

/// Clears a text box's undo history, which may hold a password.
pub fn forget_undo(context: &egui::Context, text_box: egui::Id) {
    if let Some(mut state) = TextEdit::load_state(context, text_box) {
        state.clear_undoer();
        TextEdit::store_state(context, text_box, state);
    }
}
