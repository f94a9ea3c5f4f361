//! The desk's page for exports, which also lists the rules that have failed to run.

use std::path::{Path, PathBuf};

use courtyard_protocol::Desk;
use courtyard_server::Export::{Log, Results};
use courtyard_server::Format::{Csv, JsonLines};
use eframe::egui::{Label, TextEdit, Ui, vec2};

use super::Export;
use crate::files;
use crate::theme::{BLUSH, SMALL, aside};
use crate::widgets::{heading, note, rows, text, tile};

const MAX_NAMESAKES: u32 = 10_000;

pub(super) struct Records {
    folder: String,
}

impl Default for Records {
    fn default() -> Self {
        Self { folder: files::usual_folder().display().to_string() }
    }
}

impl Records {
    pub fn show(&mut self, ui: &mut Ui, desk: &Desk, can_export: bool) -> Option<Export> {
        heading(ui, "Export");
        let export = if can_export {
            self.show_exports(ui)
        } else {
            note(ui, "This world runs elsewhere. Use courtyard-server export on its machine.");
            None
        };
        ui.separator();
        heading(ui, "Rules that failed to run");
        if desk.faults.is_empty() {
            note(ui, "None.");
        }
        for fault in rows(&desk.faults).iter().rev() {
            tile(ui, BLUSH, |ui| ui.add(Label::new(text(fault).font(SMALL)).wrap().selectable(true)));
        }
        export
    }

    fn show_exports(&mut self, ui: &mut Ui) -> Option<Export> {
        ui.horizontal(|ui| {
            let label = ui.label(aside("Into the folder"));
            let edit = TextEdit::singleline(&mut self.folder).desired_width(f32::INFINITY).char_limit(4096);
            ui.add(edit.margin(vec2(6.0, 4.0))).labelled_by(label.id);
        });
        let mut export = None;
        for (what, title, stem) in [(Log, "Audit log", "courtyard-log"), (Results, "Results", "courtyard-results")] {
            ui.horizontal(|ui| {
                for (format, kind, extension) in [(Csv, "CSV", "csv"), (JsonLines, "JSON Lines", "jsonl")] {
                    if ui.button(format!("{title} as {kind}")).clicked() {
                        let file = unused(&files::parse_typed_path(&self.folder), stem, extension);
                        export = Some(Export { what, format, file });
                    }
                }
            });
        }
        export
    }
}

/// Returns the first path of the form `STEM-NUMBER.EXTENSION` in `folder` that does not exist yet, so that no export
/// replaces another.
fn unused(folder: &Path, stem: &str, extension: &str) -> PathBuf {
    let numbered = |number| folder.join(format!("{stem}-{number}.{extension}"));
    (1..MAX_NAMESAKES).map(numbered).find(|file| !file.exists()).unwrap_or_else(|| numbered(MAX_NAMESAKES))
}
