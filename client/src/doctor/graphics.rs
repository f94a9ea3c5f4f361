//! Checks the graphics and the fonts, by opening a small window for a moment.

use std::cell::RefCell;

use courtyard::theme::BODY;
use eframe::egui::{self, ViewportBuilder, ViewportCommand};
use eframe::wgpu::DeviceType;

use super::Finding;
use crate::desktop;

/// The most used writing systems that the window's own font lacks, each with one letter that tests whether a system
/// font covers it.
const SCRIPTS: [(&str, char); 8] = [
    ("Arabic", 'ك'),
    ("Bengali", 'ক'),
    ("Chinese", '狗'),
    ("Devanagari", 'क'),
    ("Hebrew", 'כ'),
    ("Japanese", 'の'),
    ("Korean", '개'),
    ("Thai", 'ก'),
];

struct Probe<'a>(&'a RefCell<Vec<(&'static str, Finding)>>);

pub(super) fn examine() -> Vec<(&'static str, Finding)> {
    let findings = RefCell::default();
    let opened = desktop::run(ViewportBuilder::default().with_inner_size([320.0, 120.0]), |_| Probe(&findings));
    opened.map_or_else(|error| vec![("graphics", Finding::Fault(error.to_string()))], |_| findings.take())
}

impl eframe::App for Probe<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let Some(adapter) = frame.wgpu_render_state().map(|state| state.adapter.get_info()) else { return };
        let found = format!("a window opens, drawn by {} through {:?}", adapter.name, adapter.backend);
        let graphics = match adapter.device_type {
            DeviceType::Cpu => Finding::Note(format!(
                "{found}. That is software, so the picture is plain and slow; a graphics card's driver would mend it"
            )),
            _ => Finding::Fine(found),
        };
        let missing = SCRIPTS.iter().filter(|(_, letter)| !ui.fonts_mut(|fonts| fonts.has_glyph(&BODY, *letter)));
        let fonts = match &Vec::from_iter(missing.map(|(script, _)| *script))[..] {
            [] => Finding::Fine(format!("names can be shown in {}", SCRIPTS.map(|(script, _)| script).join(", "))),
            missing => Finding::Note(format!(
                "names in {} will show as boxes; the Noto fonts would mend it",
                missing.join(", ")
            )),
        };
        self.0.replace(vec![("graphics", graphics), ("fonts", fonts)]);
        ui.ctx().send_viewport_cmd(ViewportCommand::Close);
    }
}
