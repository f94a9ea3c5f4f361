//! The host's desk: a panel that shows the institutions' state, and returns the host's commands.

mod people;
mod records;
mod scenes;
mod settings;

use std::path::PathBuf;

use courtyard_link::CommandError;
use courtyard_protocol::Desk;
use eframe::egui::{Align, Layout, ScrollArea, Ui};

use super::spaced;
use crate::Submission;
use crate::keymap::{self, Control};
use crate::theme::{self, BRICK, LARGE};
use crate::widgets::{note, text};
use people::People;
use records::Records;
use scenes::Scenes;
use settings::Settings;

/// What the host asked for through the desk in one frame.
#[derive(Default)]
pub struct Requests {
    pub submissions: Vec<Submission>,
    pub export: Option<Export>,
    pub close: bool,
}

/// A host's request to export the audit log or the results from the world's database, with the format and the file to
/// write.
#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    pub what: courtyard_server::Export,
    pub format: courtyard_server::Format,
    pub file: PathBuf,
}

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq)]
enum Page {
    #[default]
    Scenes,
    Settings,
    People,
    Records,
}

#[derive(Default)]
pub struct Panel {
    page: Page,
    scenes: Scenes,
    settings: Settings,
    people: People,
    records: Records,
}

impl Panel {
    /// Draws the desk. `desk` is `None` until the first reply. Exports are offered only for the window's own world.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        desk: Option<&Result<Desk, CommandError>>,
        can_export: bool,
        height: f32,
    ) -> Requests {
        let mut requests = Requests::default();
        ui.horizontal(|ui| {
            ui.label(text("Host's desk").font(LARGE));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                requests.close =
                    theme::key_button(ui, keymap::cap(ui.ctx(), Control::Desk), "Close", 26.0, false).clicked();
            });
        });
        let faults = desk.and_then(|desk| desk.as_ref().ok()).map_or(0, |desk| desk.faults.len());
        let records = if faults == 0 { "Records".into() } else { format!("Records and faults ({faults})") };
        let pages = [Page::Scenes, Page::Settings, Page::People, Page::Records];
        theme::tabs(ui, &mut self.page, pages.into_iter().zip(["Scenes", "Settings", "People", &records]));

        let page = ScrollArea::vertical().id_salt(self.page).min_scrolled_height(height).max_height(height);
        page.auto_shrink(false).show(ui, |ui| match (desk, self.page) {
            (None, _) => note(ui, "Asking…"),
            (Some(Err(reason)), _) => drop(ui.label(text(&theme::sentence(&reason.to_string())).color(BRICK))),
            (Some(Ok(desk)), Page::Scenes) => self.scenes.show(ui, desk, &mut requests.submissions),
            (Some(Ok(desk)), Page::Settings) => self.settings.show(ui, desk, &mut requests.submissions),
            (Some(Ok(desk)), Page::People) => self.people.show(ui, desk, &mut requests.submissions),
            (Some(Ok(desk)), Page::Records) => requests.export = self.records.show(ui, desk, can_export),
        });
        requests
    }
}

/// Turns a name of the form `Institution.Name` into words for display, without the institution, which the desk's
/// heading already shows.
fn short(name: &str) -> String {
    spaced(name.split_once('.').map_or(name, |(_, own)| own))
}
