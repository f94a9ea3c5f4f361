//! The host's desk. It is handed what the server last said of the institutions, and hands back orders.

mod people;
mod records;
mod scenes;
mod settings;

use std::path::PathBuf;

use courtyard_protocol::Desk;
use eframe::egui::{Align, Layout, ScrollArea, Ui};

use super::{Order, spaced};
use crate::keymap::{self, Control};
use crate::theme::{self, BRICK, LARGE};
use crate::widgets::{note, text};
use people::People;
use records::Records;
use scenes::Scenes;
use settings::Settings;

/// What was asked for in one frame.
#[derive(Default)]
pub struct Requests {
    pub orders: Vec<Order>,
    pub export: Option<Export>,
    pub close: bool,
}

/// A file to write from the world's database.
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
    /// `desk` is None until the first answer. Only the world that this window runs can be exported.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        desk: Option<&Result<Desk, String>>,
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
            (Some(Err(reason)), _) => drop(ui.label(text(&theme::sentence(reason)).color(BRICK))),
            (Some(Ok(desk)), Page::Scenes) => self.scenes.show(ui, desk, &mut requests.orders),
            (Some(Ok(desk)), Page::Settings) => self.settings.show(ui, desk, &mut requests.orders),
            (Some(Ok(desk)), Page::People) => self.people.show(ui, desk, &mut requests.orders),
            (Some(Ok(desk)), Page::Records) => requests.export = self.records.show(ui, desk, can_export),
        });
        requests
    }
}

/// Without the institution's name before it, which an order needs and a heading has given.
fn short(name: &str) -> String {
    spaced(name.split_once('.').map_or(name, |(_, own)| own))
}
