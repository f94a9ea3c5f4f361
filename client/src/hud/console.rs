//! The console's card, with its prompt and its history of typed lines. The client core runs the lines.

use std::collections::VecDeque;

use courtyard_link::Command;
use courtyard_link::client::ConsoleLine;
use eframe::egui::{self, Event, Key, Label, Modifiers, ScrollArea, TextEdit, Ui, vec2};

use crate::shell::{ClientHandle, Input};
use courtyard::theme::{self, aside, card};

pub(super) const WIDTH: f32 = 320.0;
const MAX_HEIGHT: f32 = 420.0;
/// The height of the console's card without its scrolling transcript, in points.
const CHROME_HEIGHT: f32 = 66.0;
const MIN_TRANSCRIPT: f32 = 40.0;
const MAX_HISTORY: usize = 100;
const MAX_LINE_CHARS: usize = 4096;

#[derive(Default)]
pub(super) struct Console {
    is_open: bool,
    wants_focus: bool,
    draft: String,
    /// The lines that have been typed, newest first, without any password.
    history: VecDeque<String>,
    /// How many lines back in the history the arrow keys have gone to fill the prompt. It is 0 when no earlier line is
    /// recalled.
    recalled: usize,
    /// Keyboard events that came after Enter within one drawn frame. They belong to a later line, so they are replayed
    /// in the next frame.
    ahead: Vec<Event>,
}

impl Console {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn open(&mut self) {
        self.is_open = true;
        self.wants_focus = true;
    }

    /// Closes the console, and returns whether it was open.
    pub fn close(&mut self) -> bool {
        std::mem::take(&mut self.is_open)
    }

    pub fn show(&mut self, ui: &mut Ui, client: &ClientHandle, room: f32) {
        let console = &client.state().console;
        let height = (room.min(MAX_HEIGHT) - CHROME_HEIGHT).max(MIN_TRANSCRIPT);
        card(ui, WIDTH, |ui| {
            let lines = ScrollArea::vertical().min_scrolled_height(height).max_height(height);
            lines.auto_shrink([false, true]).stick_to_bottom(true).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                ui.label(aside("Try look, adopt NAME or help. Esc closes."));
                for line in console.lines() {
                    let text = match line {
                        ConsoleLine::Typed(text) => aside(format!("> {text}")).color(theme::LEAF),
                        ConsoleLine::Answer(text) => aside(text).color(theme::INK),
                        ConsoleLine::Failure(text) => aside(text).color(theme::BRICK),
                    };
                    ui.add(Label::new(text).wrap().selectable(true));
                }
            });
            ui.horizontal(|ui| {
                self.show_prompt(ui, client);
                if console.is_busy() && ui.button("Cancel").clicked() {
                    client.push(Input::CancelConsole);
                }
            });
        });
    }

    fn show_prompt(&mut self, ui: &mut Ui, client: &ClientHandle) {
        let id = egui::Id::unique("command");
        if std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let earlier = std::mem::take(&mut self.ahead);
        if has_focus {
            self.ahead = ui.input_mut(|input| keep_one_line(earlier, &mut input.events));
            self.recall(ui, id);
        }
        let width = ui.available_width() - if client.state().console.is_busy() { 76.0 } else { 0.0 };
        // With no return key, the box keeps the focus from one command to the next.
        let edit = TextEdit::singleline(&mut self.draft).id(id).char_limit(MAX_LINE_CHARS).return_key(None);
        ui.add(edit.desired_width(width).margin(vec2(8.0, 6.0)));
        if has_focus && ui.input(|input| input.key_pressed(Key::Enter)) && !self.draft.trim().is_empty() {
            let line = std::mem::take(&mut self.draft).trim().to_owned();
            courtyard::widgets::forget_undo(ui.ctx(), id);
            // A hidden message comes back as `Login(`, ready for its values.
            let kept = Command::redact(&line, &client.view().sayables);
            let kept = if kept == line { kept } else { kept.trim_end_matches([')', '…']).into() };
            self.history.retain(|earlier| *earlier != kept);
            self.history.push_front(kept);
            self.history.truncate(MAX_HISTORY);
            self.recalled = 0;
            client.push(Input::ConsoleLine(line));
        }
    }

    fn recall(&mut self, ui: &mut Ui, id: egui::Id) {
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        let recalled = (self.recalled + presses(Key::ArrowUp)).saturating_sub(presses(Key::ArrowDown));
        let recalled = recalled.min(self.history.len());
        if recalled != std::mem::replace(&mut self.recalled, recalled) {
            self.draft = recalled.checked_sub(1).map(|index| self.history[index].clone()).unwrap_or_default();
            courtyard::widgets::put_cursor_after(ui.ctx(), id, &self.draft);
        }
    }
}

/// Limits one frame's input `events` to a single typed line. It puts `earlier`, the typing left over from the last
/// frame, at their front, and then removes and returns any typing after the first Enter.
fn keep_one_line(earlier: Vec<Event>, events: &mut Vec<Event>) -> Vec<Event> {
    events.splice(..0, earlier);
    let enter = events.iter().position(|event| matches!(event, Event::Key { key: Key::Enter, pressed: true, .. }));
    let later = enter.map_or(events.len(), |index| index + 1)..;
    let is_typing = |event: &mut Event| matches!(event, Event::Key { .. } | Event::Text(_) | Event::Paste(_));
    events.extract_if(later, is_typing).take(MAX_LINE_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_are_typed_in_one_slow_frame_stay_apart() {
        let text = |text: &str| Event::Text(text.into());
        let enter = Event::Key {
            key: Key::Enter,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        let mut first = vec![text("a"), enter.clone(), text("b")];
        let mut second = vec![text("c"), enter.clone()];
        let ahead = keep_one_line(Vec::new(), &mut first);
        assert_eq!(keep_one_line(ahead, &mut second), []);
        assert_eq!([first, second], [vec![text("a"), enter.clone()], vec![text("b"), text("c"), enter]]);
    }
}
