//! The projector's view, which takes the place of every card while a host watches a scene.

use std::time::{Duration, Instant};

use courtyard::institution::projector::Projector;
use courtyard::keymap::{self, Control};
use courtyard::theme::{GAP, card, key_button};
use eframe::egui::{Align2, Area, Context, Id, Rect};

use super::BUTTON_HEIGHT;
use crate::controls::Action;
use crate::shell::ClientHandle;

/// How long the pointer must rest before the projector's view hides its Full screen and End buttons.
const BUTTONS_TIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Projection {
    projector: Option<Projector>,
    pointer_moved: Option<Instant>,
}

impl Projection {
    pub fn is_on(&self) -> bool {
        self.projector.is_some()
    }

    /// Draws the projector's view, if a scene is being watched.
    pub fn show(&mut self, context: &Context, picture: Rect, client: &ClientHandle, actions: &mut Vec<Action>) {
        let view = client.view();
        let talk = &client.state().activity.transcript;
        let is_new = view.watching != self.projector.as_ref().map(|projector| projector.place);
        if is_new {
            self.projector = view.watching.map(|place| Projector::new(place, talk));
        }
        let Some(projector) = &self.projector else { return };
        projector.show(context, picture, view, talk);

        if is_new || context.input(|input| input.pointer.is_moving()) {
            self.pointer_moved = Some(Instant::now());
        }
        if self.pointer_moved.is_some_and(|pointer_moved| pointer_moved.elapsed() < BUTTONS_TIME) {
            Area::new(Id::unique("projector keys")).anchor(Align2::RIGHT_BOTTOM, [-GAP, -GAP]).show(context, |ui| {
                card(ui, None, |ui| {
                    let keys = [
                        (keymap::cap(context, Control::FullScreen), "Full screen", Action::FullScreen),
                        ("Esc", "End", Action::CloseCards),
                    ];
                    for (key, label, action) in keys {
                        if key_button(ui, key, label, BUTTON_HEIGHT, false).clicked() {
                            actions.push(action);
                        }
                    }
                });
            });
        }
    }
}
