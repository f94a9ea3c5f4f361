//! Typed words as cues. Typing is too slow to pair with a trick, so each word is kept on a number key.

use std::time::{Duration, Instant};

use courtyard_link::client::Tone;
use courtyard_link::{Command, CommandError, is_secret};
use courtyard_protocol::limits::NAME_CHARS;
use courtyard_protocol::{clean_name, name_key};
use eframe::egui::{self, Key, TextEdit, Ui, vec2};

use super::{BUTTON_HEIGHT, FLASH};
use crate::controls::Action;
use crate::settings::{Settings, SettingsFile};
use crate::shell::ClientHandle;
use courtyard::Refusal;
use courtyard::keymap::{self, Control};
use courtyard::theme::key_button;

pub(super) const BOX_WIDTH: f32 = 140.0;
const SHOWN_CHARS: usize = 8;

struct Slot {
    word: String,
    used: Option<Instant>,
}

#[derive(Default)]
pub(super) struct Words {
    slots: Vec<Slot>,
    draft: String,
    wants_focus: bool,
}

impl Words {
    pub fn new(settings: &Settings) -> Self {
        let words = settings.words.iter().filter_map(|word| clean_name(word).ok()).take(Control::WORDS.len());
        Self { slots: words.map(|word| Slot { word, used: None }).collect(), ..Self::default() }
    }

    pub fn begin_typing(&mut self) {
        self.wants_focus = true;
    }

    pub fn repeat(&mut self, slot: usize, client: &ClientHandle) {
        match self.slots.get_mut(slot) {
            Some(slot) => {
                slot.used = Some(Instant::now());
                client.send(Command::Type(slot.word.clone()));
            }
            None => client.notify(Tone::Error, Refusal::NoWordOnKey),
        }
    }

    pub fn show_keys(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        if self.slots.is_empty() {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            for (index, (Slot { word, used }, control)) in self.slots.iter().zip(Control::WORDS).enumerate() {
                let mut shown: String = word.chars().take(SHOWN_CHARS).collect();
                if shown != *word {
                    shown.push('…');
                }
                let is_lit = used.map_or(Duration::MAX, |used| used.elapsed()) < FLASH;
                if key_button(ui, keymap::cap(ui.ctx(), control), &shown, BUTTON_HEIGHT, is_lit).clicked() {
                    actions.push(Action::RepeatWord(index));
                }
            }
        });
    }

    pub fn show_box(&mut self, ui: &mut Ui, client: &ClientHandle, settings: &mut SettingsFile) {
        let id = egui::Id::unique("word");
        if std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let hint = if ui.memory(|memory| memory.has_focus(id)) { "Enter says it" } else { "{type_word}: type a word" };
        let hint = keymap::fill(ui.ctx(), hint);
        let edit = TextEdit::singleline(&mut self.draft).id(id).hint_text(hint).char_limit(NAME_CHARS);
        let edit = ui.add(edit.desired_width(BOX_WIDTH).margin(vec2(8.0, 9.0)));
        if !(edit.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))) || self.draft.trim().is_empty() {
            return;
        }
        if is_secret(&self.draft, &client.view().sayables) {
            self.draft.clear();
            courtyard::widgets::forget_undo(ui.ctx(), id);
            return client.notify(Tone::Error, Refusal::PasswordAsWord);
        }
        match clean_name(&std::mem::take(&mut self.draft)) {
            Ok(word) => {
                let slot = self.keep(word);
                self.repeat(slot, client);
                settings.change(|settings| settings.words = self.slots.iter().map(|slot| slot.word.clone()).collect());
            }
            Err(error) => client.notify(Tone::Error, CommandError::BadName { what: "word", error }),
        }
    }

    /// Assigns a typed word to one of the five number keys, and returns that key's index. A word that already has a key
    /// keeps it. If all are taken, the least recently used word is replaced.
    fn keep(&mut self, word: String) -> usize {
        if let Some(index) = self.slots.iter().position(|slot| name_key(&slot.word) == name_key(&word)) {
            return index;
        }
        let slot = Slot { word, used: Some(Instant::now()) };
        let is_full = self.slots.len() == Control::WORDS.len();
        match self.slots.iter_mut().enumerate().min_by_key(|(_, slot)| slot.used) {
            Some((index, stalest)) if is_full => {
                *stalest = slot;
                index
            }
            _ => {
                self.slots.push(slot);
                self.slots.len() - 1
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_keep_their_keys() {
        let mut words =
            Words::new(&Settings { words: vec!["sit".into(), " ".into(), "down".into()], ..Settings::default() });
        words.slots[0].used = Some(Instant::now());
        let slots = ["SIT", "beg", "spin", "bow", "jump", "beg"].map(|word| words.keep(word.into()));
        assert_eq!(slots, [0, 2, 3, 4, 1, 2]);
    }
}
