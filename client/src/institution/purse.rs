//! Shows the person's credit and goods.

use courtyard_link::Command;
use courtyard_protocol::Standing;
use eframe::egui::{Align, Label, Layout, Sense, Ui, vec2};

use super::spaced;
use crate::Submission;
use crate::keymap::{self, Control};
use crate::theme::{self, AMBER, HONEY, LARGE};
use crate::widgets::{clipped, line, text};

const MAX_GOODS: usize = 16;

/// Draws the person's credit and goods. `corner` draws the caller's own widget at the top right, and its result is
/// returned.
pub fn show<T>(
    ui: &mut Ui,
    standing: &Standing,
    submissions: &mut Vec<Submission>,
    corner: impl FnOnce(&mut Ui) -> T,
) -> T {
    let shown = row(ui, corner, |ui| {
        let (coin, _) = ui.allocate_exact_size(vec2(18.0, 26.0), Sense::hover());
        ui.painter().circle(coin.center(), 8.0, HONEY, (2.0, AMBER));
        ui.add(Label::new(text(&format!("{} credit", standing.credit)).font(LARGE)).truncate());
    });
    let goods = || standing.goods.iter().filter(|holding| holding.count != 0).take(MAX_GOODS);
    let listed = Vec::from_iter(goods().map(|holding| format!("{} {}", holding.count, clipped(&holding.good))));
    let feed = |ui: &mut Ui| {
        let Some(food) = goods().find(|holding| holding.is_treat) else { return };
        let button = theme::key_button(ui, keymap::cap(ui.ctx(), Control::Feed), "Feed", 26.0, false);
        if button.on_hover_text(format!("Toss the dog a {}", spaced(&food.good))).clicked() {
            submissions.push(Ok(Command::Feed(Some(food.good.clone()))));
        }
    };
    if !listed.is_empty() {
        row(ui, feed, |ui| line(ui, &listed.join(", ")));
    }
    shown
}

/// Lays out a row, giving the left part whatever width the right part leaves.
fn row<T>(ui: &mut Ui, right: impl FnOnce(&mut Ui) -> T, left: impl FnOnce(&mut Ui)) -> T {
    let row = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        let shown = right(ui);
        ui.with_layout(Layout::left_to_right(Align::Min), left);
        shown
    });
    row.inner
}
