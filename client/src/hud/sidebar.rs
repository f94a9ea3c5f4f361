//! The mind panel at the side of the window, joined to the world.

use courtyard::mind::{Panel, Subject};
use courtyard::theme::CREAM;
use eframe::egui::{Context, Rect, Ui, UiBuilder};

use crate::visit::{Study, Visit};

const WIDTH_SHARE: f32 = 0.31;
const WIDTHS: [f32; 2] = [335.0, 460.0];

#[derive(Default)]
pub(super) struct Sidebar {
    panel: Panel,
    /// There is one while the panel is open.
    study: Option<Study>,
}

impl Sidebar {
    pub fn is_open(&self) -> bool {
        self.study.is_some()
    }

    pub fn set_open(&mut self, is_open: bool) {
        self.study = is_open.then(|| self.study.take().unwrap_or_default());
    }

    /// A file that is dropped on the window is offered for import.
    pub fn catch_dropped_file(&mut self, context: &Context) {
        if let Some(path) = context.input(|input| Some(input.raw.dropped_files.first()?.path().to_owned())) {
            self.panel.offer_import(&path);
            self.set_open(true);
        }
    }

    /// What it leaves of the window for the picture.
    pub fn picture(&self, window: Rect) -> Rect {
        let width = (WIDTH_SHARE * window.width()).clamp(WIDTHS[0], WIDTHS[1]).round();
        if self.is_open() { window.with_max_x(window.right() - width) } else { window }
    }

    pub fn show(&mut self, ui: &mut Ui, rect: Rect, visit: &Visit) {
        let Some(study) = &mut self.study else { return };
        study.pursue(visit, self.panel.wants_record());
        let subject = Subject::of(visit.live().link.view());
        ui.painter().rect_filled(rect, 0, CREAM);
        let requests = self.panel.show(&mut ui.new_child(UiBuilder::new().max_rect(rect)), &subject, &study.findings);
        requests.commands.into_iter().for_each(|command| visit.order(command));
        self.set_open(!requests.close);
    }
}
