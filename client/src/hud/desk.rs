//! The host's desk over the picture, joined to the world.

use courtyard::institution::Order;
use courtyard::institution::desk::Panel;
use courtyard::theme::{GAP, card};
use eframe::egui::{self, Align2, Area, Context, Id, Rect};

use crate::visit::{HostPoller, Visit};

pub(super) const WIDTH: f32 = 560.0;
const TALLEST: f32 = 620.0;
/// The card's height without the page.
const TRIMMINGS: f32 = 92.0;

#[derive(Default)]
pub(super) struct Desk {
    panel: Panel,
    /// There is one while the desk is open.
    host_poller: Option<HostPoller>,
}

impl Desk {
    pub fn is_open(&self) -> bool {
        self.host_poller.is_some()
    }

    pub fn set_open(&mut self, is_open: bool) {
        self.host_poller = is_open.then(|| self.host_poller.take().unwrap_or_default());
    }

    pub fn show(&mut self, context: &Context, room: Rect, visit: &Visit, orders: &mut Vec<Order>) {
        let Some(host_poller) = &mut self.host_poller else { return };
        host_poller.pursue(visit);
        let height = room.height().min(TALLEST) - TRIMMINGS;
        let area = Area::new(Id::unique("desk")).order(egui::Order::Foreground).pivot(Align2::CENTER_TOP);
        let shown = area.fixed_pos(room.center_top()).default_size([WIDTH, TALLEST]).show(context, |ui| {
            let width = WIDTH.min(context.content_rect().width() - 2.0 * GAP);
            card(ui, width, |ui| self.panel.show(ui, host_poller.desk.as_ref(), visit.is_at_home(), height))
        });
        let requests = shown.inner;
        orders.extend(requests.orders);
        if let Some(export) = requests.export {
            visit.export(export);
        }
        self.set_open(!requests.close);
    }
}
