//! The card for rebinding keys, which saves them in the settings.

use courtyard::keymap::{Editor, Legend};
use courtyard::theme::{self, LARGE};
use eframe::egui::{Align, Context, Layout, RichText};

use crate::settings::SettingsFile;

const WIDTH: f32 = 640.0;
/// The height, in points, that the key-binding card needs besides its list of keys, including a margin round the card.
const CHROME_HEIGHT: f32 = 190.0;

/// The card for rebinding keys. It holds an editor only while it is open.
#[derive(Default)]
pub(super) struct Keys(Option<Editor>);

impl Keys {
    pub fn open(&mut self) {
        self.0 = Some(Editor::default());
    }

    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    pub fn show(&mut self, context: &Context, settings: &mut SettingsFile) {
        let Some(editor) = &mut self.0 else { return };
        let shown = Legend::of(context).keymap;
        let mut keymap = shown.clone();
        let was_waiting = editor.is_waiting();
        let modal = theme::modal(context, "keys", WIDTH, |ui| {
            let top = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                let close = theme::key_button(ui, "Esc", "Close", 26.0, false);
                ui.vertical(|ui| ui.label(RichText::new("Keys").font(LARGE)));
                close.clicked()
            });
            editor.show(ui, &mut keymap, context.content_rect().height() - CHROME_HEIGHT);
            top.inner
        });
        if keymap != shown {
            settings.set(|settings| &mut settings.keys, &keymap);
        }
        if modal.inner || (!was_waiting && modal.should_close()) {
            self.0 = None;
        }
    }
}
