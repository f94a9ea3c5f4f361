//! What each key does.

use courtyard::agent::AGENT_KEY;
use courtyard::games::Move;
use courtyard::institution::desk::DESK_KEY;
use courtyard::institution::purse::FEED_KEY;
use courtyard::institution::sayings::QUICK_KEY;
use courtyard::institution::talk::CHAT_KEY;
use courtyard_protocol::Hand;
use eframe::egui::{self, Event, FocusDirection, Key};
use glam::Vec2;

use super::{Action, Controls};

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
const LIFT_KEYS: [(Key, f32); 2] = [(Key::R, 1.0), (Key::F, -1.0)];
const TALK_KEY: Key = Key::Space;
const SIGNAL_KEY: Key = Key::G;

#[derive(Default)]
pub struct Keys {
    /// Keys that act while they are down.
    held: Vec<Key>,
    /// Those let go during the last frame, which count until the next so that no tap is lost.
    released: Vec<Key>,
}

impl Keys {
    /// Takes this frame's key presses, unless they are meant for a text box.
    pub fn read(&mut self, context: &egui::Context) -> Controls {
        let is_typing = context.text_edit_focused();
        let actions = context.input_mut(|input| {
            if is_typing || input.events.contains(&Event::WindowFocused(false)) {
                self.held.clear();
                return Vec::new();
            }
            self.take(&mut input.events)
        });
        if !is_typing {
            // Tab would otherwise give the focus to a button, which the talk key would then press.
            context.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
        Controls {
            actions,
            walk: self.walk(),
            is_running: context.input(|input| input.modifiers.shift),
            lift: LIFT_KEYS.iter().filter(|(key, _)| self.held.contains(key)).map(|(_, lift)| lift).sum(),
            is_signalling: self.held.contains(&SIGNAL_KEY),
            is_talking: self.held.contains(&TALK_KEY),
            ..Controls::default()
        }
    }

    fn walk(&self) -> Vec2 {
        let ways = WALK_KEYS.iter().filter(|(keys, _)| keys.iter().any(|key| self.held.contains(key)));
        ways.map(|(_, way)| way).sum::<Vec2>().normalize_or_zero()
    }

    fn take(&mut self, events: &mut Vec<Event>) -> Vec<Action> {
        let released = std::mem::take(&mut self.released);
        self.held.retain(|key| !released.contains(key));
        let mut actions = Vec::new();
        for index in 0..events.len() {
            let Event::Key { key, physical_key, pressed, repeat, modifiers } = events[index] else { continue };
            let place = physical_key.unwrap_or(key);
            let is_shortcut = modifiers.command || modifiers.alt && key == Key::Tab;
            if let Some(holdable) = holdable(key, place) {
                self.released.retain(|key| *key != holdable);
                if !pressed {
                    self.released.push(holdable);
                } else if !self.held.contains(&holdable) && !is_shortcut && !repeat {
                    self.held.push(holdable);
                }
            } else if let Some(action) = action(key, place).filter(|_| pressed && !repeat && !is_shortcut) {
                actions.push(action);
                // A key that is still down would take the controls straight back.
                if action == Action::Game(Move::HandOverOrBack) {
                    self.held.clear();
                }
                if matches!(action, Action::TypeWord | Action::Console | Action::Chat | Action::Agent) {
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

/// The key that acts while this one is down.
fn holdable(key: Key, place: Key) -> Option<Key> {
    if place == TALK_KEY || WALK_KEYS.iter().any(|(keys, _)| keys.contains(&place)) {
        Some(place)
    } else {
        (key == SIGNAL_KEY || LIFT_KEYS.iter().any(|(each, _)| *each == key)).then_some(key)
    }
}

fn action(key: Key, place: Key) -> Option<Action> {
    Some(match key {
        _ if let Some(slot) = WORD_KEYS.iter().position(|each| *each == place) => Action::RepeatWord(slot),
        _ if let Some(each) = Move::ALL.into_iter().find(|each| each.key() == key) => Action::Game(each),
        Key::Enter => Action::TypeWord,
        Key::Slash | Key::Backtick => Action::Console,
        Key::H | Key::F1 => Action::Help,
        Key::J => Action::Jump,
        Key::L => Action::Lure,
        Key::B => Action::ThrowAtPointer,
        Key::Tab => Action::Mind,
        Key::M => Action::Mute,
        Key::N => Action::NextDog,
        Key::V => Action::ResetCamera,
        QUICK_KEY => Action::Quick,
        FEED_KEY => Action::Feed,
        CHAT_KEY => Action::Chat,
        AGENT_KEY => Action::Agent,
        DESK_KEY => Action::Desk,
        Key::F11 => Action::FullScreen,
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
    fn handing_over_in_mid_stride_stops_the_walk() {
        let mut keys = Keys::default();
        keys.take(&mut vec![event(Key::W, true, false), event(Key::I, true, false), event(Key::W, true, true)]);
        assert_eq!(keys.walk(), Vec2::ZERO);
    }

    #[test]
    fn a_tap_shorter_than_a_frame_walks_for_one_frame() {
        let mut keys = Keys::default();
        keys.take(&mut vec![event(Key::W, true, false), event(Key::W, false, false)]);
        assert_eq!(keys.walk(), Vec2::Y);
        keys.take(&mut Vec::new());
        assert_eq!(keys.walk(), Vec2::ZERO);
    }
}
