//! Credit and goods.

use courtyard_link::Command;
use courtyard_protocol::Standing;
use eframe::egui::{Key, Sense, Ui, vec2};

use super::{Order, spaced};
use crate::theme::{self, AMBER, HONEY, LARGE};
use crate::widgets::{clipped, text};

/// Feeds the dog the first of one's goods that it eats.
pub const FEED_KEY: Key = Key::K;
const MOST_GOODS: usize = 16;

pub fn show(ui: &mut Ui, standing: &Standing, orders: &mut Vec<Order>) {
    let goods = || standing.goods.iter().filter(|holding| holding.count != 0).take(MOST_GOODS);
    ui.horizontal(|ui| {
        let (coin, _) = ui.allocate_exact_size(vec2(18.0, 26.0), Sense::hover());
        ui.painter().circle(coin.center(), 8.0, HONEY, (2.0, AMBER));
        ui.label(text(&format!("{} credit", standing.credit)).font(LARGE));
        if let Some(food) = goods().find(|holding| holding.is_treat) {
            let button = theme::key_button(ui, FEED_KEY.name(), "Feed", 26.0, false);
            if button.on_hover_text(format!("Toss the dog a {}", spaced(&food.good))).clicked() {
                orders.push(Ok(Command::Feed(Some(food.good.clone()))));
            }
        }
    });
    let listed = Vec::from_iter(goods().map(|holding| format!("{} {}", holding.count, clipped(&holding.good))));
    if !listed.is_empty() {
        crate::widgets::line(ui, &listed.join(", "));
    }
}
