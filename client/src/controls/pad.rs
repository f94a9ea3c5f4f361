//! What each stick and button of a gamepad does. Thumbs steer the lure, which leaves a finger on the clicker.

use courtyard_protocol::Hand;
use gilrs::Button;
use glam::Vec2;

use super::{Action, Controls};

/// A stick this near its middle is at rest.
const DEAD_ZONE: f32 = 0.15;

// To gilrs, a bumper is a `Trigger` and a trigger is a `Trigger2`.
const PRESSES: [(Button, Action); 11] = [
    (Button::RightTrigger, Action::Hand(Hand::Click)),
    (Button::South, Action::Hand(Hand::Treat)),
    (Button::West, Action::Hand(Hand::Pet)),
    (Button::East, Action::Hand(Hand::Scold)),
    (Button::North, Action::Lure),
    (Button::RightTrigger2, Action::ThrowAhead),
    (Button::DPadLeft, Action::RepeatWord(0)),
    (Button::DPadRight, Action::QuickOrNextDog),
    (Button::Select, Action::Mind),
    (Button::Start, Action::Help),
    (Button::RightThumb, Action::ResetCamera),
];
const SIGNAL: Button = Button::LeftTrigger;
const TALK: Button = Button::LeftTrigger2;
const RUN: Button = Button::LeftThumb;
const UP: Button = Button::DPadUp;
const DOWN: Button = Button::DPadDown;
/// The buttons that act for as long as they are down.
pub(super) const HOLDS: [Button; 5] = [SIGNAL, TALK, RUN, UP, DOWN];

/// A gamepad in one frame. A stick's Y is up.
#[derive(Default)]
pub(super) struct Pad {
    pub left: Vec2,
    pub right: Vec2,
    pub held: Vec<Button>,
    /// Those that have gone down since the last frame.
    pub pressed: Vec<Button>,
}

impl Pad {
    pub fn controls(&self, is_luring: bool) -> Controls {
        let is_held = |button| self.held.contains(&button);
        let action = |button: &Button| PRESSES.iter().find(|(each, _)| each == button).map(|(_, action)| *action);
        let (right, upward) = (deflection(self.right), f32::from(is_held(UP)) - f32::from(is_held(DOWN)));
        let mut controls = Controls {
            actions: self.pressed.iter().filter_map(action).collect(),
            walk: deflection(self.left),
            is_running: is_held(RUN),
            is_signalling: is_held(SIGNAL),
            is_talking: is_held(TALK),
            ..Controls::default()
        };
        // Squared, so that a small push makes a fine move.
        let steering = right * right.length();
        if controls.is_signalling {
            controls.hand = right;
            let treats = controls.actions.iter_mut().filter(|action| **action == Action::Hand(Hand::Treat));
            treats.for_each(|treat| *treat = Action::Feed);
        } else if is_luring {
            (controls.hand, controls.lift) = (steering, upward);
        } else {
            (controls.look, controls.zoom) = (steering, upward);
        }
        controls
    }
}

/// It rises from nothing at the edge of the dead zone.
fn deflection(stick: Vec2) -> Vec2 {
    let strength = |way| way * ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0);
    stick.try_normalize().map_or(Vec2::ZERO, strength)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worn_or_broken_stick_asks_for_nothing() {
        let pad = Pad { left: Vec2::new(0.1, -0.08), right: Vec2::NAN, ..Pad::default() };
        assert_eq!(pad.controls(false), Controls::default());
    }

    #[test]
    fn the_right_stick_looks_or_lures_or_draws() {
        let mut pad = Pad { right: Vec2::X * 3.0, held: vec![Button::DPadUp], ..Pad::default() };
        assert_eq!(pad.controls(false), Controls { look: Vec2::X, zoom: 1.0, ..Controls::default() });
        assert_eq!(pad.controls(true), Controls { hand: Vec2::X, lift: 1.0, ..Controls::default() });
        pad.held.push(Button::LeftTrigger);
        assert_eq!(pad.controls(true), Controls { hand: Vec2::X, is_signalling: true, ..Controls::default() });
    }

    #[test]
    fn the_left_bumper_makes_a_treat_a_fish() {
        let pad = Pad { held: vec![Button::LeftTrigger], pressed: vec![Button::South], ..Pad::default() };
        assert_eq!(pad.controls(false).actions, [Action::Feed]);
    }

    #[test]
    fn one_can_lower_the_lure_talk_and_click_at_once() {
        let held = vec![Button::DPadDown, Button::LeftTrigger2, Button::RightTrigger];
        let controls =
            Pad { held, pressed: vec![Button::RightTrigger, Button::Unknown], ..Pad::default() }.controls(true);
        let actions = vec![Action::Hand(Hand::Click)];
        assert_eq!(controls, Controls { actions, lift: -1.0, is_talking: true, ..Controls::default() });
    }
}
