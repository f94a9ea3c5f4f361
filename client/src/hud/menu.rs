//! The card at the top left: one's purse, the panels, and a menu of all that is wanted less often.

use courtyard::institution::{Order, purse};
use courtyard::keymap::{Control, Legend};
use courtyard::theme::{self, aside, key_button};
use courtyard_link::Command;
use courtyard_protocol::AVATARS;
use eframe::egui::{Button, Popup, PopupCloseBehavior, Ui, ViewportCommand};

use super::BUTTON_HEIGHT;
use super::dogs::Dogs;
use super::people::Page;
use crate::controls::Action;
use crate::visit::Visit;

const LIST_WIDTH: f32 = 200.0;

pub(super) struct Menu<'a> {
    pub visit: &'a Visit,
    /// Whether the help, the mind and the agent are on show.
    pub shown: [bool; 3],
    pub actions: &'a mut Vec<Action>,
    pub orders: &'a mut Vec<Order>,
}

impl Menu<'_> {
    /// Returns a page of the people's card, if one was chosen.
    pub fn show(mut self, ui: &mut Ui) -> Option<Page> {
        let legend = Legend::of(ui.ctx());
        let [help, mind, agent] = self.shown;
        let standing = self.visit.live().link.view().standing.clone();
        let button = purse::show(ui, &standing, self.orders, |ui| ui.button("Menu"));
        let list = Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClick).width(LIST_WIDTH);
        let page = list.show(|ui| self.show_list(ui, &legend, standing.is_host)).and_then(|list| list.inner);
        ui.horizontal_wrapped(|ui| {
            for (control, label, is_lit, action) in [
                (Control::Help, "Help", help, Action::Help),
                (Control::Mind, "Mind", mind, Action::Mind),
                (Control::Agent, "Agent", agent, if agent { Action::CloseCards } else { Action::Agent }),
            ] {
                self.actions.extend(
                    key_button(ui, legend.cap(control), label, BUTTON_HEIGHT, is_lit).clicked().then_some(action),
                );
            }
        });
        if self.visit.live().link.view().agent.is_paused {
            ui.label(aside("Your agent is not recording."));
        }
        Dogs::show(ui, self.visit, ui.available_width());
        page
    }

    fn show_list(&mut self, ui: &mut Ui, legend: &Legend, is_host: bool) -> Option<Page> {
        ui.spacing_mut().button_padding.y = 3.0;
        let pages = Page::offered(is_host).filter(|(_, label)| ui.button(*label).clicked());
        let page = pages.last().map(|(page, _)| page);
        if ui.button("Other worlds").clicked() {
            self.visit.leave();
        }
        ui.separator();
        let desk = is_host.then_some(("Host's desk", Some(Control::Desk), Action::Desk));
        let items = [
            ("Console", Some(Control::Console), Action::Console),
            ("Full screen", Some(Control::FullScreen), Action::FullScreen),
            ("Change keys", None, Action::Keys),
            ("Guided lesson", None, Action::Guide),
        ];
        for (label, control, action) in desk.into_iter().chain(items) {
            let key = aside(control.map_or("", |control| legend.cap(control)));
            self.actions.extend(ui.add(Button::new(label).shortcut_text(key)).clicked().then_some(action));
        }
        ui.separator();
        let live = self.visit.live();
        let mut worn = live.link.view().avatar_of(live.link.view().my_id).to_owned();
        drop(live);
        if theme::tabs(ui, &mut worn, AVATARS.map(String::from).into_iter().zip(["Person", "Fridge"])) {
            self.orders.push(Ok(Command::Avatar(worn)));
        }
        ui.separator();
        if ui.button("Quit").clicked() {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        page
    }
}
