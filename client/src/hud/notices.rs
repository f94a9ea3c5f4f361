//! Draws notices: refusals and other short messages, which go away by themselves.

use courtyard::theme::{self, GAP, card};
use courtyard_link::client::Tone;
use eframe::egui::{Align2, Area, Context, Id, Label, Order, Rangef, Rect, RichText, pos2};

use crate::shell::ClientHandle;

const WIDTH: f32 = 380.0;
const MIN_WIDTH: f32 = 140.0;

/// Draws the notices at the bottom of `room`, clear of the two `columns` of cards where possible. They float, so that
/// they move no button and take no click.
pub(super) fn show(context: &Context, room: Rect, columns: [Rect; 2], client: &ClientHandle) {
    let notices = &client.state().activity.notices;
    if notices.is_empty() {
        return;
    }
    let id = Id::unique("notices");
    let height = context.memory(|memory| memory.area_rect(id)).map_or(0.0, |last| last.height());
    let span = clear_span(room, columns, height);
    let area = Area::new(id).order(Order::Tooltip).interactable(false).pivot(Align2::CENTER_BOTTOM);
    area.fixed_pos(pos2(span.center(), room.bottom() - GAP)).show(context, |ui| {
        for notice in notices {
            let colour = match notice.tone {
                Tone::Error => theme::BRICK,
                Tone::Good => theme::LEAF,
                Tone::Info => theme::INK,
            };
            let text = RichText::new(theme::sentence(&notice.text)).color(colour);
            card(ui, span.span(), |ui| ui.add(Label::new(text).wrap()));
        }
    });
}

/// Returns the horizontal range in which to draw notices, as central as the left and right columns of cards allow. It
/// overlaps a column only if there is too little room beside that column.
fn clear_span(room: Rect, [left, right]: [Rect; 2], height: f32) -> Rangef {
    let is_in_the_way = |column: Rect| column.bottom() > room.bottom() - GAP - height;
    let free = Rangef::new(
        if is_in_the_way(left) { left.right() + GAP } else { room.left() },
        if is_in_the_way(right) { right.left() - GAP } else { room.right() },
    );
    let free = if free.span() < MIN_WIDTH { room.x_range() } else { free };
    let width = WIDTH.min(free.span());
    let start = (room.center().x - width / 2.0).min(free.max - width).max(free.min);
    Rangef::new(start, start + width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notices_keep_clear_of_a_column_that_reaches_them() {
        let column = |left: f32, bottom| Rect::from_x_y_ranges(left..=left + 280.0, 0.0..=bottom);
        for (width, columns, expected) in [
            (800.0, [column(0.0, 300.0), Rect::NOTHING], (210.0, 590.0)),
            (800.0, [column(0.0, 300.0), column(520.0, 440.0)], (140.0 - GAP, 520.0 - GAP)),
            (800.0, [column(0.0, 440.0), column(520.0, 440.0)], (280.0 + GAP, 520.0 - GAP)),
            (340.0, [column(0.0, 440.0), Rect::NOTHING], (0.0, 340.0)),
        ] {
            let span = clear_span(Rect::from_x_y_ranges(0.0..=width, 0.0..=440.0), columns, 40.0);
            assert_eq!((span.min, span.max), expected);
        }
    }
}
