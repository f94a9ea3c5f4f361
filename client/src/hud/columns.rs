//! Lays out the cards in the window's two top corners. When space is short, the least important cards are left out.

use courtyard::agent;
use courtyard::theme::{self, GAP, aside, card};
use courtyard_protocol::OrderReport;
use eframe::egui::{self, Align2, Area, Id, Label, Rect, ScrollArea, Ui, vec2};

use super::menu::Menu;
use super::{Hud, console, desk};
use crate::complain;
use crate::controls::Action;
use crate::settings::SettingsFile;
use crate::shell::{ClientHandle, Input};

const COLUMN_WIDTH: f32 = 250.0;
const ROOM_WIDTH: f32 = 290.0;
const MENU_WIDTH: f32 = 278.0;
/// The width of the view of the world, in points, below which the indoor cards are rearranged so that they do not hide
/// the dog.
const WIDE_WIDTH: f32 = 1000.0;

impl Hud {
    /// Draws the left and right columns of cards within `room`, the part of the view above the bar of training buttons.
    /// Returns the area that each column covers.
    pub(super) fn show_columns(
        &mut self,
        context: &egui::Context,
        room: Rect,
        client: &ClientHandle,
        settings: &mut SettingsFile,
        actions: &mut Vec<Action>,
    ) -> [Rect; 2] {
        if self.desk.is_open() && room.width() < desk::WIDTH + 2.0 * (ROOM_WIDTH + GAP) {
            return [Rect::NOTHING; 2];
        }
        let picture = room.expand(GAP);
        let height = room.height();
        let left_width = if self.console.is_open() { console::WIDTH } else { MENU_WIDTH };
        let right_width = if self.cards.is_indoors { ROOM_WIDTH } else { COLUMN_WIDTH };
        let has_two_columns = left_width + right_width + GAP <= room.width();
        let is_narrow = picture.width() < WIDE_WIDTH;
        // The camera moves the dog away from the left column, so the right one is then kept short.
        let is_status_left = !has_two_columns || is_narrow && self.cards.is_indoors;
        // Beside a panel there is then room for the dog or the arena, and little else.
        let is_cramped = !has_two_columns && self.sidebar.is_open() && !self.cards.is_indoors;
        let left = column(context, picture, Align2::LEFT_TOP, height, |ui| {
            let rest = |ui: &Ui| height - ui.min_rect().height() - GAP;
            if !is_cramped {
                card(ui, MENU_WIDTH, |ui| self.show_menu(ui, client, actions));
            }
            self.show_agent(ui, client);
            if self.console.is_open() {
                return self.console.show(ui, client, rest(ui));
            }
            let is_talking = self.cards.is_talking(client, is_narrow);
            if self.help.is_open {
                return card(ui, MENU_WIDTH, |ui| actions.extend(self.help.show(ui)));
            }
            if self.guidance.is_in_sight(client, &self.cards)
                && !(is_narrow && self.cards.is_indoors && self.sidebar.is_open())
            {
                card(ui, MENU_WIDTH, |ui| self.guidance.show(ui, client, &mut self.cards.submissions));
            }
            let is_in_panel = is_cramped && self.sidebar.shows_agent();
            if !has_two_columns && !is_in_panel {
                // Under the room's card, a deadline could pass out of sight.
                self.cards.show_debts(ui, MENU_WIDTH, client);
                self.cards.show_room(ui, MENU_WIDTH, client);
            }
            self.cards.show_ways(ui, MENU_WIDTH, client);
            if is_talking {
                self.cards.show_talk(ui, MENU_WIDTH, rest(ui), client);
            }
            if is_status_left && !is_cramped {
                self.show_status(ui, MENU_WIDTH, client, settings);
            }
        });
        let status = |ui: &mut Ui| {
            self.cards.show_room(ui, right_width, client);
            self.cards.show_debts(ui, right_width, client);
            if !is_status_left {
                self.show_status(ui, right_width, client, settings);
            }
        };
        let right = has_two_columns.then(|| column(context, picture, Align2::RIGHT_TOP, height, status));
        [left, right.unwrap_or(Rect::NOTHING)]
    }

    fn show_menu(&mut self, ui: &mut Ui, client: &ClientHandle, actions: &mut Vec<Action>) {
        let shown = [self.help.is_open, self.sidebar.shows_mind(), self.sidebar.shows_agent()];
        let menu = Menu { client, shown, actions, submissions: &mut self.cards.submissions };
        if let Some(page) = menu.show(ui) {
            self.people.open(page, client);
        }
    }

    /// Draws cards for the agent's running order and unread reports, unless its panel is already showing them.
    fn show_agent(&mut self, ui: &mut Ui, client: &ClientHandle) {
        let view = client.view();
        let shows_orders = self.sidebar.shows_orders();
        if !shows_orders && !view.agent.orders.is_empty() && !self.cards.is_playing {
            card(ui, MENU_WIDTH, |ui| agent::orders::show_driving(ui, view, &mut self.cards.submissions));
        }
        for report in &client.state().activity.reports {
            // An order that was refused at once is not among the panel's reports, and still needs a card.
            let is_in_panel = shows_orders && view.agent.reports.contains(report);
            if is_in_panel || show_report(ui, report) {
                client.push(Input::DismissReport(report.clone()));
            }
        }
    }

    fn show_status(&mut self, ui: &mut Ui, width: f32, client: &ClientHandle, settings: &mut SettingsFile) {
        self.cards.show_board(ui, width, client);
        if !self.cards.is_playing {
            card(ui, width, |ui| self.voice.show(ui, client, settings));
        }
        self.show_trouble(ui, width, settings);
        if !self.voice.is_unfolded() && !self.cards.is_indoors && !self.sidebar.shows_agent() {
            self.cards.show_map(ui, width, client);
        }
    }

    fn show_trouble(&mut self, ui: &mut Ui, width: f32, settings: &mut SettingsFile) {
        if let Some(trouble) = settings.take_trouble() {
            complain(&trouble);
            self.trouble = Some(trouble);
        }
        self.trouble.take_if(|trouble| {
            card(ui, width, |ui| {
                ui.add(Label::new(aside(theme::sentence(trouble)).color(theme::BRICK)).wrap());
                ui.button("OK").clicked()
            })
        });
    }
}

/// Shows the card for an order's report. Returns whether the person dismissed it.
fn show_report(ui: &mut Ui, report: &OrderReport) -> bool {
    card(ui, MENU_WIDTH, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        agent::orders::show_report(ui, report);
        ui.button("OK").clicked()
    })
}

/// Draws a column of cards in one corner of `picture`, and returns the area that it covers. It scrolls if it is taller
/// than `height`, so that it never reaches the bar of training buttons.
fn column(context: &egui::Context, picture: Rect, corner: Align2, height: f32, cards: impl FnOnce(&mut Ui)) -> Rect {
    let area = Area::new(Id::unique(corner)).constrain_to(picture).anchor(corner, -corner.to_sign() * GAP);
    let shown = area.default_size(vec2(COLUMN_WIDTH, height)).show(context, |ui| {
        ui.set_max_height(height);
        ScrollArea::vertical().max_height(height).show(ui, cards);
    });
    shown.response.rect
}
