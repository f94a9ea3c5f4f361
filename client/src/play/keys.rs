//! What each key does.

use courtyard_protocol::Hand;
use eframe::egui::{self, Event, Key};
use glam::Vec2;

pub const HANDS: [(Key, Hand, &str); 4] = [
    (Key::C, Hand::Click, "Click"),
    (Key::T, Hand::Treat, "Treat"),
    (Key::P, Hand::Pet, "Pet"),
    (Key::X, Hand::Scold, "Scold"),
];

/// These two go by place on the keyboard, and the rest by letter, so that every layout works.
pub const WORD_KEYS: [Key; 5] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5];
const WALK_KEYS: [([Key; 2], Vec2); 4] = [
    ([Key::W, Key::ArrowUp], Vec2::Y),
    ([Key::S, Key::ArrowDown], Vec2::NEG_Y),
    ([Key::A, Key::ArrowLeft], Vec2::NEG_X),
    ([Key::D, Key::ArrowRight], Vec2::X),
];
const TALK_KEY: Key = Key::Space;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Hand(Hand),
    RepeatWord(usize),
    TypeWord,
    Console,
    Help,
    Mute,
    NextDog,
    ResetCamera,
    CloseCards,
}

#[derive(Default)]
pub struct Keys {
    /// Keys that act while they are down.
    held: Vec<Key>,
    /// Those let go during the last frame, which count until the next so that no tap is lost.
    released: Vec<Key>,
    is_running: bool,
}

impl Keys {
    /// Takes this frame's key presses, unless they are meant for a text box.
    pub fn read(&mut self, context: &egui::Context) -> Vec<Action> {
        let is_typing = context.text_edit_focused();
        context.input_mut(|input| {
            self.is_running = input.modifiers.shift;
            if is_typing || input.events.contains(&Event::WindowFocused(false)) {
                self.held.clear();
                return Vec::new();
            }
            self.take(&mut input.events)
        })
    }

    /// The way to walk, with Y away from the camera and X to its right, and whether to run.
    pub fn walk(&self) -> Option<(Vec2, bool)> {
        let ways = WALK_KEYS.iter().filter(|(keys, _)| keys.iter().any(|key| self.held.contains(key)));
        Some((ways.map(|(_, way)| way).sum::<Vec2>().try_normalize()?, self.is_running))
    }

    pub fn is_talking(&self) -> bool {
        self.held.contains(&TALK_KEY)
    }

    fn take(&mut self, events: &mut Vec<Event>) -> Vec<Action> {
        let released = std::mem::take(&mut self.released);
        self.held.retain(|key| !released.contains(key));
        let mut actions = Vec::new();
        for index in 0..events.len() {
            let Event::Key { key, physical_key, pressed, repeat, modifiers } = events[index] else { continue };
            let place = physical_key.unwrap_or(key);
            if place == TALK_KEY || WALK_KEYS.iter().any(|(keys, _)| keys.contains(&place)) {
                self.released.retain(|key| *key != place);
                if !pressed {
                    self.released.push(place);
                } else if !self.held.contains(&place) && !modifiers.command {
                    self.held.push(place);
                }
            } else if let Some(action) = action(key, place).filter(|_| pressed && !repeat && !modifiers.command) {
                actions.push(action);
                if matches!(action, Action::TypeWord | Action::Console) {
                    // What follows in this frame is typing, but the key's own character is not.
                    let has_text = matches!(events.get(index + 1), Some(Event::Text(_)));
                    events.drain(..=index + usize::from(has_text));
                    break;
                }
            }
        }
        actions
    }
}

fn action(key: Key, place: Key) -> Option<Action> {
    Some(match key {
        _ if let Some(slot) = WORD_KEYS.iter().position(|each| *each == place) => Action::RepeatWord(slot),
        Key::Enter => Action::TypeWord,
        Key::Slash | Key::Backtick => Action::Console,
        Key::H | Key::F1 => Action::Help,
        Key::M => Action::Mute,
        Key::N => Action::NextDog,
        Key::V => Action::ResetCamera,
        Key::Escape => Action::CloseCards,
        _ => Action::Hand(HANDS.iter().find(|(each, ..)| *each == key)?.1),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn event(key: Key, pressed: bool, repeat: bool) -> Event {
        Event::Key { key, physical_key: Some(key), pressed, repeat, modifiers: egui::Modifiers::NONE }
    }

    #[test]
    fn a_held_key_clicks_once() {
        let mut events = vec![event(Key::C, true, false), event(Key::C, true, true), event(Key::C, false, false)];
        assert_eq!(Keys::default().take(&mut events), [Action::Hand(Hand::Click)]);
    }

    #[test]
    fn typing_that_shares_a_frame_with_its_opening_key_goes_to_the_box() {
        let typing = [event(Key::C, true, false), Event::Text("c".into())];
        let mut events = [&[event(Key::Slash, true, false), Event::Text("/".into())], &typing[..]].concat();
        assert_eq!(Keys::default().take(&mut events), [Action::Console]);
        assert_eq!(events, typing);
    }

    #[test]
    fn a_tap_shorter_than_a_frame_walks_for_one_frame() {
        let mut keys = Keys::default();
        keys.take(&mut vec![event(Key::W, true, false), event(Key::W, false, false)]);
        assert_eq!(keys.walk(), Some((Vec2::Y, false)));
        keys.take(&mut Vec::new());
        assert_eq!(keys.walk(), None);
    }
}
