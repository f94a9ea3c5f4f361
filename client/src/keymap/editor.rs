//! The editor in which the person rebinds keys.

use eframe::egui::{Button, Event, Key, Label, ScrollArea, Sense, Ui, vec2};

use super::{Control, Keymap, Layout, key_name};
use crate::theme::{self, INK, SMALL};
use crate::widgets::{line, text};

const COLUMN_WIDTH: f32 = 200.0;
const KEY_WIDTH: f32 = 88.0;

#[derive(Default)]
pub struct Editor {
    /// The control to which the next key press will be bound.
    awaited: Option<Control>,
    outcome: Option<String>,
}

impl Editor {
    /// Returns whether the editor is waiting for a key press. Meanwhile, keys must not do what they are bound to.
    pub fn is_waiting(&self) -> bool {
        self.awaited.is_some()
    }

    pub fn show(&mut self, ui: &mut Ui, keymap: &mut Keymap, height: f32) {
        if let Some(control) = self.awaited
            && let Some((key, place)) = take_press(ui)
        {
            // If that is a walking key, its walk must get another.
            let mut layout = Layout::default();
            layout.note_press(key, place);
            *keymap = keymap.on(&layout);
            self.awaited = None;
            self.outcome = (key != Key::Escape).then(|| match keymap.bind(control, key) {
                Ok(Some(other)) => {
                    format!("“{}” had that key, and now has {}.", other.label(), key_name(keymap.key(other)))
                }
                Ok(None) => format!("“{}” is now on {}.", control.label(), key_name(key)),
                Err(reason) => theme::sentence(&reason.to_string()),
            });
        }
        match (self.awaited, &self.outcome) {
            (Some(control), _) => line(ui, &format!("Press the key for “{}”, or Esc to leave it.", control.label())),
            (None, Some(outcome)) => line(ui, outcome),
            (None, None) => line(ui, "Click a key to change it."),
        }
        let count = ((ui.available_width() / COLUMN_WIDTH) as usize).max(1);
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(
            ui,
            |ui| {
                ui.columns(count, |columns| {
                    for (ui, controls) in
                        columns.iter_mut().zip(Control::ALL.chunks(Control::ALL.len().div_ceil(count)))
                    {
                        for control in controls {
                            self.show_row(ui, *control, keymap);
                        }
                    }
                });
            },
        );
        if ui.add_enabled(!keymap.is_usual(), Button::new("Use the usual keys")).clicked() {
            *keymap = Keymap::default();
            *self = Self::default();
        }
    }

    fn show_row(&mut self, ui: &mut Ui, control: Control, keymap: &Keymap) {
        ui.horizontal(|ui| {
            let is_awaited = self.awaited == Some(control);
            let name = if is_awaited { "…" } else { key_name(keymap.key(control)) };
            let button = Button::new(text(name).font(SMALL)).selected(is_awaited).truncate();
            let button = ui.add_sized(vec2(KEY_WIDTH, 22.0), button);
            let label = ui.add(Label::new(theme::aside(control.label()).color(INK)).sense(Sense::CLICK));
            if button.clicked() || label.clicked() {
                self.awaited = (!is_awaited).then_some(control);
            }
        });
    }
}

/// Consumes a key press, and returns its logical key and its physical key.
fn take_press(ui: &Ui) -> Option<(Key, Key)> {
    ui.input_mut(|input| {
        let presses = input.events.extract_if(.., |event| matches!(event, Event::Key { pressed: true, .. }));
        presses.fold(None, |first, event| match event {
            Event::Key { key, physical_key, .. } => first.or(Some((key, physical_key.unwrap_or(key)))),
            _ => first,
        })
    })
}
