//! What each stick and button of a gamepad does. The lure is steered by a thumb, which leaves a finger free for the
//! clicker's button.

use courtyard_protocol::Hand;
use gilrs::Button;
use glam::Vec2;

use super::{Action, Controls, Pointing};

/// The deflection below which a stick counts as being at rest.
const DEAD_ZONE: f32 = 0.15;

// To gilrs, a bumper is a `Trigger` and a trigger is a `Trigger2`.
const PRESSES: [(Button, Action); 10] = [
    (Button::RightTrigger, Action::Hand(Hand::Click)),
    (Button::South, Action::Hand(Hand::Treat)),
    (Button::West, Action::Hand(Hand::Pet)),
    (Button::East, Action::Hand(Hand::Scold)),
    (Button::North, Action::Lure),
    (Button::RightTrigger2, Action::ThrowAhead),
    (Button::DPadLeft, Action::RepeatWord(0)),
    (Button::DPadRight, Action::QuickOrNextDog),
    (Button::Select, Action::Mind),
    (Button::RightThumb, Action::ResetCamera),
];
/// The actions that buttons have while the left bumper is held.
const SHIFTED: [(Button, Action); 10] = [
    (Button::South, Action::Feed),
    (Button::West, Action::Call),
    (Button::North, Action::Target),
    (Button::Select, Action::NextProp),
    (Button::RightTrigger2, Action::PutAhead),
    (Button::East, Action::TakeBack),
    (Button::DPadLeft, Action::RepeatWord(1)),
    (Button::DPadUp, Action::RepeatWord(2)),
    (Button::DPadRight, Action::RepeatWord(3)),
    (Button::DPadDown, Action::RepeatWord(4)),
];
/// The button that shows and hides the gamepad's pointer.
pub(super) const POINTER: Button = Button::Start;
const PRESS: Button = Button::South;
const SIGNAL: Button = Button::LeftTrigger;
const TALK: Button = Button::LeftTrigger2;
const RUN: Button = Button::LeftThumb;
const UP: Button = Button::DPadUp;
const DOWN: Button = Button::DPadDown;
/// The buttons that act for as long as they are down.
pub(super) const HOLDS: [Button; 6] = [SIGNAL, TALK, RUN, UP, DOWN, PRESS];

/// The state of a gamepad in one frame. A stick's Y is up.
#[derive(Default)]
pub(super) struct Pad {
    pub left: Vec2,
    pub right: Vec2,
    pub held: Vec<Button>,
    /// The buttons that have gone down since the last frame.
    pub pressed: Vec<Button>,
    pub is_pointing: bool,
    pub was_signalling: bool,
}

impl Pad {
    pub fn controls(&self, is_luring: bool) -> Controls {
        let is_held = |button| self.held.contains(&button);
        let shifted = if is_held(SIGNAL) { &SHIFTED[..] } else { &[] };
        let presses = shifted.iter().chain(&PRESSES);
        let presses = presses.filter(|(button, _)| !self.is_pointing || *button != PRESS);
        let action = |button: &Button| presses.clone().find(|(each, _)| each == button).map(|(_, action)| *action);
        let right = deflection(self.right);
        let upward = f32::from(is_held(UP)) - f32::from(is_held(DOWN));
        let mut controls = Controls {
            actions: self.pressed.iter().filter_map(action).collect(),
            walk: deflection(self.left),
            is_running: is_held(RUN),
            // The bumper alone only shifts other buttons, which must not put the lure away.
            is_signalling: is_held(SIGNAL) && (self.was_signalling || right != Vec2::ZERO),
            is_talking: is_held(TALK),
            ..Controls::default()
        };
        // Squared, so that a small push makes a fine move.
        let steering = right * right.length();
        if self.is_pointing {
            let is_pressed = is_held(PRESS) || self.pressed.contains(&PRESS);
            controls.pointing = Some(Pointing { way: steering, scroll: upward, is_pressed });
            for action in controls.actions.iter_mut().filter(|action| **action == Action::PutAhead) {
                *action = Action::PutAtPointer;
            }
        } else if controls.is_signalling {
            controls.hand = right;
        } else if is_held(SIGNAL) {
            return controls;
        } else if is_luring {
            controls.hand = steering;
            controls.lift = upward;
        } else {
            controls.look = steering;
            controls.zoom = upward;
        }
        controls
    }
}

/// Applies the dead zone to a stick, so that its strength rises from 0 at the zone's edge.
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
        assert_eq!(pad.controls(true), Controls { actions: vec![Action::Feed], ..Controls::default() });
    }

    #[test]
    fn every_button_that_the_screen_names_does_what_it_says() {
        use courtyard::keymap::Control;
        let buttons = [
            ("A", Button::South),
            ("B", Button::East),
            ("X", Button::West),
            ("Y", Button::North),
            ("LB", Button::LeftTrigger),
            ("RB", Button::RightTrigger),
            ("LT", Button::LeftTrigger2),
            ("RT", Button::RightTrigger2),
            ("Up", Button::DPadUp),
            ("Down", Button::DPadDown),
            ("Left", Button::DPadLeft),
            ("Right", Button::DPadRight),
            ("Back", Button::Select),
        ];
        for (control, names) in Control::ALL.iter().filter_map(|control| Some((*control, control.button()?))) {
            let button = |name| buttons.iter().find(|(each, _)| *each == name).unwrap().1;
            let held = Vec::from_iter(names.split('+').map(button));
            let asked = Pad { pressed: held.clone(), held, was_signalling: true, ..Pad::default() }.controls(true);
            let is_right = match control {
                Control::Talk => asked.is_talking,
                Control::Gesture => asked.is_signalling,
                Control::LureUp => asked.lift == 1.0,
                Control::LureDown => asked.lift == -1.0,
                Control::Ball => asked.actions == [Action::ThrowAhead],
                Control::Put => asked.actions == [Action::PutAhead],
                Control::NextDog | Control::Quick | Control::Lift => asked.actions == [Action::QuickOrNextDog],
                _ => asked.actions == [super::super::keys::action(control).unwrap()],
            };
            assert!(is_right, "{names} gave {asked:?}");
        }
    }

    #[test]
    fn while_it_points_a_presses_and_the_bumper_still_clicks() {
        let pad = Pad { pressed: vec![Button::South, Button::RightTrigger], is_pointing: true, ..Pad::default() };
        let actions = vec![Action::Hand(Hand::Click)];
        let pointing = Some(Pointing { is_pressed: true, ..Pointing::default() });
        assert_eq!(pad.controls(false), Controls { actions, pointing, ..Controls::default() });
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
