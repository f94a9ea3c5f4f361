//! Refusals and other news, which go away by themselves.

use courtyard::theme::{self, GAP, card};
use eframe::egui::{Align2, Area, Context, Id, Label, Order, Rect, RichText, vec2};

use crate::visit::{Tone, Visit};

const WIDTH: f32 = 380.0;

/// They float at the bottom of `room`, so that they move no button and take no click.
pub(super) fn show(context: &Context, room: Rect, visit: &Visit) {
    let notices = visit.live().news.notices.clone();
    if notices.is_empty() {
        return;
    }
    let width = WIDTH.min(room.width());
    let area = Area::new(Id::unique("notices")).order(Order::Tooltip).interactable(false).pivot(Align2::CENTER_BOTTOM);
    area.fixed_pos(room.center_bottom() - vec2(0.0, GAP)).show(context, |ui| {
        for notice in &notices {
            let colour = match notice.tone {
                Tone::Trouble => theme::BRICK,
                Tone::Good => theme::LEAF,
                Tone::Official => theme::INK,
            };
            let text = RichText::new(theme::sentence(&notice.text)).color(colour);
            card(ui, width, |ui| ui.add(Label::new(text).wrap()));
        }
    });
}
