//! Turns key presses into what they are bound to.

use courtyard::games::Move;
use courtyard::keymap::{Control, Keymap, Layout};
use courtyard_protocol::Hand;
use eframe::egui::{self, Event, FocusDirection, Key};
use glam::Vec2;

use super::{Action, Controls};

/// The direction of each walking key, in the order of [`Control::WALKS`].
const WAYS: [Vec2; 4] = [Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y, Vec2::X];

#[derive(Default)]
pub struct Keys {
    /// The physical keys that are held down, each with the continuous control that it is bound to.
    held: Vec<(Key, Control)>,
    /// The keys that were released during the last drawn frame. They count as held until the next frame, so that a tap
    /// shorter than a frame is not lost.
    released: Vec<Key>,
    pub layout: Layout,
}

impl Keys {
    /// Reads this frame's keyboard input as controls. Key presses are ignored while a text box has the focus, or if
    /// `are_wanted` says that a card is taking them.
    pub fn read(&mut self, context: &egui::Context, keymap: &Keymap, are_wanted: bool) -> Controls {
        let is_typing = context.text_edit_focused();
        let actions = context.input_mut(|input| {
            if is_typing || are_wanted || input.events.contains(&Event::WindowFocused(false)) {
                self.held.clear();
                return Vec::new();
            }
            self.take(&mut input.events, keymap)
        });
        if !is_typing {
            // Tab would otherwise give the focus to a button, which the talk key would then press.
            context.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
        Controls {
            actions,
            walk: self.walk(),
            is_running: context.input(|input| input.modifiers.shift),
            lift: f32::from(self.holds(Control::LureUp)) - f32::from(self.holds(Control::LureDown)),
            is_signalling: self.holds(Control::Gesture),
            is_talking: self.holds(Control::Talk),
            ..Controls::default()
        }
    }

    fn holds(&self, control: Control) -> bool {
        self.held.iter().any(|(_, each)| *each == control)
    }

    fn walk(&self) -> Vec2 {
        let ways = Control::WALKS.into_iter().zip(WAYS).filter(|(control, _)| self.holds(*control));
        ways.map(|(_, way)| way).sum::<Vec2>().normalize_or_zero()
    }

    fn take(&mut self, events: &mut Vec<Event>, keymap: &Keymap) -> Vec<Action> {
        let released = std::mem::take(&mut self.released);
        self.held.retain(|(place, _)| !released.contains(place));
        let mut actions = Vec::new();
        for index in 0..events.len() {
            let Event::Key { key, physical_key, pressed, repeat, modifiers } = events[index] else { continue };
            let place = physical_key.unwrap_or(key);
            self.released.retain(|key| *key != place);
            if !pressed {
                self.released.push(place);
            }
            if !pressed || repeat || modifiers.command || modifiers.alt && key == Key::Tab {
                continue;
            }
            if key == Key::Escape {
                actions.push(Action::CloseCards);
            }
            self.layout.note_press(key, place);
            let Some(control) = keymap.on(&self.layout).control(key, place) else { continue };
            let Some(action) = action(control) else {
                self.held.retain(|(each, _)| *each != place);
                self.held.push((place, control));
                continue;
            };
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
        actions
    }
}

/// Returns the action for a press of a control, or `None` for a control that acts for as long as it is held.
pub(super) fn action(control: Control) -> Option<Action> {
    Some(match control {
        _ if let Some(slot) = Control::WORDS.iter().position(|each| *each == control) => Action::RepeatWord(slot),
        _ if let Some(each) = Move::ALL.into_iter().find(|each| each.control() == control) => Action::Game(each),
        _ if control.command().is_some() => Action::Send(control),
        Control::Click => Action::Hand(Hand::Click),
        Control::Treat => Action::Hand(Hand::Treat),
        Control::Pet => Action::Hand(Hand::Pet),
        Control::Scold => Action::Hand(Hand::Scold),
        Control::Lure => Action::Lure,
        Control::Ball => Action::ThrowAtPointer,
        Control::NextProp => Action::NextProp,
        Control::Put => Action::PutAtPointer,
        Control::TakeBack => Action::TakeBack,
        Control::Target => Action::Target,
        Control::Call => Action::Call,
        Control::Feed => Action::Feed,
        Control::NextDog => Action::NextDog,
        Control::Mute => Action::Mute,
        Control::TypeWord => Action::TypeWord,
        Control::ResetView => Action::ResetCamera,
        Control::Quick => Action::Quick,
        Control::Chat => Action::Chat,
        Control::Mind => Action::Mind,
        Control::Agent => Action::Agent,
        Control::Help => Action::Help,
        Control::Console => Action::Console,
        Control::Desk => Action::Desk,
        Control::FullScreen => Action::FullScreen,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn event(key: Key, pressed: bool, repeat: bool) -> Event {
        Event::Key { key, physical_key: Some(key), pressed, repeat, modifiers: egui::Modifiers::NONE }
    }

    fn take(keys: &mut Keys, events: &[Event]) -> Vec<Action> {
        keys.take(&mut events.to_vec(), &Keymap::default())
    }

    #[test]
    fn a_held_key_clicks_once() {
        let events = [event(Key::C, true, false), event(Key::C, true, true), event(Key::C, false, false)];
        assert_eq!(take(&mut Keys::default(), &events), [Action::Hand(Hand::Click)]);
    }

    #[test]
    fn rebound_keys_click_and_talk() {
        let mut keys = Keys::default();
        let mut keymap = Keymap::default();
        keymap.bind(Control::Click, Key::Space).unwrap();
        let mut events = vec![event(Key::C, true, false), event(Key::Space, true, false)];
        assert_eq!(keys.take(&mut events, &keymap), [Action::Hand(Hand::Click)]);
        assert!(keys.holds(Control::Talk));
    }

    #[test]
    fn typing_that_shares_a_frame_with_its_opening_key_goes_to_the_box() {
        let typing = [event(Key::C, true, false), Event::Text("c".into())];
        let mut events = [&[event(Key::Slash, true, false), Event::Text("/".into())], &typing[..]].concat();
        assert_eq!(Keys::default().take(&mut events, &Keymap::default()), [Action::Console]);
        assert_eq!(events, typing);
    }

    #[test]
    fn handing_over_in_mid_stride_stops_the_walk() {
        let mut keys = Keys::default();
        take(&mut keys, &[event(Key::W, true, false), event(Key::I, true, false), event(Key::W, true, true)]);
        assert_eq!(keys.walk(), Vec2::ZERO);
    }

    #[test]
    fn a_tap_shorter_than_a_frame_walks_for_one_frame() {
        let mut keys = Keys::default();
        take(&mut keys, &[event(Key::W, true, false), event(Key::W, false, false)]);
        assert_eq!(keys.walk(), Vec2::Y);
        take(&mut keys, &[]);
        assert_eq!(keys.walk(), Vec2::ZERO);
    }
}
