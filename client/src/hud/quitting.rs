//! The warning before a window's own world is closed with an order open.

use courtyard::theme::{self, BLUSH, HONEY, aside};
use eframe::egui::{Button, Context, Label, ViewportCommand};

use crate::visit::Visit;

const WIDTH: f32 = 380.0;

#[derive(Default)]
pub struct Quitting {
    is_asking: bool,
}

impl Quitting {
    /// Holds back a first request to close. A second, while the warning shows, goes through.
    pub fn guard(&mut self, context: &Context, visit: &Visit) {
        if context.input(|input| input.viewport().close_requested()) && !self.is_asking && order(visit).is_some() {
            self.is_asking = true;
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
        }
    }

    pub fn show(&mut self, context: &Context, visit: &Visit) {
        if !self.is_asking {
            return;
        }
        let modal = theme::modal(context, "quitting", WIDTH, |ui| {
            let order = order(visit)
                .map_or("Your agent has finished.".into(), |it| format!("Your agent has not finished: {it}."));
            ui.add(Label::new(order).wrap());
            let why = "This world runs in this window, so it stands still while the window is closed. \
                           The order is kept, and goes on when you open it again.";
            ui.add(Label::new(aside(why)).wrap());
            ui.horizontal(|ui| {
                [ui.add(Button::new("Stay").fill(HONEY)), ui.add(Button::new("Quit anyway").fill(BLUSH))]
            })
            .inner
        });
        let [stay, quit] = &modal.inner;
        if quit.clicked() {
            context.send_viewport_cmd(ViewportCommand::Close);
        } else if stay.clicked() || modal.should_close() {
            self.is_asking = false;
        }
    }
}

/// One that quitting would hold up.
fn order(visit: &Visit) -> Option<String> {
    let live = visit.is_at_home().then(|| visit.live()).filter(|live| live.ended.is_none())?;
    live.link.view().agent.orders.first().map(|order| order.order.clone())
}
