//! Warns before the window closes its own world while the agent has an unfinished order.

use courtyard::theme::{self, BLUSH, HONEY, aside};
use eframe::egui::{Button, Context, Label, ViewportCommand};

use crate::shell::ClientHandle;

const WIDTH: f32 = 380.0;

#[derive(Default)]
pub struct Quitting {
    is_asking: bool,
}

impl Quitting {
    /// Cancels a request to close the window, and raises a warning instead, if closing would leave the agent's order
    /// unfinished. A second request, while the warning shows, goes through.
    pub fn guard(&mut self, context: &Context, client: &ClientHandle) {
        if context.input(|input| input.viewport().close_requested())
            && !self.is_asking
            && unfinished_order(client).is_some()
        {
            self.is_asking = true;
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
        }
    }

    pub fn show(&mut self, context: &Context, client: &ClientHandle) {
        if !self.is_asking {
            return;
        }
        let modal = theme::modal(context, "quitting", WIDTH, |ui| {
            let order = unfinished_order(client)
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

/// Returns the text of the agent's running order, if closing the window would suspend it because the window hosts the
/// world.
fn unfinished_order(client: &ClientHandle) -> Option<String> {
    if !client.is_own_world() || client.state().ending().is_some() {
        return None;
    }
    client.view().agent.orders.first().map(|order| order.order.clone())
}
