//! The window's theme: its palette, its font sizes, and the card that every panel stands on.

mod buttons;
mod wording;

use eframe::egui::{
    self, Align2, Color32, CornerRadius, FontId, Frame, Margin, Modal, ModalResponse, RichText, Shadow, Stroke,
    TextStyle, Ui, vec2,
};

pub use buttons::{key_button, key_button_width, key_cap, tabs, wide_button};
pub use wording::{qualifiers, readable, sentence, trick_name};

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

/// The gap between cards, and from them to the window's edge.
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
        visuals.window_fill = CREAM;
        visuals.panel_fill = CREAM;
        visuals.extreme_bg_color = Color32::WHITE;
        visuals.weak_text_color = Some(FADED_INK);
        visuals.error_fg_color = BRICK;
        visuals.selection.bg_fill = HONEY;
        visuals.selection.stroke = Stroke::new(1.0, INK);
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        for (state, fill) in [
            (&mut widgets.noninteractive, CREAM),
            (&mut widgets.inactive, SAND),
            (&mut widgets.hovered, SAND.lerp_to_gamma(HONEY, 0.5)),
            (&mut widgets.active, HONEY),
            (&mut widgets.open, SAND),
        ] {
            state.bg_fill = fill;
            state.weak_bg_fill = fill;
            state.fg_stroke.color = INK;
            state.bg_stroke = Stroke::new(1.0, SAND);
            state.corner_radius = CornerRadius::same(7);
        }
    });
}

/// Shows `contents` on a card, which is a rounded panel with a shadow. It is exactly `width` points wide, or as wide as
/// its contents if `width` is `None`.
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

/// Shows a modal card in front of everything else. It hangs from the top, so that its buttons stay put as it grows.
pub fn modal<T>(
    context: &egui::Context,
    name: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> T,
) -> ModalResponse<T> {
    let id = egui::Id::unique(name);
    let window = context.content_rect();
    let area =
        Modal::default_area(id).anchor(Align2::CENTER_TOP, [0.0, (window.height() - 560.0).max(4.0 * GAP) / 2.0]);
    let width = width.min(window.width() - 4.0 * GAP);
    Modal::new(id).area(area).frame(Frame::NONE).show(context, |ui| card(ui, width, contents))
}

/// Styles text as a small, faded remark.
pub fn aside(text: impl Into<String>) -> RichText {
    RichText::new(text).font(SMALL).color(FADED_INK)
}
