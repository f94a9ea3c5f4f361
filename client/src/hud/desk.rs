//! Shows the host's desk, the panel for managing institutions, over the view of the world, and connects it to the
//! client.

use courtyard::Submission;
use courtyard::institution::desk::Panel;
use courtyard::theme::{GAP, card};
use eframe::egui::{self, Align2, Area, Context, Id, Rect};

use crate::shell::{ClientHandle, DeskPoller};

pub(super) const WIDTH: f32 = 560.0;
const MAX_HEIGHT: f32 = 620.0;
/// The height of the host's desk card without its scrolling page, in points.
const CHROME_HEIGHT: f32 = 92.0;

#[derive(Default)]
pub(super) struct Desk {
    panel: Panel,
    /// The poller for the desk's contents. It exists only while the desk is open.
    poller: Option<DeskPoller>,
}

impl Desk {
    pub fn is_open(&self) -> bool {
        self.poller.is_some()
    }

    pub fn set_open(&mut self, is_open: bool) {
        self.poller = is_open.then(|| self.poller.take().unwrap_or_default());
    }

    pub fn show(&mut self, context: &Context, room: Rect, client: &ClientHandle, submissions: &mut Vec<Submission>) {
        let Some(poller) = &mut self.poller else { return };
        poller.poll(client);
        let height = room.height().min(MAX_HEIGHT) - CHROME_HEIGHT;
        let area = Area::new(Id::unique("desk")).order(egui::Order::Foreground).pivot(Align2::CENTER_TOP);
        let shown = area.fixed_pos(room.center_top()).default_size([WIDTH, MAX_HEIGHT]).show(context, |ui| {
            let width = WIDTH.min(context.content_rect().width() - 2.0 * GAP);
            card(ui, width, |ui| self.panel.show(ui, poller.desk.as_ref(), client.is_own_world(), height))
        });
        let requests = shown.inner;
        submissions.extend(requests.submissions);
        if let Some(export) = requests.export {
            client.export(export);
        }
        self.set_open(!requests.close);
    }
}
