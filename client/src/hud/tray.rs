//! The tray of props, from which the person chooses the mat, a toy or a treat to put on the ground.

use courtyard::keymap::{Control, Legend};
use courtyard::theme::{self, aside, key_button};
use courtyard_link::Command;
use courtyard_protocol::{Intent, Thing};
use eframe::egui::{Label, Ui};
use glam::Vec2;

use super::BUTTON_HEIGHT;
use crate::controls::Action;

const PLACING: &str = "Or point at the ground, and click or press {put}.";
const PLACING_BY_PAD: &str = "{next_prop} chooses the next.";

#[derive(Default)]
pub struct Tray {
    /// The chosen prop's index in [`Thing::PROPS`]. It stays chosen while the tray is closed.
    chosen: usize,
    pub is_open: bool,
}

impl Tray {
    pub fn chosen(&self) -> Thing {
        Thing::PROPS[self.chosen].0
    }

    /// Opens the tray, or chooses the next prop if it is open.
    pub fn advance(&mut self) {
        if self.is_open {
            self.chosen = (self.chosen + 1) % Thing::PROPS.len();
        }
        self.is_open = true;
    }

    /// Closes the tray, and returns the command that puts the chosen prop at `point`, or else ahead.
    pub fn put(&mut self, point: Option<Vec2>) -> Command {
        self.is_open = false;
        Command::Intent(Intent::Put { thing: self.chosen(), point })
    }

    /// Closes the tray, and returns the command that takes the chosen prop back.
    pub fn take_back(&mut self) -> Command {
        self.is_open = false;
        Command::Intent(Intent::PutAway { thing: self.chosen() })
    }

    pub(super) fn show(&mut self, ui: &mut Ui, legend: &Legend, actions: &mut Vec<Action>) {
        if !self.is_open {
            return;
        }
        theme::tabs(ui, &mut self.chosen, Thing::PROPS.map(|(_, name)| name).into_iter().enumerate());
        let put = if self.chosen() == Thing::Bait { "Put at your feet" } else { "Put ahead" };
        ui.horizontal_wrapped(|ui| {
            for (control, label, action) in
                [(Control::Put, put, Action::PutAhead), (Control::TakeBack, "Take back", Action::TakeBack)]
            {
                if key_button(ui, legend.cap(control), label, BUTTON_HEIGHT, false).clicked() {
                    actions.push(action);
                }
            }
            ui.add(Label::new(aside(legend.fill(if legend.is_for_pad { PLACING_BY_PAD } else { PLACING }))).wrap());
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_press_opens_the_tray_and_the_choice_outlasts_it() {
        let mut tray = Tray::default();
        let seen = [(); 8].map(|()| {
            tray.advance();
            tray.chosen()
        });
        assert_eq!([seen[0], seen[5], seen[6], seen[7]], [Thing::Mat, Thing::Bait, Thing::Mat, Thing::Ball]);
        let point = Some(Vec2::ONE);
        assert_eq!(tray.put(point), Command::Intent(Intent::Put { thing: Thing::Ball, point }));
        assert!(!tray.is_open);
        assert_eq!(tray.take_back(), Command::Intent(Intent::PutAway { thing: Thing::Ball }));
    }
}
