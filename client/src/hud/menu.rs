//! The card at the top left, with the person's credit and goods, the buttons for the panels, and the main menu.

use courtyard::Submission;
use courtyard::institution::purse;
use courtyard::keymap::{Control, Legend};
use courtyard::theme::{self, aside, key_button};
use courtyard_link::Command;
use courtyard_protocol::{AVATARS, Intent};
use eframe::egui::{Button, Popup, PopupCloseBehavior, Ui, ViewportCommand};

use super::BUTTON_HEIGHT;
use super::dogs::Dogs;
use super::people::Page;
use crate::controls::Action;
use crate::shell::{ClientHandle, Input};

const LIST_WIDTH: f32 = 200.0;

pub(super) struct Menu<'a> {
    pub client: &'a ClientHandle,
    /// Whether the help card, the mind panel and the agent's panel are open, in that order. The button of an open one
    /// is lit.
    pub shown: [bool; 3],
    pub actions: &'a mut Vec<Action>,
    pub submissions: &'a mut Vec<Submission>,
}

impl Menu<'_> {
    /// Draws the menu's card. Returns the page of the people card (invitations, people or account) that the person
    /// chose to open, if any.
    pub fn show(mut self, ui: &mut Ui) -> Option<Page> {
        let legend = Legend::of(ui.ctx());
        let [help, mind, agent] = self.shown;
        let standing = self.client.view().standing.clone();
        let button = purse::show(ui, &standing, self.submissions, |ui| ui.button("Menu"));
        let list = Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClick).width(LIST_WIDTH);
        let page = list.show(|ui| self.show_list(ui, &legend, standing.is_host)).and_then(|list| list.inner);
        ui.horizontal_wrapped(|ui| {
            for (control, label, is_lit, action) in [
                (Control::Help, "Help", help, Action::Help),
                (Control::Mind, "Mind", mind, Action::Mind),
                (Control::Agent, "Agent", agent, if agent { Action::CloseCards } else { Action::Agent }),
            ] {
                if key_button(ui, legend.cap(control), label, BUTTON_HEIGHT, is_lit).clicked() {
                    self.actions.push(action);
                }
            }
        });
        if self.client.view().agent.is_paused {
            ui.label(aside("Your agent is not recording."));
        }
        Dogs::show(ui, self.client, ui.available_width());
        page
    }

    fn show_list(&mut self, ui: &mut Ui, legend: &Legend, is_host: bool) -> Option<Page> {
        ui.spacing_mut().button_padding.y = 3.0;
        let pages = Page::offered(is_host).filter(|(_, label)| ui.button(*label).clicked());
        let page = pages.last().map(|(page, _)| page);
        if ui.button("Other worlds").clicked() {
            self.client.push(Input::Leave);
        }
        ui.separator();
        let desk = is_host.then_some(("Host's desk", Some(Control::Desk), Action::Desk));
        let items = [
            ("Console", Some(Control::Console), Action::Console),
            ("Full screen", Some(Control::FullScreen), Action::FullScreen),
            ("Change keys", None, Action::Keys),
            ("Guided lesson", None, Action::Guide),
            ("Teach a skill", None, Action::Skills),
        ];
        for (label, control, action) in desk.into_iter().chain(items) {
            let key = aside(control.map_or("", |control| legend.cap(control)));
            if ui.add(Button::new(label).shortcut_text(key)).clicked() {
                self.actions.push(action);
            }
        }
        ui.separator();
        let mut worn = self.client.view().avatar_of(self.client.view().my_id).to_owned();
        if theme::tabs(ui, &mut worn, AVATARS.map(String::from).into_iter().zip(["Person", "Fridge"])) {
            self.submissions.push(Ok(Command::Intent(Intent::Wear { avatar: worn })));
        }
        ui.separator();
        if ui.button("Quit").clicked() {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        page
    }
}
